"""The two pieces of statistics that reports use. SciPy is their oracle in the tests."""

import math

_Z_95 = 1.959963984540054


def rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def wilson_interval(successes: int, trials: int) -> tuple[float, float] | None:
    """Returns the 95% Wilson score interval of a proportion."""
    if not trials:
        return None
    square = _Z_95**2
    centre = (successes + square / 2) / (trials + square)
    margin = _Z_95 * math.sqrt(successes * (trials - successes) / trials + square / 4) / (trials + square)
    return 0.0 if successes == 0 else centre - margin, 1.0 if successes == trials else centre + margin


def mcnemar_p(fixed: int, broken: int) -> float:
    """Returns the exact two-sided McNemar p-value.

    That is the chance of so uneven a split, if each change were as likely to go either way.
    """
    changes = fixed + broken
    # In logarithms, since 2 ** changes overflows a float.
    scale = math.lgamma(changes + 1) - changes * math.log(2)
    tail = math.fsum(
        math.exp(scale - math.lgamma(k + 1) - math.lgamma(changes - k + 1))
        for k in range(min(fixed, broken) + 1)
    )
    return min(1.0, 2 * tail)
