"""Findings are what the rules notice about a call. The most severe one decides the call."""

from llmtui.core.errors import InputError

# OPEN: the rules have no opinion, and a model may give one.
# OPAQUE: what would run cannot be known, so nothing may allow it.
# ASK: harm is suspected. No opinion would not do, since an agent runs many calls without a prompt.
ALLOW, OPEN, OPAQUE, ASK, DENY = range(5)

# A value is a plain string, in which these noncharacters stand for the parts that cannot be known.
UNKNOWN = "\ufdd0"
PRIVATE = "\ufdd1"  # a secret, the environment, or an archive of the user's files
FOREIGN = "\ufdd2"  # downloaded, or decoded from a form that hides it
# These stand for parts of which enough is known to judge them.
SOME_FILE = "\ufdd3"  # the name of any file that a search finds
NEW_NAME = "\ufdd4"  # the name that mktemp makes up
EVERY_CONTAINER = "\ufdd5"
NUMBER = "\ufdd6"
STAND_INS = SOME_FILE + NEW_NAME + EVERY_CONTAINER + NUMBER
_SHOWN = str.maketrans(dict.fromkeys(UNKNOWN + PRIVATE + FOREIGN + STAND_INS, "…"))


class LimitError(InputError):
    """The call is past one of the limits on what is analysed."""


class Finding:
    __slots__ = ("level", "rule", "subject", "why")

    def __init__(self, level: int, rule: str, why: str, subject: str = "") -> None:
        self.level, self.rule, self.why, self.subject = level, rule, why, subject

    def __str__(self) -> str:
        subject = self.subject[:160].translate(_SHOWN) + "…" * (len(self.subject) > 160)
        return f"{self.why}: {subject}" if subject else self.why


def is_known(value: str) -> bool:
    return value.isascii() or not (UNKNOWN in value or PRIVATE in value or FOREIGN in value)


def derived_from(*values: str) -> str:
    """Returns an unknown value that keeps the PRIVATE and FOREIGN marks of the values it is made from."""
    return UNKNOWN + "".join(mark for mark in (PRIVATE, FOREIGN) if any(mark in value for value in values))
