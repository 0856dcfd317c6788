"""Tells what a JSON or YAML file is: OpenAPI, tool definitions, a JSON Schema, or none of these."""

import re
from collections.abc import Iterator

from leakguard.lint.readers import openapi
from leakguard.lint.readers.json_schema import Node, root_of, type_of
from leakguard.lint.source import Source
from leakguard.lint.tree import Operation

_MAY_BE_SCHEMA = re.compile(
    r"""(?:openapi|swagger|properties|\$defs|definitions|[sS]chema|(?:all|one|any)Of|\$ref|parameters)["']? *:"""
)
_ARGUMENTS = ("inputSchema", "input_schema", "parameters", "parametersJsonSchema")
_OUTPUTS = (
    "outputSchema",
    "output_schema",
    "responseSchema",
    "response_schema",
    "responseJsonSchema",
    "schema",
    "response",
)
_WRAPPERS = frozenset(
    {
        "tools",
        "functions",
        "function",
        "functionDeclarations",
        "function_declarations",
        "toolSpec",
        "toolConfig",
        "result",
    }
    | {"response_format", "json_schema", "text", "format", "output_format", "output_config", "generationConfig"}
)


def read(source: Source) -> list[Operation] | None:
    if not _MAY_BE_SCHEMA.search(source.text) and source.project.skips_others:
        return None
    root = root_of(source)
    if type(root.get("openapi") or root.get("swagger")) in (str, float):
        return openapi.operations(root)
    if _is_schema(root):
        name = str(root.get("title") or source.path.name.partition(".")[0])
        whole = type_of(root, name)
        definitions = (
            [] if whole.fields or whole.members else [*root.at("$defs").children(), *root.at("definitions").children()]
        )
        return [Operation(name, [whole, *(type_of(node) for _, node in definitions)], root.locate)]
    return list(_tools(root, 0)) or None


def _is_schema(node: Node) -> bool:
    if "json-schema.org" in str(node.get("$schema")):
        return True
    properties = node.get("properties")
    if type(properties) is dict:
        return str(node.get("type")).lower() == "object" or any(
            child.get("type") or child.get("$ref") for _, child in node.at("properties").children()
        )
    has_items = str(node.get("type")).lower() == "array" and type(node.get("items")) is dict
    return has_items or any(type(node.get(key)) in (list, dict) for key in ("allOf", "oneOf", "anyOf", "$defs"))


def _tools(node: Node, depth: int) -> Iterator[Operation]:
    name = str(node.get("name") or node.source.path.name.partition(".")[0])
    for key, child in node.children() if depth < 8 else ():
        schema = child.at("json") if child.get("json") else child
        if (key in _ARGUMENTS or key in _OUTPUTS) and (_is_schema(schema) or schema.get("type") == "object"):
            is_arguments = key in _ARGUMENTS
            yield Operation(
                f"{name} (arguments)" if is_arguments else name,
                [type_of(schema, name)],
                child.locate,
                tool=name if is_arguments else None,
            )
        elif key in _WRAPPERS or (type(key) is int and type(child.value) is dict):
            yield from _tools(child, depth + 1)
