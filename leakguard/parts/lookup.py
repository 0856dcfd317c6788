"""Looks up the plugin parts that a policy names, and checks their options."""

import inspect
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from leakguard.hooks import Detector, Registry, Validator
from leakguard.policy import Rule
from leakguard.policy.source import Origin, suggest


def validator_for(rule: Rule, registry: Registry) -> Validator | None:
    name = rule.spec.validator
    return _part("validator", name, registry, rule.origin) if name else None


def detector_for(rule: Rule, registry: Registry) -> Detector:
    spec = rule.spec.detector
    assert spec
    name, options = (spec, {}) if isinstance(spec, str) else (spec.name, spec.model_extra or {})
    if rule not in registry.built:
        registry.built[rule] = build("detector", name, options, registry, rule.origin)
    detector: Detector = registry.built[rule]
    return detector


def build(sort: str, name: str, options: Mapping[str, Any], registry: Registry, origin: Origin) -> Any:
    """Call a factory with a policy's options, which its signature describes."""
    factory = _part(sort, name, registry, origin)
    parameters = inspect.signature(factory, eval_str=True).parameters
    for option, value in options.items():
        if option not in parameters:
            advice = suggest(option, parameters) if parameters else "it takes none"
            raise origin.error(f"`{name}` has no option '{option}'; {advice}")
        if parameters[option].annotation is not inspect.Parameter.empty:
            try:
                TypeAdapter(parameters[option].annotation).validate_python(value, strict=True)
            except ValidationError as error:
                raise origin.error(f"`{option}`: {error.errors()[0]['msg'].lower()}") from None
    try:
        return factory(**options)
    except Exception as error:
        raise origin.error(f"`{name}`: {error}") from error


def _part(sort: str, name: str, registry: Registry, origin: Origin) -> Any:
    available = registry.provided(f"{sort}s")
    if name not in available:
        raise origin.error(f"there is no {sort} '{name}'; {suggest(name, available)}")
    return available[name]
