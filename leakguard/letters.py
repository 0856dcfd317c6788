"""Characters and words, reduced to what all their spellings share."""

import re
import unicodedata
from typing import Final

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i64, u8

# A character's traits.
UPPER: Final = 1
LOWER: Final = 2
"""Also a letter that has no case, and a mark that is part of a letter."""
DIGIT: Final = 4
UNSPACED: Final = 8
"""Of a script that writes no spaces between its words."""
LETTER: Final = UPPER | LOWER
ALPHANUMERIC: Final = LETTER | DIGIT
_NOTED: Final = 128

ASCII_END: Final = 128
_UNSPACED_SCRIPTS: Final = ("CJK UNIFIED", "CJK COMPATIBILITY IDEOGRAPH", "HIRAGANA", "KATAKANA", "THAI", "HANGUL")
_ACCENTS: Final = re.compile("[\u0300-\u036f\u200b-\u200f\u2060\ufeff\xad]")
# Letters that people replace when typing without their keyboard, and Unicode does not decompose.
_PLAIN_LETTERS: Final = str.maketrans("łŁıøØđĐ", "lLioOdD")
_MOST_PLAIN_FORMS: Final = 30_000

PLAIN_ASCII: Final = bytes(ord(char.lower()) if char.isalnum() else 0 for char in map(chr, range(ASCII_END)))
"""By code: a letter or digit in lower case, and 0 for any other character."""
_TRAITS: Final = vec[u8](bytes(0x110000))
_PLAIN_FORMS: Final[dict[int, str]] = {}


class CharSet:
    """A few characters, to test a code against."""

    def __init__(self, members: str) -> None:
        self._members = members
        self._ascii = vec[u8](bytes([chr(code) in members for code in range(ASCII_END)]))

    def has(self, code: i64) -> bool:
        return self._ascii[code] != 0 if code < ASCII_END else self._has_other(code)

    def _has_other(self, code: i64) -> bool:
        return chr(code) in self._members


def traits_of(code: i64) -> i64:
    noted = i64(_TRAITS[code])
    return noted if noted else _note_traits(code)


def _note_traits(code: i64) -> i64:
    char = chr(code)
    category = unicodedata.category(char)
    traits: i64 = _NOTED
    if category in ("Lu", "Lt"):
        traits |= UPPER
    elif category[0] in "LM":
        traits |= LOWER
    elif category[0] == "N":
        traits |= DIGIT
    if traits & LETTER and unicodedata.name(char, "").startswith(_UNSPACED_SCRIPTS):
        traits |= UNSPACED
    _TRAITS[code] = u8(traits)
    return traits


def traits_at(text: str, index: i64) -> i64:
    """0 beyond either end of the text."""
    if 0 <= index < i64(len(text)):
        return traits_of(ord(text[index]))
    return 0


def unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_LETTERS).replace("ß", "ss")


def plain_form(code: int) -> str:
    """What `squash` keeps of a character: `É` gives `e`, and `ß` gives `ss`."""
    form = _PLAIN_FORMS.get(code)
    if form is None:
        is_kept = traits_of(code) & ALPHANUMERIC
        form = "".join([char for char in unaccented(chr(code)).casefold() if char.isalnum()]) if is_kept else ""
        if len(_PLAIN_FORMS) < _MOST_PLAIN_FORMS:
            _PLAIN_FORMS[code] = form
    return form


def squash(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return squash_between(text, 0, len(text))


def squash_between(text: str, start: i64, end: i64) -> str:
    kept = StringWriter()
    for index in range(start, end):
        code: i64 = ord(text[index])
        if code >= ASCII_END:
            kept.write(plain_form(code))
        elif PLAIN_ASCII[code]:
            kept.append(PLAIN_ASCII[code])
    return kept.getvalue()


def starts_word(text: str, index: i64) -> bool:
    """Whether the letter or digit at `index` begins a word, as the `I` does in `userId` and the `P` in `HTTPProxy`."""
    before, here = traits_at(text, index - 1), traits_at(text, index)
    if not before & ALPHANUMERIC or before & DIGIT != here & DIGIT:
        return True
    if not here & UPPER:
        return False
    if before & LOWER:
        return True
    if not traits_at(text, index + 1) & LOWER:
        return False
    is_plural = ord(text[index + 1]) == ord("s") and not traits_at(text, index + 2) & LOWER
    return not is_plural


def words(name: str) -> list[str]:
    """`subscriberId`, `Subscriber-ID` and `subscriber id` all give ["subscriber", "id"]."""
    text = name if name.isascii() else unaccented(name)
    found: list[str] = []
    start: i64 = -1
    for index in range(i64(len(text)) + 1):
        is_in_word = traits_at(text, index) & ALPHANUMERIC != 0
        if start >= 0 and (not is_in_word or starts_word(text, index)):
            found.append(text[start:index].lower())
            start = -1
        if is_in_word and start < 0:
            start = index
    return found


def joined(name: str) -> str:
    return "".join(words(name))
