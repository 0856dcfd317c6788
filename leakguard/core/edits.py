"""Writes replacements into a scanned response. JSON in text is spliced, so what is not edited keeps its bytes."""

import json
from copy import copy
from typing import Final, cast

from mypy_extensions import mypyc_attr
from pydantic import BaseModel

from leakguard.core import hits, turns
from leakguard.core.document import Batch, Document
from leakguard.core.hits import Hit
from leakguard.core.jsontext import Member
from leakguard.core.layouts import Layouts
from leakguard.core.objects import key_text, like, text_of
from leakguard.core.places import Box, Key
from leakguard.core.repair import Repairs
from leakguard.core.splices import REMOVE, Splice, spliced
from leakguard.core.tokens import escaped, string_view

_MANY_SPLICES: Final = 4096
_LONGEST_JOINED: Final = 1024


@mypyc_attr(acyclic=True)
class _Edits:
    """What is to change in one container."""

    def __init__(self) -> None:
        self.values: dict[Key, object] = {}
        self.in_values: dict[Key, list[Splice]] = {}
        self.in_keys: dict[Key, list[Splice]] = {}
        self.in_text: list[Splice] | None = None
        """Of its items that were edited in batches."""


class Editor:
    def __init__(self, document: Document) -> None:
        self._document, self._walk = document, document.walk
        self._edits: dict[Box, _Edits] = {}
        self._layouts = Layouts()

    def replace(self, hit: Hit, replacement: object) -> None:
        if not hit.is_whole():
            text = "" if replacement is REMOVE else str(replacement)
            splices = self._splices(hit.box, hit.key, hit.in_key)
            if len(splices) >= _MANY_SPLICES and self._may_join(hit, splices[-1]):
                last = splices[-1]
                last.text += cast(str, hit.box.get(hit.key))[last.end : hit.start] + text
                last.end = hit.end
            else:
                splices.append(Splice(hit.start, hit.end, text))
        else:
            # Where tokens spell the value, a client still expects a list.
            self._of(hit.box).values[hit.key] = replacement if hit.via == hits.FIELD else []

    def _may_join(self, hit: Hit, last: Splice) -> bool:
        """Edits that lie close together become one, to save room, where no other can come between or follow them."""
        if self._document.holds_json or self._walk.special or hit.in_key or hit.end - last.start > _LONGEST_JOINED:
            return False
        return type(hit.box.get(hit.key)) is str

    def add_batch(self, batch: Batch, edited: "Editor") -> None:
        """Take over what the batch's own editor was told, as edits to the string that it is in."""
        if batch.container is not None:
            edited._layouts.known[batch.container] = batch.layout
        edited._write_into_strings(_depth(batch.box))
        splices = edited._splices(batch.box, batch.key, batch.in_key)
        if splices and batch.container is None:
            self._splices(batch.box, batch.key, batch.in_key).extend(splices)
        elif splices and batch.container is not None:
            edits = self._of(batch.container)
            edits.in_text = edits.in_text or []
            edits.in_text.extend(splices)

    def output(self) -> object:
        if self._document.holds_json:
            self._write_into_strings(0)
        self._repair(0)
        if self._walk.unpacked:
            self._apply_and_rebuild()
        else:
            for box, edits in self._edits.items():
                _apply(box, edits)
        return self._document.root.elements[0]

    def forget(self) -> None:
        """Make room for the next pass."""
        self._edits.clear()

    def splices_at(self, box: Box, key: Key) -> list[Splice]:
        edits = self._edits.get(box)
        return [] if edits is None else edits.in_values.get(key, [])

    def _write_into_strings(self, depth: int) -> None:
        """Turn the edits to JSON that lies deeper than this into edits to its string, the deepest first."""
        while (deepest := max([_depth(box) for box in self._edits], default=0)) > depth:
            self._repair(deepest)
            for box in list(self._edits):
                if (host := box.host) is not None and host.depth == deepest:
                    edits, splices = self._edits.pop(box), self._splices(host.box, host.key, host.in_key)
                    splices.extend(edits.in_text or [])
                    if edits.values or edits.in_values or edits.in_keys:
                        splices.extend(_in_text(box, host.text, self._layouts.of(box, host), edits))
                turns.did_one()

    def _apply_and_rebuild(self) -> None:
        """An object is put together only after all that is inside it."""
        unpacked = dict(self._walk.unpacked)
        for box in sorted({*self._edits, *unpacked}, key=lambda box: -len(box.trail(None))):
            if box in self._edits:
                _apply(box, self._edits[box])
            if box in unpacked and box.parent is not None:
                box.parent.put(box.key, unpacked[box].rebuild(box.items()))

    def _repair(self, depth: int) -> None:
        """Follow the edits to the providers' bodies that lie this deep in JSON text."""
        special = [place for place in self._walk.special if _depth(place.box) == depth]
        if not special:
            return
        changed = {outer for box in self._edits for outer, _ in box.trail(None)}
        boxes = {(box.parent, box.key): box for box in self._walk.shaped if box.parent is not None}
        repairs = Repairs(changed, self.splices_at, boxes)
        found = [repair for place in special for repair in repairs.of(place.shape, place.box, place.key)]
        for box, key, value in found:
            self._of(box).in_values.pop(key, None)
            self._of(box).values[key] = copy(value)
        # An edit inside a value that is replaced whole has no place left.
        replaced = {(box, key) for box, key, _ in found}
        self._edits = {box: edits for box, edits in self._edits.items() if replaced.isdisjoint(box.trail(None))}
        self._walk.unpacked = [item for item in self._walk.unpacked if replaced.isdisjoint(item[0].trail(None))]

    def _of(self, box: Box) -> _Edits:
        edits = self._edits.get(box)
        if edits is None:
            edits = self._edits[box] = _Edits()
        return edits

    def _splices(self, box: Box, key: Key, in_key: bool) -> list[Splice]:
        edits = self._of(box)
        return (edits.in_keys if in_key else edits.in_values).setdefault(key, [])


