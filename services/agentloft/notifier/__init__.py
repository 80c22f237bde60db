"""Tells the user, with no browser open, that an agent needs them or that a budget is crossed."""
