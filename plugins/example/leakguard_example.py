"""A plugin with one part of each common sort. Copy this folder to start your own."""

from collections.abc import Callable
from typing import Any

from leakguard import Action, hookimpl


@hookimpl
def leakguard_validators() -> dict[str, Callable[[str], bool]]:
    return {"mod-7": lambda value: int("".join(filter(str.isdigit, value))) % 7 == 0}


@hookimpl
def leakguard_actions() -> dict[str, Callable[..., Action]]:
    def replace(text: str = "(private)") -> Action:
        return Action(lambda value, rule, context: text, finished=lambda value: value == text)

    return {"replace": replace}


@hookimpl
def leakguard_reporters() -> dict[str, Callable[[dict[str, Any]], str]]:
    return {"verdict": lambda report: report["verdict"]["sentence"]}
