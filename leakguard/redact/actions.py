"""The built-in actions. Each is a function from a `filter` entry's options to an `Action`."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from leakguard.context import Context
from leakguard.core.marks import is_coarse, is_masked
from leakguard.core.objects import leaves
from leakguard.core.splices import REMOVE
from leakguard.hooks import hookimpl
from leakguard.policy import Rule
from leakguard.redact.action import Action
from leakguard.redact.keyed import encrypt, pseudonym
from leakguard.redact.scores import band, noise, round_scores, top1

Count = Annotated[int, Field(ge=0)]
UNIFORM_REPLY = "Thank you. Your request has been received."
_AGE = re.compile(r"(\d{1,3})(?:\.\d+)?(?:[ -]?(?:years?|yrs?|y)\b.*)?")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|^(?:19|20)\d\d(?=[01]\d[0-3]\d$)")
_CODE = re.compile(r"(?=.*\d)[A-Za-z0-9]{2}[A-Za-z0-9 -]{2,8}")


@hookimpl
def leakguard_actions() -> dict[str, Callable[..., Action]]:
    actions = (redact, remove, mask, generalize, pseudonym, encrypt, uniform, top1, band, noise, block, keep)
    return {action.__name__: action for action in actions} | {"round": round_scores}


def redact() -> Action:
    return Action(lambda value, rule, context: rule.placeholder, strictness=70)


def remove() -> Action:
    return Action(lambda value, rule, context: REMOVE, strictness=80)


def keep() -> Action:
    return Action(lambda value, rule, context: value, lambda value: True, strictness=0)


def block() -> Action:
    return Action(lambda value, rule, context: REMOVE, strictness=100, takes_response=True)


def uniform(reply: str = UNIFORM_REPLY) -> Action:
    return Action(lambda value, rule, context: reply, reply.__eq__, strictness=90, takes_response=True)


def mask(keep_last: Count = 0, keep_first: Count = 0) -> Action:
    def hide(text: str, rule: Rule) -> str:
        # Never more than half, or a short value would show whole.
        last = min(keep_last, len(text) // 2)
        first = min(keep_first, len(text) // 2 - last)
        return text[:first] + "*" * max(2, len(text) - first - last) + text[len(text) - last :]

    def is_hidden(text: str) -> bool:
        head, _, rest = text.partition("*")
        return is_masked(text) and len(head) <= keep_first and len(rest.lstrip("*")) <= keep_last

    return _on_each_value(hide, is_hidden, strictness=20)


def generalize() -> Action:
    def coarsen(text: str, rule: Rule) -> str:
        if "age" in rule.id.split("-") and (age := _AGE.fullmatch(text)):
            decade = int(age[1]) // 10 * 10
            return "90+" if decade >= 90 else f"{decade}-{decade + 9}"
        if rule.category == "location":
            return f"{text[:2]}…" if _CODE.fullmatch(text) else rule.placeholder
        if _is_date(text, rule) and (year := _YEAR.search(text)):
            return year[0]
        return f"{text[:2]}…" if "code" in rule.id and _CODE.fullmatch(text) else rule.placeholder

    return _on_each_value(coarsen, is_coarse, strictness=10)


def _is_date(text: str, rule: Rule) -> bool:
    """A card number can hold a group that looks like a year."""
    return "date" in rule.id or re.match(r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}$", text) is not None


def _on_each_value(change: Callable[[str, Rule], str], is_done: Callable[[str], bool], strictness: int) -> Action:
    def apply(value: Any, rule: Rule, context: Context) -> Any:
        if isinstance(value, list):
            return [apply(item, rule, context) for item in value]
        if isinstance(value, dict | bool):
            return rule.placeholder
        if value in (None, "", rule.placeholder) or is_done(str(value)):
            return value
        return change(str(value), rule)

    def finished(value: Any) -> bool:
        return isinstance(value, str) and all(map(is_done, leaves(value)))

    return Action(apply, finished, strictness)
