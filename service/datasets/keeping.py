"""A data set is a row and a folder, both named by the id of the job that made it."""

import json
from pathlib import Path
from typing import Any

from mining.baskets import storage
from mining.baskets.data import Baskets
from runtime import budget
from runtime.errors import NotFoundError, quoted
from service.jobs import folders
from service.jobs.task import ABRIDGED, Task
from service.settings import Settings
from service.store import datasets
from service.store.database import Connection, Database
from service.store.datasets import Dataset
from service.store.jobs import Job

_PREVIEWED_BASKETS, _PREVIEWED_ITEMS = 5, 12
_MOST_REMEMBERED = 4
_REMEMBERED_SHARE = 0.1  # of a worker's memory, beside the data set in use

_remembered: dict[Path, Baskets] = {}  # in a worker; the last that was used comes last


def get(database: Database, owner: str, id: str) -> Dataset:
    with database.connect() as connection:
        dataset = datasets.find(connection, owner, id)
    if dataset is None:
        raise _not_found(id)
    return dataset


def newest(database: Database, owner: str, from_key: int | None, limit: int) -> list[Dataset]:
    with database.connect() as connection:
        return datasets.newest(connection, owner, from_key, limit)


def delete(settings: Settings, database: Database, owner: str, id: str) -> None:
    with database.write() as connection:
        if not datasets.remove(connection, owner, id):
            raise _not_found(id)
    folders.remove(_folder(settings, id))


def stage(task: Task, baskets: Baskets) -> dict[str, Any]:
    """Save the data set among the task's outputs, for `publish` to find. Returns its description."""
    budget.current().begin("saving")
    storage.save(baskets, task.outputs)
    folders.sync(task.outputs)
    return {
        "id": task.job.id,
        **baskets.reading,
        "baskets": len(baskets),
        "items": len(baskets.items),
        "attributes": list(baskets.attributes.columns),
        "levels": list(baskets.hierarchy),
        "warnings": list(baskets.warnings),
        "preview": [_previewed(baskets, record) for record in range(min(len(baskets), _PREVIEWED_BASKETS))],
    }


def _previewed(baskets: Baskets, record: int) -> dict[str, Any]:
    members = baskets.members[baskets.starts[record] : baskets.starts[record + 1]]
    names = [baskets.items[item] for item in members[:_PREVIEWED_ITEMS]]
    return {"id": baskets.ids[record].as_py(), "size": len(members), "items": names}


def publish(connection: Connection, settings: Settings, job: Job, result: dict[str, Any]) -> None:
    staged, folder = folders.outputs(settings, job), _folder(settings, job.id)
    size = sum(path.stat().st_size for path in staged.iterdir() if path.name != folders.RESULT_FILE)
    if ABRIDGED in result:
        result = json.loads((staged / folders.RESULT_FILE).read_bytes())
    datasets.add(connection, job.owner, job.id, size, {name: result[name] for name in result if name != "stats"})
    folder.parent.mkdir(exist_ok=True)
    folders.remove(folder)  # a server that was killed just here has left one
    staged.rename(folder)
    if (folder / folders.RESULT_FILE).exists():  # it belongs to the job
        staged.mkdir()
        (folder / folders.RESULT_FILE).rename(staged / folders.RESULT_FILE)
    for above in (folder.parent, settings.home):
        folders.sync(above)


def baskets_of(settings: Settings, id: str) -> Baskets:
    """The contents, for a worker, which keeps the last few in memory."""
    folder = _folder(settings, id)
    baskets = _remembered.pop(folder, None)
    _forget(room=_REMEMBERED_SHARE * settings.max_job_memory_bytes)
    if not folder.is_dir():
        raise _not_found(id)
    if baskets is None:
        budget.current().begin("loading the data set")
        baskets = storage.load(folder)
    _remembered[folder] = baskets
    return baskets


def _forget(room: float) -> None:
    for number, (folder, baskets) in enumerate(list(_remembered.items())[::-1], 2):
        room -= baskets.members.nbytes * (1 if baskets.amounts is None else 3) + baskets.starts.nbytes
        room -= baskets.ids.nbytes + baskets.attributes.shape[1] * baskets.starts.nbytes
        if room < 0 or number > _MOST_REMEMBERED or not folder.is_dir():
            del _remembered[folder]


def _folder(settings: Settings, id: str) -> Path:
    return settings.home / "datasets" / id


def _not_found(id: str) -> NotFoundError:
    return NotFoundError(
        f"There is no data set with the id {quoted(id)}. /api/v1/datasets lists them.", code="dataset_not_found"
    )
