"""What the core should find in a text, worked out the slow and plain way: every rule is tried at every place.

It has no hash, sieve, automaton or quick test, and takes nothing from the core.
"""

import itertools
import unicodedata

import regex

from leakguard.policy.rules import embeddable

WORD = regex.compile(r"\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+")
NEUTRAL = {"value", "values", "raw", "plain", "plaintext", "str", "string", "list", "formatted"}
TIERS = ("fields", "labels", "hints", "unless")
ASIDE = r"[ ]?\([^()\n]{1,30}\)"
SEPARATOR = regex.compile(
    rf"""(?x)(?:{ASIDE})?+(?:["']\]?|\](?=[ ]?=)|[ ]?[.\#])?+[*_`]{{0,3}}+[ ]{{0,40}}+
    (?:(?::=|=>|:(?![:/])|=(?![=~])|\|(?!\|)|\t)(?:[*_]{{1,3}}+(?=[ \t\r\n]))?[ \t]{{0,40}}
    |(?:[ ]?\w{{1,20}}="[^"<>\n]{{0,40}}"){{0,3}}+>(?=[^<>\n]{{1,200}}</))"""
)
ENCLOSED = regex.compile(
    r"""[bruf]?(?:"(?P<value>[^"\\\n]{1,200})"|'(?P<value>[^'"\\\n]{1,200})'|`(?P<value>[^`"\n]{1,200})`)"""
    r"|(?<=>)(?=[^<>\n]{1,200}</)[ ]*+(?P<value>[^<>\n]*?)[ ]*</"
)
LINES = r"[ \t]*+(?:\r?\n[ \t]*+){0,2}+"
GAP = regex.compile(
    rf"[ ]?(?:(?P<colon>:)|,)[*_]{{0,3}}+{LINES}(?:[-*][ ])?|[ ][-—][ ]|(?<=[*_]){LINES}(?<=\n)|[ ]{{1,3}}|(?=#)"
)
OPENERS = regex.compile(r"""([*_]{0,3})([`"'“‘„«(<]?)(#?)""")
RULER = regex.compile(r"(?=.*-)[-|: \t\r]+")
HEADER = regex.compile(r"(?!(?:.* ){4})[\p{L}_][\w .'’/#()-]{0,60}|#|")


def letters(text):
    decomposed = unicodedata.normalize("NFKD", text).translate(str.maketrans("łŁıøØđĐ", "lLioOdD"))
    return "".join(char for char in decomposed.casefold() if char.isalnum())


def words(name):
    return [letters(word) for word in WORD.findall(name)]


def stems(parts):
    while len(parts) > 1 and (parts[-1].isdigit() or parts[-1] in NEUTRAL):
        parts = parts[:-1]
        yield parts
    for ending in ("s", "es"):
        if parts and len(parts[-1]) > 2 and parts[-1].endswith(ending):
            yield [*parts[:-1], parts[-1].removesuffix(ending)]


def matches(rule, text, validators):
    """Of a rule's `patterns`."""
    for source in rule.spec.patterns:
        position = 0
        while match := regex.compile(source).search(text, position):
            start, end = match.span("value") if match.groupdict().get("value") is not None else match.span()
            is_valid = not rule.spec.validator or validators[rule.spec.validator](text[start:end])
            if start < end and has_context(rule, text, start, end) and is_valid:
                yield start, end, "<value>" in source
                position = max(match.end(), match.start() + 1)
            else:
                position = match.start() + 1
            if position > len(text):
                break


def has_context(rule, text, start, end):
    patterns = [rf"(?i)(?<!\p{{Latin}}){regex.escape(word)}(?:e?s)?(?!\p{{Latin}})" for word in rule.spec.context]
    found = [word for pattern in patterns for word in regex.finditer(pattern, text)]
    return not patterns or any(start - 48 <= word.start() and word.end() <= end + 48 for word in found)


def needs_company(rule, tier):
    return tier == "fields" and bool(rule.spec.parents or rule.spec.beside)


