"""The team key. A signature is the datagram's last field and covers every byte before it, so JSON needs no canon."""

import functools
import hashlib
import hmac

# A signed heartbeat is good for this many seconds either way, which is how far two clocks may differ.
REPLAY_WINDOW = 120

_OPENING, _CLOSING = b',"signature":"', b'"}'
SIGNATURE_SIZE = len(_OPENING) + 64 + len(_CLOSING)


def sign(body: bytes, team_key: str) -> bytes:
    """Add the signature to a JSON object."""
    digest = hmac.digest(_stretched(team_key), body, "sha256").hex().encode()
    return body[:-1] + _OPENING + digest + _CLOSING


def is_signed(datagram: bytes) -> bool:
    return datagram[-SIGNATURE_SIZE:].startswith(_OPENING)


def is_authentic(datagram: bytes, team_key: str) -> bool:
    return hmac.compare_digest(datagram, sign(datagram[:-SIGNATURE_SIZE] + b"}", team_key))


@functools.lru_cache(maxsize=2)
def _stretched(team_key: str) -> bytes:
    # Anyone on the LAN can record a heartbeat and try passphrases against it, so each try should be dear.
    return hashlib.pbkdf2_hmac("sha256", team_key.encode(), b"agentloft team key", 100_000)
