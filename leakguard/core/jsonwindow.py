"""A window on streamed JSON. Members leave one by one, and a long string goes through a window of its own."""

from typing import Final

from leakguard import limits
from leakguard.core import tokens
from leakguard.core.members import may_name_neighbour
from leakguard.core.outlet import Outlet, Release, Window, add_releases
from leakguard.core.pieces import Element, SomeMembers
from leakguard.core.places import Key, Place
from leakguard.core.splices import spliced
from leakguard.core.tokens import Token, Tokenizer, before_open_escape, escaped, string_view, unescaped

_SHORT_STRING: Final = 48
_MOST_NEIGHBOURS: Final = 48
_LONGEST_TOKEN: Final = 1024
_NONE: Final = -1


class _Frame:
    """An open container."""

    def __init__(self, is_object: bool, place: Place) -> None:
        self.is_object, self.place = is_object, place
        self.key: str | None = None
        self.has_colon = False
        self.count = 0
        self.earlier: dict[Key, object] = {}
        """The keys that have left, with those of their values that could name a neighbour."""
        self.has_kept = False
        self.lead: str | None = None
        """What stood before members that were removed. It goes before the next that is kept."""

    def expects_value(self) -> bool:
        return self.has_colon or not self.is_object

    def place_of_value(self) -> Place:
        return self.place.within([self.count if self.key is None else self.key])


