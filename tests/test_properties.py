import json

import pytest
from conftest import CARD, EMAIL
from hypothesis import given
from hypothesis import strategies as st

from leakguard import Guard
from leakguard.policy import load_policy

EXAMPLES = [e for rule in load_policy("default").rules for e in rule.spec.examples.match if isinstance(e, str)]
GLUE = st.text(" \n.,:-_/@+()\"'019aAiIıİéß中\u200b\u00a0４", max_size=4)
TEXTS = st.lists(st.sampled_from(EXAMPLES) | GLUE, max_size=6).map("".join)
KEYS = st.sampled_from(["email", "note", "name", "customer", "age", "value", "key", "address"]) | GLUE
DOCUMENTS = st.recursive(
    TEXTS | st.integers() | st.none() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=6,
)


@pytest.mark.parametrize("name", ["default", "gdpr", "pci"])
def test_filtering_twice_equals_once(name):
    guard = Guard(name)

    @given(DOCUMENTS)
    def check(document):
        once = guard.filter(document).output
        assert guard.filter(once).output == once

    check()


@given(DOCUMENTS, st.sampled_from([EMAIL, CARD]), st.sampled_from(["key", "value", "json"]), st.booleans())
def test_a_planted_value_is_in_no_output_or_finding(guard, document, value, where, as_text):
    planted = [
        document,
        {"key": {value: 1}, "value": f"see {value} ok", "json": json.dumps({"a": [value]})}[where],
    ]
    result = guard.filter(json.dumps(planted) if as_text else planted)
    assert value not in repr([result.output, result, result.removed, result.residual])
    if as_text:
        assert len(json.loads(result.output)) == 2
