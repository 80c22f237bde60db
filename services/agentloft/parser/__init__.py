"""Turns logs into calls, live agents and transcripts."""
