"""Which folders the rows have need of."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from service.store import folders
from service.store.tables import datasets, jobs


class Holdings(NamedTuple):
    whole: set[str]  # folders that are written, and that a row names
    in_work: set[str]  # the ids of open jobs, whose attempts may be writing others


def holdings(connection: Connection) -> Holdings:
    """Read it within one transaction, since a job that ends may become a data set."""
    found = Holdings(set(filter(None, connection.scalars(select(datasets.c.folder)))), set())
    for job in connection.execute(select(*jobs.c["id", "state", "attempt", "input_bytes", "output_bytes"])):
        if job.state in ("queued", "running"):
            found.in_work.add(job.id)
        if job.input_bytes is not None:
            found.whole.add(folders.inputs(job.id))
        if job.output_bytes is not None:
            found.whole.add(folders.outputs(job))
    return found


def id_in(folder: str) -> str:
    return folder.split("/")[1]
