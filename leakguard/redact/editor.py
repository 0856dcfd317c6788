"""Writes replacements into a scanned response. JSON in text is spliced, so what is not edited keeps its bytes."""

import json
from collections.abc import Iterator
from copy import copy
from typing import Any

from pydantic import BaseModel

from leakguard.redact.action import REMOVE
from leakguard.redact.repair import Repairs, Splice, spliced
from leakguard.scan.document import Document
from leakguard.scan.hits import Hit, Via
from leakguard.scan.jsontext import Container, Member, encode_string, string_view
from leakguard.scan.objects import key_text, like, text_of
from leakguard.scan.places import Box


class _Edits:
    """What is to change in one container."""

    __slots__ = ("in_keys", "in_values", "values")

    def __init__(self) -> None:
        self.values: dict[Any, Any] = {}
        self.in_values: dict[Any, list[Splice]] = {}
        self.in_keys: dict[Any, list[Splice]] = {}


class Editor:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._edits: dict[Box, _Edits] = {}

    def replace(self, hit: Hit, replacement: Any) -> None:
        if hit.start < 0 and hit.via is not Via.FIELD:
            # Tokens that spell the value: a client expects a list there.
            self._of(hit.box).values[hit.key] = []
        elif hit.start < 0:
            self._of(hit.box).values[hit.key] = replacement
        else:
            text = "" if replacement is REMOVE else str(replacement)
            self._splices(hit.box, hit.key, hit.in_key).append((hit.start, hit.end, text))

    def output(self) -> Any:
        document = self._document
        while document.holds_json and (hosted := [(box.host.depth, box) for box in self._edits if box.host]):
            deepest = max(depth for depth, _ in hosted)
            self._repair(deepest)
            for box in list(self._edits):
                if (host := box.host) and host.depth == deepest:
                    splices = _as_json_splices(box, host.region.text, self._edits.pop(box))
                    self._splices(host.box, host.key, host.in_key).extend(splices)
        self._repair(0)
        if not document.unpacked:
            for box, edits in self._edits.items():
                _apply(box, edits)
            return document.root.items[0]
        # An object is put together only after all that is inside it.
        unpacked = dict(document.unpacked)
        for box in sorted({*self._edits, *unpacked}, key=lambda box: -len(box.trail(None))):
            if box in self._edits:
                _apply(box, self._edits[box])
            if box in unpacked and box.parent:
                box.parent.items[box.key] = unpacked[box].rebuild(box.items)
        return document.root.items[0]

    def _repair(self, depth: int) -> None:
        """Follow the edits to the providers' bodies that lie this deep in JSON text."""
        special = [place for place in self._document.special if (place[1].host.depth if place[1].host else 0) == depth]
        if not special:
            return
        changed = {outer for box in self._edits for outer, _ in box.trail(None)}
        boxes = {(box.parent, box.key): box for box in self._document.shaped if box.parent}
        repairs = Repairs(changed, self._splices_at, boxes)
        found = [repair for place in special for repair in repairs.of(*place)]
        for box, key, value in found:
            self._of(box).in_values.pop(key, None)
            self._of(box).values[key] = copy(value)
        # An edit inside a value that is replaced whole has no place left.
        replaced = {(box, key) for box, key, _ in found}
        for box in [box for box in self._edits if not replaced.isdisjoint(box.trail(None))]:
            del self._edits[box]
        self._document.unpacked[:] = [
            item for item in self._document.unpacked if replaced.isdisjoint(item[0].trail(None))
        ]

    def _splices_at(self, box: Box, key: Any) -> list[Splice]:
        return self._edits[box].in_values.get(key, []) if box in self._edits else []

    def _of(self, box: Box) -> _Edits:
        return self._edits.get(box) or self._edits.setdefault(box, _Edits())

    def _splices(self, box: Box, key: Any, in_key: bool) -> list[Splice]:
        edits = self._of(box)
        return (edits.in_keys if in_key else edits.in_values).setdefault(key, [])


def _apply(box: Box, edits: _Edits) -> None:
    items = box.items
    for key, splices in edits.in_values.items():
        old = items[key]
        items[key] = spliced(old, splices) if type(old) is str else like(old, spliced(text_of(old) or "", splices))
    removes = False
    for key, new in edits.values.items():
        removes = removes or new is REMOVE
        items[key] = _in_type_of(items[key], new)
    if type(items) is list:
        if removes:
            items[:] = [item for item in items if item is not REMOVE]
    elif removes or edits.in_keys:
        names = _new_names(box, edits)
        members = [(names.get(key, key), item) for key, item in items.items() if item is not REMOVE]
        items.clear()
        items.update(members)


def _in_type_of(old: Any, new: Any) -> Any:
    if type(new) is dict and isinstance(old, BaseModel) and old.model_config.get("extra") == "allow":
        return type(old).model_construct(**new)
    return like(old, new) if type(new) is str and type(old) is not str else new


def _new_names(box: Box, edits: _Edits) -> dict[Any, str]:
    """Keys that become alike are numbered, so that no member is lost."""
    taken = {key_text(key) for key in box.items if key not in edits.in_keys} if edits.in_keys else set()
    copies: dict[str, int] = {}
    names = {}
    for key in box.items:
        if key in edits.in_keys:
            name = stem = spliced(key_text(key), edits.in_keys[key])
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}#{copies[stem]}"
            taken.add(name)
            names[key] = name
    return names


def _as_json_splices(box: Box, text: str, edits: _Edits) -> Iterator[Splice]:
    layout = box.layout()
    removed = {key for key, new in edits.values.items() if new is REMOVE}
    if removed:
        yield from _removals(layout, removed)
    for key, name in _new_names(box, edits).items() if edits.in_keys else ():
        if key not in removed:
            yield layout.members[key].start, layout.members[key].key_end, json.dumps(name)
    for key, new in edits.values.items():
        if new is not REMOVE:
            yield layout.members[key].value_start, layout.members[key].end, json.dumps(new)
    for key, splices in edits.in_values.items():
        yield from _within_value(text, layout.members[key], box.items[key], splices)


def _within_value(text: str, member: Member, value: Any, splices: list[Splice]) -> Iterator[Splice]:
    if not isinstance(value, str):
        yield member.value_start, member.end, json.dumps(spliced(text_of(value) or "", splices))
        return
    view = string_view(text, member.value_start + 1, member.body_end)
    for start, end, replacement in splices:
        yield *view.original(start, end), encode_string(replacement)


def _removals(layout: Container, removed: set[Any]) -> Iterator[Splice]:
    """Each member goes with the comma after it; the last ones with the comma before."""
    first: Member | None = None
    kept: Member | None = None
    for key, member in layout.members.items():
        if key in removed:
            first = first or member
            continue
        if first:
            yield first.start, member.start, ""
        first, kept = None, member
    if first:
        yield kept.end if kept else first.start, member.end, ""
