"""One event of a stream, on its way from a framing through the filter and back."""

from dataclasses import dataclass, field
from typing import Any

from leakguard.stream.channel import Channel, Slot
from leakguard.stream.layout import Layout
from leakguard.stream.survey import Found
from leakguard.strings import Checked


@dataclass(slots=True, eq=False)
class Event:
    data: Any
    """A dict or list; None for a frame that has no content, such as a comment."""
    frame: Any = None
    """Whatever the framing needs to write it again."""
    size: int = 0
    source: str | None = None
    """The JSON text of `data`, for as long as the two agree. An edit made there keeps the other bytes."""
    name: str = ""
    """What the framing calls this sort of event."""
    is_line: bool = False
    """Whether it is a line of a file, where whole bodies are as likely as deltas."""
    is_last: bool = False
    """Whether the framing says that every text ends here."""
    is_changed: bool = False
    is_carrier: bool = False
    stands_alone: bool = False
    """Whether it is read as a whole response would be."""
    has_signal: bool = False
    """Whether it does more than carry text, such as name a tool or end a block."""
    ends_response: bool = False
    layout: Layout | None = None
    body: Any = None
    """The part of `data` that `layout` describes."""
    slots: list[Slot] = field(default_factory=list)
    later: list[Found] = field(default_factory=list)
    """What can only be settled as the event leaves."""
    sounds: list[tuple[Found, Channel]] = field(default_factory=list)
    """Its audio, and the transcript that must end before that may leave."""

    def rewrite(self, holder: Any, key: Any, value: Any) -> None:
        if holder[key] != value:
            self.is_changed, self.source = True, None
        elif type(value) is Checked:
            self.source = None
        holder[key] = value
