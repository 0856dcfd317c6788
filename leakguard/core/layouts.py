"""Where the items of containers stand in the JSON text that they were read from."""

from leakguard.core import jsontext
from leakguard.core.jsontext import Member
from leakguard.core.places import Box, Host, Key


class Layouts:
    """Worked out only where something has to be edited."""

    def __init__(self) -> None:
        self.known: dict[Box, dict[Key, Member]] = {}

    def of(self, box: Box, host: Host) -> dict[Key, Member]:
        layout = self.known.get(box)
        if layout is None:
            keys = list(box.members) if box.is_object else list(range(len(box.elements)))
            layout = dict(zip(keys, self._members_of(box, host), strict=False))
        return layout

    def _members_of(self, box: Box, host: Host) -> list[Member]:
        parent = box.parent
        if parent is None:
            return [Member(one.start, one.start, one.start, one.end, one.content_end) for one in host.regions]
        # Only the layouts of parents are needed again.
        self.known[parent] = self.of(parent, host)
        has_bracket = parent.parent is not None or host.earlier is None
        inside = self.known[parent][box.key].value_start + has_bracket
        depth = 1
        while parent.parent is not None:
            parent, depth = parent.parent, depth + 1
        return jsontext.layout_of(host.text, inside, box.is_object, depth)
