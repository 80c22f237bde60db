"""Changing one entry in an agent's config file, and not a byte beside it."""
