"""Sends heartbeats to the LAN."""
