from agentloft.core.waits import Cause
from agentloft.waits.spells import Owner, Prompt, Spell


def spell(start, seconds, about=None, *, agent="claude:a", project="shop", folder=None, label="Tidy the cart"):
    """Blocked on a command if it is `about` one, and otherwise working."""
    prompt = about and Prompt(int(start), None, Cause("permission", (about,)))
    owner = Owner(agent, label, project, folder)
    return Spell(owner, "blocked" if about else "working", start, start + seconds, prompt, has_ended=True)
