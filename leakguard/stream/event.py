"""One event of a stream, on its way from a framing through the filter and back."""

from typing import Any

from leakguard.stream.channel import Channel, Slot
from leakguard.stream.layout import Layout
from leakguard.stream.survey import Found
from leakguard.stream.templates import Template
from leakguard.strings import Checked


class Event:
    def __init__(self, data: Any, frame: Any = None, size: int = 0, source: str | None = None, name: str = "") -> None:
        self.data = data
        """A dict or list; None for a frame that has no content, such as a comment, or that fits a template."""
        self.frame = frame
        """Whatever the framing needs to write it again."""
        self.size = size
        self.source = source
        """The JSON text of `data`, for as long as the two agree. An edit made there keeps the other bytes."""
        self.name = name
        """What the framing calls this sort of event."""
        self.template: Template | None = None
        """If it was not parsed. `frame` is then its bytes."""
        self.is_line = False
        """Whether it is a line of a file, where whole bodies are as likely as deltas."""
        self.is_last = False
        """Whether the framing says that every text ends here."""
        self.is_changed = self.is_carrier = self.ends_response = False
        self.stands_alone = False
        """Whether it is read as a whole response would be."""
        self.has_signal = False
        """Whether it does more than carry text, such as name a tool or end a block."""
        self.layout: Layout | None = None
        self.body: Any = None
        """The part of `data` that `layout` describes."""
        self.slots: list[Slot] = []
        self.later: list[Found] = []
        """What can only be settled as the event leaves."""
        self.sounds: list[tuple[Found, Channel]] = []
        """Its audio, and the transcript that must end before that may leave."""

    def changed_if(self, is_changed: bool) -> "Event":
        self.is_changed = is_changed
        return self

    def rewrite(self, holder: Any, key: Any, value: Any) -> None:
        if holder[key] != value:
            self.is_changed, self.source = True, None
        elif type(value) is Checked:
            self.source = None
        holder[key] = value
