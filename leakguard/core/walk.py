"""Walks a response's containers: copies them, follows its provider's shape, judges each member, and lists the texts."""

from collections.abc import Mapping
from typing import Final, cast

from mypy_extensions import mypyc_attr

from leakguard import limits
from leakguard.core import hits, members, overlap, turns
from leakguard.core.allow import Exemption
from leakguard.core.hits import Hit
from leakguard.core.jsontext import Unparsed
from leakguard.core.marks import is_masked
from leakguard.core.members import Field
from leakguard.core.objects import Unpacked, key_text, leaves, plain, text_of, too_deep, unpack
from leakguard.core.places import Box, Key
from leakguard.core.scanner import Scanner
from leakguard.errors import Withheld
from leakguard.findings import Kind
from leakguard.formats.forms import is_embedding, is_media, is_vector, spelt_by
from leakguard.formats.shapes import EACH, Shape
from leakguard.strings import Checked

_SHORTEST_FILE: Final = 32
_LONGEST_READ_VECTOR: Final = 63
_LARGEST_PLAIN_INTEGER: Final = 10**18

# What a text is.
VALUE: Final = 0
KEY: Final = 1
SPELT: Final = 2
"""Tokens put together, which stand nowhere as written."""


@mypyc_attr(acyclic=True)
class Text:
    def __init__(self, text: str, box: Box, key: Key, sort: int) -> None:
        self.text, self.box, self.key, self.sort = text, box, key, sort
        self.string, self.offset = text, 0
        """Prose around JSON is only a part of its string."""


class _Mark:
    """Stands for one walk, and keeps nothing of it alive."""


class Special:
    """A second copy, signed text or an offset, which must follow an edit."""

    def __init__(self, shape: Shape, box: Box, key: Key) -> None:
        self.shape, self.box, self.key = shape, box, key


