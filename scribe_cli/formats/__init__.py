"""The files that scribe reads and writes: images, layouts, transcriptions, lists and crop folders.

Start with `sources`. The other groups can be read in any order, and the modules of each in the order given.

| Group                       | Modules                                                                           |
|-----------------------------|-----------------------------------------------------------------------------------|
| Which pages the user means  | sources, sidecars, manifest, letter_names, paths                                  |
| Images                      | images, rasters, photographs, depth, trajectories                                 |
| TIFF                        | tiff_pages, tiff                                                                  |
| PDF                         | pdf, pdf_contents, pdf_grid                                                       |
| Reading PAGE and ALTO       | layout, layout_files, page_xml, alto_xml, xml_elements, zones                     |
| Writing PAGE                | page_xml_writer, crop_record                                                      |
| Transcriptions              | transcription                                                                     |
| Tables                      | tables, workbooks, scores_table                                                   |
| Crop folders                | crops, ledger, crop_folder, crop_names, crop_changes                              |
| Writing files safely        | files, checksums                                                                  |
| Downloading from a library  | the package iiif                                                                  |
"""
