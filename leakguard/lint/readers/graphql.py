"""GraphQL schemas. A type that the file lacks is looked for in the schema files beside it."""

from functools import partial
from typing import Any

from graphql import GraphQLSyntaxError, parse, value_from_ast_untyped

from leakguard.lint.readers import SUFFIXES
from leakguard.lint.source import BrokenSchema, Source
from leakguard.lint.tree import Field, Operation, Type

_SCALARS = {"String": "string", "ID": "string", "Int": "integer", "Float": "number", "Boolean": "boolean"}
_FORMATS = {"Email": "email", "EmailAddress": "email", "PhoneNumber": "phone", "IPv4": "ipv4", "IPv6": "ipv6"}
_ROOTS = ("Query", "Mutation", "Subscription")


def read(source: Source) -> list[Operation] | None:
    definitions = _definitions(source)
    named = [node for node in definitions if "_type_" in node.kind]
    if not named:
        return None
    schema = _Schema(source)
    declared = [entry.type.name.value for node in definitions for entry in getattr(node, "operation_types", None) or ()]
    roots = [node for node in named if node.name.value in (declared or _ROOTS)]
    if not roots:
        objects = (node for node in named if node.kind.startswith("object"))
        found = [Operation(node.name.value, [schema.named(source, node)], _locate(source, node)) for node in objects]
    else:
        found = [schema.operation(root.name.value, node) for root in roots for node in root.fields or ()]
    schema.finish()
    return found


def _definitions(source: Source) -> list[Any]:
    if __name__ not in source.parsed:
        try:
            source.parsed[__name__] = list(parse(source.text).definitions) if source.text.strip() else []
        except GraphQLSyntaxError as error:
            raise BrokenSchema(
                source.path, error.locations[0].line if error.locations else 1, "not valid GraphQL"
            ) from None
        except RecursionError:
            raise BrokenSchema(source.path, 1, "nested too deeply") from None
    return list(source.parsed[__name__])


def _locate(source: Source, node: Any) -> Any:
    return partial(source.position, node.name.loc.start)


class _Schema:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._nodes: dict[str, list[tuple[Source, Any]]] = {}
        self._implementers: dict[str, list[tuple[Source, Any]]] = {}
        self._built: dict[str, Type] = {}
        self._pending: list[Type] = []
        self._has_neighbours = False
        self._index(source)

    def _index(self, source: Source) -> None:
        for node in _definitions(source):
            if "_type_" in node.kind:
                self._nodes.setdefault(node.name.value, []).append((source, node))
                for interface in getattr(node, "interfaces", None) or ():
                    self._implementers.setdefault(interface.name.value, []).append((source, node))

    def operation(self, root: str, node: Any) -> Operation:
        source = self._source
        field = self._field(source, node)
        takes = [self._field(source, argument) for argument in node.arguments or ()]
        is_lookup = root == "Query" and field.type.kind == "boolean"
        is_scalar = field.type.kind in _SCALARS.values()
        returned = Type("object", root, [field]) if is_scalar else field.type
        return Operation(f"{root}.{field.name}", [returned], field.locate, takes, ["true and false"] * is_lookup)

    def named(self, source: Source, node: Any) -> Type:
        name = node.name.value
        if name in _SCALARS:
            return Type(_SCALARS[name])
        if name not in self._nodes and not self._has_neighbours:
            self._has_neighbours = True
            for path in sorted(self._source.path.parent.iterdir()):
                if path.suffix in SUFFIXES["graphql"] and (other := source.project.source(path)) is not self._source:
                    self._index(other)
        if name not in self._nodes:
            return Type("unread", locate=_locate(source, node))
        if name not in self._built:
            self._built[name] = Type(name=name)
            self._pending.append(self._built[name])
        return self._built[name]

    def finish(self) -> None:
        while self._pending:
            built = self._pending.pop()
            for source, node in self._nodes[built.name]:
                self._fill(built, source, node)

    def _fill(self, built: Type, source: Source, node: Any) -> None:
        sort = node.kind.partition("_")[0]
        implementers = self._implementers.get(built.name, ())
        if sort == "scalar":
            built.is_open = built.name in ("JSON", "JSONObject", "GenericScalar", "JSONString")
            built.kind, built.format = "any" if built.is_open else "string", _FORMATS.get(built.name, "")
        elif sort == "enum":
            built.kind, built.is_closed = "string", True
        elif sort == "union" or implementers:
            built.members += [self.named(source, one) for one in getattr(node, "types", None) or ()]
            built.members += [self.named(*implementer) for implementer in implementers]
        else:
            built.kind = "object"
            built.fields += [self._field(source, field) for field in node.fields or ()]

    def _field(self, source: Source, node: Any) -> Field:
        inner, is_list = node.type, False
        while inner.kind != "named_type":
            inner, is_list = inner.type, is_list or inner.kind == "list_type"
        named = self.named(source, inner)
        default = getattr(node, "default_value", None)
        if is_list or default:
            named = Type(
                "array" if is_list else "any",
                members=[named],
                examples=[value_from_ast_untyped(default)] if default else [],
            )
        return Field(node.name.value, named, _locate(source, node), node.type.kind == "non_null_type")
