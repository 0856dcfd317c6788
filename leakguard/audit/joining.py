"""Puts a logged stream back together, so that a value split across its events is counted, and only once."""

import re
from functools import cache
from typing import Any

from leakguard.audit.records import opened
from leakguard.audit.traces import Seen
from leakguard.core.places import Place
from leakguard.formats import Format, Formats
from leakguard.hooks import Registry
from leakguard.stream.charsets import media_type
from leakguard.stream.framing import decoded
from leakguard.stream.layout import Indexes, Sort, special_places
from leakguard.stream.sniff import Sniffer, Unframed
from leakguard.stream.survey import Survey

_EVENT_STREAM = re.compile(r"(?::.*\s+)*(?:data|event): ?\S")


@cache
def _formats() -> Formats:
    return Formats(Registry().provided("formats"))


def body_of(body: bytes, content_type: str) -> Any:
    verdict = Sniffer(media_type(content_type)[0]).feed(body, last=True)
    if isinstance(verdict, Unframed):
        return opened(decoded(body))
    framing = verdict(lambda aside: aside)
    events = [event for raw in framing.split(body) for event in framing.events(raw)]
    return joined([event.data for event in (*events, *framing.rest()) if event.data is not None])


def whole(response: Any) -> Any:
    """The response, joined if it is a stream: the text of server-sent events, or a list of a provider's events."""
    if type(response) is str and _EVENT_STREAM.match(response) and "\n" in response:
        return body_of(response.encode(errors="replace"), "text/event-stream")
    if type(response) is list and any(map(_has_delta, response)):
        return joined(response)
    return response


def _has_delta(event: Any) -> bool:
    if type(event) is not dict or _formats().of(event) is None:
        return False
    return any(place.role.sort is Sort.DELTA and place.role.is_declared for place in Survey(event, _formats()).found)


def joined(events: list[Any]) -> Any:
    """A body with each text at its usual path, and under `events` whatever else they said."""
    texts: dict[tuple[Any, ...], list[str]] = {}
    tools: dict[Indexes, str] = {}
    formats = [_formats().of(event) if type(event) is dict else None for event in events]
    known = next(filter(None, formats), None)
    for event, its_format in zip(events, formats, strict=True):
        if type(event) not in (dict, list):
            continue
        for role, holder, key, _, indexes in Survey(event, _formats()).found:
            if role.sort is Sort.TOOL_NAME and holder[key]:
                tools[indexes] = holder[key]
            elif role.sort in (Sort.DELTA, Sort.LOOSE, Sort.SO_FAR) and type(holder[key]) is str:
                if role.sort is not Sort.SO_FAR:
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
