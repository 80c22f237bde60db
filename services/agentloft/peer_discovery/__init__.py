"""Receives heartbeats and expires peers."""