class JsonWindow:
    def __init__(self, outlet: Outlet, place: Place, outer: Window) -> None:
        self._outlet, self._place, self._outer = outlet, place, outer
        self._tokens = Tokenizer("")
        self._frames: list[_Frame] = []
        self._left = 0
        self._item_start = self._item_end = _NONE
        """Of the members or the element that will leave next, as far as they can be read."""
        self._held_depth = 0 if outlet.scanner.members.checks_every_path else _NONE
        """If a value has to be judged whole: the number of containers around it."""
        self._waits_for_neighbours = False
        self._string: Window | None = None
        self._decoded = 0
        """How far the string's window has been fed."""

    def held_size(self) -> int:
        return len(self._tokens.text) - self._left

    def feed(self, more: str, released: list[Release]) -> str | None:
        """Returns what follows the JSON, once that has ended."""
        self._forget_what_left()
        if self._string is None:
            self._tokens.again_with(more)
        elif not self._read_string(self._string, self._tokens.more_of_string(more), released):
            return None
        while True:
            token = self._tokens.next()
            if self._streams(token):
                if not self._read_string(self._open_string(released), token, released):
                    return None
            elif self._tokens.may_go_on and not self._is_too_long(token):
                return None
            elif not self._take(token, released) or not self._frames:
                return self._end(released)

    def close(self, released: list[Release]) -> str:
        if self._string is not None:
            self._feed_string(self._string, len(self._tokens.text), True, released)
            return ""
        self._tokens.again_with("")
        token = self._tokens.next()
        if token in (tokens.OPEN_STRING, tokens.SCALAR) and self._expects_value():
            self._take_value(token, released)
        return self._end(released)

    def _forget_what_left(self) -> None:
        left, self._left = self._left, 0
        if left:
            self._tokens.forget(left)
            self._decoded -= left
            self._item_start = max(_NONE, self._item_start - left)
            self._item_end = max(_NONE, self._item_end - left)

    def _is_too_long(self, token: Token) -> bool:
        return token == tokens.NOT_JSON and len(self._tokens.text) - self._tokens.start > _LONGEST_TOKEN

    def _expects_value(self) -> bool:
        return not self._frames or self._frames[-1].expects_value()

    def _take(self, token: Token, released: list[Release]) -> bool:
        """False if the token is no JSON here."""
        frame = self._frames[-1] if self._frames else None
        if frame is not None and frame.key is None:
            if token == tokens.COMMA:
                return frame.count > 0
            if token in (tokens.CLOSE_OBJECT, tokens.CLOSE_ARRAY):
                self._close_container(frame, released)
                return True
            if frame.is_object and token == tokens.STRING:
                self._take_key(frame, self._tokens.string(token))
                return True
        if frame is not None and not frame.expects_value():
            frame.has_colon = token == tokens.COLON and frame.key is not None
            return frame.has_colon
        if token in (tokens.STRING, tokens.SCALAR):
            self._take_value(token, released)
            return True
        if token not in (tokens.OPEN_OBJECT, tokens.OPEN_ARRAY) or len(self._frames) + 1 >= limits.MAX_DEPTH:
            return False
        self._extend_item(self._tokens.end)
        if self._held_depth == _NONE:
            self._pass_item(released)
        self._frames.append(_Frame(token == tokens.OPEN_OBJECT, frame.place_of_value() if frame else self._place))
        return True

    def _take_key(self, frame: _Frame, name: str) -> None:
        """A key that means something holds its value; one that depends on its neighbours holds them too."""
        frame.key = name
        if self._held_depth != _NONE:
            return
        self._item_start = self._tokens.start
        field, known = self._outlet.scanner.members.field(name), self._outlet.known
        may_be_finding = field.needs_scan or (known is not None and bool(known.find(name)))
        if may_be_finding or not field.is_plain:
            self._held_depth = len(self._frames)
            self._waits_for_neighbours = may_be_finding or field.needs_neighbours

    def _extend_item(self, end: int) -> None:
        self._item_end = end
        if self._item_start == _NONE:
            self._item_start = self._tokens.start

    def _take_value(self, token: Token, released: list[Release]) -> None:
        self._extend_item(self._tokens.end)
        if self._held_depth == _NONE:
            self._held_depth = len(self._frames)
        is_short = token == tokens.STRING and self._tokens.end - self._tokens.start < _LONGEST_TOKEN
        self._finish_value(self._tokens.string(token) if is_short else None, released)

    def _close_container(self, frame: _Frame, released: list[Release]) -> None:
        if self._held_depth == len(self._frames):
            self._filter_item(released)
        self._frames.pop()
        if self._held_depth == _NONE:
            closing = self._tokens.text[self._left : self._tokens.end]
            released.append((closing, closing if frame.has_kept else (frame.lead or "") + closing))
            self._left = self._tokens.end
        else:
            self._item_end = self._tokens.end
        self._finish_value(None, released)

    def _finish_value(self, string: str | None, released: list[Release]) -> None:
        if self._held_depth == len(self._frames) and not self._waits_for_neighbours:
            self._filter_item(released)
        if not self._frames:
            return
        frame = self._frames[-1]
        key, frame.key, frame.has_colon, frame.count = frame.key, None, False, frame.count + 1
        if key is not None and self._held_depth == _NONE and len(frame.earlier) < _MOST_NEIGHBOURS:
            frame.earlier[key] = string if string is not None and may_name_neighbour(key, string) else None

    def _filter_item(self, released: list[Release]) -> None:
        frame = self._frames[self._held_depth - 1] if self._held_depth > 0 else None
        text = self._tokens.text[self._item_start : self._item_end]
        if frame is not None and frame.is_object:
            splices = self._outlet.edits_to(text, SomeMembers(frame.place, frame.earlier))
        else:
            splices = self._outlet.edits_to(text, Element(frame.place_of_value() if frame else self._place))
        self._release_lead(frame, not splices or spliced(text, splices) != "", released)
        add_releases(text, 0, len(text), splices, released)
        self._left, self._item_start, self._item_end = self._item_end, _NONE, _NONE
        self._held_depth, self._waits_for_neighbours = _NONE, False

    def _pass_item(self, released: list[Release]) -> None:
        """A key that means nothing, if any, and the bracket or quote that opens its value."""
        self._release_lead(self._frames[-1] if self._frames else None, True, released)
        text = self._tokens.text[self._item_start : self._item_end]
        released.append((text, text))
        self._left, self._item_start, self._item_end = self._item_end, _NONE, _NONE

    def _release_lead(self, frame: _Frame | None, is_item_kept: bool, released: list[Release]) -> None:
        """The comma and the spaces before an item."""
        lead = output = self._tokens.text[self._left : self._item_start]
        if frame is not None:
            output = lead if frame.lead is None else frame.lead
            frame.lead = None if is_item_kept else output
            frame.has_kept |= is_item_kept
        if lead or (output and is_item_kept):
            released.append((lead, output if is_item_kept else ""))

    def _end(self, released: list[Release]) -> str:
        if self._item_end != _NONE:
            self._filter_item(released)
        return self._tokens.text[self._left :]

    def _streams(self, token: Token) -> bool:
        if token not in (tokens.STRING, tokens.OPEN_STRING) or self._held_depth != _NONE or not self._expects_value():
            return False
        return self._tokens.end - self._tokens.start - (token == tokens.STRING) > _SHORT_STRING + 1

    def _open_string(self, released: list[Release]) -> Window:
        self._extend_item(self._tokens.start + 1)
        self._pass_item(released)
        self._decoded = self._left
        self._string = self._outer.within(self._frames[-1].place_of_value())
        return self._string

    def _read_string(self, window: Window, token: Token, released: list[Release]) -> bool:
        """Says whether the string has ended."""
        if token == tokens.OPEN_STRING:
            self._feed_string(window, before_open_escape(self._tokens.text, self._decoded), False, released)
            return False
        self._feed_string(window, self._tokens.end - 1, True, released)
        released.append(('"', '"'))
        self._string, self._left = None, self._tokens.end
        self._finish_value(None, released)
        return True

    def _feed_string(self, window: Window, end: int, is_last: bool, released: list[Release]) -> None:
        """Turn releases of the string's content into releases of the JSON text, keeping its own escapes."""
        text = self._tokens.text
        inner: list[Release] = []
        window.feed(unescaped(text, self._decoded, end), inner)
        self._decoded = end
        if is_last:
            window.close(inner)
        if not inner:
            return
        view = string_view(text, self._left, end)
        length = 0
        for before, after in inner:
            length += len(before)
            until = view.original_end(length) if before else self._left
            written = text[self._left : until]
            released.append((written, written if after == before else escaped(after)))
            self._left = until
