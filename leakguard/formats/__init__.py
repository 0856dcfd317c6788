"""Providers' shapes: which paths are content, protocol or a second copy. Responses, streams and logs share them."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from leakguard.formats.shapes import Format, Formats, Shape
from leakguard.hooks import hookimpl

__all__ = ["Format", "Formats", "Shape"]


@cache
def _providers() -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return dict(yaml.load((Path(__file__).parent / "providers.yaml").read_bytes(), loader))


@hookimpl
def leakguard_formats() -> dict[str, Any]:
    return _providers()
