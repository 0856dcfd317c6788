"""The actions that need a key: stable pseudonyms, and tokens that can be restored.

Both formats are stored by users, so they never change; a new scheme gets a new tag beside `p1` and `e1`.
"""

import base64
import hmac
import json
import os
import secrets
from pathlib import Path
from typing import Any

from leakguard.context import Context
from leakguard.core.marks import TOKEN
from leakguard.policy import Rule
from leakguard.redact.action import Action

KEY_VARIABLE = "LEAKGUARD_KEY"
_SHORTEST_KEY = 32


def new_key() -> str:
    return secrets.token_urlsafe(32)


def pseudonym(key_env: str = KEY_VARIABLE, key_file: str | None = None) -> Action:
    key = derived_key(key_env, key_file, "pseudonym 1")

    def apply(value: Any, rule: Rule, context: Context) -> str:
        message = json.dumps([context.scope, _canonical(value, rule)], sort_keys=True).encode()
        return _token(rule, "p1", hmac.digest(key, message, "sha256")[:10])

    return Action(apply, strictness=60)


def encrypt(key_env: str = KEY_VARIABLE, key_file: str | None = None) -> Action:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    # AES-SIV needs no nonce, so a value has one token: a stream's deltas and its final text agree.
    cipher = AESSIV(derived_key(key_env, key_file, "encrypt 1"))

    def bound_to(name: str, context: Context) -> list[bytes]:
        return [json.dumps([name, context.scope]).encode()]

    def apply(value: Any, rule: Rule, context: Context) -> str:
        plain = json.dumps(value, separators=(",", ":")).encode()
        return _token(rule, "e1", cipher.encrypt(plain, bound_to(rule.placeholder[1:-1], context)))

    def restore(token: str, context: Context) -> Any:
        parts = TOKEN.fullmatch(token)
        assert parts
        name, _, body = parts.groups()
        try:
            sealed = base64.b32decode(body + "=" * (-len(body) % 8), casefold=True)
            return json.loads(cipher.decrypt(sealed, bound_to(name, context)))
        except (InvalidTag, ValueError):
            return None

    return Action(apply, strictness=40, restore=restore)


def derived_key(variable: str, file: str | None, purpose: str) -> bytes:
    """One secret serves every action, but no two use the same key."""
    if file is None:
        secret, source = os.environ.get(variable, "").encode(), f"the environment variable {variable}"
    else:
        secret, source = Path(file).read_text("utf-8-sig").encode(), f"the file {file}"
    if len(secret.strip()) < _SHORTEST_KEY:
        problem = f"holds fewer than {_SHORTEST_KEY} characters" if secret.strip() else "holds no key"
        raise ValueError(f"{source} {problem}; `leakguard key` makes one")
    return hmac.digest(secret.strip(), f"leakguard {purpose}".encode(), "sha512")


def _canonical(value: Any, rule: Rule) -> Any:
    """Case and grouping do not make a new pseudonym, except in a credential, where they matter."""
    if isinstance(value, dict | list):
        return value
    text = str(value)
    if rule.category == "access":
        return text
    if "@" in text or rule.category == "device":
        return text.casefold().strip()
    return "".join(char for char in text.casefold() if char not in " ()-")


def _token(rule: Rule, scheme: str, body: bytes) -> str:
    return f"{rule.placeholder[:-1]}_{scheme}_{base64.b32encode(body).decode().rstrip('=').lower()}]"
