"""`agentloft uninstall`: undo `agentloft install`."""

from agentloft.cli.agent_config import AgentName, DryRun, carry_out, find_agent


def command(agent: AgentName, dry_run: DryRun = False) -> None:
    """Remove our MCP server, and our status line, from an agent's config files."""
    source, registration = find_agent(agent)
    planned = [registration.uninstall()]
    if status_line := source.status_line():
        planned.append(status_line.uninstall())
    if changes := [change for change in planned if change.is_needed]:
        carry_out(changes, dry_run=dry_run)
    else:
        print(f"{source.title} does not have agentloft in {planned[0].path}.")
