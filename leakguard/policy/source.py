"""One policy file, read so that every fault can be given its line."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from leakguard import limits, yamltext
from leakguard.errors import PolicyError
from leakguard.policy.schema import AllowSpec, Examples, PolicySpec, RuleSpec, WaiverSpec

Location = Sequence[str | int]


class Origin(NamedTuple):
    file: str
    line: int
    subject: str = ""

    def error(self, message: str) -> PolicyError:
        return PolicyError(": ".join(filter(None, (f"{self.file}:{self.line}", self.subject, message))))


def suggest(name: object, choices: Iterable[str]) -> str:
    names = sorted(choices)
    if close := get_close_matches(str(name).lower(), names, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(names)}" if len(names) <= 24 else "`leakguard policy show` lists the names"


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._root, data = self._parse()
        try:
            self.spec = PolicySpec.model_validate(data)
        except ValidationError as error:
            raise self._explain(error) from None

    def origin(self, *location: str | int) -> Origin:
        return Origin(str(self.path), self._follow(location)[0], _subject(location))

    def _parse(self) -> tuple[yaml.Node, Any]:
        try:
            with self.path.open("rb") as file:
                content = file.read(limits.MAX_POLICY_BYTES + 1)
        except OSError as error:
            raise PolicyError(f"{self.path}: cannot read the policy: {error.strerror}") from None
        if len(content) > limits.MAX_POLICY_BYTES:
            raise PolicyError(f"{self.path}: a policy is at most {limits.MAX_POLICY_BYTES:,} bytes")
        try:
            loader = yamltext.loader_for(content)
            root = loader.get_single_node()
            if not isinstance(root, yaml.MappingNode):
                raise PolicyError(f"{self.path}:1: a policy starts with `version: 1` and `extends: [default]`")
            self._refuse_duplicates(root, (), set())
            return root, loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "; write patterns in single quotes" if "escape" in str(error.problem) else ""
            raise PolicyError(f"{self.path}:{line}: not valid YAML: {error.problem}{hint}") from None
        except yaml.reader.ReaderError as error:
            raise PolicyError(f"{self.path}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise PolicyError(f"{self.path}: not valid YAML: {error}") from None

    def _refuse_duplicates(self, node: yaml.Node, location: Location, seen: set[int]) -> None:
        """YAML keeps the last of two equal keys, which would drop a rule or an action unnoticed."""
        if isinstance(node, yaml.ScalarNode) or id(node) in seen:
            return
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            for index, child in enumerate(node.value):
                self._refuse_duplicates(child, (*location, index), seen)
            return
        lines: dict[str, int] = {}
        for key, child in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                origin = Origin(str(self.path), line, _subject((*location, name)))
                raise origin.error(f"duplicate key '{name}' (first on line {lines[name]}); keep one of them")
            lines[name] = line
            self._refuse_duplicates(child, (*location, name), seen)

    def _follow(self, location: Location) -> tuple[int, yaml.Node]:
        """The line and node of the deepest step of `location` that the file has."""
        node, line = self._root, self._root.start_mark.line
        for step in location:
            if isinstance(node, yaml.MappingNode):
                for key, child in node.value:
                    if key.value == str(step):
                        node, line = child, key.start_mark.line
                        break
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return line + 1, node

    def _explain(self, error: ValidationError) -> PolicyError:
        # A misspelt key also leaves the right one missing, and the misspelling is the better message.
        fault = min(error.errors(), key=lambda e: (e["type"] != "extra_forbidden", -len(e["loc"])))
        location = fault["loc"]
        written = self._follow(location)[1].value
        return self.origin(*location).error(_advice(fault, location, written))


def _subject(location: Location) -> str:
    if len(location) < 2:
        return ""
    section, name = location[:2]
    if isinstance(name, int) and section != "extends":
        return f"{section} entry {name + 1}"
    return {"rules": f"rule '{name}'", "filter": f"filter entry '{name}'"}.get(str(section), str(section))


def _advice(fault: Any, location: Location, written: object) -> str:
    key = next((step for step in reversed(location) if isinstance(step, str) and step.isidentifier()), "")
    problem, given = fault["type"], fault["input"]
    if problem == "extra_forbidden":
        model: Any = (
            {"rules": RuleSpec, "allow": AllowSpec, "waive": WaiverSpec}.get(str(location[0]))
            if location[1:]
            else PolicySpec
        )
        keys = (Examples if "examples" in location[2:-1] else model or PolicySpec).model_fields
        return f"unknown key '{location[-1]}'; {suggest(location[-1], (f.alias or n for n, f in keys.items()))}"
    if location == ("version",):
        return "this release reads policies with `version: 1`"
    if location == ("extends",):
        return "write `extends: [default]`, or `extends: []` to filter only what this file names"
    if problem == "missing":
        return f"`{key}` is missing; add it"
    if given is None:
        return "a value is missing here; write one or remove the entry"
    if problem == "string_type" and not isinstance(given, list | dict):
        sort = "a boolean" if isinstance(given, bool) else "a number or date"
        if isinstance(written, str) and "[key]" not in location:
            return f"YAML reads {written} as {sort}; put it in quotes: '{written}'"
        return f"YAML reads a name here as {sort}; put it in quotes"
    if problem == "list_type":
        return f"`{key}` takes a list; write `{key}: [...]`"
    if problem == "too_short":
        return f"`{key}` is empty; fill it or remove it"
    if problem == "model_type":
        return "expected keys and values, such as {kind: secret, fields: [...]}"
    message = str(fault["msg"]).removeprefix("Value error, ")
    return message if problem == "value_error" else f"`{key}`: {message[0].lower()}{message[1:]}"
