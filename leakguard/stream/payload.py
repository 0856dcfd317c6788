"""What one event, line or message holds: JSON, a JSON string, or bare text."""

import ast
import json
import re
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from leakguard.core import jsontext
from leakguard.core.objects import plain
from leakguard.stream.event import Event
from leakguard.stream.survey import BARE

# Vercel's `0:`, Socket.IO's `42`, a JSON text sequence's separator, and an SSE line sent without its framing.
_LABELLED = re.compile(r'(?P<name>[0-9a-z]):(?=["{\[])|\d{1,3}(?=\[")|\x1e|data: ?(?=["{\[])')
_RECORD_SEPARATOR = "\x1e"
"""SignalR ends each message with it."""
_LONGEST_REPR = 1 << 14
_BLANK = "\ufeff \t\r\n"


class Form(Enum):
    JSON = "an object or an array"
    STRING = "a JSON string"
    QUOTED_JSON = "an object that was encoded twice"
    REPR = "a dict that was printed by Python"
    TEXT = "bare text"


class Frame(NamedTuple):
    """How an event was written."""

    raw: Any
    head: str = ""
    tail: str = ""
    form: Form = Form.JSON
    charset: str = "utf-8"
    label: str = ""
    padding: str = ""
    inner: str = ""
    """The member of an envelope that held its JSON as a string."""


def event_from(text: str, frame: Frame, name: str = "") -> Event:
    """Anything but an object or array is put under a key, so that it too has a window."""
    size, source = len(frame.raw), text.strip(_BLANK)
    data, repeats_a_key = _parsed(source)
    if type(data) is str and data.startswith("{") and (inner := _parsed(data))[0]:
        return Event(inner[0], frame._replace(form=Form.QUOTED_JSON), size, data, name).changed_if(inner[1])
    if type(data) is str:
        return Event({BARE: data}, frame._replace(form=Form.STRING), size, name=name)
    if enclosed := _enclosed(data):
        key, content, hides_a_member = enclosed
        data[key] = content
        return Event(data, frame._replace(inner=key), size, None, name).changed_if(repeats_a_key or hides_a_member)
    if data is not None:
        # Passing its bytes on would pass the member that parsing hid.
        return Event(data, frame, size, source, name).changed_if(repeats_a_key)
    if source.startswith("{'") and (data := _evaluated(source)):
        return Event(data, frame._replace(form=Form.REPR), size, name=name)
    return Event({BARE: text}, frame._replace(form=Form.TEXT), size, name=name)


def labelled_event_from(text: str, frame: Frame, name: str = "") -> Event:
    """For a payload whose JSON may follow a short label."""
    if text.endswith(_RECORD_SEPARATOR):
        return event_from(text[:-1], frame._replace(padding=_RECORD_SEPARATOR), name)
    if label := _LABELLED.match(text):
        payload = text[label.end() :].rstrip()
        around = frame._replace(label=label[0], padding=text[label.end() + len(payload) :])
        event = event_from(payload, around, label["name"] or name)
        if event.frame.form is not Form.TEXT:
            return event
    return event_from(text, frame, name)


def written(event: Event) -> str:
    """The payload of a changed event."""
    frame: Frame = event.frame
    if frame.form is Form.REPR:
        text = repr(plain(event.data))
    elif frame.form in (Form.TEXT, Form.STRING):
        text = str(event.data.get(BARE, ""))
    else:
        text = dumped(in_its_envelope(event.data, frame)) if event.source is None else event.source
    if frame.form in (Form.STRING, Form.QUOTED_JSON):
        text = json.dumps(text, ensure_ascii=frame.raw.isascii())
    return frame.label + text + frame.padding


def in_its_envelope(data: Any, frame: Frame) -> Any:
    """With the member that came as a string of JSON made one again."""
    if frame.inner and type(data) is dict and type(inner := data.get(frame.inner)) is dict:
        return data | {frame.inner: dumped(inner)}
    return data


def dumped(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def _enclosed(data: Any) -> tuple[str, Any, bool] | None:
    """The key of an object that an envelope holds as a string, and what `_parsed` makes of it."""
    for key in ("data", "payload") if type(data) is dict else ():
        if type(inner := data.get(key)) is str and inner.startswith("{") and (parsed := _parsed(inner))[0]:
            return key, *parsed
    return None


def _parsed(text: str) -> tuple[Any, bool]:
    if text[:1] not in ("{", "[", '"'):
        return None, False
    try:
        try:
            value, end = jsontext.STRICT_DECODER.raw_decode(text)
            return (value, False) if end == len(text) else (None, False)
        except ValueError:
            value = json.loads(text, strict=False)
            return value, type(value) is not str
    except (ValueError, RecursionError):
        return None, False


def _evaluated(text: str) -> dict[str, Any] | None:
    """A dict of JSON's types as Python prints it, and only if that is all that the text holds."""
    if len(text) > _LONGEST_REPR:
        return None
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        data = json.loads(json.dumps(ast.literal_eval(text)))
        return data if type(data) is dict and repr(data) == text else None
    return None
