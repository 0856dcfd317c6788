"""What a body is, whatever its headers say, and what its headers may hold. Through the transport."""

import gzip
import json
import zlib

import brotli
import httpx
import providers as p
import pytest
from conftest import EMAIL

from leakguard import Guard
from leakguard.transport import http_client

TEXT, FILTERED = f"Café: write to {EMAIL} soon.", "Café: write to [EMAIL] soon."


@pytest.fixture(scope="module")
def served(guard):
    replies = []

    def get(body, content_type="text/plain", status=200, headers=(), client=None):
        replies.append((status, {"content-type": content_type, **dict(headers)}, body))
        return (client or usual).get(url)

    with p.serving(lambda request: replies.pop()) as url, http_client(guard, library="httpx") as usual:
        yield get


@pytest.fixture(params=["whole", "chunked"])
def sent(request):
    return (lambda body: body) if request.param == "whole" else (lambda body: p.pieces(body, 3))


@pytest.mark.parametrize("content_type", ["application/yaml", "text/plain", "text/event-stream"])
@pytest.mark.parametrize(
    "text",
    [
        "data:\n  owner: {}\n  size: 3\n",
        "id: 7\nevent: login\nby: {}\n",
        "data: 3\n\nowner: {}\nsize: 4",
        "data: |\n  Write to {}\n\n  Thanks\n",
        ": a heading\n\nWrite to {}",
        '"Hello," said {}.\n"Yes."\n',
    ],
)
def test_what_only_starts_like_events_keeps_its_form(served, sent, content_type, text):
    assert served(sent(text.format(EMAIL).encode()), content_type).text == text.format("[EMAIL]")


@pytest.mark.parametrize(
    ("content_type", "charset", "head"),
    [
        ("text/html", "cp1252", '<meta charset="windows-1252">€'),
        ("text/html", "shift_jis", '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">表'),
        ("application/xml", "latin-1", '<?xml version="1.0" encoding="ISO-8859-1"?>'),
        ("application/json; charset=utf8mb4", "utf-8", ""),
        ("application/json; charset=utf-16", "utf-8", ""),
        ("text/plain; charset=utf-32", "latin-1", ""),
        ("text/plain; charset=utf-8", "latin-1", ""),
        ("text/plain; charset=iso-8859-1", "utf-8", ""),
        ("text/csv; charset=koi8-r", "koi8-r", "Почта "),
        ("text/plain", "utf-16", ""),
        ("application/json", "utf-16-be", ""),
        ("audio/mpeg", "utf-8", ""),
        ("audio/mpeg", "latin-1", ""),
        ("image/png", "utf-16", ""),
        ("application/pdf", "utf-8", ""),
        ("text/event-stream; charset=iso-8859-1", "latin-1", "data: "),
    ],
)
def test_text_is_read_and_keeps_its_charset(served, sent, content_type, charset, head):
    def encoded(text):
        return (head + text).encode(charset, "ignore")

    assert served(sent(encoded(TEXT)), content_type).content == encoded(FILTERED)
    assert served(sent(encoded("Café au lait, please")), content_type).content == encoded("Café au lait, please")


@pytest.mark.parametrize(
    "body", [b"ID3\x04\0\0" + EMAIL.encode(), b"\xff\xfe\x90\x64" * 300, bytes(range(130, 255)) * 9]
)
def test_media_passes_unread_and_other_files_do_not(served, sent, body):
    assert served(sent(body), "audio/mpeg").content == body
    assert served(sent(body), "application/zip").status_code == 424


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("deflate", zlib.compress),
        ("deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("gzip, br", lambda body: brotli.compress(gzip.compress(body))),
        ("identity, GZIP", gzip.compress),
    ],
)
def test_codings(served, sent, coding, compress):
    for text, expected in ((TEXT, FILTERED), ("Fine", "Fine")):
        body = compress(json.dumps([text]).encode())
        assert served(sent(body), "application/json", headers={"content-encoding": coding}).json() == [expected]


def test_odd_bodies_that_are_still_text(served, sent):
    damaged = "card 4111\xa01111\xa01111\xa01111, josé@fen.org ".encode() + b"\xff"
    assert served(sent(damaged)).content == b"card [CARD], [EMAIL] \xff"
    assert served(sent("请写信".encode("utf-16-le")), "text/plain; charset=utf-16-le").text == "请写信"
    padded = gzip.compress(TEXT.encode()) + bytes(9)
    assert served(sent(padded), headers={"content-encoding": "gzip"}).text == FILTERED


