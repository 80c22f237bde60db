"""The parts of `agentloft debug`, one for each service."""
