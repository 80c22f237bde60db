"""Lists of sessions, transcripts and exports, all read from the logs when asked for and never copied."""
