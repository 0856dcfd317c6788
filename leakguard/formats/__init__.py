"""Providers' shapes: which paths are content, protocol or a second copy. Responses, streams and logs share them."""

from functools import cache
from pathlib import Path
from typing import Any

from leakguard import yamltext
from leakguard.formats.shapes import Format, Formats, Shape
from leakguard.hooks import hookimpl

__all__ = ["Format", "Formats", "Shape"]


@cache
def _providers() -> dict[str, Any]:
    return dict(yamltext.loader_for((Path(__file__).parent / "providers.yaml").read_bytes()).get_single_data())


@hookimpl
def leakguard_formats() -> dict[str, Any]:
    return _providers()
