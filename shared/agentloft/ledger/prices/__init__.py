"""List prices, offline: by model, date, context size, cache lifetime and speed tier."""
