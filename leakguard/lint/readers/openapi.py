"""The operations of OpenAPI 2, 3.0 and 3.1."""

import re
from collections.abc import Iterator

from leakguard.lint.readers.json_schema import WAIVER_KEY, Node, type_of
from leakguard.lint.tree import Field, Operation, Type, is_input_name

_METHODS = ("get", "put", "post", "delete", "patch", "options", "head", "trace", "query")
_TELLING = re.compile(r"(?i)\balready\b|\b(?:unknown|no such) (?:user|account|e-?mail)|not registered")


def operations(root: Node) -> list[Operation]:
    found = []
    for path, written in root.at("paths").children():
        item = written.followed()
        if item is None:
            found.append(Operation(str(path), [written.unread()], written.locate))
        else:
            found += [
                _operation(f"{method.upper()} {path}", item, node)
                for method, node in item.children()
                if method in _METHODS
            ]
    if found:
        return found
    schemas = (*root.at("components").at("schemas").children(), *root.at("definitions").children())
    return [Operation(name, [type_of(node)], node.locate) for name, node in schemas if not is_input_name(str(name))]


def _operation(name: str, item: Node, node: Node) -> Operation:
    operation = Operation(name, [], node.locate, waiver=node.get(WAIVER_KEY))
    names_an_id = False
    for _, written in (*item.at("parameters").children(), *node.at("parameters").children()):
        if parameter := written.followed():
            schema = type_of(parameter.at("schema") if parameter.get("schema") else parameter)
            label = str(parameter.get("name"))
            operation.takes += (
                _properties(schema) if parameter.get("in") == "body" else [Field(label, schema, parameter.locate)]
            )
            names_an_id |= parameter.get("in") == "path" and not re.search("(?i)mail|phone|realm|tenant|version", label)
    for body in _bodies(node.at("requestBody").followed()):
        operation.takes += _properties(body)
    for status, written in node.at("responses").children():
        response = written.followed()
        operation.returns += _bodies(response) if response else [written.unread()]
        is_telling = status in ("404", "409") or (
            str(status)[0] == "4" and response and _TELLING.search(str(response.get("description")))
        )
        # With an id in the path, a 404 or 409 is about that id.
        operation.tells_apart += [str(status)] if is_telling and not names_an_id else []
    return operation


def _bodies(holder: Node | None) -> Iterator[Type]:
    if holder is None:
        return
    for media in (holder, *(child for _, child in holder.at("content").children())):
        for key in ("schema", "itemSchema"):
            if media.get(key) is not None:
                examples = [child.get("value") or child.value for _, child in media.at("examples").children()]
                yield Type(
                    members=[type_of(media.at(key))], examples=[*examples, *filter(None, [media.get("example")])]
                )


def _properties(body: Type) -> list[Field]:
    """Those of the body, and of an envelope such as {"user": {...}}."""
    fields = [field for one in body.alternatives() for field in one.fields]
    return (
        [field for one in fields[0].type.alternatives() for field in one.fields] + fields
        if len(fields) == 1
        else fields
    )
