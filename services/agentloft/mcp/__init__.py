"""Five cost tools over stdio. It also ships alone as `agentloft_mcp`, so its own imports are all relative."""