def _depth(box: Box) -> int:
    return 0 if box.host is None else box.host.depth


def _apply(box: Box, edits: _Edits) -> None:
    for key, splices in edits.in_values.items():
        old = box.get(key)
        box.put(key, spliced(old, splices) if type(old) is str else like(old, spliced(text_of(old) or "", splices)))
    removes = False
    for key, new in edits.values.items():
        removes = removes or new is REMOVE
        box.put(key, _in_type_of(box.get(key), new))
    if removes and not box.is_object:
        box.elements[:] = [item for item in box.elements if item is not REMOVE]
    elif removes or edits.in_keys:
        names = _new_names(box, edits)
        kept = [(names.get(key, key), item) for key, item in box.members.items() if item is not REMOVE]
        box.members.clear()
        box.members.update(kept)


def _in_type_of(old: object, new: object) -> object:
    if type(old) is str:
        return new
    if type(new) is dict and isinstance(old, BaseModel) and old.model_config.get("extra") == "allow":
        return type(old).model_construct(**new)
    return like(old, new) if type(new) is str else new


def _new_names(box: Box, edits: _Edits) -> dict[Key, Key]:
    """Keys that become alike are numbered, so that no member is lost."""
    names: dict[Key, Key] = {}
    if not edits.in_keys:
        return names
    taken = {key_text(key) for key in box.members if key not in edits.in_keys}
    copies: dict[str, int] = {}
    for key in box.members:
        if key in edits.in_keys:
            name = stem = spliced(key_text(key), edits.in_keys[key])
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}#{copies[stem]}"
            taken.add(name)
            names[key] = name
    return names


def _in_text(box: Box, text: str, layout: dict[Key, Member], edits: _Edits) -> list[Splice]:
    """A container's edits, as edits to the JSON text that it was read from."""
    removed = {key for key, new in edits.values.items() if new is REMOVE}
    splices = _removals(layout, removed) if removed else []
    for key, name in _new_names(box, edits).items():
        if key not in removed:
            splices.append(Splice(layout[key].start, layout[key].key_end, json.dumps(name)))
    for key, new in edits.values.items():
        if new is not REMOVE:
            splices.append(_in_place_of(layout[key], new))
    for key, inner in edits.in_values.items():
        splices += _within_value(text, layout[key], box.get(key), inner)
    return splices


def _in_place_of(member: Member, new: object) -> Splice:
    if type(new) is str and member.content_end < member.end:
        return Splice(member.value_start + 1, member.content_end, escaped(new))
    return Splice(member.value_start, member.end, json.dumps(new))


def _within_value(text: str, member: Member, value: object, splices: list[Splice]) -> list[Splice]:
    if not isinstance(value, str):
        return [Splice(member.value_start, member.end, json.dumps(spliced(text_of(value) or "", splices)))]
    view = string_view(text, member.value_start + 1, member.content_end)
    return [Splice(view.original_start(one.start), view.original_end(one.end), escaped(one.text)) for one in splices]


def _removals(layout: dict[Key, Member], removed: set[Key]) -> list[Splice]:
    """Each member goes with the comma after it; the last ones with the comma before."""
    splices: list[Splice] = []
    removed_from = kept_until = end = -1
    for key, member in layout.items():
        end = member.end
        if key not in removed:
            if removed_from >= 0:
                splices.append(Splice(removed_from, member.start, ""))
            removed_from, kept_until = -1, member.end
        elif removed_from < 0:
            removed_from = member.start
    if removed_from >= 0:
        splices.append(Splice(kept_until if kept_until >= 0 else removed_from, end, ""))
    return splices
