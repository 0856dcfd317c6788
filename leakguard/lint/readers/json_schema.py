"""Builds types from JSON Schema. Each schema is built once, however often it is referred to."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from leakguard.lint.readers.data import Steps, data_of
from leakguard.lint.source import Source
from leakguard.lint.tree import Field, Position, Type

WAIVER_KEY = "x-leakguard-allow"
_ONE_MEMBER = (
    "items",
    "additionalProperties",
    "unevaluatedProperties",
    "additionalItems",
    "contains",
    "then",
    "else",
    "contentSchema",
)
_MANY_MEMBERS = ("allOf", "oneOf", "anyOf", "prefixItems", "items", "patternProperties", "dependentSchemas")
_KINDS = ("object", "array", "string", "integer", "number", "boolean")
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_REMOTE = re.compile(r"[a-zA-Z][\w+.-]+:|//")


class Node(NamedTuple):
    """A value in a file, and the way to it."""

    value: Any
    source: Source
    steps: Steps = ()

    def get(self, key: str) -> Any:
        return self.value.get(key) if type(self.value) is dict else None

    def at(self, key: str) -> "Node":
        value = self.get(key)
        return Node(value, self.source, self.steps if value is None else (*self.steps, key))

    def children(self) -> Iterator[tuple[Any, "Node"]]:
        value = self.value
        for key, item in value.items() if type(value) is dict else enumerate(value) if type(value) is list else ():
            yield key, Node(item, self.source, (*self.steps, key))

    def locate(self) -> Position:
        return data_of(self.source).position(self.steps)

    def target(self, keyword: str = "$ref") -> "Node | None":
        """What its reference names, if that is in a local file. Nothing is fetched."""
        name, _, pointer = str(self.get(keyword)).partition("#")
        if name and (embedded := _find(root_of(self.source), "$id", name)):
            node = embedded
        elif _REMOTE.match(name) or "\0" in name:
            return None
        else:
            source = self.source.project.source(self.source.path.parent / unquote(name)) if name else self.source
            if not source.path.is_file():
                return None
            node = root_of(source)
        if pointer and not pointer.startswith("/"):
            return (
                _find(node, "$anchor", pointer)
                or _find(node, "$dynamicAnchor", pointer)
                or _find(node, "$id", f"#{pointer}")
            )
        for written in pointer.split("/")[1:]:
            step = unquote(written).replace("~1", "/").replace("~0", "~")
            node = (
                dict(node.children()).get(int(step), node.at(step))
                if type(node.value) is list and step.isdecimal()
                else node.at(step)
            )
        return None if node.value is None else node

    def followed(self) -> "Node | None":
        """For a response, parameter or path that may be a reference."""
        node: Node | None = self
        for _ in range(32):
            if node is None or node.get("$ref") is None:
                return node
            node = node.target()
        return None

    def unread(self, keyword: str = "$ref") -> Type:
        return Type("unread", locate=self.at(keyword).locate)


def root_of(source: Source) -> Node:
    return Node(data_of(source).data, source)


def _find(root: Node, keyword: str, name: str) -> Node | None:
    if keyword not in root.source.parsed:
        index = root.source.parsed[keyword] = {}
        pending, seen = [root_of(root.source)] * (keyword in root.source.text), set()
        while pending:
            if id((node := pending.pop()).value) not in seen:
                seen.add(id(node.value))
                index.setdefault(str(node.get(keyword)), node)
                pending += (child for _, child in node.children() if type(child.value) in (dict, list))
    found: Node | None = root.source.parsed[keyword].get(name)
    return found


def type_of(node: Node, name: str = "") -> Type:
    """Without recursion, since a chain of references can be as long as the file."""
    pending: list[tuple[Node, Type]] = []
    built = _planned(node, name, pending)
    while pending:
        _fill(*pending.pop(), pending)
    return built


def _planned(node: Node, name: str, pending: list[tuple[Node, Type]]) -> Type:
    if type(node.value) is not dict:
        return Type()
    built: dict[int, Type] = node.source.parsed.setdefault(__name__, {})
    if id(node.value) not in built:
        is_named = len(node.steps) > 1 and node.steps[-2] in ("schemas", "definitions", "$defs")
        built[id(node.value)] = Type(name=str(node.steps[-1]) if is_named else name)
        pending.append((node, built[id(node.value)]))
    return built[id(node.value)]


def _fill(node: Node, built: Type, pending: list[tuple[Node, Type]]) -> None:
    schema = node.value
    declared = schema.get("type")
    kinds = [str(kind).lower() for kind in (declared if type(declared) is list else [declared])]
    built.kind = next((kind for kind in kinds if kind in _KINDS), "object" if "properties" in schema else "any")
    built.format = str(schema.get("format") or "")
    built.is_closed = "enum" in schema or "const" in schema
    built.examples += [schema[key] for key in ("example", "default", "const") if key in schema]
    if type(examples := schema.get("examples")) is list:
        built.examples += examples
    required = schema.get("required")
    for name, child in node.at("properties").children() if "properties" in schema else ():
        if not _is_write_only(child):
            waiver = child.get(WAIVER_KEY)
            is_required = type(required) is list and name in required
            built.fields.append(
                Field(str(name), _planned(child, "", pending), child.locate, is_required, waiver and str(waiver))
            )
    members: list[Node] = []
    for key in [key for key in schema if key in _ONE_MEMBER or key in _MANY_MEMBERS or key in _REFERENCES]:
        if key in _REFERENCES:
            members += [target] if (target := node.target(key)) else []
            built.members += [] if target else [node.unread(key)]
        elif key in _ONE_MEMBER and type(schema[key]) is dict:
            members += [node.at(key)] * bool(schema[key])
        else:
            members += (child for _, child in node.at(key).children())
    if "discriminator" in schema:
        members += _subtypes(node)
    built.members += (
        _planned(member, built.name or member.source.path.stem * (not member.steps), pending) for member in members
    )
    extra = schema.get("additionalProperties")
    built.is_open = extra in (True, {}) or (
        built.kind == "object" and extra is None and not (members or "properties" in schema)
    )


def _is_write_only(node: Node) -> bool:
    if node.get("$ref") is not None and node.get("writeOnly") is None:
        node = node.followed() or node
    return node.get("writeOnly") is True


def _subtypes(node: Node) -> Iterator[Node]:
    """A base with a discriminator may be returned as any schema that extends it."""
    if "oneOf" in node.value or "anyOf" in node.value:
        return
    root = root_of(node.source)
    for _, other in (*root.at("components").at("schemas").children(), *root.at("definitions").children()):
        bases = (base.target() for _, base in other.at("allOf").children() if base.get("$ref"))
        if any(base and base.value is node.value for base in bases):
            yield other
