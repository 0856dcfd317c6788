"""Builds types from Python annotations, following imports between local files and running none of them."""

import ast
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from leakguard.lint.source import BrokenSchema, Source
from leakguard.lint.tree import Field, Position, Type

_KINDS = {
    "str": "string",
    "bytes": "string",
    "int": "integer",
    "float": "number",
    "Decimal": "number",
    "bool": "boolean",
}
_FORMATS = {
    "EmailStr": "email",
    "NameEmail": "email",
    "PhoneNumber": "phone",
    "IPvAnyAddress": "ip",
    "IPv4Address": "ip",
}
_SEQUENCES = ("list", "List", "Sequence", "set", "Set", "frozenset", "tuple", "Tuple", "Iterable", "Iterator")


def module_of(source: Source) -> "Module":
    if __name__ not in source.parsed:
        source.parsed[__name__] = Module(source)
    module: Module = source.parsed[__name__]
    return module


def last_name(node: ast.AST) -> str:
    """`get` for `app.get("/")`, and `BaseModel` for `pydantic.BaseModel`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def constant(node: ast.AST | None) -> Any:
    try:
        return ast.literal_eval(node) if isinstance(node, ast.expr) else None
    except (ValueError, TypeError, RecursionError):
        return None


class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(source.text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise BrokenSchema(source.path, getattr(error, "lineno", None) or 1, "not valid Python") from None
        self.classes: dict[str, ast.ClassDef] = {}
        self._aliases: dict[str, ast.expr] = {}
        self._imports: dict[str, tuple[int, str, str]] = {}
        self._built: dict[str, Type] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ClassDef):
                self.classes.setdefault(node.name, node)
            elif isinstance(node, ast.ImportFrom):
                self._imports |= {
                    one.asname or one.name: (node.level, node.module or "", one.name) for one in node.names
                }
            elif isinstance(node, ast.Import):
                self._imports |= {one.asname or one.name: (0, *one.name.rpartition(".")[::2]) for one in node.names}
        for node in self.tree.body:
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._aliases[node.targets[0].id] = node.value

    def locator(self, node: Any) -> Any:
        return partial(Position, self.source.path, node.lineno, node.col_offset + 1)

    def type_of(self, node: ast.expr | None) -> Type:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                parsed = ast.parse(node.value, mode="eval").body
            except (SyntaxError, ValueError):
                return Type()
            for inner in ast.walk(parsed):
                ast.copy_location(inner, node)
            return self.type_of(parsed)
        if isinstance(node, ast.BinOp):
            return Type(members=[self.type_of(node.left), self.type_of(node.right)])
        if isinstance(node, ast.Subscript):
            return self._generic(node)
        if isinstance(node, ast.Attribute) and (holder := self._imports.get(ast.unparse(node.value))):
            other = self._module(holder[0], f"{holder[1]}.{holder[2]}")
            return other.named(node.attr, node) if other else _plain(node.attr)
        return self.named(node.id, node) if isinstance(node, ast.Name) else Type()

    def _generic(self, node: ast.Subscript) -> Type:
        name = last_name(node)
        arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if name == "Literal":
            return Type("string", is_closed=True)
        members = [self.type_of(one) for one in (arguments[:1] if name == "Annotated" else arguments)]
        if name in ("dict", "Dict", "Mapping"):
            return Type("map", members=members[1:], is_open=last_name(arguments[-1]) in ("Any", "object"))
        return (
            Type("array", members=members) if name in _SEQUENCES else Type(members=[self.type_of(node.value), *members])
        )

    def named(self, name: str, user: ast.AST) -> Type:
        if name in self._built:
            return self._built[name]
        if name not in self.classes and name not in self._aliases and name not in self._imports:
            return _plain(name)
        built = self._built[name] = Type(name=name)
        if name in self.classes:
            self._fill(built, self.classes[name])
        elif name in self._aliases:
            built.members.append(self.type_of(self._aliases[name]))
        else:
            level, module, original = self._imports[name]
            other = self._module(level, module)
            missing = Type("unread", locate=self.locator(user)) if level else _plain(original)
            built = self._built[name] = other.named(original, user) if other else missing
        return built

    def _module(self, level: int, name: str) -> "Module | None":
        folders = list(self.source.path.resolve().parents)
        for folder in folders[level - 1 : level] if level else folders[:6]:
            stem = folder.joinpath(*filter(None, name.split(".")))
            for path in (Path(f"{stem}.py"), stem / "__init__.py"):
                if path.is_file() and (source := self.source.project.source(path)) is not self.source:
                    return module_of(source)
        return None

    def _fill(self, built: Type, node: ast.ClassDef) -> None:
        if any(last_name(base).endswith(("Enum", "Flag")) for base in node.bases):
            built.kind, built.is_closed = "string", True
            return
        built.kind = "object"
        built.members += map(self.type_of, node.bases)
        settings = {one.arg: constant(one.value) for one in node.keywords}
        for item in node.body:
            if (
                isinstance(item, ast.AnnAssign)
                and isinstance(item.target, ast.Name)
                and last_name(item.annotation) != "ClassVar"
            ):
                built.fields += self.field(item.target.id, item.target, item.annotation, item.value)
            elif isinstance(item, ast.FunctionDef) and "computed_field" in map(last_name, item.decorator_list):
                built.fields += self.field(item.name, item, item.returns, None)
            elif isinstance(item, ast.Assign) and isinstance(item.value, ast.Call):
                settings |= {one.arg: constant(one.value) for one in item.value.keywords}
        built.is_open = settings.get("extra") == "allow"

    def field(self, name: str, place: Any, annotation: ast.expr | None, default: ast.expr | None) -> list[Field]:
        """No field where it is never serialised."""
        calls = [
            node for part in (annotation, default) if part for node in ast.walk(part) if isinstance(node, ast.Call)
        ]
        options = {one.arg: constant(one.value) for call in calls for one in call.keywords}
        is_masked = annotation is not None and "SecretStr" in ast.unparse(annotation)
        if name.startswith("_") or options.get("exclude") is True or is_masked:
            return []
        given = default.args[0] if isinstance(default, ast.Call) and default.args else default
        examples = [constant(given), options.get("default"), options.get("example"), options.get("examples")]
        declared = Type(members=[self.type_of(annotation)], examples=list(filter(None, examples)))
        is_required = default is None or (
            isinstance(default, ast.Call) and not default.args and not {"default", "default_factory"} & options.keys()
        )
        written = str(options.get("serialization_alias") or options.get("alias") or name)
        return [Field(written, declared, self.locator(place), is_required)]


def _plain(name: str) -> Type:
    if name in _FORMATS:
        return Type("string", format=_FORMATS[name])
    return Type(_KINDS.get(name, "any"), is_open=name in ("dict", "Dict"))
