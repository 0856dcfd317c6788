"""Scores detection on the held-out half of the public data: python benchmarks/detection.py [ner] [presidio]"""

import sys
from collections import Counter
from pathlib import Path

import yaml
from common import SHARED, held_out, print_header, print_row

from leakguard import Guard

sys.path.append(str(SHARED))
LABELLED = ("nemotron", "presidio_synth", "pl_pii_bench", "kiji_e2e")
CLEAN = ("arena_hard", "gsm8k", "bfcl_calls")
SLOW_ROWS = 150
"""Model-based tools read this many rows of each clean set."""
# A field is judged by its name, so its value is one that no pattern knows.
FIELD_VALUE = "Larkmoor Fenwick"


def presidio():
    from presidio_analyzer import AnalyzerEngine
    from presidio_anonymizer import AnonymizerEngine

    analyzer, anonymizer = AnalyzerEngine(), AnonymizerEngine()
    return lambda text: anonymizer.anonymize(text, analyzer.analyze(text, language="en")).text


def leakguard(policy):
    guard = Guard(policy)
    return lambda text: guard.filter(text).output


def share(tally, key):
    return f"{tally[key + ' removed'] / tally[key]:.2%}" if tally[key] else ""


def score_text(name, redact):
    from score_detection import score

    print_header(name, "identifiers removed", "names removed", "other words lost", "rows changed")
    for folder, names in (("text", LABELLED), ("clean", CLEAN)):
        limit = SLOW_ROWS if folder == "clean" and name != "default" else None
        tallies = {data: score(redact, held_out(f"{folder}/{data}.jsonl")[:limit]) for data in names}
        for data, tally in {**tallies, f"all {folder}": sum(tallies.values(), Counter())}.items():
            shares = (share(tally, key) for key in ("identifier", "name", "unlabelled words"))
            print_row(data, *shares, f"{tally['rows changed'] / tally['rows']:.1%}")


def score_fields(guard):
    tally = Counter()
    for row in held_out("fields/fides.jsonl"):
        record = FIELD_VALUE
        for step in reversed(row["path"]):
            record = {step: record}
        tally[row["group"]] += 1
        tally[row["group"] + " removed"] += guard.filter(record).output != record
    print_header("fields", "secret removed", "harmless removed")
    print_row("fides", share(tally, "secret"), share(tally, "harmless"))


def score_membership(guard):
    cases = yaml.safe_load((Path(__file__).parent.parent / "tests/cases/membership.yaml").read_text("utf-8"))
    true, false = (
        sum(any(finding.kind == "membership" for finding in guard.count(case).residual) for case in cases[group])
        for group in ("signals", "look_alikes")
    )
    print_header("membership", "precision", "recall")
    print_row("model-labelled", f"{true}/{true + false}", f"{true}/{len(cases['signals'])}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["default"]:
        score_text(name, presidio() if name == "presidio" else leakguard(name))
    if not sys.argv[1:]:
        score_fields(Guard())
        score_membership(Guard())
