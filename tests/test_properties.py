import json

import pytest
import regex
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
ATOMS = st.sampled_from([*"aAi0 7-@é", r"\d", r"\w", r"\s", r"\.", ".", "[a-c]", "[^a]", r"\p{L}", "(?:ab|7)", "ı"])
STEPS = st.tuples(ATOMS, st.sampled_from(["", "", "", "?", "+", "{2}", "{1,3}", "*"])).map("".join)
LOOKS = st.sampled_from(["", r"\b", r"(?<!\w)", r"(?![0-9a-z])", "(?<![A-Za-z0-9])", "(?=a)", "^", "$"])
PATTERNS = st.tuples(st.sampled_from(["", "(?i)"]), LOOKS, st.lists(STEPS, min_size=2, max_size=6).map("".join), LOOKS)


def plain(text):
    view = folded(text)
    return view.text if view else text


@given(TEXTS)
def test_the_fast_path_finds_all_that_regex_alone_does(guard, text):
    matcher, text = guard.counter.scanner.matcher, plain(text)
    fast = {span[:3] for span in matcher.find([text], split_json=False).spans.get(0, ())}
    oracle = {(*span, rule) for rule, pattern in matcher.patterns for span in pattern.anywhere(text)}
    assert {span for span in oracle if not matcher.marks.is_blank(text[span[0] : span[1]])} <= fast


@given(PATTERNS.map("".join), st.data())
def test_a_trigger_never_misses_a_users_pattern(source, data):
    pattern = Pattern(source)
    if pattern.trigger is None or regex.search(source, ""):
        return
    prefilter = Prefilter(pattern.trigger.expressions)
    for text in data.draw(st.lists(st.text("aAbi0 7-@é.ı\n", max_size=14), min_size=30, max_size=30)):
        ends = sorted(end - 1 for end, _ in prefilter.scan(text))
        assert (pattern.around(text, ends) if ends else []) == list(pattern.anywhere(text))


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