class Walk:
    def __init__(self, scanner: Scanner, exemption: Exemption | None) -> None:
        self.scanner, self._members, self.exemption = scanner, scanner.members, exemption
        self.size = 0
        self._most_values: int = limits.MAX_VALUES
        self._most_depth: int = limits.MAX_DEPTH
        self.texts: list[Text] = []
        self.objects: list[Box] = []
        self.keys: list[Key] = []
        """Those that are not among `texts`."""
        self._mark = _Mark()
        self.shaped: list[Box] = []
        """The containers that a provider's format knows."""
        self.special: list[Special] = []
        self.unpacked: list[tuple[Box, Unpacked]] = []
        self.unparsed: dict[Box, None] | None = None
        """The containers with items that are left for a batch."""
        self.unread: list[tuple[Box, Key]] = []
        self.hits: list[Hit] = []
        self.exempt: list[Hit] = []
        """What the exemption let through."""

    def visit(self, box: Box, depth: int, aliases: Mapping[str, str] | None = None) -> None:
        if depth > self._most_depth:
            raise too_deep()
        self.size += len(box.members) + len(box.elements)
        if self.size > self._most_values:
            raise Withheld(f"the response has more than {limits.MAX_VALUES:,} values")
        if box.is_object and box.shape is None and (known := self.scanner.formats.of(box.members)) is not None:
            box.shape = known.root
        if box.shape is not None:
            self.shaped.append(box)
        if box.is_object:
            self.objects.append(box)
            self._visit_members(box, depth, aliases)
        else:
            self._visit_elements(box, depth)

    def visit_item(self, box: Box, key: Key, value: object) -> None:
        """One that was left for a batch: no rule names its place, and no repair needs it."""
        box.put(key, value)
        shape = None if box.shape is None else box.shape.child(key if box.is_object else EACH)
        self._visit_value(box, key, value, shape, 0)

    def forget_items(self, top: Box) -> None:
        for hit in self.hits + self.exempt:
            hit.box.forget_items(top)
        for box, _ in self.unread:
            box.forget_items(top)

    def _visit_members(self, box: Box, depth: int, aliases: Mapping[str, str] | None) -> None:
        outer, fields = box.shape, self._members.fields
        for key, value in box.members.items():
            turns.did_one()
            shape = None if outer is None else outer.child(key)
            if isinstance(value, Unparsed) and not (shape is None and self._members.field(key_text(key)).is_plain):
                value = box.members[key] = value.parsed()
            if shape is not None and (value is None or self._passes_over(shape, box, key, value)):
                continue
            field = fields.get(key)
            if field is None:
                field = self._describe(box, key)
            if field.last_walk is not self._mark and not field.needs_scan:
                field.last_walk = self._mark
                self.keys.append(key)
            if value is None:
                continue
            if (
                aliases
                and key in aliases
                and self._covers(self._members.field(aliases[cast(str, key)]), box, key, value)
            ):
                continue
            if field.is_plain or not self._covers(field, box, key, value):
                self._visit_value(box, key, value, shape, depth)

    def _visit_elements(self, box: Box, depth: int) -> None:
        shape = None if box.shape is None else box.shape.child(EACH)
        is_repaired = shape is not None and box.shape is not None and not box.shape.is_spelt
        is_judged = self._members.checks_every_path and depth > 0
        for index, value in enumerate(box.elements):
            turns.did_one()
            if is_repaired and isinstance(value, Unparsed):
                value = box.elements[index] = value.parsed()
            if value is None or (shape is not None and self._passes_over(shape, box, index, value)):
                continue
            if not (is_judged and self._covers(members.BY_PATH, box, index, value)):
                self._visit_value(box, index, value, shape, depth)

    def _visit_value(self, box: Box, key: Key, value: object, shape: Shape | None, depth: int) -> None:
        if type(value) is str:
            if len(value) > _SHORTEST_FILE and value.startswith("data:") and is_media(value):
                self.unread.append((box, key))
            else:
                self.texts.append(Text(value, box, key, VALUE))
        elif type(value) is dict:
            self._enter(box, key, value.copy() if box.host is None else value, shape, depth)
        elif type(value) is list:
            if len(value) > _LONGEST_READ_VECTOR and is_embedding(value):
                box.put(key, value.copy())
            else:
                self._enter(box, key, value.copy() if box.host is None else value, shape, depth)
        elif type(value) is float or (type(value) is int and -_LARGEST_PLAIN_INTEGER < value < _LARGEST_PLAIN_INTEGER):
            if not (type(value) is int and 0 <= value < self.scanner.matcher.clean_below):
                self.texts.append(Text(str(value), box, key, VALUE))
        elif isinstance(value, Unparsed):
            self.unparsed = self.unparsed or {}
            self.unparsed[box] = None
        elif type(value) is not bool and type(value) is not Checked:
            self._visit_other(box, key, value, shape, depth)

    def _enter(self, box: Box, key: Key, items: object, shape: Shape | None, depth: int) -> None:
        box.put(key, items)
        if items:
            inner = Box(items, box, key, box.host)
            inner.shape = shape
            self.visit(inner, depth + 1)

    def _visit_other(self, box: Box, key: Key, value: object, shape: Shape | None, depth: int) -> None:
        if (text := text_of(value)) is not None:
            self.texts.append(Text(text, box, key, VALUE))
            return
        unpacked = unpack(value)
        inner = Box(unpacked.items, box, key, box.host)
        inner.shape = shape
        self.unpacked.append((inner, unpacked))
        self.visit(inner, depth + 1, unpacked.aliases)

    def _passes_over(self, shape: Shape, box: Box, key: Key, value: object) -> bool:
        """Note what a format says of this place, and say whether there is nothing in it to read."""
        if shape.is_special:
            if shape.is_counts:
                return self._members.are_counts(value)
            if value and shape.follows_edits():
                self.special.append(Special(shape, box, key))
            if shape.is_spelt and type(value) is list:
                self.texts += [Text(text, box, key, SPELT) for text in spelt_by(map(plain, value))]
            if shape.is_media and is_media(value):
                self.unread.append((box, key))
                return True
        if shape.forms and box.host is not None and type(value) is list and any(type(one) is Unparsed for one in value):
            value = plain(value)
        return shape.has_form(value)

    def _describe(self, box: Box, key: Key) -> Field:
        name = key_text(key)
        field = self._members.field(name)
        if field.needs_scan:
            self.texts.append(Text(name, box, key, KEY))
        return field

    def _covers(self, field: Field, box: Box, key: Key, value: object) -> bool:
        """Record the field's hit, if it has one, and say whether that leaves nothing to find inside."""
        scanner = self.scanner
        rules = self._members.rules_for(field, box, key, value)
        if not rules:
            return False
        if type(value) is not str:
            value = plain(value)
        found = [Hit(rule, value, hits.FIELD, box, key) for rule in rules if self._members.shows_something(value, rule)]
        if len(found) > 1 and not scanner.counts:
            found = overlap.own_first(found)
        if found and self.exemption is not None:
            parted = overlap.Parted(found, self.exemption)
            if parted.exempt:
                self.exempt.append(overlap.strongest(parted.exempt, scanner.weights))
            if parted.is_exempt_by_value:
                return True
            found = parted.standing
        if not found:
            return False
        hit = found[0] if len(found) == 1 else overlap.strongest(found, scanner.weights)
        self.hits.append(hit)
        if hit.rule.kind is Kind.CONFIDENCE:
            # Coarsened scores keep their labels, which may be private.
            return type(value) is not dict and (type(value) is not list or is_vector(value))
        # A count looks inside anything less than a secret, which could hide one.
        return not scanner.counts or (hit.rule.kind is Kind.SECRET and not any(map(is_masked, leaves(value))))
