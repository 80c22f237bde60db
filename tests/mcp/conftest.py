import contextlib
import time
from types import SimpleNamespace

import pytest

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from tests.support.loft import Loft
from tests.support.waiting import eventually

DAY = 86400


@pytest.fixture(scope="package")
def machine(tmp_path_factory):
    """A running cost API with two projects and four sessions, one of them ten days old and partly unpriced."""
    with contextlib.closing(Loft(tmp_path_factory.mktemp("machine"))) as loft:
        # A zone in which it is about noon, so that no test sees midnight.
        loft.env["TZ"] = f"Etc/GMT{time.gmtime().tm_hour - 12:+}"
        shop, blog = loft.home / "shop", loft.home / "blog"
        (shop / ".git").mkdir(parents=True)
        (shop / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
        (shop / "src").mkdir()
        blog.mkdir()
        first, second = ClaudeImitation(loft.home, shop), ClaudeImitation(loft.home, blog, model="claude-opus-5-6")
        codex = CodexImitation(loft.home, shop / "src")
        old = ClaudeImitation(loft.home, blog, model="home-made", clock=lambda: time.time() - 10 * DAY)
        for size, agent in enumerate((first, second, codex, old), 1):
            agent.prompt("Round the total")
            agent.reply("Done.", output=10_000 * size)
        helper = codex.launch("Review the cart")
        codex.finish(helper)
        loft.usage()
        loft.run("cost-api")
        eventually(lambda: loft.api.get("/api/health").is_success, timeout=60)
        yield SimpleNamespace(
            loft=loft, old=old, shop=shop, blog=blog, first=first, second=second, codex=codex, helper=helper
        )