class Oracle:
    def __init__(self, guard, active):
        self.terms, self.active = guard.policy.terms, active
        self.validators = guard.registry.provided("validators")
        self.names, self.last_words = {}, {}
        for rule, tier in itertools.product(guard.policy.rules, TIERS):
            for written in getattr(rule.spec, tier):
                for parts in words(written), words(written.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")):
                    self.names.setdefault("".join(parts), {})[rule, tier] = None
                    self.last_words.setdefault("".join(parts), set()).update(
                        "".join(parts[n:]) for n in range(len(parts))
                    )

    def spans(self, text):
        found = {
            (start, end, rule.id)
            for rule in self.active
            for start, end, is_narrowed in matches(rule, text, self.validators)
            if not (is_narrowed and self.is_blank(text[start:end]))
        }
        pairs = [*self.labelled(text), *self.in_tables(text)]
        return found | {(start, end, rule.id) for start, end, rule in pairs if not self.is_blank(text[start:end])}

    def is_blank(self, value):
        return regex.fullmatch(self.terms["stand-in"], value, regex.IGNORECASE)

    def meanings(self, names):
        """Given the names that some words end in, the longest first, and whether each is whole."""
        found, settled = [], set()
        for name, is_whole in names:
            earlier = set(settled)
            for rule, tier in self.names.get(name, ()):
                if rule in earlier or (rule.built_in and rule.kind in earlier) or (tier == "fields" and not is_whole):
                    continue
                found += [(rule, tier)] * (tier != "unless")
                settled |= set() if needs_company(rule, tier) else {rule}
                settled |= {rule.kind} if rule.built_in and tier == "labels" else set()
        return found

    def forms(self, rule):
        value = rule.spec.value or self.terms["id"]
        return [
            regex.compile(embeddable(one))
            for one in (rule.spec.entry or rule.spec.value or self.terms["any-entry"], value)
        ]

    def labelled(self, text):
        for end in (run.end() for run in regex.finditer(r"[\p{L}\p{N}\p{M}]+", text)):
            for rule, tier in self.meanings(self.names_before(text, end)):
                if rule in self.active and not needs_company(rule, tier):
                    yield from itertools.islice(self.values(text, end, rule, tier == "hints"), 1)

    def names_before(self, text, end):
        phrase = regex.compile(r"(?r)(?:[\p{L}\p{N}]+(?:[_'’/-]{1,3}|[_'’/-]{0,2}[ .]))*[\p{L}\p{N}]+").match(
            text, 0, end
        )
        last_word = letters(regex.search(r"[\p{L}\p{N}]+$", phrase[0])[0])
        for word in WORD.finditer(text, phrase.start(), end):
            name, before = letters(text[word.start() : end]), text[: word.start()]
            if last_word.endswith(name) or last_word in self.last_words.get(name, ()):
                yield name, not before.rstrip("_'’/-")[-1:].isalnum()

    def values(self, text, name_end, rule, is_hint):
        separator = SEPARATOR.match(text, name_end)
        if separator and not is_hint and (enclosed := ENCLOSED.match(text, separator.end())):
            yield *enclosed.span("value"), rule
        entry, value = self.forms(rule)
        links = [(separator.end(), "separator")] if separator else []
        links += [*self.short_links(text, name_end), *([] if is_hint else self.long_links(text, name_end))]
        tried = set()
        for position, link in links:
            openers = OPENERS.match(text, position)
            for start in [
                one for one in (openers.end(3), openers.end(2), openers.end(1), position) if one not in tried
            ]:
                tried.add(start)
                for form in [entry, value] if link == "separator" and not is_hint else [value]:
                    match = form.match(text, start)
                    is_weak = (link == "mention" or openers[2] == "(") and rule.built_in and rule.kind == "secret"
                    if match and match[0] and not (is_weak and is_plain_words(match[0])):
                        yield *match.span(), rule

    def phrase(self, term):
        listed = sorted((one.strip() for one in self.terms[term].split("|")), key=len, reverse=True)
        return (
            "[ ](?>"
            + "|".join(rf"(?i:{regex.escape(one)})" + r"(?![^\W_])" * one[-1].isalnum() for one in listed)
            + ")"
        )

    def short_links(self, text, name_end):
        numbers = [self.phrase("number-words") + "[*_]{0,3}+", ""]
        verbs = [
            (rf",?(?:{self.phrase('relative-words')})?+{self.phrase(term)}{filler}", link)
            for term, link in (("stating-words", "statement"), ("weaker-words", "mention"))
            for filler in (self.phrase("filler-words"), "")
        ]
        for aside, number, (verb, link) in itertools.product([ASIDE, ""], numbers, [*verbs, ("", "mention")]):
            lead = regex.compile(rf"(?:(?<=\b\w{{1,4}})\.)?+{aside}[*_`\"']{{0,3}}+{number}{verb}").match(
                text, name_end
            )
            if lead and (gap := GAP.match(text, lead.end())):
                yield gap.end(), "statement" if gap["colon"] else link

    def long_links(self, text, name_end):
        word = rf"(?!{self.phrase('conjunctions')})[ ](?>\p{{Lu}}\p{{Ll}}?\.|[\p{{L}}'’-]{{1,20}})"
        for count in range(9):
            clause = rf"[*_]{{0,3}},?{self.phrase('clause-starts')}(?:{word}){{{count}}}"
            if link := regex.compile(rf"{clause}(?:{self.phrase('clause-ends')}[:,]?|:)[ ]").match(text, name_end):
                yield link.end(), "clause"

    def in_tables(self, text):
        lines, number = [line.span() for line in regex.finditer(r"(?m)^.*", text)], 0
        while number + 1 < len(lines):
            heading, below = (text[start:end] for start, end in lines[number : number + 2])
            delimiter = max("|\t;,", key=heading.count)
            headers = [text[start:end] for start, end in cells(text, *lines[number], delimiter)]
            columns = [self.of_header(header, headers) for header in headers]
            has_ruler = delimiter == "|" in heading and RULER.fullmatch(below)
            least = 2 if delimiter == "|" and sum(map(bool, headers)) == 2 else 1
            is_closed = delimiter == "|" or headers[-1] or (len(headers) > 2 and f"{delimiter} " not in heading)
            is_plain = all(map(HEADER.fullmatch, headers)) and is_closed
            number += 1
            if not (has_ruler or (delimiter in heading and is_plain and sum(map(bool, columns)) >= least)):
                continue
            number += bool(has_ruler)
            while number < len(lines):
                is_after_gap = delimiter != "|" and not text[slice(*lines[number])].strip() and number + 1 < len(lines)
                number += is_after_gap
                row, is_tight = (
                    cells(text, *lines[number], delimiter),
                    f"{delimiter} " not in text[slice(*lines[number])],
                )
                if len(row) < 2 or (is_after_gap and not (is_tight and len(row) == len(headers))):
                    break
                if not any(columns) and number + 1 < len(lines) and RULER.fullmatch(text, *lines[number + 1]):
                    break
                if delimiter != "|" and abs(len(row) - len(headers)) > 1:
                    break
                number += 1
                yield from self.in_row(text, row, columns)

    def in_row(self, text, row, columns):
        for (start, end), meanings in zip(row, columns, strict=False):
            for rule, tier in meanings:
                if any(form.match(text[start:end]) for form in self.forms(rule)[tier == "hints" :]):
                    yield start, end, rule

    def of_header(self, header, headers):
        def endings(parts):
            return ["".join(parts[first:]) for first in range(len(parts))]

        found = self.meanings((name, not first) for first, name in enumerate(endings(words(header))))
        for stem in stems(words(header)):
            found += self.meanings((name, False) for name in endings(stem))
            if any(rule.built_in and not needs_company(rule, tier) for rule, tier in found):
                break
        around = {name for one in headers for stem in (words(one), *stems(words(one))) for name in endings(stem)}
        return [
            (rule, tier)
            for rule, tier in found
            if rule in self.active
            and not (needs_company(rule, tier) and around.isdisjoint(map(letters, rule.spec.beside)))
        ]


def is_plain_words(value):
    is_code = " " not in value and ("." in value or (value.isupper() and len(value) >= 8))
    return not (is_code or regex.search(r"[0-9@!$%^&*#]", value.lstrip("#*")))


def cells(text, start, end, delimiter):
    cell = r"(?:\\\||[^|\n])*" if delimiter == "|" else rf'(?:"[^"\n]*"|[^{delimiter}\n])*'
    found = []
    while start <= end:
        written = regex.compile(cell).match(text, start, end)[0]
        decoration = " \t\r`\"'\ufeff" + "*" * ("***" not in written)
        first = start + len(written) - len(written.lstrip(decoration))
        found.append((first, first + len(written.strip(decoration))))
        start += len(written) + 1
    return found


def copies(value, text):
    """Where a long value stands in any case or grouping."""
    spelt = r"[\W_]{0,3}".join(map(regex.escape, letters(value)))
    edge = r"(?:(?<!\p{L})|(?!\p{L}))(?:(?<!\d)|(?!\d))"
    return {match.span() for match in regex.finditer(f"(?i){edge}{spelt}{edge}", text, overlapped=True)}
