"""Times are stored as whole microseconds since the epoch."""

import time

SECOND = 1_000_000


def now() -> int:
    return time.time_ns() // 1000


def iso(moment: int) -> str:
    """Returns the time as ISO 8601 text in UTC, for machine-readable output."""
    seconds, micros = divmod(moment, SECOND)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{micros // 1000:03d}Z"


def local(moment: int) -> str:
    return time.strftime("%b %d %H:%M:%S", time.localtime(moment // SECOND))


def ago(moment: int) -> str:
    seconds = max(0, now() - moment) // SECOND
    for unit, length in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length} {unit} ago"
    return f"{seconds} s ago"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "-"
    if milliseconds < 999.5:
        return f"{milliseconds:.1f} ms" if milliseconds < 10 else f"{milliseconds:.0f} ms"
    return f"{milliseconds / 1000:.1f} s" if milliseconds < 120_000 else f"{milliseconds / 60_000:.0f} min"
