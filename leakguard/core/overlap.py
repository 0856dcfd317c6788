"""Makes one finding of each place, however many rules match there."""

from bisect import bisect_right
from typing import Final

from leakguard.core import turns
from leakguard.core.allow import BY_VALUE, Exemption, Ground
from leakguard.core.hits import COPY, HINT, LABEL, Hit, Merged
from leakguard.findings import Kind
from leakguard.policy import Rule

Weights = dict[Rule, int]
_NEAREST_SHELTERS: Final = 8


class Parted:
    """Hits, parted by an exemption."""

    def __init__(self, hits: list[Hit], exemption: Exemption) -> None:
        self._grounds = {hit: ground for hit in hits if (ground := exemption.ground(hit))}
        self.exempt = sorted(self._grounds, key=_extent)
        self.is_exempt_by_value = BY_VALUE in self._grounds.values()
        self._starts = [hit.start for hit in self.exempt]
        self.standing = [hit for hit in hits if self._stands(hit)] if self.exempt else hits

    def _stands(self, hit: Hit) -> bool:
        nearest = bisect_right(self._starts, hit.start)
        shelters = self.exempt[max(0, nearest - _NEAREST_SHELTERS) : nearest]
        return hit not in self._grounds and not any(_shelters(one, self._grounds[one], hit) for one in shelters)


def _shelters(exempt: Hit, ground: Ground, hit: Hit) -> bool:
    """An allowed address takes its postcode along, but not a card number written inside it."""
    if hit.end > exempt.end:
        return False
    if ground == BY_VALUE or hit.via == COPY or hit.rule.kind is not Kind.SECRET:
        return True
    return _extent(hit) == _extent(exempt) and (not exempt.rule.built_in or exempt.rule.category == hit.rule.category)


def own_first(hits: list[Hit]) -> list[Hit]:
    """Where a policy's own rule matches exactly what the catalogue does, the policy has the say."""
    if all(hit.rule.built_in for hit in hits) or not any(hit.rule.built_in for hit in hits):
        return hits
    own = {_extent(hit) for hit in hits if not hit.rule.built_in}
    return [hit for hit in hits if not (hit.rule.built_in and _extent(hit) in own)]


def strongest(hits: list[Hit], weights: Weights) -> Hit:
    best = hits[0]
    for hit in hits[1:]:
        if _outweighs(hit, best, weights):
            best = hit
    return best


def _outweighs(hit: Hit, other: Hit, weights: Weights) -> bool:
    if weights[hit.rule] != weights[other.rule]:
        return weights[hit.rule] > weights[other.rule]
    if hit.end - hit.start != other.end - other.start:
        return hit.end - hit.start > other.end - other.start
    return other.rule.built_in if hit.rule.built_in != other.rule.built_in else hit.via > other.via


def merged(hits: list[Hit], weights: Weights, text: str) -> list[Hit]:
    """Overlapping hits become one that spans them all, so that no piece is left behind. They come in order."""
    if len(hits) < 2:
        return hits
    result: list[Hit] = []
    first = 0
    while first < len(hits):
        start, end, last = hits[first].start, hits[first].end, first + 1
        while last < len(hits) and hits[last].start < end:
            end, last = max(end, hits[last].end), last + 1
        result.append(hits[first] if last - first == 1 else _as_one(hits[first:last], weights, text, start, end))
        turns.did_one()
        first = last
    return result


def _as_one(hits: list[Hit], weights: Weights, text: str, start: int, end: int) -> Hit:
    winner = strongest(hits, weights)
    is_widened = winner.start != start or winner.end != end
    value = text[start:end] if is_widened else winner.value
    named = [hit for hit in hits if (hit.via == LABEL or hit.via == HINT) and hit.value != value]
    return Merged(winner, start, end, value, named) if is_widened or named else winner


def counted(hits: list[Hit], weights: Weights, text: str) -> list[Hit]:
    """Like `merged`, but "no account for <address>" tells two things: that phrase is its own place."""
    signals = [hit for hit in hits if hit.rule.kind is Kind.MEMBERSHIP]
    if not signals:
        return merged(hits, weights, text)
    values = merged([hit for hit in hits if hit.rule.kind is not Kind.MEMBERSHIP], weights, text)
    secrets = {_extent(hit) for hit in values if hit.rule.kind is Kind.SECRET}
    return values + [hit for hit in merged(signals, weights, text) if _extent(hit) not in secrets]


def _extent(hit: Hit) -> tuple[int, int]:
    return hit.start, hit.end
