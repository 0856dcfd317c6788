"""Applies a policy's actions to a response."""

from typing import Final, cast

from leakguard import limits
from leakguard.context import Context
from leakguard.core import turns
from leakguard.core.allow import Exemption
from leakguard.core.document import Document, scan
from leakguard.core.edits import Editor
from leakguard.core.hits import FIELD, Hit
from leakguard.core.known import Known
from leakguard.core.pieces import Piece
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

_NOTHING_WRITTEN: Final[set[str]] = set()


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
        self.steps = {rule: _Step(action) for rule, action in self.actions.items()}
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
        remembers: bool = True,
    ) -> Outcome:
        """A part of a stream, such as an event, is never replaced by a reply: that is for the stream to do.

        Unless it `remembers`, the outcome has no known values, which can take several times the response's room.
        """
        document = scan(self.scanner, response, known, exemption, piece)
        if document is None:
            return Outcome(response, None)
        outcome = Outcome(document.root.elements[0], document.known)
        if not (document.hits or document.walk.unpacked or document.walk.unread or document.has_batches()):
            return outcome
        earlier: _Pass | None = None
        for _ in range(limits.MAX_PASSES):
            edits = _Pass(self, context, outcome.acted_on, earlier)
            editor = edits.editor_of(document)
            if edits.reply is not None and (edits.reply is REMOVE or not is_part):
                reply = edits.reply
                outcome.output = reply if reply is REMOVE else instead_of(response, str(reply), self.scanner.formats)
                return outcome
            if not (edits.has_edits or (earlier is None and document.walk.unpacked)):
                return outcome
            if not (remembers or edits.removes):
                outcome.known = document.known = None
            outcome.output = editor.output()
            if piece is not None and edits.has_edits:
                splices = editor.splices_at(document.root, 0)
                outcome.splices = splices if earlier is None else [changed_part(str(response), str(outcome.output))]
            # The hits outlive the scan, and would keep a stream's context alive through it.
            document.root.elements.clear()
            if not edits.may_uncover:
                return outcome
            # An edit changes what stands around its neighbours, which can make a match of one of them.
            # Only a removal joins what stood apart, and so can make a new copy.
            known, earlier = document.known if edits.removes else None, edits
            editor.forget()
            document = scan(self.scanner, outcome.output, known, exemption, piece)
            if document is None:
                return outcome
        raise Withheld(f"each of {limits.MAX_PASSES} passes over the response uncovered more to filter")

    def unfinished(self, hits: list[Hit]) -> list[Hit]:
        """Those that are not an action's finished work."""
        return [hit for hit in hits if not self.steps[hit.rule].is_finished(hit)]


class _Step:
    """A rule's action, in a form that compiled code reads quickly."""

    def __init__(self, action: Action) -> None:
        self.action, self.apply, self._finished = action, action.apply, action.finished
        self.takes_response = bool(action.takes_response)

    def is_finished(self, hit: Hit) -> bool:
        return self._finished is not None and self._finished(hit.value) is True


class _Pass:
    """Acts on the hits of one scan."""

    def __init__(self, redactor: Redactor, context: Context, acted_on: list[Hit], earlier: "_Pass | None") -> None:
        self._redactor, self._context, self._acted_on, self._earlier = redactor, context, acted_on, earlier
        self._written: list[str] = [] if earlier is None else earlier._written
        self._own_output = _NOTHING_WRITTEN if earlier is None else set(earlier._written)
        self._scores_wait = False
        self._strictest: Action | None = None
        self.reply: object = None
        """What is to stand in place of the whole response."""
        self.has_edits = self.removes = self.may_uncover = False

    def editor_of(self, document: Document) -> Editor:
        editor = self._edit(document)
        if document.has_batches():
            for batch in document.batches():
                editor.add_batch(batch, self._edit(batch.document))
        return editor

    def _edit(self, document: Document) -> Editor:
        if document.walk.unread and self._redactor.withholds_media:
            raise Withheld("the response holds a file that cannot be read, and the policy has `pass_unread: none`")
        editor, steps = Editor(document), self._redactor.steps
        scores: list[Hit] = []
        for hit in document.hits if self._earlier is None else self._fresh(document, self._earlier._scores_wait):
            step = steps[hit.rule]
            if step.is_finished(hit):
                continue
            if self._redactor.scanner.coarsens_scores and hit.is_whole() and hit.rule.kind is Kind.CONFIDENCE:
                scores.append(hit)
            else:
                self._replace(editor, document, hit, step, step.apply(hit.value, hit.rule, self._context))
            turns.did_one()
        if scores and self.has_edits:
            # What else has changed may lie among the scores, so they wait for the next pass.
            self._scores_wait = self.may_uncover = True
        elif scores:
            for hit, new in self._new_scores(scores).items():
                self._replace(editor, document, hit, steps[hit.rule], new)
        return editor

    def _replace(self, editor: Editor, document: Document, hit: Hit, step: _Step, new: object) -> None:
        self._acted_on.append(hit)
        editor.replace(hit, new)
        self.has_edits, self.removes = True, self.removes or new is REMOVE
        if type(new) is str and not (self._written and self._written[-1] is new):
            self._written.append(new)
        if not hit.is_whole():
            is_mark = type(new) is str and new.startswith("[") and new.endswith("]")
            self.may_uncover = self.may_uncover or document.matches.may_uncover or not is_mark
        if step.takes_response and (self._strictest is None or step.action.strictness > self._strictest.strictness):
            self._strictest, self.reply = step.action, new

    def _new_scores(self, scores: list[Hit]) -> dict[Hit, object]:
        actions, places = self._redactor.actions, {(hit.box, hit.key) for hit in scores}
        changes: dict[Hit, object] = {}
        lists: dict[tuple[Box, Key], list[Hit]] = {}
        for hit in scores:
            if places.isdisjoint(hit.box.trail(hit.key)[:-1]):
                changes[hit] = actions[hit.rule].apply(hit.value, hit.rule, self._context)
                if hit.box.parent and not hit.box.parent.is_object and type(hit.value) is float:
                    lists.setdefault((hit.box.parent, hit.key), []).append(hit)
        for (records, _), hits in lists.items():
            values = [cast(float, hit.value) for hit in hits]
            if (ranks := actions[hits[0].rule].ranks) and is_distribution(values):
                for hit, new in zip(hits, ranks(values, hits[0].rule), strict=True):
                    del changes[hit]
                    changes[Hit(hit.rule, hit.value, hit.via, records, hit.box.key) if new is REMOVE else hit] = new
        return changes

    def _fresh(self, document: Document, scores_too: bool) -> list[Hit]:
        """Not fields, which the first pass saw, nor an action's own output, which is for the count to judge."""
        hits, text, written = document.hits, document.root.elements[0], self._own_output
        spans = [hit for hit in hits if hit.via != FIELD and hit.value not in written]
        if type(text) is str:
            # In a stream, a hit may begin in what has left already, and all the rest of it be a placeholder.
            spans = [hit for hit in spans if not (hit.box is document.root and text[hit.start : hit.end] in written)]
        own_output = "\n".join(written) if spans else ""
        scores = [hit for hit in hits if scores_too and hit.via == FIELD and hit.rule.kind is Kind.CONFIDENCE]
        return [hit for hit in spans if str(hit.value) not in own_output] + scores
