"""All that we know about each agent: where it writes, what its records mean, and how to tell that it is alive."""
