"""One text of an event stream, such as a choice's answer. It shares its window's output among the events."""

import re
from collections import deque
from enum import Enum
from itertools import islice
from typing import Any, Final

from leakguard import limits
from leakguard.core.outlet import Release
from leakguard.core.places import Place
from leakguard.core.prose import PIECE_OF_VALUE
from leakguard.core.splices import Splice, changed_part
from leakguard.core.window import TextWindow
from leakguard.formats.forms import is_media
from leakguard.stream.layout import Layout, Path, Role, Sort
from leakguard.stream.ledger import Ledger, Outgoing
from leakguard.stream.repeats import TWO_WORDS, Endings, Repeats

_REACH: Final = 256
"""How much of a text that has left is kept, to see a value that goes on from it."""
LONGEST_VALUE: Final = 1 << 14
_FILE = re.compile(rf"(?<![\w+/=-])[\w+/=-]{{{LONGEST_VALUE},}}+", re.ASCII)
_LAST_WORDS = re.compile(r"\s(.*)", re.DOTALL)
_EARLY = 16
_MOST_RECORDS, _MOST_RECORDS_IN_A_MATCH = 128, 4096


class Prefix(Enum):
    """What an event repeats before its new text."""

    NOTHING = "nothing"
    LAST = "the event before it"
    ALL = "every event before it"


class Slot:
    """The place of one piece in its event."""

    def __init__(self, channel: "Channel", holder: Any, path: Path, text: str) -> None:
        self.channel, self.holder, self.path = channel, holder, path
        self.key = path[-1]
        self.text = text
        """What the window gets, or last got, of it."""
        self.awaited = len(text)
        """How many of its characters the window still holds."""
        self.stands_alone = self.is_edited = False
        self.own_edit: tuple[int, int] | None = None
        """The stretch that its event, read alone, has findings in."""
        self.prefix = Prefix.NOTHING
        self.ending = ""
        """What closes it, as it does every copy of a growing text."""
        self.files: dict[str, str] | None = None
        """The files in it, by the short forms that the window gets in their place."""
        self.output: list[str] = []

    def is_as_it_came(self) -> bool:
        return not (self.is_edited or self.files or self.ending) and self.prefix is Prefix.NOTHING


