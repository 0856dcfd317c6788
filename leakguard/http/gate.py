"""The settings of a server's guard, and what it does before and after each response."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from hashlib import sha256
from os import PathLike
from typing import Any
from urllib.parse import parse_qs

from leakguard import build
from leakguard.context import NO_CONTEXT, Context
from leakguard.errors import LeakguardError, Withheld
from leakguard.findings import Kind
from leakguard.guard import Guard
from leakguard.http import telemetry
from leakguard.http.coding import readable_codings
from leakguard.http.headers import Headers
from leakguard.http.keys import KEY_HEADERS, KEY_PARAMETER, Keys
from leakguard.http.probing import ProbingMonitor
from leakguard.http.rate import RateLimit
from leakguard.http.reply import error_response
from leakguard.result import Result

_PARTIAL_REQUEST_HEADERS = ("range", "if-range")
MONITORED_BYTES = 1 << 20
_NAMING_KEYS = ("id", "name", "user", "sub")


def checkable_request(headers: Headers) -> Headers:
    """With a range, a value could be fetched a few bytes at a time. A coding that cannot be read would be withheld."""
    return [
        (name, readable_codings(value) if name.lower() == "accept-encoding" else value)
        for name, value in headers
        if name.lower() not in _PARTIAL_REQUEST_HEADERS
    ]


class Refused(LeakguardError):
    def __init__(self, status: int, message: str, *headers: tuple[str, str]) -> None:
        super().__init__(message)
        self.head, self.body = error_response(status, message, *headers)


class Gate:
    def __init__(
        self,
        guard: Guard | None = None,
        *,
        context: Callable[[Any], Any] | None = None,
        include: Sequence[str] = ("*",),
        exclude: Sequence[str] = (),
        shadow: bool = False,
        keys: str | PathLike[str] | None = None,
        rate_limit: int | None = 600,
        redis_url: str | None = None,
        on_alert: Callable[[str, Context], None] | None = None,
    ) -> None:
        """docs/middleware.md explains each setting."""
        self.use(guard or Guard())
        self.context_of, self.shadow, self._on_alert = context, shadow, on_alert
        self._include, self._exclude = ([one] if isinstance(one, str) else list(one) for one in (include, exclude))
        self.keys = None if keys is None else Keys(keys)
        has_identities = keys is not None or context is not None
        self.rate_limit = RateLimit(rate_limit, redis_url) if has_identities and rate_limit else None
        self._monitor = ProbingMonitor()
        level = logging.WARNING if build.why_interpreted() else logging.INFO
        telemetry.log.log(level, "leakguard: the core is %s", build.description())
        if shadow:
            telemetry.log.warning("leakguard: SHADOW MODE. NOTHING IS FILTERED: findings are only counted.")
        if not has_identities:
            telemetry.log.warning(
                "leakguard: callers are not identified, so the rate limit and probing monitor are off"
            )

    def use(self, guard: Guard) -> None:
        guard.warm_up()
        self.guard = guard

    def covers(self, path: str) -> bool:
        """A path with `..` may reach any route, so it is always covered."""
        return ".." in path or (
            any(fnmatchcase(path, pattern) for pattern in self._include)
            and not any(fnmatchcase(path, pattern) for pattern in self._exclude)
        )

    def skip(self) -> None:
        telemetry.record("skipped", None, None, shadow=self.shadow)

    def identify(self, headers: Mapping[str, str], query: str, given: Context | None) -> Context:
        """The request's context. With keys, its caller and scope are the key's, whatever else is given."""
        if self.keys is None:
            return given or NO_CONTEXT
        offered = [headers[name].rpartition(" ")[2] for name in KEY_HEADERS if name in headers]
        offered += parse_qs(query).get(KEY_PARAMETER, ())[:1]
        try:
            owner = next(filter(None, map(self.keys.context_for, offered)), None)
        except LeakguardError as error:
            telemetry.log.error("leakguard: %s", error)
            raise self._refusal(503, "the keys cannot be read, so requests are refused", None) from None
        if owner is None:
            raise self._refusal(401, "a valid API key is needed", None, ("www-authenticate", "Bearer"))
        return replace(given, caller=owner.caller, scope=owner.scope) if given else owner

    def admit(self, context: Context) -> None:
        if self.rate_limit is None or not context.caller:
            return
        try:
            wait = self.rate_limit.wait_for(_identity(context))
        except LeakguardError as error:
            raise self._refusal(503, str(error), context) from None
        if wait:
            raise self._refusal(429, "too many requests", context, ("retry-after", str(wait)))

    def _refusal(self, status: int, message: str, context: Context | None, *headers: tuple[str, str]) -> Refused:
        telemetry.record("refused", self._shown(context or NO_CONTEXT), None, shadow=self.shadow, reason=message)
        return Refused(status, message, *headers)

    def record(self, context: Context, request: bytes, result: Result[Any], error: Withheld | None) -> list[str]:
        """Count and log a response, after it has been sent. Returns the signs of probing, for `alert`."""
        caller = self._shown(context)
        try:
            telemetry.record_reply(caller, result, error, shadow=self.shadow)
            told = any(finding.kind is Kind.MEMBERSHIP for finding in (*result.removed, *result.residual))
        except Withheld as failure:
            telemetry.log.error("leakguard: a response could not be counted: %s", failure)
            return []
        return self._monitor.observe(_identity(context), request, told) if context.caller else []

    def alert(self, signs: list[str], context: Context) -> None:
        for sign in signs:
            telemetry.alert(sign, self._shown(context))
            if self._on_alert:
                self._on_alert(sign, context)

    def _shown(self, context: Context) -> str | None:
        """The caller's name for the log; a hash of it where the name is itself a finding, such as an address."""
        if not context.caller:
            return None
        name = _name(context)
        is_private = (found := self.guard.counter.scanner.matcher.find(name, False)) and found.spans
        return f"caller-{_identity(context)[:12]}" if is_private or name[0] == "{" else name


def _name(context: Context) -> str:
    named = next((str(context.caller[key]) for key in _NAMING_KEYS if context.caller.get(key)), None)
    return named or json.dumps(dict(context.caller), sort_keys=True, default=str)


def _identity(context: Context) -> str:
    return sha256(ascii((context.scope, _name(context))).encode()).hexdigest()