def test_a_damaged_coding_is_named(served):
    reply = served(b"plain", headers={"content-encoding": "gzip"})
    assert (reply.status_code, "Content-Encoding" in reply.text) == (424, True)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("location", "/u?email=ann%40fen.org&page=2", "/u?email=[EMAIL]&page=2"),
        ("location", f"http://8.8.8.8/a?to={EMAIL}&sig={p.OPAQUE}", f"http://8.8.8.8/a?to=[EMAIL]&sig={p.OPAQUE}"),
        ("location", f"/cb?state={EMAIL}", "/cb?state=[EMAIL]"),
        ("link", f"</u/{EMAIL}>; rel=author", "</u/[EMAIL]>; rel=author"),
        ("content-disposition", f'attachment; filename="for {EMAIL}"', 'attachment; filename="for [EMAIL]"'),
        ("content-disposition", "inline; filename*=UTF-8''ann%40fen.org", "inline; filename*=UTF-8''[EMAIL]"),
        ("www-authenticate", 'Bearer error="4111 1111 1111 1111"', 'Bearer error="[CARD]"'),
        ("X-Customer-Name", "Inés Varga", "[NAME]"),
        ("x-note", "café 415-555-0142", "café [PHONE]"),
        ("x-debug", "ghp_" + "0" * 36, "[KEY]"),
        ("x-request-id", EMAIL, "[EMAIL]"),
    ],
)
def test_personal_data_in_a_header_is_filtered(served, name, value, expected):
    for body, content_type in ((b"ok", "text/plain"), ([b"data: a\n\n"] * 2, p.SSE), (b"\x89PNG\0", "image/png")):
        assert served(body, content_type, headers={name: value}).headers[name] == expected


def test_the_protocols_headers_and_what_a_client_sends_back_stay(served):
    signed = f"X-Goog-Credential=a%40b.iam.gserviceaccount.com%2F2027&X-Goog-Signature={p.OPAQUE}"
    headers = {
        "set-cookie": f"sessionid={p.OPAQUE}; user={EMAIL}",
        "x-csrf-token": p.OPAQUE,
        "mcp-session-id": p.OPAQUE,
        "www-authenticate": f'Digest nonce="{p.OPAQUE}"',
        "location": f"https://files.test/a.png?{signed}",
        "content-location": f"/callback?code={p.OPAQUE}&access_token={p.OPAQUE}",
        "x-request-id": "4111111111111111",
        "x-ratelimit-reset": "4155550142",
        "etag": '"4111111111111111"',
    }
    assert headers.items() <= served(b"ok", headers=headers).headers.items()


def test_headers_share_the_bodys_values_and_the_policys_actions(served, policy):
    named = {"content-disposition": "attachment; filename=Ekwall.json"}
    reply = served(b'{"surname": "Ekwall"}', "application/json", headers=named)
    assert reply.headers["content-disposition"] == "attachment; filename=[NAME].json"
    with http_client(Guard(policy("filter: {email: remove, phone: block}")), library="httpx") as client:
        assert "x-email" not in served(b"ok", headers={"x-email": EMAIL}, client=client).headers
        assert served(b"ok", headers={"x-phone": "415-555-0142"}, client=client).status_code == 403


def test_no_option_of_the_client_goes_round_the_guard(guard):
    with p.serving(lambda request: (200, {"content-type": "text/plain"}, f"{request.path} {EMAIL}".encode())) as url:
        for library, options, path in [
            ("httpx", {"proxy": url}, f"{url}/a"),
            ("httpx2", {"proxy": url, "verify": False, "trust_env": False}, f"{url}/a"),
            ("httpx", {"mounts": {"http://": httpx.HTTPTransport(proxy=url)}}, f"{url}/a"),
            ("httpx", {"proxy": url, "mounts": {"all://127.0.0.1": None}}, "/a"),
            ("httpx", {"transport": httpx.HTTPTransport(retries=1)}, "/a"),
        ]:
            with http_client(guard, library=library, **options) as client:
                assert client.get(f"{url}/a").text == f"{path} [EMAIL]"


def test_a_switch_of_protocols_is_refused(guard):
    upgrade = httpx.MockTransport(lambda request: httpx.Response(101, extensions={"network_stream": object()}))
    reply = http_client(guard, library="httpx", transport=upgrade).get("http://127.0.0.1/")
    assert (reply.status_code, reply.extensions) == (424, {})
