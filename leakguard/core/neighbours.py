"""Says whether a text has to be scanned again once placeholders stand in it. Most need not be."""

from typing import Final

from leakguard.core.hits import Hit
from leakguard.core.matcher import Found, Matcher
from leakguard.core.separators import LONGEST_ASIDE
from leakguard.core.splices import Splice, spliced
from leakguard.core.walk import Text
from leakguard.letters import CharSet

_FREE_BEFORE: Final = CharSet(" \t\n*`\"'>(")
_FREE_AFTER: Final = CharSet(" \t\r\n*`\"'<.,:;!?’)")
_PARTS_CELLS: Final = CharSet(",;\t|\n")


def may_uncover(text: Text, hits: list[Hit], found: Found, matcher: Matcher) -> bool:
    """A pattern that a hit kept from matching has left its clue outside the hits, or touches that hit."""
    string, offset = text.string, text.offset
    if found.clue_ends is None or any(_touches_other_text(string, hit) or _makes_aside(string, hit) for hit in hits):
        return True
    if found.has_table and any(_changes_its_row(string, hit) for hit in hits):
        return True
    if all(any(hit.start <= end + offset <= hit.end for hit in hits) for end in found.clue_ends):
        return False
    placeholders = [Splice(hit.start - offset, hit.end - offset, hit.rule.placeholder) for hit in hits]
    return matcher.has_match(spliced(text.text, placeholders))


def _touches_other_text(text: str, hit: Hit) -> bool:
    if hit.start and not _FREE_BEFORE.has(ord(text[hit.start - 1])):
        return True
    if hit.end == len(text):
        return False
    if not _FREE_AFTER.has(ord(text[hit.end])):
        return True
    after = text[hit.end : hit.end + 2]
    return len(after) == 2 and after[1].isalnum() and not after[0].isspace() and after not in ("'s", "’s")


def _makes_aside(text: str, hit: Hit) -> bool:
    """With a placeholder in them, brackets may be short and plain enough to stand between a label and its value."""
    if hit.end == len(text) or ord(text[hit.end]) != ord(")"):
        return False
    bracket = text.rfind("(", max(0, hit.end - LONGEST_ASIDE - 1), hit.end)
    return not 0 <= bracket < hit.start


def _changes_its_row(text: str, hit: Hit) -> bool:
    """Without the commas of an address, a line may have as many cells as a header above it."""
    return any(_PARTS_CELLS.has(ord(text[index])) for index in range(hit.start, hit.end))
