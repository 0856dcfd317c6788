"""A report as one page that needs no other file and no network."""

import math
from pathlib import Path

from leakguard.documents.outline import Document, cell_text

_DECADES = 3


def as_html(document: Document) -> str:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "cell": cell_text,
        "sort_of": lambda block: type(block).__name__,
        "on_log_axis": _on_log_axis,
    }
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    return template.render(document=document, decades=_DECADES)


def _on_log_axis(share: float) -> float:
    """From 0 to 300."""
    return round(100 * (_DECADES + math.log10(max(share, 10**-_DECADES))), 1)
