"""The wider scope: counts with every rule, and turns hits into findings that hold no value."""

import re
from hashlib import blake2b
from typing import Final

from leakguard.core import turns
from leakguard.core.allow import Exemption
from leakguard.core.document import scan
from leakguard.core.hits import Hit, Merged
from leakguard.core.known import Known
from leakguard.core.marks import is_coarse, is_coarse_score, is_masked
from leakguard.core.objects import key_text, leaves
from leakguard.core.places import ARGUMENTS, Box, Key
from leakguard.core.scanner import Scanner
from leakguard.core.vocabulary import Vocabulary
from leakguard.errors import Blocked
from leakguard.findings import Finding, Kind
from leakguard.hooks import Registry
from leakguard.parts.lookup import detector_for, validator_for
from leakguard.policy import Policy, Rule

_GRAVITY: Final = {kind: -rank for rank, kind in enumerate(Kind)}
_FIELD_NAME: Final = re.compile(r"(?!.*\d{4})[A-Za-z_$@][A-Za-z0-9_.:-]{0,63}")


class Count:
    def __init__(
        self, residual: list[Finding], allowed: list[Finding], unread: list[str], profile: bytes = b""
    ) -> None:
        self.residual, self.allowed = residual, allowed
        self.unread = unread
        """The paths of what could not be read."""
        self.profile = profile
        """A digest of the indirect identifiers; responses that share it cannot be told apart by them."""

    def __reduce__(self) -> tuple[object, ...]:
        return Count, (self.residual, self.allowed, self.unread, self.profile)


