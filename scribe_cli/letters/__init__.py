"""Which letter a character is: shape clusters, alignment with a transcription, recognition."""
