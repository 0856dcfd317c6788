"""Filters a stream's parsed events.

An event waits, in order, until its pieces have passed their windows. A clean one then leaves exactly as it came,
so ids, sequence numbers and logprobs stay valid, and an edit is written into the events that carried the value.
"""

from collections import deque
from collections.abc import Callable
from enum import Enum
from typing import Final

from leakguard import limits
from leakguard.core.splices import Splice
from leakguard.errors import Withheld
from leakguard.stream.channel import Channel, Prefix, Slot
from leakguard.stream.echoes import Blocks, Echoes
from leakguard.stream.event import Event
from leakguard.stream.layout import Layout, Sort, carrier_for, located, special_places
from leakguard.stream.ledger import Ledger
from leakguard.stream.numbering import Numbering, Surveyed
from leakguard.stream.payload import Form
from leakguard.stream.survey import Survey
from leakguard.stream.templates import LONGEST_EVENT, Template, template_of
from leakguard.stream.texts import Texts
from leakguard.strings import Checked

# How many events with other text wait behind a text that has gone quiet. The likelier it is to have stopped
# within a value, the more.
_PATIENCE, _PATIENCE_IN_A_WORD, _PATIENCE_IN_A_VALUE = 12, 256, 1024
_LONGEST_QUEUE = 4096
"""How many events of any sort do."""
# A stream whose events all differ soon stops paying for templates.
_FIRST_TEMPLATES: Final = 8
_FITS_THAT_EARN_A_TEMPLATE: Final = 4
_MOST_TEMPLATES: Final = 4


class Patience(Enum):
    """What still waits in a pause."""

    FOR_VALUES = "a provider's unfinished text, and what may be the start of a value"
    FOR_PROVIDERS = "a provider's unfinished text"
    NONE = "only what must leave whole"


