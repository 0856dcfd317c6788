"""Keeps a provider's body whole after edits: second copies go, signed text is emptied, offsets follow."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from leakguard.formats import Shape
from leakguard.formats.shapes import EACH, Offsets, field, spelt_in
from leakguard.scan.places import Box

Splice = tuple[int, int, str]
SplicesAt = Callable[[Box, Any], list[Splice]]


def spliced(text: str, splices: Sequence[Splice]) -> str:
    parts: list[str] = []
    position = 0
    for start, end, replacement in sorted(splices):
        parts += (text[position:start], replacement)
        position = max(position, end)
    parts.append(text[position:])
    return "".join(parts)


def repairs(
    shape: Shape,
    box: Box,
    key: Any,
    changed: set[Box],
    splices_at: SplicesAt,
    boxes: dict[tuple[Box, Any], Box],
) -> Iterator[tuple[Box, Any, Any]]:
    """The values to set for one special place. `changed` holds each container with an edit in or below it."""
    if shape.copy and _above(box, shape.copy.levels) in changed:
        yield box, key, shape.copy.becomes
    elif shape.signed_by and box.items.get(shape.signed_by) and splices_at(box, key):
        # The signature holds the reasoning in encrypted form, and is valid beside an empty text, not an edited one.
        yield box, key, ""
    elif (
        (offsets := shape.offsets)
        and offsets.text
        and (pointer := boxes.get((box, key)))
        and type(pointer.items) is dict
    ):
        part = field(pointer.items, offsets.part) if offsets.part else None
        holder, name = _answer(_above(box, offsets.levels), offsets.text, part, boxes)
        if holder and (splices := splices_at(holder, name)):
            for step, value in moved(pointer.items, offsets, holder.items[name], splices).items():
                yield pointer, step, value


def moved(pointer: dict[Any, Any], offsets: Offsets, text: str, splices: Sequence[Splice]) -> dict[Any, Any]:
    """The new offsets and quote of a citation, given the edits to the text that it points into."""
    start_key, end_key = spelt_in(pointer, offsets.start), spelt_in(pointer, offsets.end)
    start, end = pointer.get(start_key) or 0, pointer.get(end_key)
    if type(start) is not int or type(end) is not int:
        return {}
    edited = spliced(text, splices)
    if offsets.in_bytes:
        start, end = (len(_encoded(text)[:offset].decode(errors="ignore")) for offset in (start, end))
    start, end = _shifted(start, splices, is_end=False), _shifted(end, splices, is_end=True)
    changes: dict[Any, Any] = {offsets.quote: edited[start:end]} if pointer.get(offsets.quote) else {}
    if offsets.in_bytes:
        start, end = (len(_encoded(edited[:offset])) for offset in (start, end))
    return changes | {key: offset for key, offset in ((start_key, start), (end_key, end)) if pointer.get(key)}


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _shifted(offset: int, splices: Sequence[Splice], *, is_end: bool) -> int:
    """An offset inside a replaced value moves to the replacement's edge."""
    shift = 0
    for start, end, replacement in sorted(splices):
        if offset <= start:
            break
        if offset < end:
            return start + shift + len(replacement) * is_end
        shift += len(replacement) - (end - start)
    return offset + shift


def _above(box: Box, levels: int) -> Box:
    for _ in range(levels):
        box = box.parent or box
    return box


def _answer(box: Box, steps: Sequence[str], part: Any, boxes: dict[tuple[Box, Any], Box]) -> tuple[Box | None, Any]:
    step, *rest = steps
    if (step == EACH) != (type(box.items) is list):
        return None, None
    if not rest:
        name = spelt_in(box.items, step)
        is_answer = type(box.items.get(name)) is str and not box.items.get("thought")
        return (box, name) if is_answer else (None, None)
    keys = [spelt_in(box.items, step)] if step != EACH else [part] if type(part) is int else range(len(box.items))
    found = (_answer(boxes[box, key], rest, part, boxes) for key in keys if (box, key) in boxes)
    return next((answer for answer in found if answer[0]), (None, None))
