"""One scan of a response, which finds its hits: by field, in text, in JSON within text, and as copies."""

from leakguard import limits
from leakguard.core import hits, jsontext, overlap, turns, walk
from leakguard.core.allow import Exemption
from leakguard.core.hits import Hit, Span
from leakguard.core.jsontext import Region
from leakguard.core.known import Known
from leakguard.core.matcher import Found
from leakguard.core.neighbours import may_uncover
from leakguard.core.objects import key_text
from leakguard.core.places import Box, Host, Key, Place
from leakguard.core.scanner import Scanner
from leakguard.core.walk import Text, Walk
from leakguard.errors import Withheld
from leakguard.findings import Kind


class Piece:
    """Says that a text is part of a stream, and which part."""

    def __init__(self, place: Place) -> None:
        self.place = place


class Words(Piece):
    """Prose. Its first `head` characters have left already and its last `tail` are unsettled: both are only context."""

    def __init__(self, place: Place, head: int, tail: int) -> None:
        super().__init__(place)
        self.head, self.tail = head, tail


class Element(Piece):
    """One value of a JSON array."""


class SomeMembers(Piece):
    """Members of a JSON object, without its braces."""

    def __init__(self, place: Place, earlier: dict[Key, object]) -> None:
        super().__init__(place)
        self.earlier = earlier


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
    if found is None or found.may_hold_json:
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
    return [] if document is None else document.hits


def _is_plain_text(text: str) -> bool:
    """Not a file, and not past the limit."""
    most: int = limits.MAX_TEXT
    return len(text) <= most and not text.startswith("data:")


