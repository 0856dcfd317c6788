"""The Rust redactors, each called in its fastest documented way."""

import datafog_core
from cpex_pii_filter.pii_filter_rust import PIIDetectorRust

_cpex = PIIDetectorRust({})
_REDACT = {"transform": {"default": {"strategy": "redact"}}}


def cpex(response):
    if not isinstance(response, str):
        return _cpex.process_nested(response, "")[1]
    found = _cpex.detect(response)
    return _cpex.mask(response, found) if found else response


def datafog(response):
    if not isinstance(response, str):
        return datafog_core.scan_and_transform_structured(response, _REDACT)
    return datafog_core.scan_and_transform(response, _REDACT).text
