"""A background thread that starts a refit job after ratings change, and loads the models that others publish."""

import contextlib
import logging
import threading
from typing import Any

from lockedroom.errors import NotFoundError, UnavailableError
from service.books.library import Library
from service.jobs.attempt import JobAttempt
from service.jobs.queue import JobQueue, Submission
from service.settings import Settings
from service.store.tables import SERVICE_OWNER

REFIT = "refit"

_REST_FACTOR = 4  # fitting may take a fifth of the time at most
_REST_AFTER_FAILURE = 30.0

log = logging.getLogger(__name__)


def upkeep(kind: str, settings: Settings) -> Submission:
    """A job that fits the model. It carries the server's `min_readers`, since another host has settings of its own."""
    return Submission(kind, {"min_readers": settings.min_readers}, lane="upkeep")


def library_of(attempt: JobAttempt) -> Library:
    """The library on which an `upkeep` job works."""
    return Library(attempt.resources.settings.model_copy(update=attempt.job.request), attempt.resources.database)


def refit(attempt: JobAttempt) -> dict[str, Any]:
    library_of(attempt).refit()
    return {}


class Watcher:
    """Polls the store from the moment that it is made until `stop`, and keeps the library's model current."""

    def __init__(self, library: Library, jobs: JobQueue) -> None:
        self._library = library
        self._jobs = jobs
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="model-watcher", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=5)

    def _watch(self) -> None:
        rest = 0.0
        while not self._stopped.wait(max(self._library.settings.refit_delay, rest, 0.02)):
            rest = 0.0
            try:
                if self._library.is_stale():
                    with contextlib.suppress(NotFoundError):  # another process saw the job end first
                        rest = self._refit()
                self._library.current()
            except UnavailableError as error:
                log.warning("The model could not be refitted; the last one stays in use. %s", error.detail)
                rest = _REST_AFTER_FAILURE
            except Exception:
                log.exception("The model could not be refitted; the last one stays in use.")

    def _refit(self) -> float:
        """Run a refit job, and return how many seconds to rest before the next."""
        settings = self._library.settings
        # By the key, all processes share one job, and a restarted server takes up the one that it left.
        job = self._jobs.submit(
            SERVICE_OWNER, upkeep(REFIT, settings), idempotency_key=f"{REFIT}-{settings.min_readers}"
        )
        while job.ended_at is None:
            if self._stopped.is_set():
                return 0
            job = self._jobs.wait(job, 0.2)
        self._jobs.delete(SERVICE_OWNER, job.id)
        if job.result is None:
            log.error("The model could not be refitted; the last one stays in use. %s", job.error["detail"])
            return _REST_AFTER_FAILURE
        return _REST_FACTOR * float(job.result["stats"]["seconds"])
