"""Puts back the values of encrypted tokens."""

import json
from collections.abc import Sequence
from typing import Any

from leakguard import limits
from leakguard.context import Context
from leakguard.core import tokens
from leakguard.core.jsontext import next_regions
from leakguard.core.marks import TOKEN
from leakguard.core.objects import like, text_of, too_deep, unpack
from leakguard.core.splices import Splice, spliced
from leakguard.core.tokens import Tokenizer, escaped
from leakguard.redact.action import Action


class Restorer:
    """A token that no key opens, or that belongs to another scope, stays as it is."""

    def __init__(self, actions: Sequence[Action], context: Context) -> None:
        self._openers = [action.restore for action in actions if action.restore]
        self._context = context

    def value(self, value: Any, depth: int = 0) -> Any:
        if depth > limits.MAX_DEPTH:
            raise too_deep()
        if value is None or (text := text_of(value)) == "" or (text and "_e1_" not in text):
            return value
        if text is not None:
            whole = self._open(text) if depth and TOKEN.fullmatch(text) else None
            return like(value, self._text(text)) if whole is None or isinstance(whole, str) else whole
        items, rebuild, _ = unpack(value)
        if isinstance(items, list):
            return rebuild([self.value(item, depth + 1) for item in items])
        return rebuild({self.value(key): self.value(item, depth + 1) for key, item in items.items()})

    def _open(self, token: str) -> Any:
        opened = (opener(token, self._context) for opener in self._openers)
        return next((value for value in opened if value is not None), None)

    def _text(self, text: str) -> str:
        """Within JSON a value is written as JSON, so that a quote in it cannot end its string."""
        splices: list[Splice] = []
        position = 0
        for region in next_regions(text, 0):
            splices += self._in_prose(text, position, region.start)
            splices += self._in_json(text, region.start, region.end)
            position = region.end
        return spliced(text, splices + self._in_prose(text, position, len(text)))

    def _in_prose(self, text: str, start: int, end: int) -> list[Splice]:
        opened = ((token, self._open(token[0])) for token in TOKEN.finditer(text, start, end))
        return [
            Splice(*token.span(), value if isinstance(value, str) else json.dumps(value))
            for token, value in opened
            if value is not None
        ]

    def _in_json(self, text: str, start: int, end: int) -> list[Splice]:
        splices = []
        reader = Tokenizer(text, start)
        while reader.end < end and (token := reader.next()) not in (tokens.END, tokens.NOT_JSON):
            if token in (tokens.STRING, tokens.OPEN_STRING) and "_e1_" in (old := reader.string(token)):
                is_key = Tokenizer(text, reader.end).next() == tokens.COLON
                new = self.value(old, depth=not is_key)
                if not isinstance(new, str):
                    splices.append(Splice(reader.start, reader.end, json.dumps(new)))
                elif new != old:
                    splices.append(Splice(reader.start + 1, reader.end - (token == tokens.STRING), escaped(new)))
        return splices
