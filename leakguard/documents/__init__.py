"""Reports as people read them: one outline, drawn as text, Markdown or HTML."""

import json
from collections.abc import Callable
from typing import Any

from leakguard.documents.html import as_html
from leakguard.documents.markdown import as_markdown
from leakguard.documents.outline import Bars, Block, Code, Curves, Document, Heading, Picture, Table, counted
from leakguard.documents.text import as_text

__all__ = [
    "FORMS",
    "RENDERERS",
    "Bars",
    "Block",
    "Code",
    "Curves",
    "Document",
    "Heading",
    "Picture",
    "Table",
    "counted",
    "rendered",
]

RENDERERS: dict[str, Callable[[Document], str]] = {"text": as_text, "markdown": as_markdown, "html": as_html}
FORMS = ("json", *RENDERERS)


def rendered(form: str, report: dict[str, Any], narrate: Callable[[dict[str, Any]], Document]) -> str:
    return json.dumps(report, indent=2) if form == "json" else RENDERERS[form](narrate(report))
