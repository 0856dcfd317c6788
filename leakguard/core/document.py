"""One scan of a response, which finds its hits: by field, in text, in JSON within text, and as copies.

Parsed JSON takes up to ninety times the room of its text. So most of a long one is read in batches, each a document of
its own that is dropped after use: once to learn its values, and then, if it holds anything, for its hits.
"""

import sys
from collections.abc import Iterator

from leakguard import limits
from leakguard.core import jsontext, openers, turns, walk
from leakguard.core.allow import Exemption
from leakguard.core.hits import Hit
from leakguard.core.jsontext import Member, Region, Unparsed
from leakguard.core.known import Known
from leakguard.core.matcher import Found
from leakguard.core.matches import Matches
from leakguard.core.pieces import Piece, SomeMembers, Words
from leakguard.core.places import Box, Host, Key
from leakguard.core.scanner import Scanner
from leakguard.core.walk import Text, Walk
from leakguard.errors import Withheld


def scan(
    scanner: Scanner, response: object, known: Known | None, exemption: Exemption | None, piece: Piece | None
) -> "Document | None":
    """None for a plain text that holds nothing. That is most responses, and they are spared all else."""
    found: Found | None = None
    if type(response) is str and known is None and piece is None and _is_plain_text(response):
        found = scanner.matcher.find(response, True)
        if found is None:
            return None
    document = Document(scanner, response, known, exemption)
    if found is None:
        document.read(piece)
    else:
        document.take(Text(str(response), document.root, 0, walk.VALUE), found)
    return document


def hits_in(
    scanner: Scanner,
    response: object,
    known: Known | None = None,
    exemption: Exemption | None = None,
    piece: Piece | None = None,
) -> list[Hit]:
    document = scan(scanner, response, known, exemption, piece)
    return [] if document is None else document.with_batches().hits


def _is_plain_text(text: str) -> bool:
    """Not a file, and not past the limit."""
    most: int = limits.MAX_TEXT
    return len(text) <= most and not text.startswith("data:")


class _Stretch:
    """Where some JSON values of a text, and the prose before each, begin."""

    def __init__(self, whole: Text, start: int, depth: int) -> None:
        self.whole, self.start, self.depth = whole, start, depth


class Batch:
    """Some of the JSON in one string: values that follow each other in it, or some items of a long container."""

    def __init__(self, document: "Document", box: Box, key: Key, in_key: bool) -> None:
        self.document = document
        self.box, self.key, self.in_key = box, key, in_key
        """Of the string."""
        self.container: Box | None = None
        self.layout: dict[Key, Member] = {}
        """Where the container's items stand, of those in the batch."""


