"""95% intervals that stay sensible for small counts and for rates near 0 or 1."""

import math

_Z = 1.959964


def wilson(hits: int, trials: int) -> tuple[float, float]:
    if not trials:
        return 0.0, 1.0
    centre = hits + _Z**2 / 2
    margin = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    total = trials + _Z**2
    return max(0.0, (centre - margin) / total), min(1.0, (centre + margin) / total)


def difference(
    hits: int, trials: int, other_hits: int, other_trials: int
) -> tuple[float, float, float]:
    """The first rate minus the second, and its interval (Newcombe's method)."""
    rate, other = hits / trials, other_hits / other_trials
    (low, high), (other_low, other_high) = wilson(hits, trials), wilson(other_hits, other_trials)
    gap = rate - other
    return (
        gap,
        gap - math.hypot(rate - low, other_high - other),
        gap + math.hypot(high - rate, other - other_low),
    )
