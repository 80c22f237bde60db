"""The `agentloft` command: one module per subcommand."""
