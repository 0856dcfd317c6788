"""Filters a stream's parsed events.

An event waits, in order, until its deltas have passed their windows. A clean one then leaves exactly as it came,
so ids, sequence numbers and logprobs stay valid, and an edit is written into the events that carried the value.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.redact.repair import moved, spliced
from leakguard.scan.objects import Checked
from leakguard.stream.channel import Channel, Slot
from leakguard.stream.layout import Found, Indexes, Layout, carrier_for, every_text, layout_of, special_places
from leakguard.stream.ledger import Ledger, Place

_PATIENCE = 12
"""How many events wait behind a text that has gone quiet, before they are let past."""
_PATIENCE_UNKNOWN = 256
_REPEATED = frozenset({"text", "arguments", "input", "refusal", "code", "output_text", "transcript"})
_OUTER_INDEXES = ("index", "output_index", "contentBlockIndex")


@dataclass(slots=True, eq=False)
class Event:
    data: Any
    """A dict or list; None for a frame that has no content, such as a comment."""
    frame: Any = None
    """Whatever the framing needs to write it again."""
    size: int = 0
    is_changed: bool = False
    is_carrier: bool = False
    layout: Layout | None = None
    slots: list[Slot] = field(default_factory=list)
    later: list[Found] = field(default_factory=list)
    """What can only be settled as the event leaves."""


class EventFilter:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._formats = ledger.redactor.scanner.formats
        self.layout: Layout | None = None
        """Of the last event that had one."""
        self._queue: deque[Event] = deque()
        self._queued_size = self._number = 0
        self._open: dict[tuple[Any, ...], Channel] = {}
        self._answers: dict[Any, Channel] = {}
        self._finished: dict[str, Channel] = {}
        """By their original text, for formats whose later events repeat it."""
        self._finished_size = 0
        self._tools: dict[Indexes, str] = {}
        self._ended: list[Channel] = []

    def feed(self, event: Event) -> list[Event]:
        self._number += 1
        data = event.data
        if data is not None:
            known = self._formats.of(data) if type(data) is dict else None
            event.layout = layout_of(known) if known else None
            if event.layout:
                self.layout = event.layout
                self._read(event, event.layout.find(data))
            elif known is None and self.layout is None:
                self._read(event, list(every_text(data)))
        self._queue.append(event)
        self._queued_size += event.size
        ready = [] if self._ledger.is_uniform else self._ready()
        if len(self._queue) > limits.MAX_HELD_EVENTS or self._queued_size > 2 * limits.MAX_EVENT_BYTES:
            raise Withheld("a stream would have to hold too many events to be sure of them")
        return ready

    def end_texts(self) -> None:
        for key in list(self._open):
            self._end(key)

    def flush(self) -> list[Event]:
        self.end_texts()
        return self.close()

    def close(self) -> list[Event]:
        """A provider's text that never ended was cut off, perhaps within a value, so only plain words still leave."""
        for key, channel in list(self._open.items()):
            self._end(key, None if self.layout is None or channel.window.holds_only_words() else "")
        if self._ledger.is_uniform:
            self._settle_uniform()
        ready = self._ready()
        self.flush_counts()
        return ready

    def flush_counts(self) -> None:
        for channel in (*self._open.values(), *self._ended):
            channel.outgoing.flush()
        self._ended = []

    def _read(self, event: Event, found: list[Found]) -> None:
        for role, holder, key, indexes in found if len(found) == 1 else sorted(found, key=_order):
            value = holder[key]
            if role.sort == "delta":
                if value and type(value) is str:
                    event.slots.append(self._channel(event, role, indexes, value).feed(holder, key))
            elif role.sort == "end":
                if value is not False and value != "":
                    self._end_block(indexes)
            elif role.sort == "tool_name":
                if value and type(value) is str and len(self._tools) < limits.MAX_WINDOWS:
                    self._tools[indexes] = value
            elif role.sort == "signature":
                for (_, _, place), channel in self._open.items():
                    channel.is_signed |= bool(value) and channel.is_held and _outer(place) == _outer(indexes)
            else:
                event.later.append((role, holder, key, indexes))

    def _channel(self, event: Event, role: Any, indexes: Indexes, text: str) -> Channel:
        key = (role.whole, role.when and event.data.get("type"), indexes)
        channel = self._open.get(key)
        if channel is None:
            if len(self._open) >= limits.MAX_WINDOWS:
                if self.layout:
                    raise Withheld(f"a stream has more than {limits.MAX_WINDOWS:,} texts going on at once")
                self._end(next(iter(self._open)))
            is_answer = role.is_answer and ("thought", True) not in indexes
            channel = self._open[key] = Channel(
                self._ledger, self._place(role, indexes), is_held=role.is_held, is_answer=is_answer
            )
            if is_answer:
                self._answers.pop(_outer(indexes), None)
                self._answers[_outer(indexes)] = channel
                if len(self._answers) > limits.MAX_WINDOWS:
                    del self._answers[next(iter(self._answers))]
        elif channel.parked:
            self._unpark(channel)
        elif self.layout is None and text == channel.last_delta and len(text) > 1 and channel.window.holds_only_words():
            # The same word in every event is a setting, not a text.
            channel.close()
        channel.last_event = self._number
        return channel

    def _place(self, role: Any, indexes: Indexes) -> Place:
        if not role.is_arguments:
            return Place(role.whole)
        named = [step for name, path in indexes if name == "jsonPath" for step in str(path).split(".")[1:]]
        call = tuple(index for index in indexes if index[0] != "jsonPath")
        return Place((*role.whole, *named), self._tools.get(call))

    def _end_block(self, indexes: Indexes) -> None:
        for key in list(self._open):
            if not indexes or _outer(key[2]) == _outer(indexes):
                self._end(key)

    def _end(self, key: tuple[Any, ...], replacement: str | None = None) -> None:
        channel = self._open.pop(key)
        if channel.parked:
            self._unpark(channel)
        if self._ledger.is_uniform:
            # Whether any text gets through depends on all of them.
            self._ended.append(channel)
            return
        channel.close(replacement)
        self._finish(channel)

    def _finish(self, channel: Channel) -> None:
        self._ended.append(channel)
        if self.layout and self.layout.repeats and self._finished_size < 4 * limits.MAX_HELD:
            self._finished["".join(channel.original)] = channel
            self._finished_size += channel.size

    def _settle_uniform(self) -> None:
        channels, self._ended = self._ended, []
        released = [channel.window.close() for channel in channels]
        for event in self._queue:
            if event.data is not None and not event.slots:
                self._ledger.filter(event.data, may_repeat=True)
        reply = self._ledger.reply
        answer = next((channel for channel in channels if channel.is_answer), max(channels, key=_length, default=None))
        for channel, pieces in zip(channels, released, strict=True):
            held = "".join(before for before, _ in pieces)
            if reply is not None:
                channel.replace_held(held, reply if channel is answer else "")
            elif channel.is_signed and any(before != after for before, after in pieces):
                channel.replace_held(held, "")
            else:
                channel.share(pieces)
            self._finish(channel)
        if reply is not None:
            # The number of events would tell one reply from the other.
            self._queue = deque(
                event
                for number, event in enumerate(self._queue)
                if not (
                    number and event.slots and not any(any(slot.output) for slot in event.slots) and _is_bare(event)
                )
            )

    def _ready(self) -> list[Event]:
        ready, queue = [], self._queue
        while queue:
            event = queue[0]
            for slot in event.slots:
                if slot.awaited and not (len(queue) > _PATIENCE and self._let_past(slot.channel, event)):
                    break
            else:
                queue.popleft()
                self._queued_size -= event.size
                if event.data is not None:
                    self._settle(event)
                ready.append(event)
                continue
            break
        if self._ended and not queue:
            for channel in self._ended:
                channel.outgoing.flush()
            self._ended = []
        return ready

    def _let_past(self, channel: Channel, event: Event) -> bool:
        is_quiet = self._number - channel.last_event > _PATIENCE
        if self.layout is None:
            if (is_quiet and channel.window.holds_only_words()) or (len(self._queue) > _PATIENCE_UNKNOWN and is_quiet):
                channel.close()
            return not channel.slots
        if not (is_quiet and self.layout.interleaves) or channel.is_held:
            return False
        first = channel.slots[0]
        data, holder = carrier_for(event.data, first.holder, first.key)  # type: ignore[misc]
        slot = Slot(channel, holder, first.key, sum(slot.awaited for slot in channel.slots), is_edited=True)
        for waiting in channel.slots:
            waiting.awaited, waiting.is_edited = 0, True
        channel.slots = deque([slot])
        channel.parked = Event(data, event.frame, is_changed=True, is_carrier=True, layout=event.layout, slots=[slot])
        return True

    def _unpark(self, channel: Channel) -> None:
        self._queue.append(channel.parked)
        channel.parked = None

    def _settle(self, event: Event) -> None:
        """Write the windows' output into the event, and filter the rest of it."""
        ledger, layout = self._ledger, event.layout
        is_edited = False
        for slot in event.slots:
            text = "".join(slot.output)
            # A text of no known shape may be a record of its own, so it is read once more alone.
            slot.holder[slot.key] = Checked(text) if layout else text
            slot.channel.outgoing.add(text if layout else "")
            if slot.channel.is_answer and slot.channel.size < limits.MAX_HELD:
                slot.channel.sent.append(text)
            is_edited |= slot.is_edited
        event.is_changed |= is_edited
        if layout and (is_edited or event.later or ledger.has_removed):
            self._follow_edits(event, layout, is_edited)
        if self._finished and not event.slots:
            self._agree(event, event.data)
        output = ledger.filter(event.data, may_repeat=True)
        if output is not event.data:
            event.data, event.is_changed = output, True
        ledger.sent(output, event.size, may_repeat=True)

    def _follow_edits(self, event: Event, layout: Layout, is_edited: bool) -> None:
        for role, holder, key, indexes in event.later:
            answer = self._answers.get(_outer(indexes))
            if role.sort == "so_far" and answer and type(holder[key]) is str:
                event.is_changed |= holder[key] != (text := "".join(answer.sent))
                holder[key] = Checked(text)
            elif role.sort == "audio":
                holder[key] = Checked("" if self._ledger.has_removed else holder[key])
                self._ledger.passed_unread("$.delta")
                event.is_changed |= self._ledger.has_removed
        if not (is_edited or self._ledger.has_removed):
            return
        for shape, holder, key, indexes in special_places(event.data, layout.format.root):
            answer = self._answers.get(_outer(indexes)) or next(reversed(self._answers.values()), None)
            if shape.copy:
                holder[key], event.is_changed = shape.copy.becomes, True
            elif shape.offsets and answer and answer.splices and type(holder[key]) is dict and not self._repeats(event):
                changes = moved(holder[key], shape.offsets, "".join(answer.original), answer.splices)
                holder[key].update({name: Checked(new) if type(new) is str else new for name, new in changes.items()})
                event.is_changed = True

    def _repeats(self, event: Event) -> bool:
        """An event that has the full text moves its own offsets, as a whole response does."""
        return any(type(event.data.get(name)) is dict for name in ("response", "item", "part"))

    def _agree(self, event: Event, holder: Any, depth: int = 0) -> None:
        """Where an event repeats a finished text, it says what the deltas said."""
        for key, item in holder.items() if type(holder) is dict else enumerate(holder):
            if key in _REPEATED and type(item) is str and (channel := self._finished.get(item)):
                said = spliced(item, channel.splices)
                # If the event's own filtering gives the same, it is left to that, which also moves its offsets.
                if said == item or self._ledger.filter_text(item, Place(), is_trial=True) != said:
                    holder[key], event.is_changed = Checked(said), event.is_changed or said != item
            elif type(item) in (dict, list) and depth < 8:
                self._agree(event, item, depth + 1)


def _order(found: Found) -> int:
    return ("tool_name", "delta", "signature", "end", "so_far", "audio").index(found[0].sort)


def _outer(indexes: Indexes) -> Any:
    """The index of the choice or block."""
    return indexes[0][1] if indexes and indexes[0][0] in _OUTER_INDEXES else 0


def _length(channel: Channel) -> int:
    return sum(slot.awaited for slot in channel.slots)


def _is_bare(event: Event) -> bool:
    """Whether the event does nothing but carry text."""
    return event.layout is None or all(role.sort == "delta" for role, *_ in event.layout.find(event.data))
