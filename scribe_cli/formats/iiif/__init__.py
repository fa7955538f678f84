"""IIIF, from the address of a manifest to a folder of pages.

Each module draws only on those above it. Read them downwards, or start from `downloader` to follow one download.

| Module       | Its job                                                      |
|--------------|--------------------------------------------------------------|
| web          | Asks a server for one address, politely.                     |
| values       | Reads the loosely shaped values of IIIF's JSON.              |
| presentation | Reads a manifest: its pages, their images, and their terms.  |
| choosing     | Picks among the several images of one page.                  |
| selectors    | Reads and applies a region and a rotation.                   |
| service      | Reads what an image server offers, and spells its addresses. |
| copies       | Checks and holds an image that has arrived.                  |
| attempts     | Remembers what one image's requests have met with.           |
| tiles        | Joins tiles into one image.                                  |
| retrieval    | Finds the best copy of one image.                            |
| rights       | Writes RIGHTS.md, and keeps the user's changes to it.        |
| folder       | Names and saves pages, and keeps the user's files.           |
| downloader   | Fetches page after page, and stops when the server refuses.  |
"""
