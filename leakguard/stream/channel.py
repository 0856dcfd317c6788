"""One text of an event stream, such as a choice's answer. It shares its window's output among the events."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from leakguard import limits
from leakguard.redact.repair import Splice
from leakguard.stream.jsonwindow import Release, changed_part
from leakguard.stream.ledger import Ledger, Place
from leakguard.stream.prose import ProseWindow

_COUNTED_AT_ONCE = 1 << 17


@dataclass(slots=True, eq=False)
class Slot:
    """The place of one delta in its event."""

    channel: "Channel"
    holder: Any
    key: Any
    awaited: int
    """How many of its characters the window still holds."""
    output: list[str] = field(default_factory=list)
    is_edited: bool = False


class Outgoing:
    """Hands a window's output to the ledger, to be counted in long stretches."""

    def __init__(self, ledger: Ledger, place: Place) -> None:
        self._ledger, self._place = ledger, place
        self._parts: list[str] = []
        self._size = 0

    def add(self, text: str) -> None:
        self._parts.append(text)
        self._size += len(text)
        if self._size > _COUNTED_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if self._size:
            self._ledger.sent(self._place.wrap("".join(self._parts)), self._size, self._place.tool)
        self._parts, self._size = [], 0


class Channel:
    def __init__(self, ledger: Ledger, place: Place, *, is_held: bool = False, is_answer: bool = False) -> None:
        self.place, self.is_held, self.is_answer = place, is_held, is_answer
        self.window = ProseWindow(ledger, place, holds_all=is_held)
        self.outgoing = Outgoing(ledger, place)
        self.slots: deque[Slot] = deque()
        """Those that are still waiting, in order."""
        self.is_signed = False
        self.last_delta = ""
        self.last_event = 0
        self.parked: Any = None
        """An event that will carry held text, taken out of the queue so that others can pass."""
        self.size = 0
        self.original: list[str] = []
        self.splices: list[Splice] = []
        self.sent: list[str] = []

    def feed(self, holder: Any, key: Any) -> Slot:
        text = self.last_delta = holder[key]
        slot = Slot(self, holder, key, len(text))
        self.slots.append(slot)
        if released := self.window.feed(text):
            self.share(released)
        return slot

    def close(self, replacement: str | None = None) -> None:
        """`replacement` stands for all that is still held."""
        released = self.window.close()
        if self.is_signed and replacement is None and any(before != after for before, after in released):
            replacement = ""
        if replacement is None:
            self.share(released)
        else:
            self.replace_held("".join(before for before, _ in released), replacement)

    def replace_held(self, held: str, replacement: str) -> None:
        self._remember(held, (0, len(held), replacement))
        self._replace(len(held), replacement)

    def share(self, released: Iterable[Release]) -> None:
        for before, after in released:
            if before is after or before == after:
                self._remember(before, None)
                self._pass(before)
            else:
                start, end, replacement = splice = changed_part(before, after)
                self._remember(before, splice)
                self._pass(before[:start])
                self._replace(end - start, replacement)
                self._pass(before[end:])

    def _remember(self, text: str, splice: Splice | None) -> None:
        """For events that quote the text, or point into it."""
        if self.size < limits.MAX_HELD:
            self.original.append(text)
            if splice:
                self.splices.append((self.size + splice[0], self.size + splice[1], splice[2]))
        self.size += len(text)

    def _pass(self, text: str) -> None:
        slots, position = self.slots, 0
        while position < len(text):
            slot = slots[0]
            piece = text[position : position + slot.awaited]
            slot.output.append(piece)
            slot.awaited -= len(piece)
            position += len(piece)
            if not slot.awaited:
                slots.popleft()

    def _replace(self, length: int, replacement: str) -> None:
        if self.slots:
            self.slots[0].output.append(replacement)
            self.slots[0].is_edited = True
        while length:
            slot = self.slots[0]
            taken = min(length, slot.awaited)
            slot.awaited, slot.is_edited, length = slot.awaited - taken, True, length - taken
            if not slot.awaited:
                self.slots.popleft()
