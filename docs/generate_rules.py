"""Writes docs/rules.md from the catalogue: python docs/generate_rules.py"""

from itertools import groupby
from pathlib import Path

from leakguard.policy import load_policy

PAGE = Path(__file__).with_name("rules.md")
HEAD = """# Rules

Every rule here is counted under every policy. `docs/generate_rules.py` writes this page from `policies/catalogue/`,
where each rule has its names in all languages, its patterns and its examples.
"""


def found_by(spec):
    ways = {
        "name": spec.fields or spec.labels,
        "name and form": spec.hints,
        "checked form" if spec.validator else "form": spec.patterns,
    }
    return ", ".join(
        way + " near a word" * ("form" in way and bool(spec.context)) for way, used in ways.items() if used
    )


def page():
    lines = [HEAD]
    for file, rules in groupby(load_policy("default").rules, key=lambda rule: Path(rule.origin.file).stem):
        lines += [
            f"## {file.replace('-', ' ').capitalize()}\n",
            "| rule | kind | class | found by | what |",
            "|---" * 5 + "|",
        ]
        for rule in rules:
            cells = (f"`{rule.id}`", rule.kind, rule.category or "", found_by(rule.spec), rule.spec.description)
            lines.append("| " + " | ".join(cells) + " |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
