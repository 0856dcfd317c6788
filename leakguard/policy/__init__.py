"""Reads YAML policies into rules, actions and allowances."""

from leakguard.policy.compiled import Choice, Policy, Rule
from leakguard.policy.load import built_in_policies, load_policy
from leakguard.policy.schema import AllowSpec, PolicySpec

__all__ = ["AllowSpec", "Choice", "Policy", "PolicySpec", "Rule", "built_in_policies", "load_policy"]