class EventFilter:
    def __init__(self, ledger: Ledger, parse: Callable[[bytes], Event] | None = None) -> None:
        """`parse` is for a framing whose events may be left unparsed where they fit a template."""
        self._ledger, self._parse = ledger, parse
        self._templates: list[Template] = []
        self._templates_left = _FIRST_TEMPLATES * _FITS_THAT_EARN_A_TEMPLATE
        self._most_events: int = limits.MAX_HELD_EVENTS
        self._most_bytes: int = 2 * limits.MAX_EVENT_BYTES
        self._formats = ledger.redactor.scanner.formats
        self._numbering, self._texts = Numbering(), Texts(ledger)
        self._echoes, self._blocks = Echoes(ledger, self._texts), Blocks()
        self.error_layout: Layout | None = None
        """Of the last event whose provider has an error event."""
        self._queue: deque[Event] = deque()
        self._parked: list[Channel] = []
        self._queued_size = 0

    @property
    def backlog(self) -> int:
        """Most of a waiting event's bytes are protocol, which costs little."""
        return self._queued_size // 4 + 64 * (len(self._queue) + len(self._numbering.waiting))

    def feed(self, event: Event) -> list[Event]:
        self._queued_size += event.size
        survey = Survey(event.data, self._formats)
        if survey.layout and survey.layout.error:
            self.error_layout = survey.layout
        may_be_template = self._parse is not None and self._templates_left > 0 and self._numbering.lets_pass(survey)
        self._enqueue(self._numbering.take(event, survey))
        if may_be_template and not (self._ledger.is_uniform or self._numbering.waiting):
            self._learn_template(event, survey)
        return self._let_go()

    def feed_if_familiar(self, raw: bytes) -> list[Event] | None:
        """For the bytes of one event. None if they fit no template, and have to be parsed."""
        if not self._templates or len(raw) > LONGEST_EVENT or self._parked or self._numbering.waiting:
            return None
        try:
            text = raw.decode()
        except UnicodeDecodeError:
            return None
        for template in self._templates:
            if (piece := template.piece_of(text)) and self._texts.may_go_on_with(template.channel):
                event = Event(None, raw, len(raw))
                event.template = template
                self._templates_left += 1
                self._queued_size += event.size
                self._texts.go_on_with(event, template, piece)
                self._queue.append(event)
                return self._let_go()
        return None

    def _learn_template(self, event: Event, survey: Survey) -> None:
        """From an event that does nothing but add to one of a provider's texts."""
        layout, frame = event.layout, event.frame
        if layout is None or len(event.slots) != 1 or event.source is None or event.body is not event.data:
            return
        slot = event.slots[0]
        has_more = any(place.holder[place.key] not in (False, "") and place.path != slot.path for place in survey.found)
        if has_more or event.stands_alone or event.is_changed or not slot.channel.role.is_declared:
            return
        if (
            frame.form is not Form.JSON
            or frame.charset != "utf-8"
            or any(special_places(event.body, layout.format.root))
        ):
            return
        self._templates_left -= _FITS_THAT_EARN_A_TEMPLATE
        if template := template_of(frame.raw.decode(), event.source, event.data, slot, layout, self._formats.markers):
            self._templates = [template, *self._templates[: _MOST_TEMPLATES - 1]]

    def parse_now(self, event: Event) -> None:
        """Give an event that fitted a template its data, since something has to be done with that."""
        if event.template is not None and self._parse is not None:
            parsed, slot = self._parse(event.frame), event.slots[0]
            event.data = event.body = parsed.data
            event.frame, event.source, event.name, event.template = parsed.frame, parsed.source, parsed.name, None
            slot.holder = located(parsed.data, slot.path[:-1])

    def _let_go(self) -> list[Event]:
        ready = [] if self._ledger.is_uniform else self._ready()
        if len(self._queue) > self._most_events or self._queued_size > self._most_bytes:
            raise Withheld("a stream would have to hold too many events to be sure of them")
        return ready

    def _enqueue(self, surveyed: list[Surveyed]) -> None:
        for event, survey in surveyed:
            self._texts.read(event, survey)
            if event.is_last:
                self._texts.end_all()
            if self._parked:
                self._unpark(event)
            self._queue.append(event)

    @property
    def progress(self) -> int:
        """Grows whenever a text does."""
        return self._texts.clock + len(self._numbering.waiting)

    def pause(self, patience: Patience) -> list[Event]:
        """For a source that has gone quiet."""
        self._enqueue(self._numbering.decide())
        for channel in list(self._texts.open.values()):
            if patience is not Patience.NONE and channel.awaits_its_end:
                continue
            if patience is not Patience.FOR_VALUES or channel.window.holds_only_words() or channel.holds_value():
                self._texts.let_go(channel)
        if self._ledger.is_uniform and any(map(_blocker, self._queue)):
            return []
        return self._drain()

    def close(self) -> list[Event]:
        self._enqueue(self._numbering.decide())
        self._texts.end_all(is_cut_off=not self._ledger.is_uniform)
        return self._drain()

    def _drain(self) -> list[Event]:
        self._unpark(None)
        if self._ledger.is_uniform:
            self._settle_uniform()
        ready = self._ready()
        self.flush_counts()
        return ready

    def flush_counts(self) -> None:
        for channel in (*self._texts.open.values(), *self._texts.ended):
            channel.outgoing.flush()
        if not self._queue:
            self._texts.ended = []

    def _settle_uniform(self) -> None:
        """Whether any text gets through depends on all of them."""
        slots = [slot for event in self._queue for slot in event.slots]
        for event in self._queue:
            if event.data is not None and all(slot.stands_alone for slot in event.slots):
                self._ledger.note_reply(event.data)
        if (reply := self._ledger.reply) is None or not slots:
            return
        channels = list(dict.fromkeys(slot.channel for slot in slots))
        answer = next((channel for channel in channels if channel.is_answer), max(channels, key=_size))
        for channel in channels:
            channel.splices, channel.is_edited = [Splice(0, channel.size, reply if channel is answer else "")], True
        for slot in slots:
            slot.output, slot.prefix, slot.is_edited = [], Prefix.NOTHING, True
        next(slot for slot in slots if slot.channel is answer).output.append(reply)
        # The number of events would tell one reply from the other.
        self._queue = deque(event for number, event in enumerate(self._queue) if not (number and _is_empty(event)))

    def _ready(self) -> list[Event]:
        ready, queue = [], self._queue
        while queue:
            event = queue[0]
            if channel := _blocker(event):
                if len(queue) > _PATIENCE and self._lets_past(channel, event):
                    continue
                break
            queue.popleft()
            self._queued_size -= event.size
            if event.template is not None:
                self._settle_familiar(event, event.template)
                ready.append(event)
            elif event.data is None or self._settle(event):
                ready.append(event)
        if self._texts.ended and not queue:
            for ended in self._texts.ended:
                ended.outgoing.flush()
            self._texts.ended = []
        return ready

    def _lets_past(self, channel: Channel, event: Event) -> bool:
        """Whether the events behind a quiet text could be let past it."""
        quiet = self._texts.clock - channel.last_heard
        is_stuck = len(self._queue) > _LONGEST_QUEUE + len(channel.slots)
        if quiet <= _PATIENCE and not is_stuck:
            return False
        if channel.awaits_its_end:
            if channel.leaves_whole or not (channel.layout and channel.layout.interleaves and channel.slots):
                return False
            self._park(channel, event)
        elif is_stuck or quiet > _patience(channel):
            self._texts.let_go(channel)
        return _blocker(event) is not channel

    def _park(self, channel: Channel, event: Event) -> None:
        """Move what is held to an added event, which waits outside the queue."""
        first, held = channel.slots[0], channel.held()
        self.parse_now(event)
        data = carrier_for(event.data, first.path)
        path = tuple(0 if type(step) is int else step for step in first.path)
        slot = Slot(channel, located(data, path[:-1]), path, held)
        slot.is_edited = True
        for waiting in channel.slots:
            waiting.awaited, waiting.is_edited = 0, True
        channel.slots = deque([slot])
        carrier = channel.parked = Event(data, event.frame).changed_if(True)
        carrier.is_carrier, carrier.slots = True, [slot]
        self._parked.append(channel)

    def _unpark(self, event: Event | None) -> None:
        """Queue the carriers of the texts that this event takes up or ends."""
        for channel in list(self._parked):
            has_piece = event is not None and any(slot.channel is channel for slot in event.slots)
            if has_piece or channel.may_have_ended or not channel.parked.slots[0].awaited:
                self._queue.append(channel.parked)
                self._parked.remove(channel)
                channel.parked, channel.last_heard = None, self._texts.clock

    def _settle_familiar(self, event: Event, template: Template) -> None:
        """The first event of a template is filtered and counted like any other, and speaks for the rest."""
        slot, values_learnt = event.slots[0], self._ledger.values_learnt
        if slot.is_as_it_came() and template.clean_at == values_learnt:
            slot.channel.outgoing.add(slot.channel.settle(slot)[1])
            return
        self.parse_now(event)
        self._settle(event)
        if not event.is_changed:
            template.clean_at = values_learnt

    def _settle(self, event: Event) -> bool:
        """Write the windows' output into the event, and filter the rest of it. False if it is dropped."""
        if event.later and not self._blocks.keeps(event):
            return False
        is_edited, unchecked = False, []
        for slot in event.slots:
            text, new = slot.channel.settle(slot)
            is_edited |= slot.is_edited
            if slot.stands_alone:
                event.rewrite(slot.holder, slot.key, text)
                continue
            event.source = None
            repeats_unchecked = slot.channel.has_unchecked and slot.prefix is not Prefix.NOTHING
            if (slot.channel.role.is_declared or slot.files) and not repeats_unchecked:
                event.rewrite(slot.holder, slot.key, Checked(text))
                slot.channel.outgoing.add(new)
            else:
                # It may be a record all the same, so it is read once more alone.
                event.rewrite(slot.holder, slot.key, text)
                unchecked.append((slot, len(text) - len(new)))
        if event.layout and (is_edited or event.later or event.sounds or self._ledger.accounts.hits or not event.slots):
            self._echoes.follow(event, is_edited)
        is_edited |= self._filter_rest(event, unchecked)
        if event.later or event.ends_response:
            self._blocks.note(event, is_edited)
        return True

    def _filter_rest(self, event: Event, unchecked: list[tuple[Slot, int]]) -> bool:
        ledger = self._ledger
        may_repeat = _may_repeat(event)
        given = event.data if event.source is None else event.source
        output = ledger.filter(given, may_repeat=may_repeat)
        if is_edited := output is not given:
            event.is_changed = True
            if event.source is None:
                event.data = output
            else:
                event.source = output
        for slot, repeated in unchecked:
            # It is counted with the rest of its text, and not again here.
            if type(text := located(output, slot.path)) is str:
                located(output, slot.path[:-1])[slot.key] = Checked(text)
                slot.channel.outgoing.add(text[repeated:])
        ledger.sent(output, event.size, may_repeat=may_repeat)
        return is_edited