class Counter:
    def __init__(self, policy: Policy, vocabulary: Vocabulary, registry: Registry) -> None:
        self._policy, self._vocabulary, self._registry = policy, vocabulary, registry
        self._fragment = policy.rule("fragment")
        self._scanner: Scanner | None = None
        # Compiling waits for the first count, but a fault in the policy must not.
        for rule in policy.rules:
            if not rule.built_in:
                validator_for(rule, registry)
                if rule.spec.detector:
                    detector_for(rule, registry)

    @property
    def scanner(self) -> Scanner:
        if self._scanner is None:
            weights = {rule: _GRAVITY[rule.kind] for rule in self._policy.rules}
            self._scanner = Scanner(self._policy, weights, self._vocabulary, self._registry, counts=True)
        return self._scanner

    def count(self, output: object, removed: list[Hit], known: Known | None, exemption: Exemption | None) -> Count:
        """What is in `output`. What was removed serves only to recognise copies and fragments of it."""
        return self.count_with(output, self.to_look_for(removed, known), exemption)

    def to_look_for(self, removed: list[Hit], known: Known | None) -> Known | None:
        if not (removed or known):
            return None
        values = self.knowing(removed, known)
        with_fragments = self.scanner.knowing(values)
        with_fragments.learn_fragments_of(values, self._fragment)
        return with_fragments

    def count_with(self, output: object, known: Known | None, exemption: Exemption | None) -> Count:
        document = scan(self.scanner, output, known, exemption, None)
        if document is None or not (document.with_batches().hits or document.exempt or document.walk.unread):
            return Count([], [], [])
        hits = document.hits + document.exempt
        has_secrets = any(hit.rule.kind is Kind.SECRET for hit in hits)
        known = document.known if document.known and not has_secrets else self.knowing(hits, document.known)
        shown = [(hit, self._shows(hit)) for hit in _outermost(document.hits)]
        indirect = sorted({(hit.rule.id, str(hit.value).casefold()) for hit, kind in shown if kind is Kind.INDIRECT})
        return Count(
            [self._finding(hit, known, kind) for hit, kind in shown],
            [self._finding(hit, known, hit.rule.kind) for hit in _outermost(document.exempt)],
            [self._path(box, key, known) for box, key in document.walk.unread],
            blake2b(ascii(indirect).encode(), digest_size=8).digest() if indirect else b"",
        )

    def knowing(self, hits: list[Hit], known: Known | None) -> Known:
        wider = self.scanner.knowing(known)
        for hit in hits:
            for one in [hit, *hit.named] if isinstance(hit, Merged) else [hit]:
                wider.learn_secret(one.value, one.rule)
            turns.did_one()
        return wider

    def acted_on(self, hits: list[Hit], known: Known | None) -> list[Finding]:
        wider, choices = self.knowing(hits, known), self._policy.choices
        return [self._finding(hit, wider, hit.rule.kind, choices[hit.rule].action) for hit in hits]

    def copy_at(self, path: str, rule: Rule) -> Finding:
        return Finding(rule.id, rule.kind, rule.category, path)

    def fragment_at(self, path: str) -> Finding:
        return self.copy_at(path, self._fragment)

    def _shows(self, hit: Hit) -> Kind:
        """Finished work is counted for what is left of it."""
        rule = hit.rule
        if rule.kind is Kind.CONFIDENCE and self._is_filtered(rule) and is_coarse_score(hit.value):
            return Kind.SUSPECT
        if rule.kind is not Kind.SECRET:
            return rule.kind
        shown = [text for text in leaves(hit.value) if not self.scanner.marks.is_blank(text)]
        if shown and all(map(is_masked, shown)):
            return Kind.SUSPECT
        choice = self._policy.choices.get(rule)
        coarsened = rule.id == "birth-date" or (choice and choice.action == "generalize" and rule.category != "access")
        return Kind.INDIRECT if shown and coarsened and all(map(is_coarse, shown)) else Kind.SECRET

    def _is_filtered(self, rule: Rule) -> bool:
        return rule in self._policy.choices and self._policy.choices[rule].action != "keep"

    def _finding(self, hit: Hit, known: Known, kind: Kind, action: str | None = None) -> Finding:
        turns.did_one()
        span = (hit.start, hit.end) if not hit.is_whole() else None
        names = (box.members.get("name") for box, step in hit.box.trail(hit.key) if step in ARGUMENTS)
        tool = next((self.shown_name(name, known) for name in names if type(name) is str), None)
        return Finding(hit.rule.id, kind, hit.rule.category, self._path(hit.box, hit.key, known), span, action, tool)

    def _path(self, place: Box, key: Key, known: Known) -> str:
        return "$" + "".join(
            f".{self.shown_name(key_text(step), known)}" if box.is_object else f"[{step}]"
            for box, step in place.trail(key)
        )

    def refusal(self, hits: list[Hit], known: Known | None) -> Blocked:
        findings = self.acted_on(hits, known)
        rules = sorted({finding.rule for finding in findings if finding.action == "block"})
        return Blocked(f"the policy '{self._policy.name}' blocks this response: {', '.join(rules)}", findings)

    def shown_name(self, name: str, known: Known | None = None) -> str:
        """The name, or `*` if it could be data: only what looks like a field's name is ever shown."""
        key = self.scanner.members.field(name)
        looks_like_field = _FIELD_NAME.fullmatch(name.replace(" ", "_") if key.meanings else name)
        if key.needs_scan or not looks_like_field or (known and known.find(name)):
            return "*"
        return name


def _outermost(hits: list[Hit]) -> list[Hit]:
    """One place is one finding: within a field that is itself one, only something graver is another."""
    fields = {(hit.box, hit.key): hit for hit in hits if hit.is_whole()}
    if not fields or len(hits) == 1:
        return hits
    kept: list[Hit] = []
    outranked: set[Hit] = set()
    for hit in hits:
        around = [outer for place in hit.box.trail(hit.key) if (outer := fields.get(place)) and outer is not hit]
        if hit.in_key:
            around = [outer for outer in around if (outer.box, outer.key) != (hit.box, hit.key)]
        if all(_GRAVITY[hit.rule.kind] > _GRAVITY[outer.rule.kind] or _is_masked(outer) for outer in around):
            kept.append(hit)
            outranked.update(outer for outer in around if _is_all_of(outer, hit))
    return [hit for hit in kept if hit not in outranked]


def _is_masked(hit: Hit) -> bool:
    return any(map(is_masked, leaves(hit.value)))


def _is_all_of(field: Hit, inner: Hit) -> bool:
    return (field.box, field.key) == (inner.box, inner.key) and str(field.value) == inner.value
