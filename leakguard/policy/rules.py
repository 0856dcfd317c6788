"""Turns the rules of one file into `Rule`s, refusing those that could never work."""

import re
from collections.abc import Iterator, Mapping

import regex

from leakguard.letters import words
from leakguard.policy.compiled import Rule
from leakguard.policy.paths import PathPattern
from leakguard.policy.schema import RuleSpec
from leakguard.policy.source import Origin, Source, suggest

GLOBAL_FLAGS = re.compile(r"\(\?([imsxu]+)\)")
_TERM = re.compile(r"\{\{([a-z][a-z0-9-]*)\}\}")
# A pattern that consumes nothing may still need something to look at, as `\b` does.
_EMPTY_PROBES = ("", "a 1 A-_.\n")


def embeddable(pattern: str) -> str:
    """The pattern as a group, its leading flags made local to it."""
    found = GLOBAL_FLAGS.match(pattern)
    flags, body = (found[1], pattern[found.end() :]) if found else ("", pattern)
    # A verbose pattern may end in a comment; any other must keep its spaces wherever it is put.
    return f"(?{flags}:{body}\n)" if "x" in flags else f"(?{flags}-x:{body})"


def fill_terms(source: Source, inherited: Mapping[str, str]) -> dict[str, str]:
    terms = dict(inherited)
    for name, pattern in source.spec.terms.items():
        terms[name] = _fill(pattern, terms, source.origin("terms", name))
    return terms


def build_rules(source: Source, terms: Mapping[str, str], *, built_in: bool) -> Iterator[Rule]:
    for rule_id, written in source.spec.rules.items():
        origin = source.origin("rules", rule_id)
        spec = written.model_copy(
            update={
                "patterns": [_fill(pattern, terms, origin) for pattern in written.patterns],
                "value": written.value and _fill(written.value, terms, origin),
                "entry": written.entry and _fill(written.entry, terms, origin),
            }
        )
        # The tests check the catalogue; compiling all its patterns here would slow every start.
        if not built_in:
            _check(spec, source, rule_id)
        name = spec.placeholder or "_".join(words(rule_id)).upper() or "REDACTED"
        yield Rule(rule_id, spec.kind, spec.category, f"[{name}]", built_in, spec, origin)


def check_pattern(pattern: str, origin: Origin) -> None:
    if "\b" in pattern:
        raise origin.error("in double quotes YAML reads \\b as a backspace; write the pattern in single quotes")
    try:
        compiled = regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise origin.error(f"the pattern is not a valid regular expression: {error}") from None
    if any(not match[0] for probe in _EMPTY_PROBES for match in compiled.finditer(probe)):
        raise origin.error("the pattern matches the empty string; require a character, with + in place of *")


def _check(spec: RuleSpec, source: Source, rule_id: str) -> None:
    def origin(*location: str | int) -> Origin:
        return source.origin("rules", rule_id, *location)

    if not spec.can_match:
        raise origin().error("matches nothing; give it fields, labels, paths, patterns or a detector")
    for index, pattern in enumerate(spec.patterns):
        check_pattern(pattern, origin("patterns", index))
    for key in ("value", "entry"):
        if pattern := getattr(spec, key):
            check_pattern(pattern, origin(key))
    for index, path in enumerate(spec.paths):
        PathPattern.checked(path, origin("paths", index))
    for key in ("fields", "parents", "beside", "labels", "hints", "unless"):
        for index, name in enumerate(getattr(spec, key)):
            if not words(name):
                raise origin(key, index).error(f"the name '{name}' has no letter or digit")
            if "*" in name or "," in name:
                raise origin(key, index).error(
                    f"'{name}' is not one name; list names one by one, and use `labels` for name endings"
                )


def _fill(pattern: str, terms: Mapping[str, str], origin: Origin) -> str:
    def lookup(match: re.Match[str]) -> str:
        if match[1] not in terms:
            raise origin.error(f"there is no term '{match[1]}' above this line; {suggest(match[1], terms)}")
        return embeddable(terms[match[1]])

    return _TERM.sub(lookup, pattern)