class Document:
    def __init__(self, scanner: Scanner, response: object, known: Known | None, exemption: Exemption | None) -> None:
        self._scanner = scanner
        self._room: int = limits.MAX_TEXT
        self._room_for_json: int = jsontext.BATCH if scanner.reads_in_batches else sys.maxsize
        self._stretches: list[_Stretch] | None = None
        self.root = Box([response], None, None, None)
        self.walk = Walk(scanner, exemption)
        self.matches = Matches(self.walk)
        self.hits, self.exempt = self.walk.hits, self.walk.exempt
        self.known = known
        """Afterwards also with the values that the response itself revealed."""
        self.holds_json = False

    def read(self, piece: Piece | None) -> None:
        if piece is None:
            self.walk.visit(self.root, 0)
            self._read_texts(0, 1)
        else:
            self._read_piece(piece)
        self._conclude(piece if isinstance(piece, Words) else None)

    def take(self, text: Text, found: Found) -> None:
        """In place of `read`, for a response that is one text, and has been matched already."""
        self.walk.texts.append(text)
        if found.may_hold_json:
            self._open_json(text, 1)
        else:
            self.matches.found[text] = found
        self._conclude(None)

    def has_batches(self) -> bool:
        return self._stretches is not None or self.walk.unparsed is not None

    def batches(self) -> Iterator[Batch]:
        """Their hits are not among the document's own. A batch can be edited only until the next is asked for."""
        for batch in self._read_batches():
            batch.document._settle(self.known, None)
            yield batch
            batch.document.walk.forget_items(batch.container or batch.box)

    def with_batches(self) -> "Document":
        """Take their hits for its own, where nothing will be edited."""
        if self.has_batches():
            for batch in self.batches():
                self.hits.extend(batch.document.hits)
                self.exempt.extend(batch.document.exempt)
                self.walk.unread.extend(batch.document.walk.unread)
        return self

    def _conclude(self, stretch: Words | None) -> None:
        if stretch is not None:
            self.matches.keep_within(stretch)
        if self.hits or self.matches.found or self.has_batches():
            known = self._scanner.knowing(self.known)
            self.matches.teach(known)
            if self.has_batches():
                self._skim_batches(known)
            if known.own.count:
                self.known = known
        self._settle(self.known, stretch)

    def _settle(self, known: Known | None, stretch: Words | None) -> None:
        if known is not None and not known.is_empty():
            self.matches.add_copies(known)
            if stretch is not None:
                self.matches.keep_within(stretch)
        if self.matches.found:
            self.matches.settle(stretch)

    def _skim_batches(self, known: Known) -> None:
        """Learn their values. If they hold nothing, not even a copy, they are not read again."""
        are_clean, count = True, known.own.count
        for batch in self._read_batches():
            inner = batch.document
            self._room, self.walk.size = inner._room, inner.walk.size
            inner.matches.teach(known)
            if are_clean:
                inner._settle(known, None)
                are_clean = known.own.count == count and not (inner.hits or inner.exempt or inner.walk.unread)
        self._room, self.walk.size = limits.MAX_TEXT, 0
        if are_clean:
            self._stretches = self.walk.unparsed = None

    def _read_batches(self) -> Iterator[Batch]:
        for stretch in self._stretches or []:
            whole = stretch.whole
            batch = self._new_batch(whole.box, whole.key, whole.sort == walk.KEY)
            regions = jsontext.next_regions(whole.string, stretch.start, True)
            batch.document._open_regions(whole, stretch.start, regions, stretch.depth)
            yield batch
        for box in list(self.walk.unparsed or {}):
            host = box.host
            assert host is not None
            for items in box.unparsed_items():
                batch = self._new_batch(host.box, host.key, host.in_key)
                batch.container, batch.layout = box, {key: item.member() for key, item in items.items()}
                batch.document._open_items(box, items, host.depth)
                yield batch
                for key, item in items.items():
                    box.put(key, item)

    def _new_batch(self, box: Box, key: Key, in_key: bool) -> Batch:
        inner = Document(self._scanner, None, None, self.walk.exemption)
        inner._room, inner.walk.size, inner._room_for_json = self._room, self.walk.size, sys.maxsize
        inner.holds_json = True
        return Batch(inner, box, key, in_key)

    def _read_piece(self, piece: Piece) -> None:
        self.root.place = piece.place
        text = Text(str(self.root.elements[0]), self.root, 0, walk.VALUE)
        if isinstance(piece, Words):
            self.walk.texts.append(text)
            if piece.head == 0 and piece.tail == 0 and openers.is_string(text.text):
                self._read_texts(0, 1)
            else:
                self._match(text, False)
            return
        if isinstance(piece, SomeMembers):
            region: Region | None = jsontext.bare_members(text.text, piece.earlier)
        else:
            region = jsontext.region_at(text.text, 0)
        if region is not None:
            self._open_regions(text, 0, [region], 1)
        self._add_prose(text, 0 if region is None else region.end, len(text.string))

    def _read_texts(self, first: int, depth: int) -> None:
        """Match the texts that the walk has listed since `first`."""
        texts = self.walk.texts
        may_split: bool = depth <= limits.MAX_JSON_IN_JSON
        for index in range(first, len(texts)):
            text = texts[index]
            if self._match(text, may_split and text.sort != walk.SPELT):
                self._open_json(text, depth)
            turns.did_one()

    def _match(self, text: Text, splits_json: bool) -> bool:
        """True if the text has to be taken apart as JSON."""
        if len(text.text) > self._room:
            raise Withheld(f"the response has more than {limits.MAX_TEXT:,} characters of text")
        found = self._scanner.matcher.find(text.text, splits_json)
        if found is not None and found.may_hold_json:
            return True
        self._room -= len(text.text)
        if found is not None:
            self.matches.found[text] = found
        return False

    def _open_json(self, whole: Text, depth: int) -> None:
        """The JSON in a text, and the prose around it, take that text's place."""
        whole.text, self.holds_json = "", True
        position = 0
        while regions := jsontext.next_regions(whole.string, position, self._scanner.reads_in_batches):
            size = sum([region.end - region.start for region in regions])
            if size <= self._room_for_json or size > jsontext.BATCH:
                self._room_for_json -= min(size, self._room_for_json)
                self._open_regions(whole, position, regions, depth)
            else:
                self._stretches = self._stretches or []
                self._stretches.append(_Stretch(whole, position, depth))
            position = regions[-1].end
        self._add_prose(whole, position, len(whole.string))

    def _open_regions(self, whole: Text, position: int, regions: list[Region], depth: int) -> None:
        self.holds_json = True
        for region in regions:
            self._add_prose(whole, position, region.start)
            position = region.end
        first = len(self.walk.texts)
        host = Host(whole.box, whole.key, whole.sort == walk.KEY, regions, depth)
        self.walk.visit(Box([region.value for region in regions], None, None, host), 0)
        self._read_texts(first, depth + 1)

    def _open_items(self, box: Box, items: dict[Key, Unparsed], depth: int) -> None:
        for key, value in zip(items, jsontext.parsed(list(items.values())), strict=True):
            self.walk.visit_item(box, key, value)
        self._read_texts(0, depth + 1)

    def _add_prose(self, whole: Text, start: int, end: int) -> None:
        if start < end and not whole.string[start:end].isspace():
            prose = Text(whole.string, whole.box, whole.key, whole.sort)
            prose.text, prose.offset = whole.string[start:end], start
            self.walk.texts.append(prose)
            self._match(prose, False)
