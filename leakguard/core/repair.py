"""Keeps a provider's body whole after edits: second copies go, signed text is emptied, offsets follow."""

from base64 import b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from leakguard.core.offsets import EditedText
from leakguard.core.places import Box, Key
from leakguard.core.splices import REMOVE, Splice, in_order, spliced
from leakguard.formats.forms import is_blob
from leakguard.formats.shapes import EACH, Condition, Offsets, Parts, Shape, Signed, filled, member, member_at, spelt_in

SplicesAt = Callable[[Box, Key], list[Splice]]
Repair = tuple[Box, Key, object]
"""A container, a key, and the value to set there."""


class Repairs:
    """Gives the values to set for each special place of an edited response."""

    def __init__(self, changed: set[Box], splices_at: SplicesAt, boxes: dict[tuple[Box, Key], Box]) -> None:
        """`changed` holds each container with an edit in or below it, and `boxes` those that a format knows."""
        self._changed, self._splices_at, self._boxes = changed, splices_at, boxes
        self._texts: dict[tuple[Box, Key], EditedText] = {}

    def of(self, shape: Shape, box: Box, key: Key) -> Iterator[Repair]:
        inner = self._boxes.get((box, key))
        if shape.copy and _above(box, shape.copy.levels) in self._changed:
            yield box, key, shape.copy.becomes
        elif shape.signed and member_at(box.items(), shape.signed.by):
            yield from self._signed(shape.signed, box, key)
        elif shape.is_media and type(text := box.get(key)) is str:
            yield from self._file(text, box, key)
        elif inner and not inner.is_object and shape.bound:
            yield from self._bound(shape.bound, inner)
        elif inner and not inner.is_object and shape.parts:
            yield from self._parts(shape.parts, box, inner)
        elif inner and inner.is_object and shape.offsets:
            yield from self._offsets(shape.offsets, box, inner)

    def _file(self, text: str, box: Box, key: Key) -> Iterator[Repair]:
        """Text in base64 is replaced whole, and a client still expects base64 there."""
        for splice in self._splices_at(box, key):
            if splice.start == 0 and splice.end == len(text) and is_blob(text):
                yield box, key, b64encode(splice.text.encode()).decode()

    def _signed(self, signed: Signed, box: Box, key: Key) -> Iterator[Repair]:
        splices = self._splices_at(box, key)
        if signed.becomes is None and splices:
            # The signature holds the reasoning in encrypted form, and is valid beside an empty text, not an edited one.
            yield box, key, ""
        elif signed.becomes and box.parent and box in self._changed and type(text := box.get(key)) is str:
            yield box.parent, box.key, filled(signed.becomes, {"$text": spliced(text, splices)})

    def _bound(self, is_bound: Condition, blocks: Box) -> Iterator[Repair]:
        """Reasoning is tied to all that came before it. A provider accepts a turn without the last of it."""
        follows_edit = False
        for index, block in enumerate(blocks.elements):
            if not is_bound(block):
                follows_edit |= self._boxes.get((blocks, index)) in self._changed
            elif follows_edit:
                yield blocks, index, REMOVE

    def _parts(self, parts: Parts, box: Box, entries: Box) -> Iterator[Repair]:
        """Each entry gets its share of the text's edits, and keeps its times. If they do not fit the text, all go."""
        name = next((name for name in parts.of if type(box.members.get(name)) is str), None)
        if not (splices := in_order(self._splices_at(box, name))):
            return
        text = str(box.get(name))
        boxes = [self._boxes.get((entries, index)) for index in range(len(entries.elements))]
        spans = _aligned(text, [_words_of(entry, parts) for entry in boxes])
        if spans is None:
            yield box, entries.key, []
            return
        for entry, share in zip(boxes, _shares(text, spans, splices), strict=True):
            if entry is None or share is None:
                continue
            for key, value in entry.members.items():
                if key in parts.keys and type(value) is str:
                    yield entry, key, _between_marks(value, share)
                elif type(value) is list:
                    # Its own tokens or words.
                    yield entry, key, []

    def _offsets(self, offsets: Offsets, box: Box, pointer: Box) -> Iterator[Repair]:
        if offsets.text is None:
            return
        part = member(pointer.members, offsets.part) if offsets.part else None
        holder, name = _answer(_above(box, offsets.levels), offsets.text, part, self._boxes)
        if holder and (splices := self._splices_at(holder, name)):
            if (holder, name) not in self._texts:
                self._texts[holder, name] = EditedText(str(holder.get(name)), splices)
            for step, value in self._texts[holder, name].moved(pointer.members, offsets).items():
                yield pointer, step, value


def _words_of(entry: Box | None, parts: Parts) -> str | None:
    texts = [entry.members.get(key) for key in parts.keys] if entry else []
    return next((text for text in texts if type(text) is str), None)


def _between_marks(old: str, new: str) -> str:
    """The new text, with the spaces and punctuation that stood around the old."""
    letters = [place for place, char in enumerate(old) if char.isalnum()]
    return old[: letters[0]] + new + old[letters[-1] + 1 :] if letters else new


def _aligned(text: str, entries: Sequence[str | None]) -> list[tuple[int, int]] | None:
    """Where each entry stands in the text, by its letters and digits; None if they do not spell it."""
    places = [place for place, char in enumerate(text) if char.isalnum()]
    spans, taken = [], 0
    for entry in entries:
        letters = [char.casefold() for char in entry or "" if char.isalnum()]
        own = places[taken : taken + len(letters)]
        if entry is None or letters != [text[place].casefold() for place in own]:
            return None
        spans.append((own[0], own[-1] + 1) if own else (0, 0))
        taken += len(own)
    return spans


def _shares(text: str, spans: Sequence[tuple[int, int]], splices: list[Splice]) -> Iterator[str | None]:
    """Each span's text after the edits, or None if none touches it. A replacement goes to the first that it touches."""
    starts, ends = [splice.start for splice in splices], [splice.end for splice in splices]
    placed = 0
    for start, end in spans:
        touching = range(bisect_right(ends, start), bisect_left(starts, end))
        own = [Splice(max(0, starts[n] - start), ends[n] - start, splices[n].text * (n >= placed)) for n in touching]
        placed = max(placed, touching.stop)
        yield spliced(text[start:end], own) if own else None


def _above(box: Box, levels: int) -> Box:
    for _ in range(levels):
        box = box.parent or box
    return box


def _answer(box: Box, steps: Sequence[str], part: object, boxes: dict[tuple[Box, Key], Box]) -> tuple[Box | None, Key]:
    step, *rest = steps
    if (step == EACH) == box.is_object:
        return None, None
    if not rest:
        name = spelt_in(box.members, step)
        is_answer = type(box.members.get(name)) is str and not box.members.get("thought")
        return (box, name) if is_answer else (None, None)
    keys: list[Key] = [spelt_in(box.members, step)]
    if step == EACH:
        keys = [part] if type(part) is int else [*range(len(box.elements))]
    found = (_answer(boxes[box, key], rest, part, boxes) for key in keys if (box, key) in boxes)
    return next((answer for answer in found if answer[0]), (None, None))
