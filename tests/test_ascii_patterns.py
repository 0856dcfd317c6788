"""The catalogue's patterns run on `re` where the text is ASCII. That has to be safe, and change no match."""

import itertools

import regex
from hypothesis import example, given
from hypothesis import strategies as st
from test_oracle import EXAMPLES, VALUES

from leakguard import Guard
from leakguard.core.ascii_patterns import for_ascii
from leakguard.core.folding import fold_pattern
from leakguard.core.regex_tree import Chars, Choice, Look, Repeat, parse


def catalogue_patterns():
    policy = Guard().policy
    own = {
        source for rule in policy.rules for source in (rule.spec.value, rule.spec.entry, *rule.spec.patterns) if source
    }
    return sorted(fold_pattern(source) for source in own | {policy.terms["id"], policy.terms["any-entry"]})


PATTERNS = [source for source in catalogue_patterns() if for_ascii(source)]


def loops_in(node):
    if isinstance(node, Repeat):
        return [node] * (node.most > 8) + loops_in(node.node)
    if isinstance(node, Look):
        return loops_in(node.reads) if node.reads else []
    return (
        []
        if isinstance(node, Chars)
        else [loop for inner in itertools.chain(*node.branches) for loop in loops_in(inner)]
    )


def is_exponential(source):
    return any(map(reads_a_text_in_many_ways, loops_in(parse(source))))


def reads_a_text_in_many_ways(loop):
    """Whether two different paths lead from a step back to it over one text, which makes backtracking exponential."""
    reads, follows = [], {}

    def add(node):
        """Its first steps, its last ones, and whether it can be empty."""
        if isinstance(node, Chars):
            reads.append(node.possible & (1 << 128) - 1)
            follows[len(reads) - 1] = []
            return [len(reads) - 1], [len(reads) - 1], False
        if isinstance(node, Look):
            return [], [], True
        if isinstance(node, Choice):
            firsts, lasts, empties = zip(*map(in_a_row, node.branches), strict=True)
            return list(itertools.chain(*firsts)), list(itertools.chain(*lasts)), any(empties)
        if node.most <= 8:
            first, last, is_empty = in_a_row([node.node] * node.most)
            return first, last, is_empty or node.least == 0
        first, last, is_empty = add(node.node)
        for step in last:
            follows[step] += first
        return first, last, is_empty or node.least == 0

    def in_a_row(nodes):
        firsts, lasts, is_empty = [], [], True
        for first, last, can_be_empty in map(add, nodes):
            for step in lasts:
                follows[step] += first
            firsts, lasts = firsts + first * is_empty, last + lasts * can_be_empty
            is_empty &= can_be_empty
        return firsts, lasts, is_empty

    add(loop)
    for step in follows:
        seen, pending = set(), [(step, step, False)]
        while pending:
            left, right, have_parted = pending.pop()
            for (m, one), (n, other) in itertools.product(enumerate(follows[left]), enumerate(follows[right])):
                state = one, other, have_parted or m != n
                if reads[one] & reads[other] and state not in seen:
                    seen.add(state)
                    pending.append(state)
        if (step, step, True) in seen:
            return True
    return False


def test_no_pattern_that_runs_without_a_time_limit_can_backtrack_exponentially():
    assert all(map(is_exponential, ["(?:a+)+b", "(?:[ab]|b)*c", "x(?=(?:-?x+)*y)"]))
    assert not list(filter(is_exponential, PATTERNS))


DEFINING = {source: regex.compile(source) for source in PATTERNS}
WORDS = [word for text in VALUES + EXAMPLES for word in (text, *text.split()) if word.isascii()]


@given(st.lists(st.sampled_from(WORDS) | st.text(st.characters(codec="ascii"), max_size=4), max_size=4).map("".join))
@example("\n".join(filter(str.isascii, EXAMPLES)))
def test_the_two_engines_agree_on_ascii(text):
    for source in PATTERNS:
        quick, defining = (engine.finditer(text) for engine in (for_ascii(source), DEFINING[source]))
        assert [(one.span(), one.groupdict()) for one in quick] == [(one.span(), one.groupdict()) for one in defining]
