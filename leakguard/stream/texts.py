"""The texts that are going on in a stream: which of them each piece belongs to, and when each has ended."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from leakguard import limits
from leakguard.core.hits import Hit
from leakguard.core.places import Place
from leakguard.core.splices import Extent
from leakguard.errors import Withheld
from leakguard.formats.shapes import member
from leakguard.stream.channel import LONGEST_VALUE, Channel, Slot
from leakguard.stream.event import Event
from leakguard.stream.layout import Indexes, Layout, Path, Role, Sort, outer_index
from leakguard.stream.ledger import Ledger
from leakguard.stream.survey import Found, Survey
from leakguard.stream.templates import Template
from leakguard.strings import Checked

_STAGE = re.compile(
    r"(?i)start|begin|first|delta|chunk|token|partial|stream(?:ing)?|update|append|message|text|content|data"
    r"|final|last|end|done|completed?|(?<=.)\d|[\W_]"
)


class Key(NamedTuple):
    layout: Layout | None
    whole: tuple[str | int, ...]
    subject: str
    indexes: Indexes


class Texts:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.open: dict[Key, Channel] = {}
        self.ended: list[Channel] = []
        """Those whose output is yet to be counted."""
        self.clock = self._next_clock = 0
        """The number of events that had new text."""
        self._answers: dict[Any, Channel] = {}
        self.finished: dict[str, Channel] = {}
        """By their original text, for formats whose later events repeat it."""
        self._finished_size = 0
        self._tools: dict[Indexes, str] = {}
        self._giving_way: list[Key] = []
        self._response_id: Any = None
        self._speaker: Any = None
        self._own_values: dict[Path, Extent | None] | None = None
        """Of the event that is being read."""

    def answer(self, indexes: Indexes, *, or_latest: bool = False) -> Channel | None:
        answer = self._answers.get(outer_index(indexes))
        return answer or (next(reversed(self._answers.values()), None) if or_latest else None)

    def read(self, event: Event, survey: Survey) -> None:
        """Hand each piece of the event to its text."""
        event.layout, event.body, found = survey.layout, survey.body, survey.found
        if len(found) > 1:
            found.sort(key=_sort)
        self._own_values = None
        event.stands_alone = survey.is_record or survey.may_be_record
        event.stands_alone |= len(found) > 1 and self._may_be_whole(event, found)
        if event.layout is None and type(event.data) is dict:
            self._note_speaker(event.data.get("role"))
        for place in found:
            self._note(event, place)
        self.clock = self._next_clock
        if self._giving_way and any(place.role.sort <= Sort.DELTA and place.holder[place.key] for place in found):
            self._give_way(event)
        if survey.is_record and event.layout and event.layout.whole_ends:
            self._end_texts(event, None)

    def _note_speaker(self, role: Any) -> None:
        """In a chat of no known shape, a turn has ended when another's begins."""
        if role and role != self._speaker:
            for key in [key for key, channel in self.open.items() if self._speaker and channel.layout is None]:
                self.end(key)
            self._speaker = role

    def _may_be_whole(self, event: Event, found: list[Found]) -> bool:
        """Gemini's whole body looks like its stream's last event. An id of its own tells them apart, or a line."""
        layout = event.layout
        is_finished = any(place.role.sort is Sort.FINISH and place.holder[place.key] for place in found)
        if not (is_finished and layout and layout.may_be_whole(event.body)):
            return False
        last_id, self._response_id = self._response_id, member(event.body, layout.id_key)
        if any(channel.layout is layout and not channel.may_have_ended for channel in self.open.values()):
            return False
        return bool(self._response_id != last_id if self._response_id else event.is_line or not layout.id_key)

    def _note(self, event: Event, place: Found) -> None:
        sort, value = place.role.sort, place.holder[place.key]
        if sort is Sort.DELTA or sort is Sort.LOOSE:
            if value and type(value) is str:
                self._feed(event, place)
            return
        if value is False or value == "":
            return
        event.has_signal |= sort < Sort.SO_FAR
        if sort is Sort.FILE:
            self._note_file(event, place)
        elif sort is Sort.SO_FAR and not self.answer(place.indexes) and type(value) is str:
            self._feed(event, place._replace(role=Role(Sort.LOOSE, place.path)))
        elif sort is Sort.SO_FAR or sort is Sort.BLOCK_INDEX:
            event.later.append(place)
        elif sort is Sort.TOOL_NAME:
            self._note_tool(place.indexes, str(value))
        elif sort is Sort.AUDIO:
            transcript = self._channel(event, place)
            transcript.has_audio, transcript.may_have_ended = True, False
            event.sounds.append((place, transcript))
        elif sort is Sort.END:
            self._end_texts(event, place)
        else:
            self._note_likely_end(event, place)

    def _note_tool(self, call: Indexes, name: str) -> None:
        if self._tools.get(call, name) != name:
            # Another response has begun, and what one tool may receive the next may not.
            for key in [key for key, channel in self.open.items() if channel.role.is_arguments]:
                if _call_of(key.indexes) == call:
                    self.end(key)
        if call in self._tools or len(self._tools) < limits.MAX_WINDOWS:
            self._tools[call] = name

    def _note_file(self, event: Event, place: Found) -> None:
        """Base64 has no word's end to wait for. It is a piece only where a text is waiting for one."""
        channel = self.open.get(self._key(event, place))
        if channel and channel.slots:
            self._feed(event, place)
        else:
            self._ledger.passed_unread(Place(place.role.whole))
            if len(file := place.holder[place.key]) >= LONGEST_VALUE:
                # Read as text, it would take long and could match by chance.
                event.rewrite(place.holder, place.key, Checked(file))

    def _feed(self, event: Event, place: Found) -> None:
        channel, text = self._channel(event, place), place.holder[place.key]
        slot = Slot(channel, place.holder, place.path, text)
        if channel.role.sort is Sort.LOOSE or event.stands_alone:
            slot.stands_alone, slot.own_edit = True, self._own_edit(event, slot)
        self._hand_over(event, slot)

    def may_go_on_with(self, channel: Channel) -> bool:
        """Whether another piece would only be added to that text."""
        return not (channel.has_ended or self._giving_way)

    def go_on_with(self, event: Event, template: Template, piece: str) -> None:
        event.layout = template.layout
        self._hand_over(event, Slot(template.channel, None, template.path, piece))
        self.clock = self._next_clock

    def _hand_over(self, event: Event, slot: Slot) -> None:
        channel = slot.channel
        event.slots.append(slot)
        channel.may_have_ended = channel.gives_way = False
        channel.pieces_in_block += 1
        if channel.feed(slot) or channel.role.is_declared:
            channel.last_heard = self._next_clock = self.clock + 1

    def _own_edit(self, event: Event, slot: Slot) -> Extent | None:
        if self._own_values is None:
            self._own_values = _places_of(self._ledger.own_hits_of(event.data))
        for length in range(1, len(slot.path) + 1) if self._own_values else ():
            if (path := slot.path[:length]) in self._own_values:
                return self._own_values[path] or (0, len(slot.text))
        return None

    def _key(self, event: Event, place: Found) -> Key:
        role, indexes, subject = place.role, place.indexes, ""
        if role.is_by_type:
            subject = str(event.body.get("type"))
        elif not role.is_declared and role.sort is not Sort.LOOSE:
            subject = _subject(event)
        if role.is_across_blocks:
            indexes = ()
        # What no format names is the same text in events of any format.
        return Key(event.layout if role.is_declared else None, role.whole, subject, indexes)

    def _channel(self, event: Event, place: Found) -> Channel:
        key = self._key(event, place)
        channel = self.open.get(key) or self._begin(key, event, place)
        channel.outer = outer_index(place.indexes)
        return channel

    def _begin(self, key: Key, event: Event, place: Found) -> Channel:
        if len(self.open) >= limits.MAX_WINDOWS:
            oldest = next((old for old, channel in self.open.items() if not old.layout or channel.may_have_ended), None)
            if oldest is None:
                raise Withheld(f"a stream has more than {limits.MAX_WINDOWS:,} texts going on at once")
            self.end(oldest)
        role, indexes = place.role, place.indexes
        is_answer = role.is_answer and ("thought", True) not in indexes
        channel = self.open[key] = Channel(self._ledger, self._place(place), role, event.layout, is_answer=is_answer)
        channel.last_heard = self.clock
        if is_answer:
            self._answers.pop(outer_index(indexes), None)
            self._answers[outer_index(indexes)] = channel
            if len(self._answers) > limits.MAX_WINDOWS:
                del self._answers[next(iter(self._answers))]
        return channel

    def _place(self, place: Found) -> Place:
        if not place.role.is_arguments:
            return Place(place.role.whole)
        named = [step for name, path in place.indexes if name == "jsonPath" for step in str(path).split(".")[1:]]
        return Place((*place.role.whole, *named), self._tools.get(_call_of(place.indexes)))

    def _meant(self, event: Event, place: Found | None) -> list[tuple[Key, Channel]]:
        """The texts that an end or a signature speaks of: its own provider's, in its own choice or block."""
        whole, indexes = (place.role.whole, place.indexes) if place else ((), ())
        return [
            (key, channel)
            for key, channel in self.open.items()
            if channel.layout is event.layout
            and (not whole or key.whole == whole)
            and (not indexes or channel.outer == outer_index(indexes))
        ]

    def _note_likely_end(self, event: Event, place: Found) -> None:
        sort = place.role.sort
        for key, channel in self._meant(event, place):
            if sort is Sort.FINISH:
                channel.may_have_ended = True
            elif sort is Sort.SIGNATURE:
                if channel.role.is_held:
                    channel.is_signed = True
                    self._expect_end(key, channel)
            elif self._may_go_on(channel):
                self._expect_end(key, channel)
            else:
                self.end(key)

    def _may_go_on(self, channel: Channel) -> bool:
        """In the next block. One that came in several pieces and ends with a whole value does not."""
        pieces, channel.pieces_in_block = channel.pieces_in_block, 0
        return channel.role.is_across_blocks and not channel.is_signed and not (pieces > 1 and channel.holds_value())

    def _expect_end(self, key: Key, channel: Channel) -> None:
        if not channel.gives_way:
            self._giving_way.append(key)
        channel.may_have_ended = channel.gives_way = True

    def _give_way(self, event: Event) -> None:
        keys, self._giving_way = dict.fromkeys(self._giving_way), []
        for key in keys:
            if (channel := self.open.get(key)) and channel.gives_way:
                if channel.layout is event.layout and not any(slot.channel is channel for slot in event.slots):
                    self.end(key)
                else:
                    self._giving_way.append(key)

    def _end_texts(self, event: Event, place: Found | None) -> None:
        for key, channel in self._meant(event, place):
            # A transcript may come only here, all at once.
            channel.is_edited |= channel.has_audio and bool(self._ledger.hits_of(event.data))
            self.end(key)
        if not (place and (place.indexes or place.role.whole)):
            event.ends_response = True
            for channel in self.open.values():
                if channel.role.sort is Sort.LOOSE and channel.window.holds_only_words():
                    channel.pause()

    def end(self, key: Key, *, is_cut_off: bool = False) -> None:
        channel = self.open.pop(key)
        channel.close(is_cut_off=is_cut_off)
        channel.has_ended = True
        self.ended.append(channel)
        if key.layout and key.layout.repeats and self._finished_size < 4 * limits.MAX_HELD:
            self.finished["".join(channel.original)] = channel
            self._finished_size += channel.size

    def end_all(self, *, is_cut_off: bool = False) -> None:
        for key, channel in list(self.open.items()):
            self.end(key, is_cut_off=is_cut_off and channel.awaits_its_end)

    def let_go(self, channel: Channel) -> None:
        """Stop waiting for a text. One that leaves only as a whole ends here."""
        if not channel.leaves_whole:
            channel.pause()
        elif channel.may_have_ended:
            self.end(next(key for key, other in self.open.items() if other is channel))


