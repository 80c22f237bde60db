"""The parts of `agentloft demo`: scripted agents that write real logs into a scratch home."""
