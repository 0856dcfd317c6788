"""A window on a streamed text, which is prose and JSON by turns."""

from typing import Final

from leakguard import limits
from leakguard.core import turns
from leakguard.core.jsonwindow import JsonWindow
from leakguard.core.outlet import Arrivals, Outlet, Release, Window, add_releases
from leakguard.core.places import Place
from leakguard.core.prose import ProseWindow
from leakguard.core.splices import changed_part

_BLOCK: Final = 1 << 13


class TextWindow(Window):
    def __init__(self, outlet: Outlet, place: Place, depth: int = 0, *, holds_all: bool = False) -> None:
        self._outlet, self._place, self._depth = outlet, place, depth
        self._holds_all = holds_all or outlet.holds_all or outlet.scanner.members.takes_all_at(place)
        self._arrivals = Arrivals()
        self._json: JsonWindow | None = None
        self._prose = ProseWindow(outlet, place, depth < limits.MAX_JSON_IN_JSON, True)

    def within(self, place: Place) -> Window:
        return TextWindow(self._outlet, place, self._depth + 1)

    def feed(self, text: str, released: list[Release]) -> None:
        if len(text) > _BLOCK:
            for start in range(0, len(text), _BLOCK):
                self.feed(text[start : start + _BLOCK], released)
                turns.did(_BLOCK)
            return
        held = self._prose.held_size() if self._json is None else self._json.held_size()
        if self._arrivals.add(text, held) and not self._holds_all:
            self._read(self._arrivals.take(), released)

    def close(self, released: list[Release]) -> None:
        text = self._arrivals.take()
        if self._holds_all:
            output = self._outlet.filter_text(text, self._place) if text else text
            add_releases(text, 0, len(text), [] if output == text else [changed_part(text, output)], released)
            return
        self._read(text, released)
        while True:
            rest = self._prose.close(released) if self._json is None else self._json.close(released)
            if rest is None:
                return
            self._switch()
            self._read(rest, released)

    def holds_only_words(self) -> bool:
        """Whether what is held is ordinary words, and not what could be the start of a value."""
        waiting = self._arrivals.take()
        self._arrivals.add(waiting, 0)
        return self._json is None and self._prose.holds_only_words(waiting)

    def _read(self, text: str, released: list[Release]) -> None:
        while True:
            rest = self._prose.feed(text, released) if self._json is None else self._json.feed(text, released)
            if rest is None:
                return
            self._switch()
            text = rest

    def _switch(self) -> None:
        """Prose has ended where JSON begins, or JSON where prose goes on."""
        self._json = JsonWindow(self._outlet, self._place, self) if self._json is None else None
        self._prose = ProseWindow(self._outlet, self._place, self._depth < limits.MAX_JSON_IN_JSON, False)
