"""Says whether a text has to be scanned again once placeholders stand in it. Most need not be."""

from typing import Final

from leakguard.core.hits import Hit
from leakguard.letters import CharSet

_FREE_BEFORE: Final = CharSet(" \t\n*`\"'>")
_FREE_AFTER: Final = CharSet(" \t\r\n*`\"'<.,:;!?’")
_PARTS_CELLS: Final = CharSet(",;\t|\n")


def may_uncover(text: str, hits: list[Hit], clue_ends: list[int] | None) -> bool:
    """A pattern that a hit kept from matching has left its clue outside the hits, or touches that hit."""
    if clue_ends is None or any(_touches_other_text(text, hit) for hit in hits):
        return True
    if "\n" in text and any(_changes_its_row(text, hit) for hit in hits):
        return True
    return not all(any(hit.start <= end <= hit.end for hit in hits) for end in clue_ends)


def _touches_other_text(text: str, hit: Hit) -> bool:
    if hit.start and not _FREE_BEFORE.has(ord(text[hit.start - 1])):
        return True
    after = text[hit.end : hit.end + 2]
    if after in ("'s", "’s"):
        return False
    is_joined = len(after) == 2 and after[1].isalnum() and not after[0].isspace()
    return is_joined or (after != "" and not _FREE_AFTER.has(ord(after[0])))


def _changes_its_row(text: str, hit: Hit) -> bool:
    """Without the commas of an address, a line may have as many cells as a header above it."""
    return any(_PARTS_CELLS.has(ord(text[index])) for index in range(hit.start, hit.end))
