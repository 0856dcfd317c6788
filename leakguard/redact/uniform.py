"""The one reply that stands in for a whole response, in that response's own type and format."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from leakguard.core import jsontext, openers
from leakguard.core.objects import like, plain, text_of, unpack
from leakguard.formats import Formats
from leakguard.formats.shapes import filled, spelt_in


def instead_of(response: Any, reply: str, formats: Formats) -> Any:
    if (text := text_of(response)) is not None:
        text = text.lstrip("\ufeff \t\r\n")
        if text[:1] not in ("{", "[") or openers.opens_at(text, 0) != openers.YES:
            return like(response, reply)
        body = next((region.value for region in jsontext.next_regions(text, 0)), None)
        return like(response, json.dumps(_provider_reply(body, reply, formats) or {"message": reply}))
    items, rebuild, _ = unpack(response)
    if isinstance(items, list):
        return rebuild([reply])
    if body := _provider_reply(plain(items), reply, formats):
        return type(response).model_validate(body) if isinstance(response, BaseModel) else rebuild(body)
    return rebuild({"message" if isinstance(response, Mapping) else _text_field(response, items): reply})


def _provider_reply(body: Any, reply: str, formats: Formats) -> dict[str, Any] | None:
    known = formats.of(body) if isinstance(body, dict) else None
    if known is None or not known.is_answer:
        return None
    template = filled(known.spec["reply"], {"$text": reply})
    if "jsonrpc" in body:
        return {"jsonrpc": "2.0", "id": body.get("id"), "result": template}
    kept = {}
    for key, value in body.items():
        shape = known.root.children.get(key)
        if type(value) is bool or (shape and shape.has_form(value) and not isinstance(value, list)):
            kept[key] = _zeroed(value) if key.endswith(("count", "duration")) else value
        elif shape and shape.is_counts:
            kept[key] = _zeroed(value)
    return kept | {
        spelt_in(body, key): value for key, value in template.items() if body.get(spelt_in(body, key)) is not None
    }


def _zeroed(counts: Any) -> Any:
    """Token counts would tell one reply from the other."""
    if isinstance(counts, dict):
        return {key: _zeroed(value) for key, value in counts.items()}
    if isinstance(counts, list):
        return list(map(_zeroed, counts))
    return 0 if type(counts) in (int, float) else counts


def _text_field(model: Any, items: dict[str, Any]) -> str:
    """Chosen by the class alone: a choice by value would differ between "found" and "not found"."""
    declared = getattr(type(model), "model_fields", items)
    return next((name for name in ("message", "reply", "text", "content") if name in declared), next(iter(declared)))
