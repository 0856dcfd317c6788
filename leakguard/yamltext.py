"""YAML through the C parser, which would overflow the stack on deep nesting."""

import re
from itertools import accumulate
from typing import Any

import yaml

_DEEPEST = 2000
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NESTED_LISTS = re.compile(rb"(?:[-?] +){500}")


def loader_for(content: bytes) -> Any:
    brackets = content.translate(None, _NOT_BRACKETS)
    depths = accumulate(map(_STEPS.__getitem__, brackets), lambda depth, step: max(0, depth + step))
    is_compact = b"- - - " in content or b"? ? ? " in content
    if (len(brackets) > _DEEPEST and max(depths) > _DEEPEST) or (is_compact and _NESTED_LISTS.search(content)):
        raise ValueError("it is nested too deeply")
    return getattr(yaml, "CSafeLoader", yaml.SafeLoader)(content)
