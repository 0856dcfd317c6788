"""Limits on input, all set above real use. docs/limits.md says what happens past each."""

MAX_TEXT = 64 * 1024 * 1024
MAX_VALUES = 5_000_000
MAX_DEPTH = 200
MAX_JSON_IN_JSON = 16
MAX_DECODINGS = 3
MAX_PASSES = 16
MAX_POLICY_BYTES = 4 * 1024 * 1024
PATTERN_SECONDS = 1.0
MAX_RECORD_BYTES = 64 * 1024 * 1024
MAX_HELD = 4 * 1024 * 1024
MAX_EVENT_BYTES = 32 * 1024 * 1024
MAX_HELD_EVENTS = 200_000
MAX_WINDOWS = 2_000
MAX_STREAM_FINDINGS = 10_000
MAX_COMPRESSION = 100
"""How many times its compressed size a stream may grow, beyond `MAX_TEXT`."""
MAX_REQUEST_BYTES = 64 * 1024 * 1024
