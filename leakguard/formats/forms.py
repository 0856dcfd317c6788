"""What a protocol field's value must look like to pass unread. Anything else there is content."""

import base64
import re
import string
from collections.abc import Callable, Iterable
from typing import Any, Final
from urllib.parse import unquote

from mypy_extensions import i64, mypyc_attr

from leakguard.letters import CharSet

_LETTERS: Final = CharSet(string.ascii_letters)
_IN_ID: Final = CharSet(string.ascii_letters + string.digits + "_.:/-")
_IN_BLOB: Final = CharSet(string.ascii_letters + string.digits + "+/_=.-")
_LONGEST_ID: Final = 200
_DATA_URL = re.compile(r"data:[\w/+.-]+;base64,")
# The parameters of Azure's, Amazon's and Google's signed URLs.
_SIGNING = (
    r"(?i:s[eiprstv]|sig|spr|srt|sk(?:oid|tid|[estv])|rsc[a-z]"
    r"|x-(?:amz|goog)-[a-z-]+|expires|signature|policy|key-pair-id|awsaccesskeyid)"
)
_SIGNED_URL = re.compile(rf"https?://[\w.:/-]+\?(?:{_SIGNING}=[\w.:/+=~,;-]*+(?:&|\Z))++").fullmatch
_NUMBERS = frozenset({int, float})
# Above any count, or time in milliseconds, and below a card number.
_LARGEST: Final = 4 * 10**12
_LARGEST_COORDINATE = 100
_LARGEST_ELEMENT = 10**7


def _is_made_of(text: str, chars: CharSet) -> bool:
    """And has a letter, since digits alone could be anyone's number."""
    for index in range(i64(len(text))):
        if not chars.has(ord(text[index])):
            return False
    return any(_LETTERS.has(ord(char)) for char in text)


def is_id(value: Any) -> bool:
    return type(value) is str and len(value) <= _LONGEST_ID and _is_made_of(value, _IN_ID)


def is_number(value: Any) -> bool:
    if type(value) is int:
        return -_LARGEST < value < _LARGEST
    return type(value) is float and abs(value) < _LARGEST


def is_blob(value: Any) -> bool:
    return type(value) is bytes or (type(value) is str and _is_made_of(value, _IN_BLOB))


def is_signed_url(value: Any) -> bool:
    return type(value) is str and _SIGNED_URL(unquote(value)) is not None


def is_grant(value: Any) -> bool:
    """Whether it is a short-lived key that a provider made for the client, alone or with its expiry."""
    members = vars(value) if hasattr(value, "model_dump") else value
    if type(members) is dict and members.keys() <= {"value", "expires_at"} and is_number(members.get("expires_at", 0)):
        value = members.get("value")
    return is_blob(value)


@mypyc_attr(acyclic=True)
class Deferred:
    """A value of a long JSON text, which is parsed only when it is needed."""

    def parsed(self) -> object:
        raise NotImplementedError


def is_vector(value: Any) -> bool:
    if type(value) is not list:
        return is_blob(value)
    return _NUMBERS.issuperset(map(type, value)) and max(value, default=0) < _LARGEST_ELEMENT


def is_embedding(value: list[Any]) -> bool:
    return type(value[0]) is float and is_vector(value) and max(value) < _LARGEST_COORDINATE


def is_media(value: Any) -> bool:
    """Whether it is a file that is not text. Text in base64 is content, which the scanner decodes."""
    if type(value) is str:
        prefix = _DATA_URL.match(value)
        body = value[prefix.end() :] if prefix else value
        if len(body) < 16 or not _is_made_of(body, _IN_BLOB):
            return False
        try:
            value = base64.b64decode(body.rstrip("=") + "==", altchars=b"-_")
        except ValueError:
            return False
    if type(value) is not bytes:
        return False
    try:
        return b"\0" in value or value.decode().startswith("%PDF")
    except UnicodeDecodeError:
        return True


def spelt_by(tokens: Iterable[Any]) -> set[str]:
    """The text that a list of tokens spells, by their text and by their bytes."""
    texts: list[str] = []
    data = bytearray()
    for token in tokens:
        entry = token if isinstance(token, dict) else {"token": token}
        if type(text := entry.get("token") or entry.get("text")) is str:
            texts.append(text)
        if type(numbers := entry.get("bytes")) is list:
            data.extend([number for number in numbers if type(number) is int and 0 <= number < 256])
    return {"".join(texts), data.decode(errors="ignore")} - {""}


FORMS: dict[str, Callable[[Any], bool]] = {
    "id": is_id,
    "number": is_number,
    "integer": lambda value: type(value) is int,
    "blob": is_blob,
    "vector": is_vector,
    "signed-url": is_signed_url,
    "grant": is_grant,
}
