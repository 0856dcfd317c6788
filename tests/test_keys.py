import json

import pytest
from conftest import EMAIL

from leakguard import Context, Guard

pytestmark = pytest.mark.usefixtures("key")
ONE, OTHER = Context(scope="tenant-1"), Context(scope="tenant-2")


def test_a_pseudonym_is_stable_within_a_scope_and_key(policy, monkeypatch):
    path = policy("filter: {email: pseudonym}")
    guard = Guard(path)
    result = guard.filter(EMAIL, ONE)
    assert result.output == guard.filter(EMAIL.upper(), ONE).output == guard.filter(result.output, ONE).output
    assert result.output != guard.filter(EMAIL, OTHER).output
    assert result.residual == []
    monkeypatch.setenv("LEAKGUARD_KEY", "1" * 32)
    assert result.output != Guard(path).filter(EMAIL, ONE).output


@pytest.mark.parametrize(
    "response",
    [
        f"to {EMAIL}.",
        {"ssn": 78051120, "address": {"street": "Mill"}, EMAIL: 1},
        json.dumps({"password": 'a"b'}),
    ],
)
def test_encrypt_is_undone_only_in_its_own_scope(policy, response):
    guard = Guard(policy("filter: {secret: encrypt}"))
    sealed = guard.filter(response, ONE).output
    assert sealed != response
    assert guard.restore(sealed, ONE) == response
    assert guard.restore(sealed, OTHER) == sealed


def test_an_altered_token_is_not_restored(policy):
    guard = Guard(policy("filter: {secret: encrypt}"))
    altered = guard.filter(EMAIL).output.replace("[EMAIL_", "[PHONE_")
    assert guard.restore(altered) == altered


def test_tokens_of_format_1_never_change(policy):
    assert Guard(policy("filter: {email: pseudonym}")).filter(EMAIL, ONE).output == "[EMAIL_p1_wbe2xza5mbokjkel]"
    assert (
        Guard(policy("filter: {email: encrypt}")).restore(
            "[EMAIL_e1_envsafi3qh4dhkwgnpkvg6movec363bkukxew5rvvbaisdumkw4zyvfdlrfr76rt2y]", ONE
        )
        == EMAIL
    )
