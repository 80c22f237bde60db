"""The checks of `agentloft doctor`."""
