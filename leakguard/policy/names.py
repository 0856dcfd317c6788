"""Field names, reduced to what all their spellings share."""

import re
import unicodedata

import regex

_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{N}+")
_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200f\u2060\ufeff\xad]")
# Letters that people replace when typing without their keyboard, and Unicode does not decompose.
_PLAIN_LETTERS = str.maketrans("łŁıøØđĐ", "lLioOdD")


def unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_LETTERS).replace("ß", "ss")


def words(name: str) -> list[str]:
    """`subscriberId`, `Subscriber-ID` and `subscriber id` all give ["subscriber", "id"]."""
    found = _ASCII_WORD.findall(name) if name.isascii() else _WORD.findall(unaccented(name))
    return " ".join(found).lower().split()


def joined(name: str) -> str:
    return "".join(words(name))
