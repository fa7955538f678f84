"""Files in and out: images, PDF, PAGE, ALTO, transcriptions, manifests, IIIF."""
