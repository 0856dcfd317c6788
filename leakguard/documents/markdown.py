"""A report for a pull request."""

import re
from collections.abc import Iterable

from leakguard.documents.outline import Block, Code, Document, Heading, Table, printable

_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$]|^[#+-]|(?<=www)\.|:(?=//)")


def as_markdown(document: Document) -> str:
    blocks = filter(None, map(_block, document.blocks))
    return "\n\n".join([f"## {_text(document.title)}", f"**{_text(document.verdict)}**", *blocks])


def _block(block: Block) -> str:
    if isinstance(block, Table):
        ruler = "|" + "|".join("--:" if block.is_numeric(index) else "---" for index in range(len(block.columns))) + "|"
        return "\n".join([_row(block.columns), ruler, *map(_row, block.abridged())])
    if isinstance(block, Heading):
        return f"### {_text(block.text)}"
    if isinstance(block, Code):
        return "    " + block.text.replace("\n", "\n    ")
    return _text(block) if isinstance(block, str) else ""


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(text: str) -> str:
    """No markup, link or mention comes of it."""
    return _SPECIAL.sub(r"\\\g<0>", printable(text)).replace("@", "@\u200b")