class Channel:
    def __init__(self, ledger: Ledger, place: Place, role: Role, layout: Layout | None, *, is_answer: bool) -> None:
        self._ledger, self.place, self.role, self.layout, self.is_answer = ledger, place, role, layout, is_answer
        self._is_loose, self._is_declared = role.sort is Sort.LOOSE, role.is_declared
        self._most_remembered: int = 0 if self._is_loose else limits.MAX_HELD
        self.window = self._new_window()
        self._repeats: Repeats[Slot] = Repeats(self._has_finding)
        self._endings: Endings[Slot] = Endings()
        self.outgoing = Outgoing(ledger, place)
        self.slots: deque[Slot] = deque()
        """Those that the window has, in order."""
        self.outer: Any = 0
        """The index of its choice or block."""
        self.is_signed = self.has_audio = self.is_edited = self.has_ended = False
        self.may_have_ended = False
        self.has_unchecked = False
        """Whether a value went round the window, to be edited in its own event. What repeats it must be read again."""
        self.gives_way = False
        """Whether it has ended if another text comes next."""
        self.pieces_in_block = self.last_heard = 0
        self.parked: Any = None
        """An event that will carry held text, taken out of the queue so that others can pass."""
        self.size = self._fed_size = 0
        self.original: list[str] = []
        self.splices: list[Splice] = []
        self.sent: list[str] = []
        self._last_slot: Slot | None = None
        self._last_sent, self._was_last_edited = "", False
        self._recent = ""
        """The end of the window's output."""
        self._is_paused = False
        self._primed = 0
        """How many characters at the window's start have left before a pause."""

    @property
    def leaves_whole(self) -> bool:
        """Reasoning and audio do."""
        return self.role.is_held or self.has_audio

    @property
    def awaits_its_end(self) -> bool:
        """Only a provider's text is known to have one."""
        return self.role.is_declared and not self.may_have_ended

    def _new_window(self) -> TextWindow:
        return TextWindow(self._ledger, self.place, holds_all=self.role.is_held)

    def feed(self, slot: Slot) -> bool:
        """Returns whether the slot has anything new."""
        if self._is_declared:
            return self._feed(slot, "")
        decided = self._endings.take(slot, slot.text, is_early=self._fed_size < _EARLY)
        news = [self._feed(*one) for one in decided]
        return any(news) or slot.awaited > 0

    def _feed(self, slot: Slot, ending: str) -> bool:
        if ending:
            slot.text, slot.ending = slot.text[: -len(ending)], ending
        if self._repeats.is_plain_piece(slot.text):
            self._take(slot, slot.text, 0)
            is_new = True
        else:
            is_new = self._take_possible_repeat(slot)
        if self._is_loose and self.slots and not len(self.slots) % _MOST_RECORDS:
            self._let_records_go()
        return is_new or slot.awaited > 0

    def _take_possible_repeat(self, slot: Slot) -> bool:
        if self._repeats.begins_anew(slot.text):
            self._restart()
        is_new = self._last_slot is None
        for piece in self._repeats.take(slot, slot.text):
            is_new = len(piece.text) > piece.repeated
            self._take(piece.item, piece.text, piece.repeated)
        if not is_new and self._repeats.is_constant and not self.role.is_held:
            self.pause()
        return is_new

    def _take(self, slot: Slot, text: str, repeated: int) -> None:
        last, self._last_slot = self._last_slot, slot
        if repeated:
            slot.prefix = Prefix.LAST
        elif len(text) >= self._fed_size > 0 and not slot.stands_alone and self._is_all_so_far(text):
            slot.prefix, repeated = Prefix.ALL, self._fed_size
        elif slot.own_edit or (last and last.own_edit):
            self._take_beside_value(slot, text, last)
            return
        self._to_window(slot, text[repeated:])

    def _is_all_so_far(self, text: str) -> bool:
        so_far = "".join(self.original) + self.held()
        return len(so_far) == self._fed_size and text.startswith(so_far) and TWO_WORDS(so_far) is not None

    def _take_beside_value(self, slot: Slot, text: str, last: Slot | None) -> None:
        """A value that one event holds whole is edited there alone. Only what stands around it may be joined."""
        start, end = slot.own_edit or (len(text), len(text))
        if last and last.own_edit:
            if last.prefix is not Prefix.NOTHING:
                self._restart()
            earlier, (value_start, value_end) = last.holder[last.key], last.own_edit
            if " " not in earlier[value_end:]:
                self._count_leftover(earlier[value_start:][-_REACH:], text[:start][:_REACH], is_after=True)
        if slot.own_edit is None:
            self._to_window(slot, text)
            return
        before = (self._recent + self.held())[-_REACH:]
        self._to_window(slot, text[:start])
        self._restart()
        if not slot.is_edited:
            self._count_leftover(before, text[:end][: start + _REACH], is_after=False)
        slot.output.append(text[start:end])
        self.has_unchecked = True
        self._remember(text[start:end], None)
        self._fed_size += end - start
        self._to_window(slot, text[end:])

    def _count_leftover(self, first: str, second: str, *, is_after: bool) -> None:
        """Read as one text, the two might have lost more than the value. That is left, and counted."""
        if not (first and second):
            return
        joined = self._ledger.hits_of(first + second)
        if is_after:
            lost = [(hit.start - len(first), hit.end - len(first)) for hit in joined if hit.end > len(first)]
        else:
            lost = [(hit.start, hit.end) for hit in joined if 0 <= hit.start < len(first)]
        lost_alone = [(hit.start, hit.end) for hit in self._ledger.hits_of(second if is_after else first)]
        if any(extent not in lost_alone for extent in lost):
            self._ledger.left_fragment(self.place)

    def _to_window(self, slot: Slot, text: str) -> None:
        if len(text) >= LONGEST_VALUE:
            text = _FILE.sub(lambda run: self._shortened(slot, run[0]), text)
        slot.text, slot.awaited = text, len(text)
        if not text:
            return
        self._fed_size += len(text)
        self.slots.append(slot)
        if self._is_paused:
            self._is_paused, self._primed = False, len(self._recent)
            text, self._recent = self._recent + text, ""
        self._feed_window(text)

    def _feed_window(self, text: str) -> None:
        released: list[Release] = []
        self.window.feed(text, released)
        self.share(released)

    def _close_window(self) -> list[Release]:
        released: list[Release] = []
        self.window.close(released)
        return released

    def _shortened(self, slot: Slot, run: str) -> str:
        if not is_media(run[: len(run) // 4 * 4]):
            return run
        self._ledger.passed_unread(self.place)
        short = run[:64] + run[-64:]
        slot.files = (slot.files or {}) | {short: run}
        return short

    def _let_records_go(self) -> None:
        """Rows such as `A1`, `A2` make one endless word. The older ones are no part of a value that is yet to end."""
        if self._has_finding(self.held()):
            if len(self.slots) >= _MOST_RECORDS_IN_A_MATCH:
                self.pause()
            return
        older = islice(self.slots, len(self.slots) - _MOST_RECORDS // 2)
        self._pass("".join(map(_held_of, older)))
        self.window, self._primed = self._new_window(), 0
        self._feed_window(self.held())

    def held(self) -> str:
        return "".join(map(_held_of, self.slots))

    def holds_value(self) -> bool:
        return self._has_finding(self.held())

    def _has_finding(self, text: str) -> bool:
        return bool(self._ledger.hits_of(text))

    def pause(self) -> None:
        """Let all that is held go. Should the text go on, the rest of a value that began before is still removed."""
        self.close()
        if not self._is_paused:
            recent = self._recent[-_REACH:]
            if len(self._recent) > _REACH and (words := _LAST_WORDS.search(recent)):
                recent = words[1]
            self.window, self._recent, self._is_paused = self._new_window(), recent, True

    def _restart(self) -> None:
        self.share(self._close_window())
        self.window, self._recent, self._is_paused = self._new_window(), "", False

    def close(self, *, is_cut_off: bool = False) -> None:
        """A text that was cut off may end within a value, so only plain words still leave."""
        for undecided in self._endings.decide():
            self._feed(*undecided)
        for piece in self._repeats.decide():
            self._take(piece.item, piece.text, piece.repeated)
        if self.slots and (last := self.slots[-1]).ending and last is self._last_slot:
            # JSON that the window saw unclosed would be closed twice.
            ending, last.ending = last.ending, ""
            last.text, last.awaited = last.text + ending, last.awaited + len(ending)
            self._feed_window(ending)
        is_unsure = is_cut_off and not self.window.holds_only_words()
        released = self._close_window()
        held, output = "".join([before for before, _ in released]), "".join([after for _, after in released])
        is_unsure = is_unsure and (output == held or PIECE_OF_VALUE.search(output) is not None)
        if is_unsure or (self.is_signed and output != held):
            released = [(held, "")]
        self.share(released)

    def share(self, released: list[Release]) -> None:
        for before, after in released:
            self._recent = (self._recent[-2 * _REACH :] if len(self._recent) > 4 * _REACH else self._recent) + after
            splice = None if before is after or before == after else changed_part(before, after)
            if self._primed:
                before, splice = self._after_pause(before, splice)
            self._remember(before, splice)
            if splice is None:
                self._pass(before)
            else:
                self._pass(before[: splice.start])
                self._replace(splice.end - splice.start, splice.text)
                self._pass(before[splice.end :])

    def _after_pause(self, text: str, splice: Splice | None) -> tuple[str, Splice | None]:
        """Only what has not left already."""
        gone = min(self._primed, len(text))
        self._primed -= gone
        if splice is None or splice.end <= gone:
            return text[gone:], None
        if splice.start < gone:
            self._ledger.left_fragment(self.place)
        return text[gone:], Splice(max(0, splice.start - gone), splice.end - gone, splice.text)

    def _remember(self, text: str, splice: Splice | None) -> None:
        """For events that quote the text, or point into it."""
        if self.size < self._most_remembered:
            self.original.append(text)
            if splice:
                self.splices.append(Splice(self.size + splice.start, self.size + splice.end, splice.text))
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
        self.is_edited = True
        if self.slots:
            self.slots[0].output.append(replacement)
            self.slots[0].is_edited = True
        while length:
            slot = self.slots[0]
            taken = min(length, slot.awaited)
            slot.awaited, slot.is_edited, length = slot.awaited - taken, True, length - taken
            if not slot.awaited:
                self.slots.popleft()

    def settle(self, slot: Slot) -> tuple[str, str]:
        """As its event leaves: the slot's whole text, and the part of that which is new."""
        new = "".join(slot.output)
        for short, run in slot.files.items() if slot.files else ():
            new = new.replace(short, run)
        if slot.prefix is Prefix.NOTHING:
            text = new
        elif slot.prefix is Prefix.LAST:
            text, slot.is_edited = self._last_sent + new, slot.is_edited or self._was_last_edited
        else:
            text, slot.is_edited = "".join(self.sent) + new, slot.is_edited or self.is_edited
        self._last_sent, self._was_last_edited = text, slot.is_edited
        if self.size < self._most_remembered:
            self.sent.append(new)
        return text + slot.ending, new + slot.ending


def _held_of(slot: Slot) -> str:
    return slot.text[len(slot.text) - slot.awaited :]