class Document:
    def __init__(self, scanner: Scanner, response: object, known: Known | None, exemption: Exemption | None) -> None:
        self._scanner, self._exemption = scanner, exemption
        self._found: dict[Text, Found] = {}
        self._room: int = limits.MAX_TEXT
        self.root = Box([response], None, None, None)
        self.walk = Walk(scanner, exemption)
        self.hits, self.exempt = self.walk.hits, self.walk.exempt
        self.known = known
        """Afterwards also with the values that the response itself revealed."""
        self.holds_json = False
        self.may_uncover = False
        """Whether putting placeholders in the hits' places could make a match of what stands around them."""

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
        self._found[text] = found
        self._conclude(None)

    def _conclude(self, stretch: Words | None) -> None:
        if stretch is not None:
            self._keep_within(stretch)
        if self.hits or self._found:
            self._learn_values()
        if self.known is not None and not self.known.is_empty():
            self._find_copies(self.known)
            if stretch is not None:
                self._keep_within(stretch)
        if self._found:
            self._settle_all(stretch)

    def _read_piece(self, piece: Piece) -> None:
        self.root.place = piece.place
        text = Text(str(self.root.elements[0]), self.root, 0, walk.VALUE)
        if isinstance(piece, Words):
            self.walk.texts.append(text)
            if piece.head == 0 and piece.tail == 0 and jsontext.is_string(text.text):
                self._read_texts(0, 1)
            else:
                self._match(text, False)
            return
        if isinstance(piece, SomeMembers):
            region: Region | None = jsontext.bare_members(text.text, piece.earlier)
        else:
            region = jsontext.region_at(text.text, 0)
        self._open_json(text, [] if region is None else [region], 1)

    def _read_texts(self, first: int, depth: int) -> None:
        """Match the texts that the walk has listed since `first`."""
        texts = self.walk.texts
        may_split: bool = depth <= limits.MAX_JSON_IN_JSON
        for index in range(first, len(texts)):
            text = texts[index]
            if self._match(text, may_split and text.sort != walk.SPELT):
                self._open_json(text, jsontext.regions(text.text), depth)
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
            self._found[text] = found
        return False

    def _open_json(self, whole: Text, regions: list[Region], depth: int) -> None:
        """The JSON in a text, and the prose around it, take that text's place."""
        source, whole.text = whole.text, ""
        self.holds_json = True
        position = 0
        for region in regions:
            self._add_prose(whole, source, position, region.start)
            first = len(self.walk.texts)
            host = Host(whole.box, whole.key, whole.sort == walk.KEY, region, depth)
            self.walk.visit(Box([region.value], None, None, host), 0)
            self._read_texts(first, depth + 1)
            position = region.end
        self._add_prose(whole, source, position, len(source))

    def _add_prose(self, whole: Text, source: str, start: int, end: int) -> None:
        if start < end and not source[start:end].isspace():
            prose = Text(source[start:end], whole.box, whole.key, whole.sort)
            prose.offset = start
            self.walk.texts.append(prose)
            self._match(prose, False)

    def _keep_within(self, stretch: Words) -> None:
        for text, found in self._found.items():
            end = len(text.text) - stretch.tail
            found.spans = [span for span in found.spans if span.end > stretch.head and span.start < end]

    def _learn_values(self) -> None:
        """What a field or a label shows to be private is private everywhere in the response."""
        known = self._scanner.knowing(self.known)
        for hit in self.hits:
            known.learn_secret(hit.value, hit.rule)
            turns.did_one()
        for text, found in self._found.items():
            for span in found.spans:
                turns.did_one()
                is_named = span.via == hits.LABEL or span.via == hits.HINT
                if is_named and not (self._exemption is not None and self._exemption.ground(_hit(span, text))):
                    known.learn_secret(span.value_in(text.text), span.rule)
        if known.own.count:
            self.known = known

    def _find_copies(self, known: Known) -> None:
        self._add_keys_with_copies(known)
        copies: list[Span] = []
        for text in self.walk.texts:
            found = self._found.get(text) if self._found else None
            known.add_copies(text.text, hits.NO_SPANS if found is None else found.spans, copies)
            if found is not None and found.is_respelt:
                copies += self._scanner.matcher.respelt_copies(text.text, known)
            if copies:
                found = self._found.setdefault(text, Found())
                found.spans += self._scanner.marks.outside(copies, text.text)
                copies = []
            turns.did_one()

    def _add_keys_with_copies(self, known: Known) -> None:
        copies = {key for key in self.walk.keys if known.find(key_text(key))}
        for box in self.walk.objects if copies else []:
            self.walk.texts += [Text(key_text(key), box, key, walk.KEY) for key in box.members if key in copies]
            turns.did_one()

    def _settle_all(self, stretch: Words | None) -> None:
        for text, found in self._found.items():
            if found.spans and text.sort != walk.SPELT:
                self._settle(text, found, 0 if stretch is None else stretch.head)
            turns.did_one()
        for text, found in self._found.items():
            if text.sort == walk.SPELT:
                self._settle_spelt(text, found.spans)

    def _settle(self, text: Text, found: Found, first: int) -> None:
        """Turn one text's spans into hits that do not overlap, and do not begin before `first`."""
        weights, counts = self._scanner.weights, self._scanner.counts
        standing: list[Hit] = []
        # A long text's spans are freed as its hits are made.
        found.spans.reverse()
        while found.spans:
            standing.append(_hit(found.spans.pop(), text))
            turns.did_one()
        if len(standing) > 1 and not counts:
            standing = overlap.own_first(standing)
        exempt: list[Hit] = []
        if self._exemption is not None:
            parted = overlap.Parted(standing, self._exemption)
            standing, exempt = parted.standing, overlap.merged(parted.exempt, weights, text.text)
        standing = (
            overlap.counted(standing, weights, text.text) if counts else overlap.merged(standing, weights, text.text)
        )
        if not (counts or self.may_uncover):
            self.may_uncover = may_uncover(text.text, standing, found.clue_ends)
        for hit in standing + exempt:
            hit.start, hit.end = max(first, hit.start) + text.offset, hit.end + text.offset
        self.hits.extend(standing)
        self.exempt.extend(exempt)

    def _settle_spelt(self, text: Text, spans: list[Span]) -> None:
        """Tokens that spell what the answer says go with it. Any that spell something else are a finding."""
        seen = {str(hit.value) for hit in self.hits + self.exempt}
        for span in spans:
            value = span.value_in(text.text)
            if span.rule.kind is Kind.SECRET and not any(value in other for other in seen):
                self.hits.append(Hit(span.rule, value, span.via, text.box, text.key))
                return


def _hit(span: Span, text: Text) -> Hit:
    hit = Hit(span.rule, span.value_in(text.text), span.via, text.box, text.key)
    hit.start, hit.end, hit.in_key = span.start, span.end, text.sort == walk.KEY
    return hit