def _blocker(event: Event) -> Channel | None:
    """The text that the event is waiting for."""
    for slot in event.slots:
        if slot.awaited:
            return slot.channel
    for _, transcript in event.sounds:
        if not transcript.has_ended:
            return transcript
    return None


def _patience(channel: Channel) -> int:
    is_loose = channel.role.sort is Sort.LOOSE
    if channel.leaves_whole:
        return _PATIENCE_IN_A_WORD
    if not channel.window.holds_only_words():
        return _PATIENCE_IN_A_WORD if is_loose else _PATIENCE_IN_A_VALUE
    is_in_word = channel.held()[-1:].isalnum()
    return _PATIENCE_IN_A_WORD if is_in_word and not (is_loose or channel.may_have_ended) else _PATIENCE


def _may_repeat(event: Event) -> bool:
    """Whether a finding in it may be one that an earlier event had too. Each record has its own."""
    if event.stands_alone:
        return bool(event.layout and event.layout.repeats)
    return event.layout is not None or any(
        not slot.stands_alone or (slot.prefix is not Prefix.NOTHING and slot.text) for slot in event.slots
    )


def _size(channel: Channel) -> int:
    return channel.size


def _is_empty(event: Event) -> bool:
    """Whether the event did nothing but carry text, and has none left."""
    return bool(event.slots) and not (event.has_signal or any(any(slot.output) for slot in event.slots))
