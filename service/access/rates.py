"""Counts each key's requests over the last minute: in Redis if there is one, so that all web processes agree."""

import logging
import math
import time

from limits import RateLimitItemPerMinute
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter

_REDIS_PATIENCE_SECONDS = 1
_REST_AFTER_FAILURE = 10

log = logging.getLogger(__name__)


class Rates:
    def __init__(self, redis_url: str | None) -> None:
        self._own = MovingWindowRateLimiter(MemoryStorage())
        self._redis_url = redis_url
        self._shared: MovingWindowRateLimiter | None = None
        self._failed_at = -math.inf

    def seconds_to_wait(self, key_id: str, most: int) -> int:
        """0 if the request may go ahead, and then it is counted."""
        if self._redis_url and time.monotonic() - self._failed_at > _REST_AFTER_FAILURE:
            self._shared = self._shared or _in_redis(self._redis_url)
            try:
                return _hit(self._shared, key_id, most)
            except StorageError as error:
                self._failed_at = time.monotonic()
                log.warning("Redis failed, so for now each process counts requests alone. %s", error.storage_error)
        return _hit(self._own, key_id, most)


def _in_redis(url: str) -> MovingWindowRateLimiter:
    storage = RedisStorage(
        url,
        key_prefix="lockedroom.rate",
        wrap_exceptions=True,
        socket_timeout=_REDIS_PATIENCE_SECONDS,
        socket_connect_timeout=_REDIS_PATIENCE_SECONDS,
    )
    return MovingWindowRateLimiter(storage)


def _hit(limiter: MovingWindowRateLimiter, key_id: str, most: int) -> int:
    limit = RateLimitItemPerMinute(most)
    if limiter.hit(limit, key_id):
        return 0
    return max(math.ceil(limiter.get_window_stats(limit, key_id).reset_time - time.time()), 1)
