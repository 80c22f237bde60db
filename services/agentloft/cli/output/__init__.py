"""Printing for people and for programs. Whatever came from a log or a peer stays text."""
