"""Intervals and tests for shares."""

import math

_Z_95 = 1.959964


def wilson(hits: int, total: int) -> list[float]:
    """The 95% Wilson interval, which stays honest at 0 and at 100%."""
    if not total:
        return [0.0, 1.0]
    share, spread = hits / total, _Z_95**2 / total
    middle = (share + spread / 2) / (1 + spread)
    half = _Z_95 * math.sqrt(share * (1 - share) / total + spread / (4 * total)) / (1 + spread)
    return [round(max(0.0, middle - half), 6), round(min(1.0, middle + half), 6)]


def p_value(hits: int, total: int, other_hits: int, other_total: int) -> float:
    """The two-sided chance of so large a gap between equal shares: a z-test with continuity correction."""
    pooled, weight = (hits + other_hits) / (total + other_total), 1 / total + 1 / other_total
    gap = max(0.0, abs(hits / total - other_hits / other_total) - weight / 2)
    return math.erfc(gap / math.sqrt(2 * pooled * (1 - pooled) * weight)) if gap else 1.0
