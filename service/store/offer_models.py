"""Which data sets have a model of offers, and the rows of the jobs that fit them.

Those jobs are the service's own, so no owner sees them or has them counted. A data set has one at most.
"""

import secrets
import time
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from service.store import datasets, jobs, tables
from service.store.database import Database, in_chunks
from service.store.datasets import DatasetRow
from service.store.jobs import JobRow
from service.store.tables import SERVICE_OWNER

FIT = "offer-model"

_MOST_OPEN_FITS = 8  # for one owner, who could otherwise put thousands of jobs ahead of everyone else's
_LONGEST_CHAIN = 100
_SHORTEST_REST, _REST_FACTOR = 60.0, 10  # after a failure: in seconds, and in times as long as the fit ran


class ModelPlace(NamedTuple):
    """A data set's id, and the folder of its model if it has one."""

    id: str
    model_folder: str | None


_datasets, _jobs = tables.datasets.c, tables.jobs.c
_PLACE = select(*_datasets[*ModelPlace._fields])
_LOCATE = _PLACE.where(datasets.IS_MEANT)


def locate(database: Database, owner: str, id_or_name: str) -> ModelPlace | None:
    return next(map(ModelPlace._make, database.fetch(_LOCATE, **datasets.meaning(owner, id_or_name))), None)


def of_forerunners(connection: Connection, owner: str, dataset: DatasetRow) -> list[ModelPlace]:
    """The models that may stand in for a data set's own, best first: of those that it extends, then of its name."""
    namesakes = _PLACE.where(
        _datasets.owner == owner,
        _datasets.name == (dataset.name or ""),
        _datasets.key < dataset.key,
        _datasets.model_folder.is_not(None),
    )
    older = connection.execute(namesakes.order_by(_datasets.key.desc()).limit(_LONGEST_CHAIN))
    extended = [ModelPlace(each.id, each.model_folder) for each in _extended_by(connection, owner, dataset)]
    return list(dict.fromkeys(place for place in (*extended, *map(ModelPlace._make, older)) if place.model_folder))


def _extended_by(connection: Connection, owner: str, dataset: DatasetRow) -> Iterator[DatasetRow]:
    """The data set that this one extends, and so on back to one that has a model."""
    for _ in range(_LONGEST_CHAIN):
        if (earlier := datasets.find(connection, owner, dataset.description.get("extends") or "")) is None:
            return
        yield (dataset := earlier)
        if dataset.model_folder:
            return


def forget(connection: Connection, place: ModelPlace) -> None:
    """Note that the model cannot be used, unless another has replaced it already."""
    is_current = (_datasets.id == place.id) & (_datasets.model_folder == place.model_folder)
    connection.execute(update(tables.datasets).where(is_current).values(model_folder=None))


def standing_fit(connection: Connection, id: str) -> JobRow | None:
    """The data set's fit, if it has not ended, or has failed too recently to be tried again."""
    job = jobs.find_by_key(connection, SERVICE_OWNER, _key_of_fit(id))
    return job if job and (job.ended_at is None or (job.error and retry_time(job) > time.time())) else None


def retry_time(failed: JobRow) -> float:
    assert failed.ended_at
    ran = failed.ended_at - (failed.started_at or failed.ended_at)
    return failed.ended_at + max(_SHORTEST_REST, _REST_FACTOR * ran)


def queue_fit(connection: Connection, owner: str, id: str) -> JobRow | None:
    """The data set's standing fit, or else a new one. None if none is needed, or the owner has too many waiting."""
    dataset = datasets.find(connection, owner, id)
    if dataset is None or dataset.model_folder or dataset.folder is None:
        return None
    if job := standing_fit(connection, id):
        return job
    open_fits = select(_jobs.request).where(jobs.IS_OPEN, _jobs.kind == FIT)
    if sum(request["owner"] == owner for request in connection.scalars(open_fits)) >= _MOST_OPEN_FITS:
        return None
    remove_fits(connection, [id])
    return jobs.add(
        connection,
        id=secrets.token_hex(12),
        owner=SERVICE_OWNER,
        kind=FIT,
        lane="untried",
        request={"owner": owner, "dataset": id},
        idempotency_key=_key_of_fit(id),
    )


def remove_fits(connection: Connection, dataset_ids: list[str]) -> None:
    """Delete these data sets' fits. The holder of one that runs finds its row gone, and removes what it wrote."""
    for chunk in in_chunks(dataset_ids):
        is_theirs = (_jobs.owner == SERVICE_OWNER) & _jobs.idempotency_key.in_(map(_key_of_fit, chunk))
        connection.execute(delete(tables.jobs).where(is_theirs))


def _key_of_fit(id: str) -> str:
    return f"{FIT}-{id}"
