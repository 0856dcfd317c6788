"""The core finds exactly what the oracle does, so none of its shortcuts hides anything."""

import json

import oracle
import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from leakguard import Guard
from leakguard.core.automaton import Automaton
from leakguard.core.expressions import Form
from leakguard.core.jsontext import region_at
from leakguard.core.scanner import Scanner
from leakguard.core.vocabulary import Vocabulary
from leakguard.policy import load_policy
from leakguard.policy.compiled import Rule

RULES = load_policy("default").rules
EXAMPLES = [e for rule in RULES for e in rule.spec.examples.match if isinstance(e, str) and "\\" not in e]
NAMES = sorted({name for rule in RULES for tier in oracle.TIERS for name in getattr(rule.spec, tier)})
COMMON_NAMES = [
    "password",
    "phone",
    "name",
    "email",
    "first name",
    "pin",
    "ssn",
    "age",
    "call me",
    "api key",
    "dob",
    "tel",
]
VALUES = ["hunter2", "Tr0ut-Lake9", "Ines Varga", "Ekwall", "4821", "467 3395", "1984-03-07", "X4410927", "ann@fen.org"]
VALUES += [
    "25 Koskikatu",
    "k7Qm2vR9pL",
    "sunflower",
    "None",
    "<your-key>",
    "41",
    "the 14th of March, 1987",
    "ines.varga",
]
LINKS = [
    ": ",
    ":",
    "=",
    " = ",
    '": ',
    "'] = ",
    ":** ",
    "**: ",
    " | ",
    "\t",
    " => ",
    "::",
    " == ",
    ". ",
    " #",
    " ",
    "  ",
]
LINKS += [
    " is ",
    " was now ",
    ", which is ",
    " no. ",
    " number: ",
    " as ",
    ", ",
    " - ",
    " (home): ",
    " (",
    ":\n",
    "**\n",
]
LINKS += [
    ":\n\n- ",
    " for you is ",
    " of Mr. Lee's account is: ",
    " for a and b is ",
    " that we have: ",
    ">",
    ' a="b">',
]
WRAPPINGS = ["{}", "{}", "{}", '"{}"', "'{}'", "`{}`", "**{}**", "({})", "#{}", "{}</a>", "“{}”"]
STYLES = [
    str,
    str,
    str.title,
    str.upper,
    lambda name: name.replace(" ", "_"),
    lambda name: name.title().replace(" ", ""),
]
STYLES += [lambda name: name.replace(" ", "-"), oracle.letters, lambda name: name.replace("e", "é")]
PREFIXES = ["", "", "", "my ", "spouse_", "user.", "x", "DB", "2", "max-", "<", "**", "é"]

names = st.builds(
    lambda prefix, name, style: prefix + style(name),
    st.sampled_from(PREFIXES),
    st.sampled_from(NAMES) | st.sampled_from(COMMON_NAMES),
    st.sampled_from(STYLES),
)
values = st.builds(str.format, st.sampled_from(WRAPPINGS), st.sampled_from(VALUES))
pairs = st.tuples(names, st.sampled_from(LINKS), values).map("".join)
glue = st.text(" \n.,:-_/@+()\"'019aAiIıİéß中\x01", max_size=3)


@st.composite
def tables(draw):
    delimiter = draw(st.sampled_from([",", ", ", ";", "\t", "|", " | "]))
    headers = st.tuples(names, st.sampled_from(["", "", "s", "2", " 2", "Value", "_raw", " (work)"])).map("".join)
    lines = [draw(st.lists(headers | st.sampled_from(["Id", "Note", "", "#", "a b c d e"]), min_size=2, max_size=4))]
    lines += [["---"] * len(lines[0])] * draw(st.booleans())
    lines += draw(st.lists(st.lists(values | names, min_size=1, max_size=4), min_size=1, max_size=3))
    edge = "|" * ("|" in delimiter and draw(st.booleans()))
    lines.insert(draw(st.integers(2, 6)), [" "] * draw(st.integers(0, 1)))
    return draw(st.sampled_from(["\n", "\r\n"])).join(edge + delimiter.join(cells) + edge for cells in lines)


def found_by(scanner, text):
    found = scanner.matcher.find(text, False)
    return found, {(span.start, span.end, span.rule.id) for span in found.spans} if found else set()


@pytest.fixture(scope="module", params=["filter", "count"])
def check(request, guard):
    scanner = guard.redactor.scanner if request.param == "filter" else guard.counter.scanner
    slow = oracle.Oracle(guard, scanner.weights)

    def check(text):
        found, spans = found_by(scanner, text)
        # The oracle decodes nothing.
        assert spans >= slow.spans(text) if found and found.is_respelt else spans == slow.spans(text)

    return check


