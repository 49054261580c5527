"""The threads that answer requests. One leads: it watches the sockets, and answers what comes, one after another.

Only one thread runs Python at a time, and passing the interpreter among many costs more than quick requests do.
So another takes the lead only when the request in hand waits for something, or turns out to be slow.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

TURN_SECONDS = 0.025

log = logging.getLogger(__name__)

_own = threading.local()


class Work(Protocol):
    def service(self) -> None: ...


def step_aside() -> None:
    """Say that this thread is about to wait. Outside a request, it does nothing."""
    if turns := getattr(_own, "turns", None):
        turns.pass_on_from(_own.call)


class Turns:
    """`watch` waits up to some seconds for the sockets, and adds the requests that arrive."""

    def __init__(self, threads: int, watch: Callable[[float], None]) -> None:
        self._watch = watch
        self._lock = threading.Lock()
        self._waiting: deque[Work] = deque()
        # Each thread is known by the event that calls it. One more than may answer is left to watch.
        self._idle = [threading.Event() for _ in range(threads + 1)]
        self._leader: threading.Event | None = None
        self._answering_since: float | None = None  # the leader
        self._watched_at = 0.0

    def start(self) -> None:
        for call in self._idle:
            threading.Thread(target=self._follow, args=[call], name="request", daemon=True).start()
        self._call_next()

    def add_task(self, work: Work) -> None:
        self._waiting.append(work)

    @property
    def is_led_by_this_thread(self) -> bool:
        return getattr(_own, "call", None) is self._leader

    def pass_on_from(self, call: threading.Event) -> None:
        with self._lock:
            if self._leader is call and self._answering_since is not None:
                self._call_next()

    def pass_on_if_slow(self) -> float:
        """Returns the seconds after which to call it again."""
        with self._lock:
            taken = 0 if self._answering_since is None else time.monotonic() - self._answering_since
            if taken < TURN_SECONDS:
                return TURN_SECONDS - taken
            self._call_next()
            return TURN_SECONDS

    def _call_next(self) -> None:
        self._leader, self._answering_since = self._idle.pop(), None
        self._leader.set()

    def _follow(self, call: threading.Event) -> None:
        _own.turns, _own.call = self, call
        while call.wait():
            call.clear()
            self._lead(call)

    def _lead(self, call: threading.Event) -> None:
        while True:
            with self._lock:
                if self._leader is not call:
                    self._idle.append(call)
                    return
                # Requests may never run out, as when a client sends thousands at once.
                may_answer = self._idle and time.monotonic() - self._watched_at < TURN_SECONDS
                work = self._waiting.popleft() if self._waiting and may_answer else None
                self._answering_since = None if work is None else time.monotonic()
            try:
                if work is None:
                    self._watch((0 if self._idle else TURN_SECONDS / 5) if self._waiting else 1)
                    self._watched_at = time.monotonic()
                else:
                    work.service()
            except Exception:
                log.exception("A request could not be served.")
