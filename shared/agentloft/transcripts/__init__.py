"""Lists of sessions, transcripts, search and export, all read from the logs when asked for and never copied."""
