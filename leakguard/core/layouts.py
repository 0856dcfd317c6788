"""Where the items of containers stand in the JSON text that they were read from."""

from leakguard.core import jsontext
from leakguard.core.jsontext import Member, Region
from leakguard.core.places import Box, Key


class Layouts:
    """Worked out only where something has to be edited."""

    def __init__(self) -> None:
        self._known: dict[Box, dict[Key, Member]] = {}

    def of(self, box: Box, region: Region) -> dict[Key, Member]:
        layout = self._known.get(box)
        if layout is None:
            keys = list(box.members) if box.is_object else list(range(len(box.elements)))
            layout = dict(zip(keys, self._members_of(box, region), strict=False))
        return layout

    def _members_of(self, box: Box, region: Region) -> list[Member]:
        parent = box.parent
        if parent is None:
            return [Member(region.start, region.start, region.start, region.end, region.content_end)]
        if parent.parent is None:
            inside = region.start + (1 if region.earlier is None else 0)
        else:
            # Only the layouts of parents are needed again.
            self._known[parent] = self.of(parent, region)
            inside = self._known[parent][box.key].value_start + 1
        depth = 1
        while parent.parent is not None:
            parent, depth = parent.parent, depth + 1
        return jsontext.layout_of(region.text, inside, box.is_object, depth)
