"""Notices that a log changed, and which sessions are alive. It reads no log."""
