"""What is said of a budget that cannot fire, be it this machine's or the team's."""

from agentloft.cli.doctor.finding import Finding
from agentloft.cli.output.spending import budget_name
from agentloft.core.spending import Budget


def unmatched_budget(budget: Budget, folder: str | None = None, *, team: bool = False) -> Finding:
    whose, flag = ("The team's", " --team") if team else ("The", "")
    text = f"{whose} budget of {budget_name(budget, folder)} matches no call so far."
    return Finding("budgets", "note", text, f"Check its spelling, or run `agentloft budget remove ID{flag}`.")
