"""Makes one finding of each place, however many rules match there."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from enum import Enum

from leakguard.findings import Kind
from leakguard.policy import Rule
from leakguard.scan.hits import Hit, Via

Weights = Mapping[Rule, int]


class Ground(Enum):
    """Why a hit is let through."""

    RULE = "what this rule finds may pass"
    VALUE = "this value may pass, whichever rule finds it"


Exemption = Callable[[Hit], Ground | None]


def split_exempt(hits: list[Hit], exemption: Exemption) -> tuple[list[Hit], list[Hit], bool]:
    """The hits that stand, those let through, and whether any was let through for its value."""
    grounds = {hit: ground for hit in hits if (ground := exemption(hit))}
    if not grounds:
        return hits, [], False
    exempt = sorted(grounds, key=lambda hit: (hit.start, hit.end))
    starts = [hit.start for hit in exempt]

    def stands(hit: Hit) -> bool:
        nearest = bisect_right(starts, hit.start)
        return not any(_shelters(other, grounds[other], hit) for other in exempt[max(0, nearest - 8) : nearest])

    return (
        [hit for hit in hits if hit not in grounds and stands(hit)],
        exempt,
        Ground.VALUE in grounds.values(),
    )


def _shelters(exempt: Hit, ground: Ground, hit: Hit) -> bool:
    """An allowed address takes its postcode along, but not a card number written inside it."""
    if hit.end > exempt.end:
        return False
    if ground is Ground.VALUE or hit.via is Via.COPY or hit.rule.kind is not Kind.SECRET:
        return True
    same_place = (hit.start, hit.end) == (exempt.start, exempt.end)
    return same_place and (not exempt.rule.built_in or exempt.rule.category == hit.rule.category)


def own_first(hits: list[Hit]) -> list[Hit]:
    """Where a policy's own rule matches exactly what the catalogue does, the policy has the say."""
    own = {(hit.start, hit.end) for hit in hits if not hit.rule.built_in}
    return [hit for hit in hits if not (hit.rule.built_in and (hit.start, hit.end) in own)] if own else hits


def strongest(hits: Iterable[Hit], weights: Weights) -> Hit:
    return max(hits, key=lambda hit: (weights[hit.rule], hit.end - hit.start, not hit.rule.built_in, hit.via))


def merged(hits: list[Hit], weights: Weights, text: str) -> list[Hit]:
    """Overlapping hits become one that spans them all, so that no piece is left behind."""
    if len(hits) < 2:
        return hits
    hits.sort(key=lambda hit: hit.start)
    result = []
    first, end = 0, hits[0].end
    for index, hit in enumerate([*hits[1:], None], 1):
        if hit and hit.start < end:
            end = max(end, hit.end)
            continue
        winner, start = hits[first], hits[first].start
        if index - first > 1:
            winner = strongest(hits[first:index], weights)
            if (winner.start, winner.end) != (start, end):
                winner = Hit(
                    winner.rule,
                    text[start:end],
                    winner.via,
                    winner.box,
                    winner.key,
                    start,
                    end,
                    winner.in_key,
                )
        result.append(winner)
        if hit:
            first, end = index, hit.end
    return result


def counted(hits: list[Hit], weights: Weights, text: str) -> list[Hit]:
    """Like `merged`, but "no account for <address>" tells two things: that phrase is its own place."""
    signals = [hit for hit in hits if hit.rule.kind is Kind.MEMBERSHIP]
    if not signals:
        return merged(hits, weights, text)
    values = merged([hit for hit in hits if hit.rule.kind is not Kind.MEMBERSHIP], weights, text)
    secrets = {(hit.start, hit.end) for hit in values if hit.rule.kind is Kind.SECRET}
    return values + [hit for hit in merged(signals, weights, text) if (hit.start, hit.end) not in secrets]
