"""Finding text in transcripts. An index makes it quick, and the logs are read for all that the index lacks."""
