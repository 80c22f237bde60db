"""A remote's address, in one form whatever its spelling. The syntax is that of git-clone(1), "Git URLs"."""

import re
from hashlib import blake2b

from agentloft.core.patterns import lazy_pattern

# Hosts offer ssh on port 443 under another name.
_OTHER_DOOR = lazy_pattern(r"\A(?:ssh|altssh|www)\.")
# Azure DevOps spells one repository `v3/ORG/PROJECT/NAME` for ssh, and `ORG/PROJECT/_git/NAME` for https.
_AZURE = lazy_pattern(r"(?<=\Adev\.azure\.com)/v3(?=/)|/_git(?=/)")


def local_path(url: str) -> str | None:
    """A colon before the first slash makes it the short form of ssh."""
    if url.startswith("file://"):
        return url.removeprefix("file://")
    return None if ":" in url.partition("/")[0] else url


def remote_identity(url: str) -> str:
    """`DIGEST/NAME`. The rest is hashed, so that no credential is kept, wherever in the address it stands."""
    scheme, _, rest = url.strip().lower().rpartition("://")
    address = re.split(r"[?#]", rest.rpartition("@")[2])[0]
    # A port differs between ssh and https.
    address = re.sub(r"\A([^/]*):\d*(?=/)", r"\1", address) if scheme else address.replace(":", "/", 1)
    address = re.sub("/+", "/", address).rstrip("/").removesuffix(".git").rstrip("/")
    address = _AZURE.sub("", _OTHER_DOOR.sub("", address))
    digest = blake2b(address.encode(errors="replace"), digest_size=8).hexdigest()
    return f"{digest}/{address.partition('/')[2].rpartition('/')[2]}"
