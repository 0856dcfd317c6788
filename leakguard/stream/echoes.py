"""Makes the rest of a stream agree with the edits to its texts: repeats, second copies, citations and blocks."""

from typing import Any

from leakguard.core.offsets import EditedText
from leakguard.core.places import Place
from leakguard.core.splices import spliced
from leakguard.stream.channel import Channel
from leakguard.stream.event import Event
from leakguard.stream.layout import Sort, special_places
from leakguard.stream.ledger import Ledger
from leakguard.stream.texts import Texts
from leakguard.strings import Checked

_REPEATED = frozenset({"text", "arguments", "input", "refusal", "code", "output_text", "transcript"})
_DEEPEST_REPEAT = 8


class Echoes:
    def __init__(self, ledger: Ledger, texts: Texts) -> None:
        self._ledger, self._texts = ledger, texts

    def follow(self, event: Event, is_edited: bool) -> None:
        for place in event.later:
            answer = self._texts.answer(place.indexes)
            if place.role.sort is Sort.SO_FAR and answer and type(place.holder[place.key]) is str:
                text = "".join(answer.sent)
                event.rewrite(place.holder, place.key, text if answer.has_unchecked else Checked(text))
        for place, transcript in event.sounds:
            if type(sound := place.holder[place.key]) is str:
                event.rewrite(place.holder, place.key, Checked("" if transcript.is_edited else sound))
                self._ledger.passed_unread(Place(place.path))
        if is_edited or (self._ledger.accounts.hits and self._refers_to_earlier_text(event)):
            self._follow_copies(event)
        if self._texts.finished and not event.slots:
            self._agree(event, event.data)

    def _refers_to_earlier_text(self, event: Event) -> bool:
        return not event.stands_alone or bool(event.layout and event.layout.repeats and self._texts.finished)

    def _follow_copies(self, event: Event) -> None:
        edited: dict[Channel, EditedText] = {}
        for shape, holder, key, indexes in special_places(event.body, event.layout.format.root) if event.layout else ():
            answer = self._texts.answer(indexes, or_latest=True)
            if shape.copy:
                event.rewrite(holder, key, shape.copy.becomes)
            elif shape.offsets and answer and answer.splices and type(holder[key]) is dict and not _has_text(event):
                if answer not in edited:
                    edited[answer] = EditedText("".join(answer.original), answer.splices)
                for name, new in edited[answer].moved(holder[key], shape.offsets).items():
                    event.rewrite(holder[key], name, Checked(new) if type(new) is str else new)

    def _agree(self, event: Event, holder: Any, depth: int = 0) -> None:
        """Where an event repeats a finished text, it says what the deltas said."""
        for key, item in holder.items() if type(holder) is dict else enumerate(holder):
            if key in _REPEATED and type(item) is str and (channel := self._texts.finished.get(item)):
                said = spliced(item, channel.splices)
                # If the event's own filtering finds as much, it is left to that, which also moves its offsets.
                if said == item or len(self._ledger.hits_of(item)) != len(channel.splices):
                    event.rewrite(holder, key, Checked(said))
            elif type(item) in (dict, list) and depth < _DEEPEST_REPEAT:
                self._agree(event, item, depth + 1)


def _has_text(event: Event) -> bool:
    """An event that has the full text moves its own offsets, as a whole response does."""
    return any(type(event.body.get(name)) is dict for name in ("response", "item", "part"))


class Blocks:
    """Reasoning is tied to all that came before it, so none may follow an edit. The blocks after it move up."""

    def __init__(self) -> None:
        self._has_edit = False
        self._dropped: set[int] = set()

    def keeps(self, event: Event) -> bool:
        place = next((place for place in event.later if place.role.sort is Sort.BLOCK_INDEX), None)
        if place is None or event.layout is None or type(index := place.holder[place.key]) is not int:
            return True
        if self._has_edit and event.layout.is_bound(event.body):
            self._dropped.add(index)
        if self._dropped and index not in self._dropped:
            event.rewrite(place.holder, place.key, index - sum(other < index for other in self._dropped))
        return index not in self._dropped

    def note(self, event: Event, is_edited: bool) -> None:
        if any(place.role.sort is Sort.BLOCK_INDEX for place in event.later):
            # Emptied reasoning is still valid, and so is what follows it.
            self._has_edit |= is_edited and not any(slot.channel.role.is_held for slot in event.slots)
        elif event.ends_response:
            self._has_edit, self._dropped = False, set()
