"""Protocol Buffers. The libraries for this either drop positions or need every import to be present."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from leakguard import limits
from leakguard.lint.source import BrokenSchema, Source
from leakguard.lint.tree import Field, Operation, Type, is_input_name

_TOKEN = re.compile(
    r"""\s+|//.*|/\*(?s:.*?)(?:\*/|\Z)|(?P<token>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\w.]+|\S)"""
)
_SCALARS = (
    {"string": "string", "bytes": "string", "bool": "boolean", "float": "number", "double": "number"}
    | {f"{sort}{bits}": "integer" for sort in ("int", "uint", "sint", "fixed", "sfixed") for bits in (32, 64)}
    | {"google.protobuf.BoolValue": "boolean", "google.protobuf.StringValue": "string"}
)
_OPEN = ("google.protobuf.Any", "google.protobuf.Struct", "google.protobuf.Value")


class Statement(NamedTuple):
    words: list[str]
    offsets: list[int]
    body: "list[Statement] | None"


@dataclass
class _File:
    source: Source
    types: dict[str, Type] = field(default_factory=dict)
    imports: list["_File"] = field(default_factory=list)
    messages: list[tuple[str, Type, list[Statement]]] = field(default_factory=list)
    calls: list[tuple[str, str, Statement]] = field(default_factory=list)

    def declare(self, statements: list[Statement], scope: str) -> None:
        for statement in statements:
            keyword, name = [*statement.words, "", ""][:2]
            if keyword == "package":
                scope = name
            elif keyword == "import":
                self._import(statement.words[-1].strip("\"'"))
            elif keyword in ("message", "enum") and statement.body is not None:
                full = f"{scope}.{name}".lstrip(".")
                built = self.types[full] = (
                    Type("object", name) if keyword == "message" else Type("string", is_closed=True)
                )
                if keyword == "message":
                    self.messages.append((full, built, statement.body))
                    self.declare(statement.body, full)
            elif keyword == "service":
                self.calls += [(scope, name, call) for call in statement.body or () if call.words[:1] == ["rpc"]]

    def _import(self, name: str) -> None:
        candidates = (folder / name for folder in self.source.path.resolve().parents if "\0" not in name)
        if path := next((path for path in candidates if path.is_file()), None):
            self.imports.append(_file_of(self.source.project.source(path)))

    def fields(self, statements: list[Statement], scope: str) -> Iterator[Field]:
        for words, offsets, body in statements:
            if words[:1] == ["oneof"] or words[1:2] == ["group"]:
                yield from self.fields(body or [], scope)
            elif body is None and words and words[0] not in ("option", "reserved", "extensions"):
                equals = words.index("=") if "=" in words else 0
                if (
                    equals < 2
                    or not "".join(words[equals + 1 : equals + 2])[:1].isdigit()
                    or words[equals + 2 : equals + 3] not in ([], ["["])
                ):
                    raise self.broken(offsets[0], "expected a field such as `string name = 1;`")
                if "INPUT_ONLY" not in words:
                    at = equals - 3 if words[equals - 2] == ">" else equals - 2
                    built = self.named(words[at], scope, offsets[at])
                    defaults = [
                        words[index + 2].strip("\"'") for index, word in enumerate(words[:-2]) if word == "default"
                    ]
                    if words[0] in ("repeated", "map") or defaults:
                        built = Type("any" if defaults else "array", members=[built], examples=defaults)
                    yield Field(
                        words[equals - 1],
                        built,
                        partial(self.source.position, offsets[equals - 1]),
                        words[0] == "required",
                    )

    def named(self, name: str, scope: str, offset: int) -> Type:
        bare = name.lstrip(".")
        if bare in _SCALARS:
            return Type(_SCALARS[bare])
        steps = [] if name.startswith(".") else scope.split(".")
        files = [self]
        for file in files:
            files += [other for other in file.imports if not any(other is seen for seen in files)]
        for depth in range(len(steps), -1, -1):
            full = ".".join([*steps[:depth], bare]).lstrip(".")
            if found := next((file.types[full] for file in files if full in file.types), None):
                return found
        if bare.startswith("google.protobuf."):
            return Type(is_open=bare in _OPEN)
        return Type("unread", locate=partial(self.source.position, offset))

    def broken(self, offset: int, problem: str) -> BrokenSchema:
        return BrokenSchema(
            self.source.path, self.source.position(offset).line, f"not valid Protocol Buffers: {problem}"
        )

    def parse(self) -> list[Statement]:
        blocks: list[list[Statement]] = [[]]
        current, nesting = Statement([], [], None), 0
        for token in _TOKEN.finditer(self.source.text):
            if (word := token["token"]) is None:
                continue
            # An option's value has brackets and braces of its own.
            if nesting or word == "[" or (word == "{" and current.words[-1:] == ["="]):
                nesting += (word in ("[", "{")) - (word in ("]", "}"))
            elif word in (";", "{", "}"):
                if (word == "}" and (current.words or len(blocks) == 1)) or len(blocks) > limits.MAX_DEPTH:
                    raise self.broken(
                        (current.offsets or [token.start()])[0], "a `;` is missing, or the braces do not match"
                    )
                if word == "}":
                    blocks.pop()
                else:
                    blocks[-1].append(statement := current._replace(body=[] if word == "{" else None))
                    blocks += [] if statement.body is None else [statement.body]
                current = Statement([], [], None)
                continue
            current.words.append(word)
            current.offsets.append(token.start())
        if len(blocks) > 1 or current.words:
            raise self.broken(len(self.source.text.rstrip()), "the file ends within a statement or block")
        return blocks[0]


def _file_of(source: Source) -> _File:
    if __name__ not in source.parsed:
        file = source.parsed[__name__] = _File(source)
        file.declare(file.parse(), "")
        for scope, built, body in file.messages:
            built.fields += file.fields(body, scope)
    parsed: _File = source.parsed[__name__]
    return parsed


def read(source: Source) -> list[Operation]:
    file = _file_of(source)
    if not file.calls:
        top = partial(source.position, 0)
        inputs = [name + "." for name, built, _ in file.messages if is_input_name(built.name)]
        return [
            Operation(built.name, [built], top)
            for name, built, _ in file.messages
            if not f"{name}.".startswith(tuple(inputs))
        ]
    return [_operation(file, *call) for call in file.calls]


def _operation(file: _File, scope: str, service: str, call: Statement) -> Operation:
    closers = [index for index, word in enumerate(call.words) if word == ")"]
    if len(closers) != 2:
        raise file.broken(call.offsets[0], "expected `rpc Name(Request) returns (Response)`")
    request, response = (file.named(call.words[index - 1], scope, call.offsets[index - 1]) for index in closers)
    flags = [item.name for item in response.fields if item.name in ("not_found", "already_exists")]
    return Operation(
        f"{service}.{call.words[1]}", [response], partial(file.source.position, call.offsets[1]), request.fields, flags
    )
