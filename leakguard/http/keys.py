"""API keys, stored as hashes in a JSON file of format version 1."""

import secrets
from hashlib import sha256
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal

from pydantic import BaseModel, ValidationError

from leakguard.context import Context
from leakguard.errors import LeakguardError

KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key", "api-key")
KEY_PARAMETER = "key"
"""Gemini's clients may send it in the query."""


class _Entry(BaseModel, extra="forbid"):
    sha256: str
    caller: dict[str, str]
    scope: str


class _File(BaseModel, extra="forbid"):
    version: Literal[1]
    keys: list[_Entry]


class Keys:
    """The file is read again when it changes, so deleting an entry revokes its key."""

    def __init__(self, file: str | PathLike[str]) -> None:
        self._file = Path(file)
        self._stamp: tuple[int, int] | None = None
        self._refresh()

    def context_for(self, key: str) -> Context | None:
        self._refresh()
        return self._contexts.get(_hashed(key))

    def _refresh(self) -> None:
        try:
            status = self._file.stat()
        except OSError as error:
            raise LeakguardError(f"{self._file}: the keys cannot be read: {error.strerror}") from None
        if (stamp := (status.st_mtime_ns, status.st_size)) != self._stamp:
            self._contexts = {key.sha256: Context(caller=key.caller, scope=key.scope) for key in _read(self._file).keys}
            self._stamp = stamp


def add_key(file: Path, caller: dict[str, str], scope: str) -> str:
    key = "lg_" + secrets.token_urlsafe(32)
    stored = _read(file) if file.exists() else _File(version=1, keys=[])
    stored.keys.append(_Entry(sha256=_hashed(key), caller=caller, scope=scope))
    with NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
        draft.write(stored.model_dump_json(indent=2) + "\n")
    Path(draft.name).replace(file)
    return key


def _hashed(key: str) -> str:
    # A key has 256 random bits, so a slow hash would add nothing.
    return sha256(key.encode("utf-8", "replace")).hexdigest()


def _read(file: Path) -> _File:
    try:
        return _File.model_validate_json(file.read_text("utf-8-sig"))
    except ValidationError as error:
        fault = error.errors()[0]
        raise LeakguardError(f"{file}: not a keys file: {'.'.join(map(str, fault['loc']))} {fault['msg']}") from None
    except UnicodeError:
        raise LeakguardError(f"{file}: not UTF-8 text") from None
