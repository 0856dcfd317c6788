"""JSON and YAML as plain data, with the position of any path in it."""

import json
from typing import Any

import yaml

from leakguard import yamltext
from leakguard.core.jsontext import Member, layout_of
from leakguard.core.tokens import Tokenizer
from leakguard.lint.source import BrokenSchema, Source
from leakguard.lint.tree import Position

Steps = tuple[str | int, ...]
_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "~": None, "": None}


class Json:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._members: dict[int, dict[object, Member]] = {}
        try:
            self.data = json.loads(source.text, object_pairs_hook=self._unique)
        except json.JSONDecodeError as error:
            raise BrokenSchema(source.path, error.lineno, f"not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise BrokenSchema(source.path, 1, "nested too deeply, or with too long a number") from None

    def _unique(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            # The later of two equal keys would hide what the earlier declares.
            name = next(
                key for key, value in pairs if members[key] is not value or [k for k, _ in pairs].count(key) > 1
            )
            line = self._source.position(self._source.text.rfind(json.dumps(name)) + 1).line
            raise BrokenSchema(self._source.path, line, "an object at or before this line has one key twice")
        return members

    def position(self, steps: Steps) -> Position:
        text, data = self._source.text, self.data
        first = Tokenizer(text)
        first.next()
        start = value_start = first.start
        for step in steps:
            if value_start not in self._members:
                keys = data if isinstance(data, dict) else range(len(data))
                layout = layout_of(text, value_start + 1, isinstance(data, dict), 0)
                self._members[value_start] = dict(zip(keys, layout, strict=False))
            member = self._members[value_start].get(step)
            if member is None:
                # It lies after something that is nested too deeply to follow.
                break
            start, value_start, data = member.start, member.value_start, data[step]
        return self._source.position(start)


class Yaml:
    """Keys stay as written, so that `200` and `no` are text. An alias shares its anchor's value."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._values: dict[int, Any] = {}
        try:
            loader = yamltext.loader_for(source.text.encode())
            documents = list(iter(lambda: loader.get_node() if loader.check_node() else None, None))
            self._root = documents[0] if len(documents) == 1 else yaml.SequenceNode("", documents)
            self.data = self._value(self._root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise BrokenSchema(source.path, line, f"not valid YAML: {error.problem}") from None
        except (yaml.YAMLError, RecursionError, ValueError, TypeError, AttributeError):
            raise BrokenSchema(
                source.path, 1, "not valid YAML: too deep, or with a control character or odd key"
            ) from None

    def _value(self, node: Any) -> Any:
        content = node.value
        if type(content) is str:
            return content if node.style else _WORDS.get(content, content)
        if id(node) in self._values:
            return self._values[id(node)]
        if node.id == "sequence":
            items: list[Any] = []
            self._values[id(node)] = items
            items += map(self._value, content)
            return items
        members: dict[str, Any] = {}
        self._values[id(node)] = members
        for key, value in content:
            if key.value in members and key.value != "<<":
                raise BrokenSchema(self._source.path, key.start_mark.line + 1, "this key is given twice")
            members[key.value] = self._value(value)
        if merged := members.pop("<<", None):
            for base in merged if isinstance(merged, list) else [merged]:
                members.update({name: item for name, item in base.items() if name not in members})
        return members

    def position(self, steps: Steps) -> Position:
        marked = node = self._root
        for step in steps:
            marked, node = (node.value[step],) * 2 if isinstance(step, int) else self._member(node, step)
        mark = marked.start_mark
        return Position(self._source.path, mark.line + 1, mark.column + 1) if mark else self._source.position(0)

    def _member(self, node: Any, name: str) -> Any:
        for pair in node.value:
            if pair[0].value == name:
                return pair
        merged = next(value for key, value in node.value if key.value == "<<")
        bases = merged.value if merged.id == "sequence" else [merged]
        return self._member(next(base for base in bases if base is not node and name in self._values[id(base)]), name)


def data_of(source: Source) -> Json | Yaml:
    if __name__ not in source.parsed:
        source.parsed[__name__] = (Json if source.path.suffix.lower() == ".json" else Yaml)(source)
    parsed: Json | Yaml = source.parsed[__name__]
    return parsed