def _places_of(hits: list[Hit]) -> dict[Path, Extent | None]:
    """By its path, the stretch of each string that has hits. None for a member that goes whole, or whose key does."""
    places: dict[Path, Extent | None] = {}
    for hit in hits:
        box, key, is_whole, extent = hit.box, hit.key, hit.is_whole() or hit.in_key, (hit.start, hit.end)
        while (host := box.host) is not None:
            box, key, is_whole, extent = host.box, host.key, host.in_key, (host.start, host.end)
        path = tuple([step for _, step in box.trail(key)])
        earlier = places.get(path, extent)
        places[path] = None if is_whole or earlier is None else (min(earlier[0], extent[0]), max(earlier[1], extent[1]))
    return places


def _call_of(indexes: Indexes) -> Indexes:
    return tuple(index for index in indexes if index[0] != "jsonPath")


def _sort(place: Found) -> int:
    return place.role.sort


def _subject(event: Event) -> str:
    """What an event of no known shape is about. A status or a thought between two tokens is no part of their text."""
    data = event.data
    sort = (data.get("type") or data.get("event")) if type(data) is dict else None
    return _without_stage(f"{event.name} {sort}"[:100] if type(sort) is str else event.name[:100])


@lru_cache(maxsize=1024)
def _without_stage(name: str) -> str:
    """`answer_start` and `answer_delta` are stages of one text."""
    return _STAGE.sub("", name)
