"""What every service shares: the model, the bus and its topics, settings, and the run loop."""
