"""Passes messages between the services."""
