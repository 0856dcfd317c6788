"""Loads a policy with all that it extends, on top of the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

from leakguard.errors import PolicyError
from leakguard.findings import Kind
from leakguard.policy.compiled import Choice, Policy, Rule
from leakguard.policy.paths import PathPattern
from leakguard.policy.rules import build_rules, check_pattern, fill_terms
from leakguard.policy.schema import AllowSpec, WaiverSpec
from leakguard.policy.source import Origin, Source, suggest

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has the folder inside the package; a checkout has it beside the package.
POLICIES = next(path for path in (_PACKAGE / "policies", _PACKAGE.parent / "policies") if path.is_dir())
KNOWN_VALUE = "known-value"


def built_in_policies() -> list[str]:
    return sorted(path.stem for path in POLICIES.glob("*.yaml"))


def load_policy(name: str | PathLike[str]) -> Policy:
    """Load a built-in policy by its name, or a file by its path."""
    terms, catalogue = _catalogue()
    merged = _Merged(terms=dict(terms), rules=list(catalogue))
    path = _locate(name, Path())
    if path is None:
        raise PolicyError(_not_found(name))
    spec = merged.add(path, ()).spec
    return Policy(
        name=spec.name or path.stem,
        description=spec.description,
        rules=tuple(merged.rules),
        choices={rule: choice for rule in merged.rules if (choice := merged.choice_for(rule))},
        entries=tuple(merged.entries),
        allow=tuple(merged.allow),
        pass_unread=merged.pass_unread,
        files=tuple(merged.loaded),
        waivers=tuple(merged.waivers),
        terms=terms,
    )


@cache
def _catalogue() -> tuple[Mapping[str, str], tuple[Rule, ...]]:
    sources = [Source(path) for path in sorted((POLICIES / "catalogue").glob("*.yaml"))]
    terms: dict[str, str] = {}
    for source in sorted(sources, key=lambda source: source.path.stem != "terms"):
        terms = fill_terms(source, terms)
    return terms, tuple(rule for source in sources for rule in build_rules(source, terms, built_in=True))


def _locate(name: str | PathLike[str], folder: Path) -> Path | None:
    if isinstance(name, str) and name in built_in_policies():
        return POLICIES / f"{name}.yaml"
    path = folder / name
    return path if path.exists() else None


def _not_found(name: str | PathLike[str]) -> str:
    return f"'{name}' is neither a file nor a built-in policy; {suggest(name, built_in_policies())}"


@dataclass
class _Merged:
    terms: dict[str, str]
    rules: list[Rule]
    by_rule: dict[Rule, Choice] = field(default_factory=dict)
    by_class: dict[str | None, Choice] = field(default_factory=dict)
    by_kind: dict[str, Choice] = field(default_factory=dict)
    entries: list[Choice] = field(default_factory=list)
    allow: list[AllowSpec] = field(default_factory=list)
    waivers: list[tuple[WaiverSpec, Origin]] = field(default_factory=list)
    pass_unread: str = "media"
    loaded: dict[Path, Source] = field(default_factory=dict)

    def add(self, path: Path, children: tuple[Path, ...]) -> Source:
        source = self.loaded[path.resolve()] = Source(path)
        chain = (*children, path.resolve())
        for index, name in enumerate(source.spec.extends):
            origin = source.origin("extends", index)
            parent = _locate(name, path.parent)
            if parent is None:
                raise origin.error(_not_found(name))
            if parent.resolve() in chain:
                cycle = " -> ".join(step.name for step in (*chain, parent))
                raise origin.error(f"a cycle: {cycle}; remove one of these links")
            if parent.resolve() not in self.loaded:
                self.add(parent, chain)
        self.pass_unread = source.spec.pass_unread or self.pass_unread
        self.terms = fill_terms(source, self.terms)
        self.rules += build_rules(source, self.terms, built_in=False)
        for name, entry in source.spec.filter.items():
            action, options = (entry, {}) if isinstance(entry, str) else (entry.action, entry.model_extra)
            self._choose(name, Choice(action, options or {}, source.origin("filter", name)))
        for index, allowance in enumerate(source.spec.allow):
            self._check_allowance(allowance, source.origin("allow", index))
            self.allow.append(allowance)
        self.waivers += [(spec, source.origin("waive", index)) for index, spec in enumerate(source.spec.waive)]
        return source

    def choice_for(self, rule: Rule) -> Choice | None:
        if rule.kind is Kind.SUSPECT:
            return None
        choice = self.by_rule.get(rule) or self.by_class.get(rule.category) or self.by_kind.get(rule.kind)
        if choice is None and rule.built_in and rule.id == KNOWN_VALUE:
            # The application named these values itself, so they need no entry in `filter`.
            return Choice("redact", {}, rule.origin)
        return choice

    def _choose(self, name: str, choice: Choice) -> None:
        # The latest rule with an id takes the name, so a growing catalogue never changes a stored policy.
        rule = next((rule for rule in reversed(self.rules) if rule.id == name), None)
        in_class = {rule.kind for rule in self.rules if rule.category == name}
        if name == Kind.SUSPECT or (rule and rule.kind is Kind.SUSPECT) or in_class == {Kind.SUSPECT}:
            raise choice.origin.error(
                "a suspect is too loose to act on, and is only ever counted; "
                "remove the entry, or write a rule of another kind"
            )
        if not (rule or in_class or name in list(Kind)):
            names = {*Kind, *self._classes(), *(rule.id for rule in self.rules)}
            raise choice.origin.error(f"names no kind, class or rule; {suggest(name, names)}")
        self.entries.append(choice)
        if rule:
            self.by_rule[rule] = choice
        if in_class:
            self.by_class[name] = choice
        if name in list(Kind):
            self.by_kind[name] = choice

    def _classes(self) -> set[str]:
        return {rule.category for rule in self.rules if rule.category}

    def _check_allowance(self, allowance: AllowSpec, origin: Origin) -> None:
        ids = {rule.id for rule in self.rules}
        for sort, names, real in (
            ("class", allowance.classes, self._classes()),
            ("rule", allowance.rules, ids),
        ):
            for name in names:
                if name not in real:
                    raise origin.error(f"there is no {sort} '{name}'; {suggest(name, real)}")
        for pattern in allowance.patterns:
            check_pattern(pattern, origin)
        for path in allowance.paths:
            PathPattern.checked(path, origin)
