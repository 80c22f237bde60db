"""Serves the page. It knows no log format and no SQL."""
