"""From a `Source` to a `Page`: finding a page's lines, words and characters, and keeping the part that was chosen.

Read the modules in this order.

| Module     | Its job                                                                              |
|------------|--------------------------------------------------------------------------------------|
| pages      | The way in. `read_both` names the steps from a file to a `Page`.                     |
| from_image | Decodes an image, cuts it, and labels the characters by its transcription.           |
| finding    | Decides what the cutting goes by: a region, corrections, a layout, or the ink alone. |
| layouts    | Cuts a page along the lines that a layout lists.                                     |
| kept_cuts  | Recovers the very characters that `crop` cut, from the PAGE XML that it wrote.       |
| from_crops | Tells whether the crops of a crop folder can be read as they stand.                  |
| selection  | Parses a choice of lines, words, region or letters, and applies it.                  |

The files themselves are opened by `formats`, and the ink is cut by `segmentation`.
"""
