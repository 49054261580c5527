"""Records what becomes of the jobs that this process claims, and frees those of processes that have died."""

import contextlib
import functools
import logging
import os
import socket
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import psutil
from pydantic_core import to_json

from runtime.errors import LockedroomError
from service.jobs.failures import Failure, explained, failure_of
from service.jobs.task import Kind
from service.settings import Settings
from service.store import folders, jobs, usage
from service.store.database import Database
from service.store.files import Files
from service.store.jobs import Job

MOST_CRASHES = 3

log = logging.getLogger(__name__)


class Ledger:
    """Its writes are not synced, as a power cut that undoes one only makes a job run again."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        kinds: Mapping[str, Kind],
        on_end: Callable[[str], None] = lambda id: None,
    ) -> None:
        self.settings = settings
        self.database = database
        self.kinds = kinds
        self._files = Files(settings)
        self._on_end = on_end
        self._holder = _holder_name(os.getpid())

    def claim(self, key: int) -> Job | None:
        with self.database.write(durable=False, in_turn=False) as connection:
            return jobs.claim(connection, key, self._holder)

    def renew(self, job: Job, progress: dict[str, Any]) -> bool:
        """Whether the job is still ours to run."""
        with self.database.write(durable=False, in_turn=False) as connection:
            return jobs.renew(connection, job, progress)

    def succeed(self, job: Job, result: dict[str, Any]) -> None:
        publish = self.kinds[job.kind].publish
        try:
            sizes = {
                "row_bytes": len(to_json([job.request, result])),
                "input_bytes": None if publish else job.input_bytes,
                "output_bytes": self._files.size(folders.outputs(job)),
            }
            with self.database.write(durable=publish is not None) as connection:
                is_held = jobs.end(connection, job, "succeeded", result=result, progress=None, **sizes)
                if is_held and publish:
                    publish(connection, self._files, job, result)
                usage.check_room(connection, job.owner, job.max_storage_bytes)
        except Exception as error:
            self.fail(job, explained(error, job.id))
            return
        self._on_end(job.id)
        if not is_held:
            self.discard(job)
        elif publish:
            self._files.remove(folders.inputs(job.id))
            self._remove_if_empty(folders.of_job(job.id))

    def fail(self, job: Job, failure: Failure) -> None:
        if failure["code"] == "database_unavailable" and job.crashes + 1 < MOST_CRASHES:
            self.release(job, crashes=job.crashes + 1)  # if this can be written, the database is back
            return
        if failure["code"] == "storage_unavailable":
            self.discard(job)  # first, as the database may need that room
        with self.database.write(durable=job.input_bytes is not None, in_turn=False) as connection:
            is_held = jobs.end(connection, job, "failed", error=failure, input_bytes=None)
        self._on_end(job.id)
        if is_held:
            self._files.remove(folders.of_job(job.id))
        self.discard(job)

    def note_crash(self, job: Job, cause: str) -> None:
        log.warning("The worker of job %s %s.", job.id, cause)
        if job.crashes + 1 < MOST_CRASHES:
            self.release(job, crashes=job.crashes + 1)
        else:
            detail = f"The job lost its worker {MOST_CRASHES} times, and is not tried again. The last one {cause}."
            self.fail(job, failure_of(LockedroomError(detail, code="worker_died")))

    def release(self, job: Job, **changes: Any) -> None:
        with self.database.write(durable=False, in_turn=False) as connection:
            jobs.release(connection, job, **changes)
        self.discard(job)

    def discard(self, job: Job) -> None:
        """Remove what this attempt wrote, unless it has succeeded after all: a commit can seem to fail, and hold."""
        with self.database.connect() as connection:
            if jobs.has_succeeded(connection, job):
                return
        self._files.remove(folders.outputs(job))
        self._remove_if_empty(folders.of_job(job.id))
        if self.kinds[job.kind].publish:
            self._files.remove(folders.new_dataset(job))
            self._remove_if_empty(folders.of_dataset(job.id))

    def recover(self) -> None:
        """Queue again each job whose lease has run out, or whose holder is known to be dead."""
        with self.database.connect() as connection:
            leases = jobs.leases(connection)
        for lease in leases:
            if lease.lease_until < time.time() or _is_dead(lease.holder):
                with self.database.write(durable=False, in_turn=False) as connection:
                    if jobs.release(connection, lease):
                        log.warning("Job %s has lost its holder, and is queued again.", lease.id)

    def _remove_if_empty(self, name: str) -> None:
        with contextlib.suppress(OSError):
            self._files.path(name).rmdir()


@functools.cache
def _host_name() -> str:
    """Containers may have one name, and yet not see each other's processes."""
    try:
        return f"{socket.gethostname()} {Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:
        return socket.gethostname()


def _holder_name(pid: int) -> str:
    """With the time of its start, since a process's number is used again."""
    return f"{_host_name()} {pid} {psutil.Process(pid).create_time():.2f}"


def _is_dead(holder: str) -> bool:
    host, pid, _ = holder.rsplit(" ", 2)
    if host != _host_name():
        return False
    try:
        return _holder_name(int(pid)) != holder or psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
