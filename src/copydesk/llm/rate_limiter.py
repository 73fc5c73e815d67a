"""How fast requests may go to one endpoint, or come from one agent."""

import threading
import time
from collections import deque
from functools import cache

LONGEST_GAP = 1.0


class RateLimiter:
    def __init__(self) -> None:
        self.successes = 0
        self.answered_at = 0.0
        self._lock = threading.Lock()
        self._sent: deque[float] = deque()  # within the last minute
        self._not_before = 0.0
        self._gap = 0.0  # between requests: a 429 widens it and a success narrows it
        self._slowed_at = 0.0

    def take(self, max_rpm: int | None) -> float:
        """0 if a request may go now, which counts it as sent. Otherwise the seconds until it is worth asking again."""
        with self._lock:
            now = time.monotonic()
            while self._sent and self._sent[0] <= now - 60:
                self._sent.popleft()
            free_at = self._sent[-max_rpm] + 60 if max_rpm and len(self._sent) >= max_rpm else 0
            if (wait := max(free_at, self._not_before) - now) > 0:
                return wait
            self._sent.append(now)
            self._not_before = now + self._gap
            return 0

    def slow_down(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            if self._sent and self._sent[-1] > self._slowed_at:  # the refusals of one burst count once
                self._gap, self._slowed_at = min(self._gap * 1.5 + 0.01, seconds, LONGEST_GAP), now
            self._not_before = max(self._not_before, now + seconds)

    def speed_up(self) -> None:
        with self._lock:
            self.successes += 1
            self.answered_at = time.monotonic()
            self._gap *= 0.85


_creating = threading.Lock()


def shared_rate_limiter(address: str, model: str) -> RateLimiter:
    """The process's one limiter for a model, since a batch has many runs on one account."""
    with _creating:
        return _shared(address, model)


@cache
def _shared(address: str, model: str) -> RateLimiter:
    return RateLimiter()
