"""How the finished sessions spent their time, for the Waits view. No log holds that, so it is written as if watched."""

import random
from collections.abc import Iterable, Iterator

from agentloft.cli.demo.history import PastSession
from agentloft.core.system.paths import Paths
from agentloft.core.waits import Cause, State
from agentloft.waits.spell_file import SpellFile
from agentloft.waits.spells import Owner, Prompt, Spell

MINUTE = 60
# Each with its share of the prompts.
CAUSES = {
    Cause("permission", ("npm test",)): 9,
    Cause("permission", ("pytest",)): 6,
    Cause("permission", ("Edit",)): 5,
    Cause("permission", ("git push",)): 3,
    Cause("permission", ("docker compose up",)): 2,
    Cause("permission", ("alembic upgrade",)): 1,
    Cause("question"): 3,
    Cause("plan"): 1,
}


def write_spells(paths: Paths, sessions: Iterable[PastSession]) -> None:
    chance = random.Random(0)
    spells = [spell for session in sessions for spell in _spells_of(session, chance)]
    SpellFile(paths).save(sorted(spells, key=lambda spell: spell.start))


def _spells_of(session: PastSession, chance: random.Random) -> Iterator[Spell]:
    """The last first."""
    owner, end = Owner(session.agent.id, session.title, session.project, session.agent.folder), session.ended_at
    states: list[State] = ["idle", "working"]
    for _ in range(chance.randint(2, 6)):
        states += ["blocked" if chance.random() < 0.7 else "idle", "working"]
    for number, state in enumerate(states):
        seconds = chance.lognormvariate(4.6, 1.1) if state == "blocked" else chance.uniform(4, 18) * MINUTE
        [cause] = chance.choices(list(CAUSES), list(CAUSES.values()))
        prompt = Prompt(number, None, cause) if state == "blocked" else None
        yield Spell(owner, state, end - seconds, end, prompt, has_ended=True)
        end -= seconds
