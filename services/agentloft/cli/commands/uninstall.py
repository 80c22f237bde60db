"""`agentloft uninstall`: undo `agentloft install`."""

from agentloft.cli.agent_config import AgentName, DryRun, carry_out, find_agent


def command(agent: AgentName, dry_run: DryRun = False) -> None:
    """Remove our MCP server, and our status line, from an agent's config files."""
    from agentloft.sources.claude.registration import uninstall_status_line
    from agentloft.sources.registration import registration_of

    source = find_agent(agent)
    planned = [registration_of(source.name).uninstall()]
    if source.name == "claude":
        planned.append(uninstall_status_line())
    if changes := [change for change in planned if change.is_needed]:
        carry_out(changes, dry_run=dry_run)
    else:
        print(f"{source.title} does not have agentloft in {planned[0].path}.")
