"""From a log's lines and its agent's signal to a live agent with a status."""
