"""Agents that need the user, of every kind."""

from datetime import UTC, datetime, timedelta

from agentloft.core.model import Agent, Candidate, FileDiff, Option, Peer, Question, Request, Subagent
from agentloft.core.spending import LimitWindow, PlanLimits
from agentloft.core.text import shorten
from tests.office.gateway import agent

COMMAND = (
    "cd services/orders && alembic upgrade head && python scripts/backfill.py --all --batch-size 500 && rm -rf data/"
)
DIFF = "@@ -12,4 +12,5 @@\n def total(items):\n-    return sum(items)\n+    net = sum(items)\n+    return round(net)"


def blocked(name, text, kind="permission", tool="Bash", fields=None, **request):
    request = Request(f"request-{name}-{len(text or '')}", kind, tool, text, **{"certain": True, **request})
    reason = "question" if kind == "plan" else kind
    fields = {"branch": "main", "tty": "/dev/pts/3", **(fields or {})}
    return agent(name, status="blocked", reason=reason, request=request, detail=text and shorten(text, 600), **fields)


def finished(name, words="All 42 tests pass.", outcome="done", **fields):
    return agent(name, status="waiting", outcome=outcome, last_message=words, finished_at=datetime.now(UTC), **fields)


def failed(name):
    return agent(name, status="error", outcome="error", detail="API Error: 529 Overloaded")


def limited(name):
    return agent(name, status="rate_limited", outcome="rate_limited", resets_at=datetime.now(UTC) + timedelta(hours=1))


def stranger(name, size, status="blocked"):
    since = datetime.now(UTC) - timedelta(days=1)
    reason = "permission" if status == "blocked" else None
    return Peer(
        name, name, [Agent(f"{name}:{n}", f"Agent #{n}", status, reason=reason, since=since) for n in range(size)]
    )


def every_request():
    databases = [Option("PostgreSQL", "Runs as a server, and takes many writers"), Option("SQLite", "One file")]
    questions = [Question("Which database?", databases), Question("Which checks?", [Option("Lint")], multiple=True)]
    candidates = [Candidate("Bash", "npm test", "Run the tests"), Candidate("Bash", "rm -rf build", "Clean up")]
    helpers = [Subagent("t1", "Run the tests"), Subagent("t2", "Clean up", status="blocked")]
    plan = "# Move orders to PostgreSQL\n\n" + "\n".join(f"{n}. Move table number {n}." for n in range(1, 61))
    arguments = 'mcp__github__create_issue {"repo": "acme/shop", "title": "Totals are off by one cent"}'
    return [
        blocked("command", f"set -e\n{COMMAND}", fields={"account": ".claude-work"}),
        blocked("mcp", arguments, tool="mcp__github__create_issue"),
        blocked("edit", "/shop/cart.py", tool="Edit", changes=[FileDiff("/shop/cart.py", DIFF)], cut=1234),
        blocked("question", "Which database?", "question", "AskUserQuestion", questions=questions),
        blocked("plan", plan, "plan", "ExitPlanMode"),
        blocked("subagent", "rm -rf build", subagent="Clean up", fields={"subagents": helpers}),
        blocked("unsure", "npm test\nor: rm -rf build", certain=False, candidates=candidates),
        blocked("unwritten", None, tool=None, certain=False, fields={"inferred": True}),
    ]


def plan_limits(source, used, account=None, limit_id=None):
    now = datetime.now(UTC)
    windows = [LimitWindow(300, used, now + timedelta(hours=2)), LimitWindow(10080, used / 2, now + timedelta(days=3))]
    return PlanLimits(source, now - timedelta(minutes=12), windows, account, limit_id)
