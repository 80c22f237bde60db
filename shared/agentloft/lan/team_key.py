"""What the team key does: it signs a heartbeat, and encrypts its details.

A signature is the datagram's last field and covers every byte before it, so JSON needs no canon.
"""

import base64
import functools
import hashlib
import hmac
import zlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nacl.secret import SecretBox

# A signed heartbeat is good for this many seconds either way, which is how far two clocks may differ.
REPLAY_WINDOW = 120
# Unpacked. A hundred agents with sixteen subagents each, all with the longest names, fit.
LARGEST_DETAILS = 2 * 1024 * 1024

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


def encrypt(details: bytes, team_key: str) -> str:
    return base64.b64encode(_box(team_key).encrypt(zlib.compress(details))).decode()


def decrypt(text: str, team_key: str) -> bytes:
    """Raises `ValueError` for anything that `encrypt` did not make with this key."""
    from nacl.exceptions import CryptoError

    try:
        return zlib.decompressobj().decompress(_box(team_key).decrypt(base64.b64decode(text)), LARGEST_DETAILS)
    except (CryptoError, zlib.error) as error:
        raise ValueError(error) from None


def _box(team_key: str) -> "SecretBox":
    from nacl.secret import SecretBox  # most machines have no team key

    # A signature is of a JSON object, so none can ever equal this key.
    return SecretBox(hmac.digest(_stretched(team_key), b"agentloft details", "sha256"))


@functools.lru_cache(maxsize=2)
def _stretched(team_key: str) -> bytes:
    # Anyone on the LAN can record a heartbeat and try passphrases against it, so each try should be dear.
    return hashlib.pbkdf2_hmac("sha256", team_key.encode(), b"agentloft team key", 100_000)
