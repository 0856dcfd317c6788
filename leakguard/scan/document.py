"""Walks one response and finds its hits: by field, in text, in JSON within text, and as second copies."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.findings import Kind
from leakguard.formats import Shape
from leakguard.formats.forms import is_embedding, is_media, is_vector, spelt_by
from leakguard.formats.shapes import EACH
from leakguard.scan import jsontext, overlap
from leakguard.scan.fields import PLAIN_KEY, Key
from leakguard.scan.hits import Hit, Span, Via
from leakguard.scan.known import Known
from leakguard.scan.marks import is_masked
from leakguard.scan.objects import (
    Checked,
    TooDeep,
    Unpacked,
    key_text,
    leaves,
    plain,
    text_of,
    too_deep,
    unpack,
)
from leakguard.scan.overlap import Exemption
from leakguard.scan.places import Box, Host
from leakguard.scan.scanner import Scanner
from leakguard.scan.spelling import View
from leakguard.scan.text import Matches, outside

_START = itemgetter(0)
_SHORTEST_FILE = 32
_LONGEST_READ_VECTOR = 63
_BY_PATH = Key(rules=None)


def scan(
    scanner: Scanner,
    response: Any,
    known: Known | None = None,
    exemption: Exemption | None = None,
    matches: Matches | None = None,
) -> "Document":
    """`matches` spares a second pass over a string that the caller has matched already."""
    document = Document(scanner, response, known, exemption, fast=True)
    try:
        return document.read(matches)
    except TooDeep:
        if not document.holds_json:
            raise
    # The tokenizer, unlike the fast parser, stops at the limit and leaves the rest to be read as text.
    return Document(scanner, response, known, exemption, fast=False).read(matches)


class Document:
    """One scan. Afterwards `hits` holds what was found, and `exempt` what the exemption let through."""

    __slots__ = (
        *(
            "_exemption",
            "_fast",
            "_objects",
            "_pieces",
            "_places",
            "_readings",
            "_scanner",
            "_size",
            "_spans",
        ),
        *("_texts", "exempt", "hits", "holds_json", "known", "root", "special", "unpacked", "unread"),
        *("_spelt", "shaped"),
    )

    def __init__(
        self, scanner: Scanner, response: Any, known: Known | None, exemption: Exemption | None, fast: bool
    ) -> None:
        self._scanner, self._exemption, self._fast = scanner, exemption, fast
        self._texts: list[str] = []
        self._places: list[tuple[Box, Any]] = []
        self._pieces: dict[int, tuple[int, bool]] = {}
        """For a text that is a key, or prose around JSON: its offset, and whether it is in a key."""
        self._spans: dict[int, list[Span]] = {}
        self._readings: list[tuple[int, tuple[View, ...]]] = []
        self._objects: list[Box] = []
        self._size = 0
        self.root = Box([response], None, None, None)
        self.known = known
        self.holds_json = False
        self.unpacked: list[tuple[Box, Unpacked]] = []
        self.shaped: list[Box] = []
        """The containers that a provider's format knows."""
        self.special: list[tuple[Shape, Box, Any]] = []
        """Second copies, signed text and offsets, which must follow an edit."""
        self._spelt: set[int] = set()
        """The texts that are tokens put together, and so stand nowhere as written."""
        self.unread: list[tuple[Box, Any]] = []
        self.hits: list[Hit] = []
        self.exempt: list[Hit] = []

    def read(self, matches: Matches | None) -> "Document":
        self._visit(self.root, 0)
        self._read_texts(matches)
        if self.hits or self._spans:
            self._learn_values()
        if self.known is not None and self.known.needles:
            self._find_copies(self.known)
        for index, spans in self._spans.items():
            if index not in self._spelt:
                self._settle(index, spans)
        for index in self._spelt & self._spans.keys():
            self._settle_spelt(index)
        return self

    def _visit(self, box: Box, depth: int, aliases: Any = None) -> None:
        """The hot loop: copies containers, tries each key, and queues strings for one joint pass."""
        items = box.items
        self._size += len(items)
        if depth > limits.MAX_DEPTH:
            raise too_deep()
        if self._size > limits.MAX_VALUES:
            raise Withheld(f"the response has more than {limits.MAX_VALUES:,} values")
        fields, texts, places = self._scanner.fields, self._texts, self._places
        described = fields.keys
        is_object = type(items) is dict
        key = _BY_PATH if fields.checks_every_path and depth else PLAIN_KEY
        if is_object:
            self._objects.append(box)
            formats = self._scanner.formats
            if box.shape is None and not formats.markers.isdisjoint(items) and (known := formats.of(items)):
                box.shape = known.root
        shapes = shape = None
        if box.shape is not None:
            self.shaped.append(box)
            shapes = box.shape.children
            shape = shapes.get(EACH)
        step: Any
        for step, value in items.items() if is_object else enumerate(items):
            if shapes:
                if is_object:
                    shape = shapes.get(step)
                if shape is not None and (
                    value is None
                    or (shape.is_special and self._passes_over(shape, box, step, value))
                    or (shape.form is not None and shape.form(value))
                ):
                    continue
            if is_object:
                key = described.get(step) or self._describe(box, step)
                if aliases and step in aliases and self._covers(self._describe(box, aliases[step]), box, step, value):
                    continue
            if value is None or (key is not PLAIN_KEY and self._covers(key, box, step, value)):
                continue
            sort = type(value)
            if sort is str:
                if len(value) > _SHORTEST_FILE and value.startswith("data:") and is_media(value):
                    self.unread.append((box, step))
                    continue
                texts.append(value)
                places.append((box, step))
            elif sort is dict or sort is list:
                items[step] = value = value.copy()
                if value and not (sort is list and len(value) > _LONGEST_READ_VECTOR and is_embedding(value)):
                    self._visit(Box(value, box, step, box.host, shape), depth + 1)
            elif sort is float or (sort is int and -(10**30) < value < 10**30):
                texts.append(str(value))
                places.append((box, step))
            elif sort is not bool and sort is not Checked:
                self._visit_other(box, step, value, depth, shape)

    def _passes_over(self, shape: Shape, box: Box, step: Any, value: Any) -> bool:
        """Note what a format says of this place, and say whether there is nothing in it to read."""
        if shape.is_counts:
            return self._scanner.fields.are_counts(value)
        if value and shape.follows_edits:
            self.special.append((shape, box, step))
        if shape.is_spelt and type(value) is list:
            self._spelt.update(self._queue(text, box, step) for text in spelt_by(plain(value)))
        if shape.is_media and is_media(value):
            self.unread.append((box, step))
            return True
        return False

    def _visit_other(self, box: Box, step: Any, value: Any, depth: int, shape: Shape | None) -> None:
        if (text := text_of(value)) is not None:
            self._queue(text, box, step)
        else:
            unpacked = unpack(value)
            inner = Box(unpacked.items, box, step, box.host, shape)
            self.unpacked.append((inner, unpacked))
            self._visit(inner, depth + 1, unpacked.aliases)

    def _queue(self, text: str, box: Box, step: Any, offset: int = 0, in_key: bool = False) -> int:
        if offset or in_key:
            self._pieces[len(self._texts)] = (offset, in_key)
        self._texts.append(text)
        self._places.append((box, step))
        return len(self._texts) - 1

    def _describe(self, box: Box, step: Any) -> Key:
        name = key_text(step)
        key = self._scanner.fields.keys.get(name) or self._scanner.fields.describe(name)
        if key.needs_scan and step in box.items:
            self._queue(name, box, step, in_key=True)
        return key

    def _covers(self, key: Key, box: Box, step: Any, value: Any) -> bool:
        """Record the field's hit, if it has one, and say whether that leaves nothing to find inside."""
        scanner = self._scanner
        rules = key.rules if key.rules is not None else scanner.fields.rules_for(key, box, step, value)
        if not rules:
            return False
        if type(value) is not str:
            value = plain(value)
        hits = [Hit(rule, value, Via.FIELD, box, step) for rule in rules if scanner.fields.shows_something(value, rule)]
        if len(hits) > 1 and not scanner.counts:
            hits = overlap.own_first(hits)
        if hits and self._exemption:
            hits, exempt, by_value = overlap.split_exempt(hits, self._exemption)
            if exempt:
                self.exempt.append(overlap.strongest(exempt, scanner.weights))
            if by_value:
                return True
        if not hits:
            return False
        hit = hits[0] if len(hits) == 1 else overlap.strongest(hits, scanner.weights)
        self.hits.append(hit)
        if hit.rule.kind is Kind.CONFIDENCE:
            # Coarsened scores keep their labels, which may be private.
            return type(value) not in (dict, list) or (type(value) is list and is_vector(value))
        # A count looks inside anything less than a secret, which could hide one.
        return not scanner.counts or (hit.rule.kind is Kind.SECRET and not any(map(is_masked, leaves(value))))

    def _read_texts(self, matches: Matches | None) -> None:
        """Match the queued texts. JSON found in one queues its own strings, for the next round."""
        find, texts = self._scanner.matcher.find, self._texts
        pending = range(len(texts))
        if len(texts) == 1 and matches is None and texts[0].startswith('{"'):
            matches = Matches()
            matches.json.append(0)
        depth = 0
        while pending:
            depth += 1
            matches = matches or find(texts[pending.start : pending.stop], split_json=depth <= limits.MAX_JSON_IN_JSON)
            self._keep(matches, pending)
            if not matches.json:
                return
            first = len(texts)
            prose = [piece for index in matches.json for piece in self._open_json(pending[index], depth)]
            pending, matches = range(first, len(texts)), None
            if prose:
                indexes = [self._queue(*piece) for piece in prose]
                self._keep(find(texts[pending.stop :], split_json=False), indexes)

    def _keep(self, matches: Matches, indexes: Sequence[int]) -> None:
        for index, spans in matches.spans.items():
            self._spans[indexes[index]] = spans
        if matches.readings:
            self._readings += [(indexes[index], views) for index, views in matches.readings]

    def _open_json(self, index: int, depth: int) -> Iterator[tuple[str, Box, Any, int, bool]]:
        """Visit the JSON in a text, and yield the prose around it."""
        text, (box, step), in_key = self._texts[index], self._places[index], index in self._pieces
        if index in self._spelt:
            self._keep(self._scanner.matcher.find([text], split_json=False), [index])
            return
        self._texts[index] = ""
        self.holds_json = True
        position = 0
        for region in jsontext.regions(text, fast=self._fast):
            if region.start > position:
                yield text[position : region.start], box, step, position, in_key
            self._visit(Box([region.value], None, None, Host(box, step, in_key, region, depth)), 0)
            position = region.end
        if position < len(text):
            yield text[position:], box, step, position, in_key

    def _learn_values(self) -> None:
        """What a field or a label shows to be private is private everywhere in the response."""
        named = [(hit.rule, hit.value) for hit in self.hits]
        for index, spans in self._spans.items():
            for start, end, rule, value, via in spans:
                if via is Via.LABEL or via is Via.HINT:
                    hit = Hit(rule, value, via, *self._places[index], start, end)
                    if not (self._exemption and self._exemption(hit)):
                        named.append((rule, value))
        if named:
            self.known = self.known.copy() if self.known else self._scanner.nothing_known()
            self.known.learn_secrets(named)

    def _find_copies(self, known: Known) -> None:
        texts = self._texts
        if self._objects and known.may_be_in("\n".join(map(str, {key for box in self._objects for key in box.items}))):
            self._queue_keys(known)
        if len(texts) == 1 or known.may_be_in("\n".join(texts)):
            for index, text in enumerate(texts):
                if spans := known.find(text, sorted(self._spans.get(index, ()), key=_START)):
                    marks = self._scanner.matcher.marks.spans(text)
                    self._spans[index] = self._spans.get(index, []) + outside(spans, marks)
        for index, views in self._readings:
            for start, end, rule, value, via in known.find(views[-1].text):
                for view in reversed(views):
                    start, end = view.original(start, end)
                self._spans.setdefault(index, []).append((start, end, rule, value, via))

    def _queue_keys(self, known: Known) -> None:
        queued = {self._places[index] for index, (_, in_key) in self._pieces.items() if in_key}
        for box in self._objects:
            for step in box.items:
                if (box, step) not in queued and known.may_be_in(name := key_text(step)):
                    self._queue(name, box, step, in_key=True)

    def _settle_spelt(self, index: int) -> None:
        """Tokens that spell what the answer says go with it. Any that spell something else are a finding."""
        seen = {str(hit.value) for hit in self.hits + self.exempt}
        for _, _, rule, value, via in self._spans[index]:
            if rule.kind is Kind.SECRET and not any(value in other for other in seen):
                self.hits.append(Hit(rule, value, via, *self._places[index]))
                return

    def _settle(self, index: int, spans: list[Span]) -> None:
        """Turn one text's matches into hits that do not overlap."""
        scanner, text, (box, step) = self._scanner, self._texts[index], self._places[index]
        offset, in_key = self._pieces.get(index, (0, False))
        hits = [Hit(rule, value, via, box, step, start, end, in_key) for start, end, rule, value, via in spans]
        if len(hits) > 1 and not scanner.counts:
            hits = overlap.own_first(hits)
        exempt: list[Hit] = []
        if self._exemption:
            hits, exempt, _ = overlap.split_exempt(hits, self._exemption)
            exempt = overlap.merged(exempt, scanner.weights, text)
            self.exempt += exempt
        hits = (overlap.counted if scanner.counts else overlap.merged)(hits, scanner.weights, text)
        self.hits += hits
        if offset:
            for hit in (*hits, *exempt):
                hit.start += offset
                hit.end += offset
