"""What one event, line or message holds: JSON, a JSON string, or bare text."""

import json
import re
from enum import Enum
from typing import Any, NamedTuple

from leakguard.scan import jsontext
from leakguard.stream.event import Event
from leakguard.stream.survey import BARE

# Vercel's `0:`, Socket.IO's `42`, a JSON text sequence's separator, and an SSE line sent without its framing.
_LABELLED = re.compile(r'(?P<name>[0-9a-z]):(?=["{\[])|\d{1,3}(?=\[")|\x1e|data: ?(?=["{\[])')
_BLANK = "\ufeff \t\r\n"


class Form(Enum):
    JSON = "an object or an array"
    STRING = "a JSON string"
    TEXT = "bare text"


class Frame(NamedTuple):
    """How an event was written."""

    raw: Any
    head: str = ""
    tail: str = ""
    form: Form = Form.JSON
    charset: str = "utf-8"


def event_from(text: str, frame: Frame, name: str = "") -> Event:
    """Anything but an object or array is put under a key, so that it too has a window."""
    size, source = len(frame.raw), text.strip(_BLANK)
    data, repeats_a_key = _parsed(source)
    if type(data) is str:
        return Event({BARE: data}, frame._replace(form=Form.STRING), size, name=name)
    if data is None:
        return Event({BARE: text}, frame._replace(form=Form.TEXT), size, name=name)
    # Passing its bytes on would pass the member that parsing hid.
    return Event(data, frame, size, source, name, is_changed=repeats_a_key)


def labelled_event_from(text: str, frame: Frame) -> Event:
    """For a line or a message, whose JSON may follow a short label."""
    if label := _LABELLED.match(text):
        payload = text[label.end() :].rstrip()
        around = frame._replace(head=frame.head + label[0], tail=text[label.end() + len(payload) :] + frame.tail)
        event = event_from(payload, around, label["name"] or "")
        if event.frame.form is not Form.TEXT:
            return event
    return event_from(text, frame)


def written(event: Event) -> str:
    """The payload of a changed event."""
    form = event.frame.form
    if form is Form.JSON:
        return dumped(event.data) if event.source is None else event.source
    text = str(event.data.get(BARE, ""))
    return text if form is Form.TEXT else dumped(text)


def dumped(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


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
