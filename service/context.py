"""What a running service or a command holds, opened and closed together."""

import importlib
from multiprocessing.util import Finalize
from types import TracebackType
from typing import Self

from service.access.rates import RateLimiter
from service.books import recommendations
from service.books.first_use import load_sample_if_empty
from service.books.library import Library
from service.books.watcher import Watcher
from service.datasets.anonymisation import forget_deleted_readers
from service.datasets.served_models import ServedModels
from service.job_kinds import KINDS
from service.jobs.fork_server import ForkServer
from service.jobs.queue import JobQueue
from service.progress import Progress, no_progress
from service.settings import Settings, checked_redis_url, read_settings
from service.store.database import Database


class Context:
    """The settings, the database, the book library, the jobs, the models of offers and the rate limiter."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()
        self.rates = RateLimiter(self.settings.redis_url and checked_redis_url(self.settings.redis_url))
        self.database = Database(self.settings)
        self.library = Library(self.settings, self.database)
        self.jobs = JobQueue(self.settings, self.database, KINDS)
        self.offer_models = ServedModels(self.settings, self.database, self.jobs)
        self._watcher: Watcher | None = None
        self._at_exit: Finalize[None] | None = None

    def start(self, progress: Progress = no_progress, forks: ForkServer | None = None) -> None:
        """Get ready to answer requests. Workers come from `forks`, if it is given."""
        if self.settings.redis_url:
            importlib.import_module("service.jobs.celery")  # a missing extra is named before the slow part
        load_sample_if_empty(self.library, progress)
        forget_deleted_readers(self.settings, self.database)
        progress("Preparing the recommender", 0, None)
        recommendations.warm_up(self.library)
        self.jobs.start(forks)
        # A program that exits without closing us has not crashed, so its jobs go back unblamed.
        # Unlike `atexit`, this also runs in the processes that a web server starts with multiprocessing.
        self._at_exit = Finalize(None, self.jobs.stop, exitpriority=0)
        self._watcher = Watcher(self.library, self.jobs)

    def close(self) -> None:
        if self._at_exit:
            self._at_exit.cancel()
        if self._watcher:
            self._watcher.stop()
        self.jobs.stop()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()
