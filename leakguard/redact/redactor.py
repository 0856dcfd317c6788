"""Applies a policy's actions to a response."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from leakguard import limits
from leakguard.context import Context
from leakguard.errors import Withheld
from leakguard.findings import Kind
from leakguard.hooks import Registry
from leakguard.policy import Policy, Rule
from leakguard.redact.action import REMOVE, Action
from leakguard.redact.editor import Editor
from leakguard.redact.scores import is_distribution
from leakguard.redact.uniform import instead_of
from leakguard.scan.document import Document, scan
from leakguard.scan.hits import Hit, Via
from leakguard.scan.known import Known
from leakguard.scan.overlap import Exemption
from leakguard.scan.parts import build
from leakguard.scan.scanner import Scanner
from leakguard.scan.text import Matches
from leakguard.scan.vocabulary import Vocabulary


class Outcome(NamedTuple):
    output: Any
    """`REMOVE` if the response is blocked."""
    acted_on: list[Hit]
    known: Known | None = None
    """The known values, with those that the response itself revealed."""


class Redactor:
    def __init__(self, policy: Policy, vocabulary: Vocabulary, registry: Registry) -> None:
        choices = {*policy.entries, *policy.choices.values()}
        built = {c: build("action", c.action, c.options, registry, c.origin) for c in choices}
        for choice, action in built.items():
            if not isinstance(action, Action):
                raise choice.origin.error(f"the plugin's `{choice.action}` must return an Action")
        # A policy's own `keep` rule is looked for, since it overrules the catalogue where both match.
        self.actions: dict[Rule, Action] = {
            rule: built[choice]
            for rule, choice in policy.choices.items()
            if choice.action != "keep" or not rule.built_in
        }
        self.withholds_media = policy.pass_unread == "none"
        self.is_uniform = any(action.takes_response and action.finished for action in self.actions.values())
        """Whether a finding anywhere may put one reply in place of the whole response."""
        self._coarsens_scores = any(rule.kind is Kind.CONFIDENCE for rule in self.actions)
        weights = {rule: action.strictness for rule, action in self.actions.items()}
        self.scanner = Scanner(policy, weights, vocabulary, registry, counts=False)
        self.is_slow = any(rule.spec.detector for rule in policy.rules)
        """Whether filtering or counting runs a detector, which may be a model."""

    def run(
        self,
        response: Any,
        context: Context,
        known: Known | None,
        exemption: Exemption | None,
        matches: Matches | None = None,
        *,
        is_piece: bool = False,
        settled: int = 0,
    ) -> Outcome:
        """For a piece of a stream, `settled` is the length of the context that stands before it in its text."""
        document = scan(self.scanner, response, known, exemption, matches)
        if document.unread and self.withholds_media:
            raise Withheld("the response holds a file that cannot be read, and the policy has `pass_unread: none`")
        if not (document.hits or document.unpacked):
            return Outcome(document.root.items[0], [], known)
        acted_on: list[Hit] = []
        hits, known = document.hits, document.known
        written: set[str] = set()
        for _ in range(limits.MAX_PASSES):
            changes = self.changes(_after(hits, settled) if settled else hits, context)
            postponed = self._settle_scores(changes) if self._coarsens_scores else False
            acted_on += changes
            if (whole := self._whole_response(changes)) and (changes[whole] is REMOVE or not is_piece):
                reply = changes[whole]
                return Outcome(
                    reply if reply is REMOVE else instead_of(response, reply, self.scanner.formats), acted_on
                )
            output = _edited(document, changes)
            if not postponed and all(hit.start < 0 for hit in changes):
                return Outcome(output, acted_on, known)
            # An edit changes what stands around its neighbours, which can make a match of one of them.
            written.update(new for hit, new in changes.items() if type(new) is str)
            document = scan(self.scanner, output, document.known, exemption)
            hits = _fresh(document.hits, written, postponed)
        raise Withheld(f"each of {limits.MAX_PASSES} passes over the response uncovered more to filter")

    def changes(self, hits: Iterable[Hit], context: Context) -> dict[Hit, Any]:
        """What stands in place of each hit that is not finished work."""
        changes = {}
        for hit in hits:
            action = self.actions[hit.rule]
            if action.finished is None or action.finished(hit.value) is not True:
                changes[hit] = action.apply(hit.value, hit.rule, context)
        return changes

    def _settle_scores(self, changes: dict[Hit, Any]) -> bool:
        """Scores wait for the next pass if anything else changes in this one, since that may lie among them."""
        scores = [hit for hit in changes if hit.rule.kind is Kind.CONFIDENCE and hit.start < 0]
        if len(scores) < len(changes):
            for hit in scores:
                del changes[hit]
            return bool(scores)
        places = {(hit.box, hit.key) for hit in scores}
        lists: dict[Any, list[Hit]] = {}
        for hit in scores:
            if not places.isdisjoint(hit.box.trail(hit.key)[:-1]):
                del changes[hit]
            elif hit.box.parent and type(hit.box.parent.items) is list and type(hit.value) is float:
                lists.setdefault((hit.box.parent, hit.key), []).append(hit)
        for (records, _), hits in lists.items():
            if (ranks := self.actions[hits[0].rule].ranks) and is_distribution([hit.value for hit in hits]):
                for hit, new in zip(hits, ranks([hit.value for hit in hits], hits[0].rule), strict=True):
                    del changes[hit]
                    changes[Hit(hit.rule, hit.value, hit.via, records, hit.box.key) if new is REMOVE else hit] = new
        return False

    def _whole_response(self, changes: dict[Hit, Any]) -> Hit | None:
        whole = [hit for hit in changes if self.actions[hit.rule].takes_response]
        return max(whole, key=lambda hit: self.actions[hit.rule].strictness) if whole else None


def _edited(document: Document, changes: dict[Hit, Any]) -> Any:
    editor = Editor(document)
    for hit, replacement in changes.items():
        editor.replace(hit, replacement)
    return editor.output()


def _after(hits: list[Hit], settled: int) -> list[Hit]:
    kept = [hit for hit in hits if hit.start < 0 or hit.box.host or hit.end > settled]
    for hit in kept:
        if hit.start >= 0 and not hit.box.host:
            hit.start = max(hit.start, settled)
    return kept


def _fresh(hits: list[Hit], written: set[str], scores_too: bool) -> list[Hit]:
    """Not fields, which the first pass saw, nor an action's own output, which is for the count to judge."""
    spans = [hit for hit in hits if hit.via is not Via.FIELD]
    own_output = "\n".join(written) if spans else ""
    scores = [hit for hit in hits if scores_too and hit.via is Via.FIELD and hit.rule.kind is Kind.CONFIDENCE]
    return [hit for hit in spans if hit.value not in own_output] + scores
