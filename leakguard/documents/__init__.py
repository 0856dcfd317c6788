"""Reports as people read them: one outline, drawn as text, Markdown or HTML."""

from collections.abc import Callable

from leakguard.documents.outline import Bars, Block, Code, Document, Heading, Table, counted
from leakguard.documents.text import as_text

RENDERERS: dict[str, Callable[[Document], str]] = {"text": as_text}

__all__ = ["RENDERERS", "Bars", "Block", "Code", "Document", "Heading", "Table", "counted"]
