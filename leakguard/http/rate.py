"""Each caller's rate limit, in memory or in Redis."""

import math
import time

from leakguard.errors import LeakguardError


class RateLimit:
    def __init__(self, per_minute: int, redis_url: str | None) -> None:
        from limits import RateLimitItemPerMinute, errors, storage, strategies

        self.is_remote = redis_url is not None
        options = {"socket_timeout": 1, "socket_connect_timeout": 1} if redis_url else {}
        try:
            store = storage.storage_from_string(redis_url or "memory://", wrap_exceptions=True, **options)
        except errors.ConfigurationError:
            raise LeakguardError(
                "the rate limit's store needs a redis:// URL and the `redis` extra: pip install '.[redis]'"
            ) from None
        self._limiter = strategies.MovingWindowRateLimiter(store)
        self._item = RateLimitItemPerMinute(per_minute, namespace="leakguard")
        self._failure = errors.StorageError

    def wait_for(self, caller: str) -> int:
        """Count a request. Returns 0 if it may go ahead, else the seconds until one may."""
        try:
            if self._limiter.hit(self._item, caller):
                return 0
            return max(1, math.ceil(self._limiter.get_window_stats(self._item, caller).reset_time - time.time()))
        except self._failure:
            raise LeakguardError("the rate limit's Redis cannot be reached, so requests are refused") from None
