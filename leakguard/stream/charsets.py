"""Turns a body into text. Its label is a hint: a client may read it as what it is, so the guard must too."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from functools import lru_cache

from leakguard.errors import Withheld

HEAD = 512
"""How much of a body tells whether it is text."""
_MEDIA = re.compile(r"(?:image|audio|video|font)/(?!svg)").match
_TEXTUAL = re.compile(r"text/|.*(?:json|xml|yaml|script|csv|urlencoded)").match
_DECLARED = re.compile(rb"""(?i)(?:<meta\b[^>]*charset\s*=|<\?xml\b[^>]*encoding\s*=|@charset)\s*["']?([\w.:-]+)""")
_WIDE = re.compile(r"(?i)utf[-_]?(?:16|32)|ucs").match
_SEVEN_BITS = re.compile(r"(?i)iso[-_]?2022|utf[-_]?7|hz").match
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a\x1c\x1d\x1f]").search
_MOSTLY = 0.9
_DAMAGED = "UTF-8 with stray bytes"


class Unreadable(Withheld):
    """The body is not text."""

    def __init__(self, message: str = "the body is binary, or not text in its charset, so it cannot be read") -> None:
        super().__init__(message)


@lru_cache(maxsize=256)
def media_type(content_type: str) -> tuple[str, str]:
    """The type without its parameters, and the charset."""
    header = Message()
    header["content-type"] = content_type
    return header.get_content_type(), header.get_content_charset("utf-8")


def is_media_type(name: str) -> bool:
    return _MEDIA(name) is not None


def is_textual_type(name: str) -> bool:
    return _TEXTUAL(name) is not None


def is_wide(head: bytes | bytearray) -> bool:
    return not json.detect_encoding(bytes(head[:4])).startswith("utf-8")


def could_be_text(head: bytes | bytearray) -> bool:
    """For a body whose type does not say that it is text. Yes, until there is enough of it to say no."""
    charset = json.detect_encoding(bytes(head[:4]))
    text = bytes(head[:HEAD]).decode(charset, "replace")
    if _CONTROL(text) or text.startswith("%PDF"):
        return len(head) < 4
    is_valid = charset.startswith("utf-8") and "\ufffd" not in text[:-1]
    return is_valid or len(head) < HEAD or _is_mostly_ascii(text)


def text_of_body(body: bytes, name: str, label: str) -> tuple[str, str]:
    """The text, and the charset that writes it back."""
    is_textual = is_textual_type(name)
    for charset in _likely_charsets(body, label, may_guess=is_textual or is_media_type(name)):
        with suppress(UnicodeError, LookupError):
            text = body.decode(charset) if charset != _DAMAGED else _mostly_utf8(body)
            is_guess = charset not in ("utf-8", label)
            if is_guess and not _is_plausible(text, charset, is_textual=is_textual):
                continue
            if "\0" not in text:
                return text, "utf-8" if charset == _DAMAGED else charset
    raise Unreadable


def _is_plausible(text: str, charset: str, *, is_textual: bool) -> bool:
    if _CONTROL(text):
        return False
    return (is_textual and not charset.endswith(("-le", "-be"))) or _is_mostly_ascii(text[:HEAD])


def _likely_charsets(body: bytes, label: str, *, may_guess: bool) -> Iterator[str]:
    """Bytes are rarely valid UTF-8 by chance, whereas nearly any are valid UTF-16 or Latin-1."""
    if is_wide(body):
        yield from (json.detect_encoding(body[:4]), label)
        return
    yield from (label, "utf-8") if _SEVEN_BITS(label) else ("utf-8",)
    charsets = [label]
    if declared := _DECLARED.search(body, 0, 2 * HEAD):
        charsets.append(declared[1].decode())
    may_be_wide = b"\0" in body or not _is_mostly_ascii(body[:HEAD].decode("latin-1"))
    yield from (one for one in charsets if may_be_wide or not _WIDE(one))
    yield from (_DAMAGED, "latin-1") if may_guess else ()


def _mostly_utf8(body: bytes) -> str:
    """Such as a body that was cut within a character. Its stray bytes are kept as they are."""
    valid = body.decode(errors="ignore")
    stray, beyond_ascii = len(body) - len(valid.encode()), len(valid) - len(valid.encode("ascii", "ignore"))
    if stray > beyond_ascii:
        raise UnicodeError
    return body.decode(errors="surrogateescape")


def encoded(text: str, charset: str) -> bytes:
    return text.encode(charset, "surrogateescape" if charset == "utf-8" else "replace")


def _is_mostly_ascii(text: str) -> bool:
    return len(text.encode("ascii", "ignore")) >= _MOSTLY * len(text)
