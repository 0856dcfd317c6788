"""A second opinion: slow rules run on a sample, and scaled up to the whole log."""

from collections.abc import Sequence
from typing import Any

from leakguard.audit.settings import Settings
from leakguard.errors import LeakguardError, Withheld
from leakguard.guard import Guard
from leakguard.stats import wilson


def second_opinion(settings: Settings, sample: Sequence[Any], responses: int) -> dict[str, Any]:
    policy = settings.second_opinion
    assert policy
    counted = [rule for audited in settings.policies for rule in audited.rules]
    own = {rule.id for rule in policy.rules} - {rule.id for rule in counted}
    if not own:
        raise LeakguardError(f"--second-opinion: '{policy.name}' has no rule that the audit does not count already")
    guard = Guard(policy.counting_also(counted))
    results = []
    for response in sample:
        try:
            results.append(any(finding.rule in own for finding in guard.count(response).residual))
        except Withheld:
            results.append(True)
    hits, size = sum(results), len(results)
    interval = [hits / size] * 2 if size == responses else wilson(hits, size)
    return {
        "policy": policy.name,
        "sampled": size,
        "with_more": hits,
        "estimate": round(hits / size * responses),
        "interval": [round(share * responses) for share in interval],
    }
