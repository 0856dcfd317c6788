"""Finds what Python code returns: from routes, from tools, and as a model's structured output."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice

from leakguard.lint.readers.python_types import Module, constant, last_name, module_of
from leakguard.lint.source import BrokenSchema, Source
from leakguard.lint.tree import Operation, Type

_ROUTES = ("get", "post", "put", "patch", "delete", "route", "api_route")
_TOOLS = ("tool", "tool_plain", "function_tool")
_OUTPUT_KEYWORDS = (
    "response_format",
    "response_model",
    "output_type",
    "result_type",
    "text_format",
    "output_format",
    "response_schema",
    "args_schema",
)
_OUTPUT_CALLS = ("with_structured_output", "pydantic_function_tool")
_MAY_RETURN = re.compile(rf"@[\w.]*(?:{'|'.join(_ROUTES + _TOOLS)})\b|{'|'.join(_OUTPUT_KEYWORDS + _OUTPUT_CALLS)}")
_MOST_NEIGHBOURS = 400

Function = ast.FunctionDef | ast.AsyncFunctionDef


def read(source: Source) -> list[Operation] | None:
    module = module_of(source)
    found = list(_operations(module))
    records = {
        name: node
        for name, node in module.classes.items()
        if any(isinstance(item, ast.AnnAssign) for item in node.body)
    }
    for name, node in records.items():
        if any(fnmatchcase(name, pattern.rpartition(".")[2]) for pattern in source.project.response_classes):
            found.append(Operation(name, [module.named(name, node)], module.locator(node)))
    if records and not found:
        own = {module.named(name, node) for name, node in records.items()}
        found += _returned_elsewhere(source, own)
    return found if found or records else None


def _returned_elsewhere(source: Source, own: set[Type]) -> Iterator[Operation]:
    """A commit may change a model and not the route beside it that returns the model."""
    folder = source.path.resolve().parent
    folder = folder.parent if (folder.parent / "__init__.py").exists() else folder
    paths = (path for pattern in ("*.py", "[!._]*/*.py", "[!._]*/[!._]*/*.py") for path in sorted(folder.glob(pattern)))
    for other in map(source.project.source, islice(paths, _MOST_NEIGHBOURS)):
        with suppress(BrokenSchema):
            if other is not source and "import" in other.text and _MAY_RETURN.search(other.text):
                for operation in _operations(module_of(other)):
                    if reached := own & _reachable(operation.returns):
                        yield Operation(
                            operation.name,
                            sorted(reached, key=lambda one: one.name),
                            operation.locate,
                            tool=operation.tool,
                        )


def _reachable(types: list[Type]) -> set[Type]:
    found, pending = set(types), list(types)
    while pending:
        fresh = set(pending.pop().inner()) - found
        found |= fresh
        pending += fresh
    return found


def _operations(module: Module) -> Iterator[Operation]:
    routes: set[ast.AST] = set()
    for node in ast.walk(module.tree):
        if isinstance(node, Function):
            for decorator in node.decorator_list:
                if last_name(decorator) in _TOOLS:
                    yield from _tool(module, node)
                elif isinstance(decorator, ast.Call) and last_name(decorator) in _ROUTES and _is_route(decorator):
                    routes.add(decorator)
                    yield _route(module, node, decorator)
        elif isinstance(node, ast.Call) and node not in routes:
            given = [one.value for one in node.keywords if one.arg in _OUTPUT_KEYWORDS]
            for value in given + node.args[:1] * (last_name(node) in _OUTPUT_CALLS):
                types = [module.type_of(one) for one in _named_in(value)]
                yield Operation(f"{last_name(node)}({last_name(value)})", types, module.locator(value))


def _is_route(decorator: ast.Call) -> bool:
    """Not `mock.patch("os.getcwd")`."""
    path = constant(decorator.args[0]) if decorator.args else None
    return not isinstance(path, str) or path[:1] in ("", "/")


def _named_in(value: ast.expr) -> list[ast.expr]:
    """The classes in `[A, B]`, `ToolStrategy(A)` or `A.model_json_schema()`."""
    if isinstance(value, ast.List | ast.Tuple | ast.Dict):
        return [
            inner for one in (value.values if isinstance(value, ast.Dict) else value.elts) for inner in _named_in(one)
        ]
    if isinstance(value, ast.Call):
        holder = [value.func.value] if isinstance(value.func, ast.Attribute) else []
        return [inner for one in (*holder, *value.args) for inner in _named_in(one)]
    return [] if isinstance(value, ast.Constant) else [value]


def _route(module: Module, function: Function, decorator: ast.Call) -> Operation:
    options = {one.arg: one.value for one in decorator.keywords}
    declared = options.get("response_model") or options.get("response") or function.returns
    built = [
        call.func
        for node in ast.walk(function)
        if isinstance(node, ast.Return) and isinstance(call := node.value, ast.Call)
    ]
    others = _named_in(options["responses"]) if "responses" in options else []
    returns = [module.type_of(one) for one in (*([declared] if declared else built), *others)]
    if excluded := constant(options.get("response_model_exclude")):
        kept = (
            [item for one in returns[0].alternatives() for item in one.fields if item.name not in excluded]
            if returns
            else []
        )
        returns[:1] = [Type("object", fields=kept)]
    path = str(constant(decorator.args[0]) if decorator.args else "")
    takes = _parameters(module, function)
    takes.fields += [inner for item in takes.fields for one in item.type.alternatives() for inner in one.fields]
    raised = (ast.unparse(node) for node in ast.walk(function) if isinstance(node, ast.Raise))
    statuses = sorted({status for text in raised for status in re.findall(r"(?<!\d)40[49](?!\d)", text)})
    names_an_id = re.search(r"\{(?!\w*(?:mail|phone))", path)
    name = f"{last_name(decorator).upper()} {path}"
    return Operation(name, returns, module.locator(decorator), takes.fields, [] if names_an_id else statuses)


def _tool(module: Module, function: Function) -> Iterator[Operation]:
    yield Operation(function.name, [module.type_of(function.returns)], module.locator(function))
    yield Operation(
        f"{function.name} (arguments)", [_parameters(module, function)], module.locator(function), tool=function.name
    )


def _parameters(module: Module, function: Function) -> Type:
    given = [
        one
        for one in (*function.args.args, *function.args.kwonlyargs)
        if one.annotation and "Context" not in last_name(one.annotation)
    ]
    return Type(
        "object", function.name, [item for one in given for item in module.field(one.arg, one, one.annotation, None)]
    )
