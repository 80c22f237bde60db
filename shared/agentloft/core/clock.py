"""Inside, a time is seconds since the epoch. It becomes a `datetime` where it leaves as JSON."""

from datetime import UTC, datetime

# Anything outside these years is a placeholder or damage, and would overflow date arithmetic.
EARLIEST = datetime(2000, 1, 1, tzinfo=UTC).timestamp()
LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)


def moment_or_none(seconds: float | None) -> datetime | None:
    return moment(seconds) if seconds else None


def parse_time(value: object) -> float | None:
    """Read an ISO 8601 string (UTC unless it says otherwise), or epoch seconds or milliseconds."""
    if isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value)
        except ValueError:
            return None
        seconds = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    elif isinstance(value, int | float) and value < LATEST * 1000:
        seconds = value / 1000 if value > LATEST else value
    else:
        return None
    return seconds if EARLIEST <= seconds < LATEST else None
