"""From a source to a Page: decoding, sidecars, segmentation, alignment and the choice of writing."""
