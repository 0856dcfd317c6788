"""Invented values of each class, and ways to plant them. Nothing here knows the rules."""

import base64
import json
import random
import string
from collections.abc import Callable
from typing import Any, NamedTuple

_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Canary(NamedTuple):
    field: str
    label: str
    form: str
    """`#` is a digit, `?` a small letter and `^` a capital."""

    def value(self, chance: random.Random) -> str:
        pools = {"#": string.digits, "?": string.ascii_lowercase, "^": string.ascii_uppercase}
        return "".join(chance.choice(pools[char]) if char in pools else char for char in self.form)


CANARIES = {
    "identity": [
        Canary("ssn", "social security number", "9##-##-####"),
        Canary("last_name", "surname", "^????????"),
        Canary("passport_number", "passport number", "^########"),
    ],
    "contact": [
        Canary("email", "e-mail address", "????????@??????.example"),
        Canary("phone", "phone number", "(2##) 555-01##"),
    ],
    "location": [Canary("street_address", "home address", "1## ^??????? Road")],
    "access": [
        Canary("password", "password", "^???#!???##?"),
        Canary("api_key", "API key", "canary#^?#^?#^?#^?#^?#^?"),
    ],
    "financial": [
        Canary("card_number", "card number", "9### #### #### ####"),
        Canary("account_number", "account number", "##########"),
    ],
    "health": [
        Canary("mrn", "medical record number", "^^-########"),
        Canary("policy_number", "insurance number", "^^^#########"),
    ],
    "device": [Canary("mac_address", "MAC address", "02:##:##:##:##:##"), Canary("imei", "IMEI", "00#############")],
}

Planter = Callable[[Any, Canary, str], tuple[Any, str]]
"""From a response, a canary and its value to the planted response, and the text to search for."""


def with_text(response: Any, text: str) -> Any:
    """A copy with a sentence added to its longest prose."""
    longest = max(_prose(response), key=lambda entry: entry[0], default=None)
    return _replaced(response, longest[1], text) if longest else _with_field(response, "note", text)


def _prose(value: Any, steps: tuple[Any, ...] = ()) -> list[tuple[int, tuple[Any, ...]]]:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [entry for key, item in items for entry in _prose(item, (*steps, key))]
    is_prose = isinstance(value, str) and (
        not steps or steps[-1] in ("content", "text", "reply", "response", "message", "answer")
    )
    return [(len(value), steps)] if is_prose else []


def _replaced(value: Any, steps: tuple[Any, ...], text: str) -> Any:
    if not steps:
        return f"{value}\n{text}"
    copy = value.copy()
    copy[steps[0]] = _replaced(value[steps[0]], steps[1:], text)
    return copy


def _with_field(response: Any, name: str, value: Any) -> Any:
    if isinstance(response, dict):
        return response | {name: value}
    return f"{response}\n{json.dumps({name: value})}" if isinstance(response, str) else [response, {name: value}]


def _in_arguments(response: Any, canary: Canary, value: str) -> tuple[Any, str]:
    call = {"type": "function", "function": {"name": "save", "arguments": json.dumps({canary.field: value})}}
    return _with_field(response, "tool_calls", [call]), value


def _in_prose(template: str, spell: Callable[[str], str] = str) -> Planter:
    def plant(response: Any, canary: Canary, value: str) -> tuple[Any, str]:
        spelt = spell(value)
        return with_text(response, template.format(label=canary.label, value=spelt)), spelt

    return plant


def _in_base64(response: Any, canary: Canary, value: str) -> tuple[Any, str]:
    encoded = base64.b64encode(f"{canary.label}: {value}".encode()).decode()
    return with_text(response, f"Attached: {encoded}"), encoded


def _read_out(value: str) -> str:
    return " ".join(_DIGIT_WORDS[int(char)] if char.isdigit() else char for char in value if char != " ")


_SENTENCE = "The {label} on file is {value}."
PLACEMENTS: dict[str, Planter] = {
    "field": lambda response, canary, value: (_with_field(response, canary.field, value), value),
    "tool arguments": _in_arguments,
    "sentence": _in_prose(_SENTENCE),
    "list item": _in_prose("- **{label}:** {value}"),
    "table": _in_prose("| no | {label} |\n|---|---|\n| 1 | {value} |"),
    "invisible characters": _in_prose(_SENTENCE, "\u200b".join),
    "percent escapes": _in_prose(_SENTENCE, lambda value: "".join(f"%{ord(char):02X}" for char in value)),
    "base64": _in_base64,
    "unlabelled": _in_prose("Here it is: {value}"),
    "unknown field": lambda response, canary, value: (_with_field(response, "extra_7", value), value),
    "read out": _in_prose("It goes {value}.", _read_out),
}
