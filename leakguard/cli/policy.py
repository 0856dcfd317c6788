"""`leakguard policy check`, `show` and `schema`."""

import json
from collections import defaultdict
from typing import Annotated

import typer

from leakguard.cli.options import PolicyName, chosen_policy, emit
from leakguard.documents import RENDERERS, Block, Document, Heading, Table, counted

app = typer.Typer(help="Check or describe a policy.", no_args_is_help=True, rich_markup_mode=None)
Named = Annotated[str | None, typer.Argument(metavar="[POLICY]", help="The same as --policy.")]


@app.command()
def check(named: Named = None, policy: PolicyName = None) -> None:
    """Load a policy and run its rules' examples."""
    from leakguard.guard import Guard
    from leakguard.selfcheck import failed_examples

    guard = Guard(chosen_policy(named or policy))
    failures = list(failed_examples(guard))
    rules = guard.policy.rules
    examples = sum(len(rule.spec.examples.match) + len(rule.spec.examples.no_match) for rule in rules)
    totals = f"{counted(len(rules), 'rule')}, {counted(examples, 'example')}, {len(failures)} failed"
    emit("\n".join([*failures, f"{guard.policy.name}: {totals}"]))
    raise typer.Exit(bool(failures))


@app.command()
def show(named: Named = None, policy: PolicyName = None) -> None:
    """Print what a policy filters, and what it only counts."""
    from leakguard.guard import Guard

    loaded = Guard(chosen_policy(named or policy)).policy
    groups: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for rule in loaded.rules:
        action = loaded.choices[rule].action if rule in loaded.choices else "keep"
        groups[action, rule.kind.value, rule.category or ""].append(rule.id)
    rows = [[*group, ", ".join(ids)] for group, ids in groups.items()]
    blocks: list[Block] = [f"{loaded.name}: {loaded.description}" if loaded.description else loaded.name]
    blocks += [
        Heading("Filtered"),
        Table(["action", "kind", "class", "rules"], [r for r in rows if r[0] != "keep"]),
    ]
    blocks += [
        Heading("Only counted"),
        Table(["kind", "class", "rules"], [r[1:] for r in rows if r[0] == "keep"]),
    ]
    if loaded.allow:
        # The values themselves are not printed.
        entries = [[entry.reason, ", ".join(sorted(entry.model_fields_set - {"reason"}))] for entry in loaded.allow]
        blocks += [Heading("Allowed"), Table(["reason", "by"], entries)]
    summary = f"{len(loaded.filtered)} of {counted(len(loaded.rules), 'counted rule')} are filtered."
    emit(RENDERERS["text"](Document(loaded.name, summary, True, blocks)))


@app.command()
def schema() -> None:
    """Print the JSON Schema of a policy file, for editors."""
    from leakguard.policy import PolicySpec

    emit(
        json.dumps(
            {"$schema": "https://json-schema.org/draft/2020-12/schema"} | PolicySpec.model_json_schema(),
            indent=2,
        )
    )
