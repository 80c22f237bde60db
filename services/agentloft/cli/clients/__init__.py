"""How a command gets its data: from a service if that runs, and often without it."""
