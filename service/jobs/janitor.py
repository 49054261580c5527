"""Deletes the jobs that have expired, the files that a killed process left behind, and copies that nobody uses.

It also gives checksums to the folders that an earlier version wrote, so that they are guarded before their first use.
"""

import contextlib
import logging
import shutil
import threading
import time

from lockedroom.errors import UnavailableError
from service.settings import Settings
from service.store import folders, jobs, revisions
from service.store.checked_files import DamagedError
from service.store.database import Database
from service.store.files import Files
from service.times import Stopwatch

STRAY_SECONDS = 3600.0  # files are written before their row
UNUSED_COPY_SECONDS = 24 * 3600.0

_ROUND_SECONDS = 60
_JOBS_A_TRANSACTION = 500

log = logging.getLogger(__name__)


class Janitor:
    """A thread that deletes expired jobs every minute, and stray files every hour."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._files = Files(settings)
        # A file's date alone is no reason to delete it: after a step of the clock, one being written looks old.
        self._strays, self._unused, self._older_models = Stopwatch[str](), Stopwatch[str](), Stopwatch[str]()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="janitor", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join(timeout=5)

    def sweep(self) -> None:
        """Delete each folder that no row has needed in an hour of watching."""
        # With the wrong LOCKEDROOM_DATABASE_URL, every data set would look like a stray.
        if not self._files.belong_to(self._database.id):
            log.warning("The files were kept by another database, so those that this one does not know are left alone.")
            return
        found = {f"{top}/{id}" for top in (folders.JOBS, folders.DATASETS) for id in self._files.entries(top)}
        home = self._files.home
        for pattern in ("*/attempt-*", f"*/.*{folders.PARTIAL}"):
            paths = (path for top in (folders.JOBS, folders.DATASETS) for path in (home / top).glob(pattern))
            found |= {path.relative_to(home).as_posix() for path in paths}
        with self._database.read() as connection:
            written, open_jobs = folders.references(connection)
            kept = written.keys() | folders.of_offer_models(connection)
        needed = {"/".join(name.split("/")[:2]) for name in kept}
        strays = {name for name in found - needed - kept if folders.id_in(name) not in open_jobs}
        for name in self._strays.overdue(strays, STRAY_SECONDS):
            self._files.remove(name)
        remote = self._files.remote
        unused = [path.name for path in home.glob(f"{folders.SCRATCH}*") if self._looks_unused(path.name)]
        unused += [name for name in kept if remote and self._looks_unused(folders.above(name))]
        for name in self._unused.overdue(unused, STRAY_SECONDS):
            if name not in kept:
                shutil.rmtree(home / name, ignore_errors=True)
            elif remote and self._files.path(name).exists() and remote.entries(name):
                self._files.drop_copy(name)
        self._add_checksums(written)

    def _add_checksums(self, sizes: dict[str, int]) -> None:
        """Give checksums to this host's folders that lack them. Those at the URL get them when they are fetched."""
        for name, size in sizes.items():
            path = self._files.path(name)
            if not self._stopped.is_set() and path.is_dir() and not (path / folders.CHECKSUMS).exists():
                with contextlib.suppress(DamagedError):  # it was deleted meanwhile
                    self._files.open(name, size)

    def _run(self) -> None:
        swept_at = -float("inf")
        while True:
            try:
                self._expire()
                self._drop_older_models()
                if time.monotonic() - swept_at > STRAY_SECONDS:
                    self.sweep()
                    swept_at = time.monotonic()
            except UnavailableError as error:
                log.warning("Old jobs could not be deleted. %s", error.detail)
            except Exception:
                log.exception("Old jobs could not be deleted; trying again later.")
            if self._stopped.wait(min(_ROUND_SECONDS, max(self._settings.job_lifetime / 4, 0.1))):
                return

    def _expire(self) -> None:
        while not self._stopped.is_set():
            with self._database.write() as connection:
                ids = jobs.remove_expired(connection, self._settings.job_lifetime, _JOBS_A_TRANSACTION)
            for id in ids:
                self._files.remove(folders.of_job(id))
            if len(ids) < _JOBS_A_TRANSACTION:
                return

    def _drop_older_models(self) -> None:
        """Delete this host's copies of old models. A fit deletes them only at the URL and on its own host."""
        if self._files.remote:
            current = revisions.latest(self._database).model_file
            older = [path.name for path in self._files.path(folders.MODELS).glob("*") if path.name != current]
            for name in self._older_models.overdue(older, 5 * _ROUND_SECONDS):
                self._files.drop_copy(folders.of_model(name))

    def _looks_unused(self, name: str) -> bool:
        with contextlib.suppress(OSError):
            return time.time() - self._files.path(name).stat().st_mtime > UNUSED_COPY_SECONDS
        return False
