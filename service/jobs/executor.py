"""What the two executors share: their interface, the roles of their workers, and the order in which jobs start."""

from collections.abc import Collection, Sequence
from typing import Literal, Protocol

from service.store.jobs import Lane, QueuedJob

# An `ordinary` worker runs any user's job to its end. The `quick` one gives a new job a trial of a few seconds, so that
# a small job need not wait for long ones. The `upkeep` one loads goodbooks and refits the book model.
Role = Literal["ordinary", "quick", "upkeep"]

# The lanes from which a worker of each role takes jobs.
LANES: dict[Role, tuple[Lane, ...]] = {
    "ordinary": ("untried", "long", "suspect"),
    "quick": ("untried",),
    "upkeep": ("upkeep",),
}


class Executor(Protocol):
    """Sees to it that queued jobs are run: by this process's own workers, or through Celery."""

    def wake(self) -> None:
        """Look at the queue now, since a job was added."""

    def warm_up(self) -> None:
        """Start this process's workers now, in the background."""

    def stop(self, patience: float = 0) -> None:
        """Take no more jobs. Those that this process still holds after that many seconds go back in the queue."""


def roles(workers: int) -> list[Role]:
    """The role of each worker on a host that has that many ordinary ones."""
    ordinary: list[Role] = ["ordinary"]
    return [*ordinary * workers, "quick", "upkeep"]


def next_for(role: Role, queued: Sequence[QueuedJob], running: Collection[Lane] = ()) -> QueuedJob | None:
    """The job that a worker should start next, given the lanes of the jobs that are running on its host.

    That is the oldest. The quick worker takes the newest, or a small job would wait for the trial of each long one
    before it.
    """
    if "suspect" in running:
        return None
    if suspects := [job for job in queued if job.lane == "suspect"]:
        # A suspect waits until the host runs nothing. The newest goes first, as the others did no harm until it came.
        if role == "ordinary":
            return None if running else suspects[-1]
        if not running:  # short work goes on for as long as the suspect has to wait anyway
            return None
    in_order = reversed(queued) if role == "quick" else queued
    return next((job for job in in_order if job.lane in LANES[role]), None)