@given(st.lists(st.sampled_from(EXAMPLES) | glue, max_size=6).map("".join))
def test_patterns(check, text):
    check(text)


@settings(max_examples=400)
@given(
    st.lists(st.tuples(pairs, st.sampled_from(["", " ", ". ", "\n", ", ", " and "])).map("".join), max_size=3).map(
        "".join
    )
)
@example("The password for you is hunter2")
def test_labels(check, text):
    check(text)


@settings(max_examples=300)
@given(st.lists(tables() | pairs, max_size=3).map("\n".join))
@example("Emails,Phone2\nann@fen.org,467 3395")
def test_tables(check, text):
    check(text)


def test_every_name_in_every_style(check):
    for name in NAMES:
        check("\n\n".join(f'{style(name)}: "4821"' for style in [*STYLES[1:], lambda name: f"x{name.title()}"]))


ATOMS = [
    *"aAi0 7-@é’ı\x01",
    r"\d",
    r"\w",
    r"\s",
    r"\.",
    ".",
    "[a-c]",
    "[^a]",
    r"\p{L}",
    "(?:ab|7)",
    r"(?:\w+ |-)",
    "[a-z]",
]
REPEATS = ["", "", "", "?", "+", "{2}", "{1,3}", "*", "{0,20}", "+?", "++"]
LOOKS = [
    r"\b",
    r"\B",
    r"(?<!\w)",
    r"(?![0-9a-z])",
    "(?<![A-Za-z0-9])",
    "(?=a)",
    r"(?=\S*\d)",
    "(?<=a |7)",
    "(?!a b)",
    "^",
    "$",
]
steps = st.tuples(st.sampled_from(ATOMS), st.sampled_from(REPEATS)).map("".join) | st.sampled_from(LOOKS)
branches = st.lists(st.lists(steps, min_size=1, max_size=6).map("".join), min_size=1, max_size=2).map("|".join)
patterns = st.tuples(st.sampled_from(["", "(?i)", "(?m)", "(?s)"]), branches).map("".join)
texts = st.lists(st.text("aaAbi0 77-@é’.ı\n\x01\x02", max_size=14), min_size=25, max_size=25)


@settings(max_examples=300)
@given(patterns, texts)
def test_a_users_pattern(guard, source, texts):
    email = guard.policy.rule("email")
    spec = email.spec.model_copy(update={"patterns": [source], "labels": [], "fields": []})
    rule = Rule("own", email.kind, None, "[OWN]", False, spec, email.origin)
    scanner, form = (
        Scanner(guard.policy, {rule: 0}, Vocabulary([]), guard.registry, counts=False),
        Form(source, Automaton()),
    )
    for text in texts:
        assert found_by(scanner, text)[1] == {(start, end, "own") for start, end, _ in oracle.matches(rule, text, {})}
        for start in range(len(text)):
            match = regex.compile(source).match(text, start)
            assert form.end_of_match(text, start) == (match.end() if match else -1)


@given(
    st.lists(
        st.sampled_from(["kx", "KX", "88", "204", "88204", "8", "x", "Zoë", " ", " ", "-", ". ", "_", "é"]), max_size=16
    )
)
@example(["KX", "-", "88", " ", "204"])
def test_copies(guard, pieces):
    known, text = guard.redactor.scanner.knowing(), "".join([*pieces[:8], "kx", *pieces[8:10], "88204", *pieces[10:]])
    known.learn_secret("KX-88204", guard.policy.rule("known-value"))
    assert {(span.start, span.end) for span in known.find(text)} == oracle.copies("KX-88204", text)


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(st.characters(), max_size=6)
documents = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner), max_leaves=8
)


@given(documents, st.booleans(), st.sampled_from([None, 1]))
def test_json_is_read_as_the_standard_parser_reads_it(document, is_ascii, indent):
    text = json.dumps([document], ensure_ascii=is_ascii, indent=indent)
    region = region_at(text + " and so on", 0)
    assert (region.value, region.end) == (json.loads(text), len(text))


@pytest.mark.parametrize("name", ["default", "gdpr"])
def test_a_stream_gives_what_the_whole_does(name):
    guard = Guard(name)

    @settings(max_examples=300)
    @given(st.lists(tables() | pairs | st.sampled_from(EXAMPLES), max_size=3).map("\n".join), st.integers(1, 9))
    def check(text, size):
        stream, whole = guard.text_stream(), guard.filter(text)
        streamed = "".join(stream.iterate(text[start : start + size] for start in range(0, len(text), size)))
        assert streamed == "".join(guard.text_stream().iterate([text]))
        # A copy that stood before its original has left, and is counted.
        assert streamed == whole.output or len(stream.result.residual) > len(whole.residual)

    check()
