"""A team's costs: being its hub, pushing calls to a hub, and asking one."""
