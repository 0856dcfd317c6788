"""Tells an `index` that names one of several texts from one that only numbers the events."""

from typing import Any

from leakguard.stream.event import Event
from leakguard.stream.layout import Sort
from leakguard.stream.survey import Found, Survey

_MOST_CHOICES = 16
Surveyed = tuple[Event, Survey]


class Numbering:
    """The first events wait until an index comes a second time, or too many have come once."""

    def __init__(self) -> None:
        self._is_counter: bool | None = None
        self._seen: set[Any] = set()
        self._finished: set[Any] = set()
        self.waiting: list[Surveyed] = []

    def take(self, event: Event, survey: Survey) -> list[Surveyed]:
        if self._is_counter is not None:
            return [_unnumbered(event, survey) if self._is_counter else (event, survey)]
        indexes = _indexes(survey, (Sort.DELTA, Sort.LOOSE))
        if not (indexes or self.waiting):
            return [(event, survey)]
        self.waiting.append((event, survey))
        self._finished |= _indexes(survey, (Sort.FINISH,))
        if len(indexes) > 1 or not indexes.isdisjoint(self._seen) or len(self._finished) > 1:
            self._is_counter = False
        self._seen |= indexes
        is_time = self._is_counter is not None or event.is_last or len(self.waiting) > _MOST_CHOICES
        return self.decide() if is_time else []

    def lets_pass(self, survey: Survey) -> bool:
        """Whether events like this one pass as they are, now and later."""
        return not self.waiting and (self._is_counter is False or not _indexes(survey, (Sort.DELTA, Sort.LOOSE)))

    def decide(self) -> list[Surveyed]:
        """With no more evidence."""
        if self._is_counter is None and len(self._seen) > 1:
            self._is_counter = True
        waiting, self.waiting = self.waiting, []
        return [_unnumbered(*one) for one in waiting] if self._is_counter else waiting


def _is_in_doubt(place: Found, survey: Survey) -> bool:
    """A provider's blocks are numbered as it says. Its choices are not, by every server that imitates it."""
    is_block = survey.layout is not None and not (survey.layout.interleaves or survey.layout.is_envelope)
    return not is_block and bool(place.indexes) and place.indexes[0][0] == "index"


def _indexes(survey: Survey, sorts: tuple[Sort, ...]) -> set[Any]:
    places = (place for place in survey.found if place.role.sort in sorts and place.holder[place.key])
    return {place.indexes[0][1] for place in places if _is_in_doubt(place, survey)}


def _unnumbered(event: Event, survey: Survey) -> Surveyed:
    """Numbered rows, and choices of one piece each, look the same as numbered pieces."""
    survey.may_be_record = True
    survey.found = [
        place._replace(indexes=(("index", 0), *place.indexes[1:])) if _is_in_doubt(place, survey) else place
        for place in survey.found
    ]
    return event, survey
