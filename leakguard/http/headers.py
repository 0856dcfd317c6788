"""Filters a response's headers, but for the protocol's own and the credentials that a client must send back."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

Headers = list[tuple[str, str]]
"""Names and values as Latin-1, which gives each byte a character."""

_PROTOCOL = re.compile(
    r"content-(?:type|length|encoding|language|range|md5|digest)|(?:repr-)?digest|etag|date|age|expires"
    r"|last-modified|cache-control|pragma|vary|allow|accept(?:-.+)?|connection|keep-alive|transfer-encoding|upgrade|trailer"
    r"|server|via|alt-svc|retry-after(?:-ms)?|access-control-.+|cross-origin-.+|sec-.+|strict-transport-security"
    r"|(?:referrer|permissions)-policy|x-(?:content-type-options|frame-options|xss-protection|should-retry|accel-buffering)"
    r"|.*rate-?limit.*|traceparent|tracestate|server-timing|cf-ray|nel|idempotency-key"
    r"|.*(?:request|trace|span|correlation)-?id|x-amz-(?:id-2|cf-id|crc32|checksum-.+)|.*-(?:ms|time|version|token-count)"
).fullmatch
_CREDENTIAL = re.compile(
    r".*(?:token|csrf|xsrf|nonce|session|session-?(?:id|key)|signature|signature-input|authenticate|authorization)"
    r"|authentication-info"
).fullmatch
_ALWAYS = re.compile(r"set-cookie2?|content-security-policy.*|report-to|reporting-endpoints").fullmatch
_PERSONAL = re.compile(r"@|%40|\d{3} \d{3}").search
"""No token or id has an address in it, or digits in groups."""
# What a client needs of a URL to reach it and be let in. A signer's name looks like an address, and is signed too.
_NEEDED_IN_URL = re.compile(
    r"((?i:\bhttps?://[\w.-]++(?::\d+)?(?=[/?#>\s]|\Z)|\*=[\w-]+'[\w-]*'"
    r"|(?<=[?&#])(?:x-(?:amz|goog)-credential|googleaccessid)=[^&#>\s]*+"
    r"|(?<=[?&#])(?:sig|signature|se|st|sk(?:oid|tid|[tesv])|x-(?:amz|goog)-[a-z-]+|awsaccesskeyid|key-pair-id|policy|expires"
    r"|code|code_challenge|client_id|state|nonce|ticket|saml(?:request|response)|relaystate|upload_?id|session_?id"
    r"|[a-z_-]*(?:token|cursor))=(?:(?!%40)[\w.~%+/=:-])*+(?=[&#>\s]|\Z)))"
)
_PLACE = "response_headers"


def as_text(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers]


def as_bytes(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]


def filtered(headers: Headers, filter_value: Callable[[Any], Any]) -> Headers:
    """A header is read as a field, so its name counts: `X-Customer-Name` is `customer-name`."""
    fields = {position: _field(*header) for position, header in enumerate(headers) if not _stays(*header)}
    if not fields:
        return headers
    given = {_PLACE: [{name: pieces[0] if len(pieces) == 1 else pieces[::2]} for name, pieces in fields.values()]}
    output = filter_value(given)
    if output is given:
        return headers
    new = dict(zip(fields, output[_PLACE], strict=True))
    return list(_rewritten(headers, fields, new))


def _stays(name: str, value: str) -> bool:
    always, is_needed = _sort_of(name)
    return always or (is_needed and not _PERSONAL(value))


@lru_cache(maxsize=1024)
def _sort_of(name: str) -> tuple[bool, bool]:
    name = name.lower()
    return bool(_ALWAYS(name)), bool(_PROTOCOL(name) or _CREDENTIAL(name))


def _field(name: str, value: str) -> tuple[str, list[str]]:
    """The field's name, and its text in pieces, of which every second one is not to be read."""
    text = value.encode("latin-1", "replace").decode("utf-8", "surrogateescape")
    return name.lower().removeprefix("x-"), _NEEDED_IN_URL.split(text)


def _rewritten(
    headers: Headers, fields: dict[int, tuple[str, list[str]]], new: dict[int, dict[str, Any]]
) -> Iterator[tuple[str, str]]:
    for position, (name, value) in enumerate(headers):
        if position not in fields:
            yield name, value
            continue
        field, pieces = fields[position]
        # A header is dropped if its field was removed, or if its own name holds a finding.
        if (output := new[position].get(field)) is not None:
            if type(output) is list and len(output) == len(pieces[::2]):
                pieces[::2] = map(str, output)
                output = "".join(pieces)
            yield name, _as_value(str(output))


def _as_value(text: str) -> str:
    """A line break in a replacement would end the header."""
    if "\n" in text:
        text = " ".join(text.splitlines())
    return text.strip().encode("utf-8", "surrogateescape").decode("latin-1")
