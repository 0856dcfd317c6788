"""Puts a logged stream back together, so that a value split across its events is counted, and only once."""

import re
from functools import cache
from typing import Any

from leakguard.audit.records import opened
from leakguard.audit.traces import Seen
from leakguard.formats import Format, Formats
from leakguard.hooks import Registry
from leakguard.stream.bodies import FRAMINGS, media_type
from leakguard.stream.framing import decoded
from leakguard.stream.layout import Found, Indexes, every_text, layout_of, special_places
from leakguard.stream.ledger import Place

_EVENT_STREAM = re.compile(r"(?::.*\s+)*(?:data|event): ?\S")


@cache
def _formats() -> Formats:
    return Formats(Registry().provided("formats"))


def body_of(body: bytes, content_type: str) -> Any:
    name = media_type(content_type)[0]
    if name not in FRAMINGS:
        return opened(decoded(body))
    framing = FRAMINGS[name](lambda text: text)
    return joined([event.data for event in (*framing.split(body), *framing.rest()) if event.data is not None])


def whole(response: Any) -> Any:
    """The response, joined if it is a stream: the text of server-sent events, or a list of a provider's events."""
    if type(response) is str and _EVENT_STREAM.match(response) and "\n" in response:
        return body_of(response.encode(errors="replace"), "text/event-stream")
    if type(response) is list and any(role.sort == "delta" for event in response for role, *_ in stream_roles(event)):
        return joined(response)
    return response


def stream_roles(event: Any, known: Format | None = None) -> list[Found]:
    known = known or (_formats().of(event) if type(event) is dict else None)
    layout = layout_of(known) if known else None
    return layout.find(event) if layout else []


def joined(events: list[Any]) -> Any:
    """A body with each text at its usual path, and under `events` whatever else they said."""
    texts: dict[tuple[Any, ...], list[str]] = {}
    tools: dict[Indexes, str] = {}
    formats = [_formats().of(event) if type(event) is dict else None for event in events]
    known = next(filter(None, formats), None)
    for event, its_format in zip(events, formats, strict=True):
        if type(event) not in (dict, list):
            continue
        for role, holder, key, indexes in stream_roles(event, its_format) if known else list(every_text(event)):
            if role.sort == "tool_name" and holder[key]:
                tools[indexes] = holder[key]
            elif role.sort in ("delta", "so_far") and type(holder[key]) is str:
                if role.sort == "delta":
                    texts.setdefault((role.whole, role.is_arguments, indexes), []).append(holder[key])
                holder[key] = ""
        for shape, holder, key, _ in special_places(event, its_format.root) if its_format else ():
            if shape.offsets and type(holder[key]) is dict:
                holder[key].pop(shape.offsets.quote, None)
    body: dict[str, Any] = _markers(known) if known else {}
    seen = Seen()
    for (steps, is_arguments, indexes), pieces in texts.items():
        seen.add(text := "".join(pieces))
        last = {steps[-1] or "text": text} | ({"name": tools[indexes]} if is_arguments and indexes in tools else {})
        _merge(body, Place(steps[:-1]).wrap(last) if type(steps[0]) is str else {"texts": [last]})
    return body | {"events": [event for event in map(seen.new_part, events) if event is not None]}


def _markers(known: Format) -> dict[str, Any]:
    """The keys by which the whole body is known to be of its format."""
    stand_ins = {"list": list, "dict": dict, "bool": bool}
    return {
        key: stand_ins[wanted]() if wanted in stand_ins else wanted for key, wanted in known.spec["when"][0].items()
    }


def _merge(body: dict[str, Any], part: dict[str, Any]) -> None:
    for key, value in part.items():
        if type(body.get(key)) is list and type(value) is list:
            body[key] += value
        elif type(body.get(key)) is dict and type(value) is dict:
            _merge(body[key], value)
        else:
            body[f"{key}_{len(body)}" if key in body else key] = value
