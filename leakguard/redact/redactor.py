"""Applies a policy's actions to a response."""

from typing import cast

from leakguard import limits
from leakguard.context import Context
from leakguard.core.allow import Exemption
from leakguard.core.document import Document, Piece, scan
from leakguard.core.edits import Editor
from leakguard.core.hits import FIELD, Hit
from leakguard.core.known import Known
from leakguard.core.places import Box, Key
from leakguard.core.scanner import Scanner
from leakguard.core.splices import REMOVE, Splice, changed_part
from leakguard.core.vocabulary import Vocabulary
from leakguard.errors import Withheld
from leakguard.findings import Kind
from leakguard.hooks import Registry
from leakguard.parts.lookup import build
from leakguard.policy import Policy, Rule
from leakguard.redact.action import Action
from leakguard.redact.scores import is_distribution
from leakguard.redact.uniform import instead_of

Changes = dict[Hit, object]
"""What stands in place of each hit."""


class Outcome:
    def __init__(self, output: object, known: Known | None) -> None:
        self.output = output
        """`REMOVE` if the response is blocked."""
        self.known = known
        """The known values, with those that the response itself revealed."""
        self.acted_on: list[Hit] = []
        self.splices: list[Splice] = []
        """For a piece of a stream's text: what turns it into `output`."""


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
        self._takes_responses = any(action.takes_response for action in self.actions.values())
        self._coarsens_scores = any(rule.kind is Kind.CONFIDENCE for rule in self.actions)
        weights = {rule: action.strictness for rule, action in self.actions.items()}
        self.scanner = Scanner(policy, weights, vocabulary, registry, counts=False)
        self.is_slow = any(rule.spec.detector for rule in policy.rules)
        """Whether filtering or counting runs a detector, which may be a model."""

    def run(
        self,
        response: object,
        context: Context,
        known: Known | None,
        exemption: Exemption | None,
        piece: Piece | None = None,
        is_part: bool = False,
    ) -> Outcome:
        """A part of a stream, such as an event, is never replaced by a reply: that is for the stream to do."""
        document = scan(self.scanner, response, known, exemption, piece)
        if document is None:
            return Outcome(response, None)
        if document.walk.unread and self.withholds_media:
            raise Withheld("the response holds a file that cannot be read, and the policy has `pass_unread: none`")
        outcome = Outcome(document.root.elements[0], document.known)
        if not (document.hits or document.walk.unpacked):
            return outcome
        hits = document.hits
        written: set[str] = set()
        for passes in range(limits.MAX_PASSES):
            changes = self._changes(hits, context)
            postponed = self._coarsens_scores and self._settle_scores(changes)
            outcome.acted_on.extend(changes)
            whole = self._whole_response(changes) if self._takes_responses else None
            if whole is not None and (changes[whole] is REMOVE or not is_part):
                reply = changes[whole]
                outcome.output = reply if reply is REMOVE else instead_of(response, str(reply), self.scanner.formats)
                return outcome
            splices = _edit(document, changes, outcome)
            if piece is not None and changes:
                outcome.splices = [changed_part(str(response), str(outcome.output))] if passes else splices
            if not (postponed or _may_uncover(document, changes)):
                return outcome
            # An edit changes what stands around its neighbours, which can make a match of one of them.
            written.update([new for new in changes.values() if type(new) is str])
            # Only a removal joins what stood apart, and so can make a new copy.
            known = document.known if any(new is REMOVE for new in changes.values()) else None
            document = scan(self.scanner, outcome.output, known, exemption, piece)
            if document is None or not (hits := _fresh(document, written, postponed)):
                return outcome
        raise Withheld(f"each of {limits.MAX_PASSES} passes over the response uncovered more to filter")

    def unfinished(self, hits: list[Hit]) -> list[Hit]:
        """Those that are not an action's finished work."""
        return [hit for hit in hits if (done := self.actions[hit.rule].finished) is None or done(hit.value) is not True]

    def _changes(self, hits: list[Hit], context: Context) -> Changes:
        return {hit: self.actions[hit.rule].apply(hit.value, hit.rule, context) for hit in self.unfinished(hits)}

    def _settle_scores(self, changes: Changes) -> bool:
        """Scores wait for the next pass if anything else changes in this one, since that may lie among them."""
        scores = [hit for hit in changes if hit.rule.kind is Kind.CONFIDENCE and hit.is_whole()]
        if len(scores) < len(changes):
            for hit in scores:
                del changes[hit]
            return bool(scores)
        places = {(hit.box, hit.key) for hit in scores}
        lists: dict[tuple[Box, Key], list[Hit]] = {}
        for hit in scores:
            if not places.isdisjoint(hit.box.trail(hit.key)[:-1]):
                del changes[hit]
            elif hit.box.parent and not hit.box.parent.is_object and type(hit.value) is float:
                lists.setdefault((hit.box.parent, hit.key), []).append(hit)
        for (records, _), hits in lists.items():
            values = [cast(float, hit.value) for hit in hits]
            if (ranks := self.actions[hits[0].rule].ranks) and is_distribution(values):
                for hit, new in zip(hits, ranks(values, hits[0].rule), strict=True):
                    del changes[hit]
                    changes[Hit(hit.rule, hit.value, hit.via, records, hit.box.key) if new is REMOVE else hit] = new
        return False

    def _whole_response(self, changes: Changes) -> Hit | None:
        whole = [hit for hit in changes if self.actions[hit.rule].takes_response]
        return max(whole, key=lambda hit: self.actions[hit.rule].strictness) if whole else None


def _edit(document: Document, changes: Changes, outcome: Outcome) -> list[Splice]:
    """Sets the outcome's output, and returns the splices if that is a text."""
    editor = Editor(document)
    for hit, replacement in changes.items():
        editor.replace(hit, replacement)
    outcome.output = editor.output()
    # The hits outlive the scan, and would keep a stream's context alive through it.
    document.root.elements.clear()
    return editor.splices_at(document.root, 0)


def _may_uncover(document: Document, changes: Changes) -> bool:
    for hit, new in changes.items():
        is_mark = type(new) is str and new.startswith("[") and new.endswith("]")
        if not hit.is_whole() and (document.may_uncover or not is_mark):
            return True
    return False


def _fresh(document: Document, written: set[str], scores_too: bool) -> list[Hit]:
    """Not fields, which the first pass saw, nor an action's own output, which is for the count to judge."""
    hits, text = document.hits, document.root.elements[0]
    spans = [hit for hit in hits if hit.via != FIELD]
    if type(text) is str:
        # In a stream, a hit may begin in what has left already, and all the rest of it be a placeholder.
        spans = [hit for hit in spans if not (hit.box is document.root and text[hit.start : hit.end] in written)]
    own_output = "\n".join(written) if spans else ""
    scores = [hit for hit in hits if scores_too and hit.via == FIELD and hit.rule.kind is Kind.CONFIDENCE]
    return [hit for hit in spans if str(hit.value) not in own_output] + scores
