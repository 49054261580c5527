"""The data sets' rows. Their contents are files."""

import time
import unicodedata
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from service.store.database import in_chunks
from service.store.tables import datasets, is_indexable, jobs, named_datasets


class DatasetRow(NamedTuple):
    """A data set's row. `folder` is None if it has no files of ours, because Spark reads it where it lies."""

    key: int
    id: str
    bytes: int
    created_at: float
    description: dict[str, Any]
    folder: str | None
    name: str | None
    model_folder: str | None


_COLUMNS = datasets.c[*DatasetRow._fields]
_IS_OWNED = datasets.c.owner == bindparam("whose")
_HAS_ID = _IS_OWNED & (datasets.c.id == bindparam("dataset_id"))
_WITH_ID = select(datasets.c.key).where(_HAS_ID)
_NEWEST_WITH_NAME = select(func.max(datasets.c.key)).where(_IS_OWNED, datasets.c.name == bindparam("dataset_name"))
# The data set that an id or a name means. `meaning` gives the values.
IS_MEANT = datasets.c.key == func.coalesce(
    *(query.correlate(None).scalar_subquery() for query in (_WITH_ID, _NEWEST_WITH_NAME))
)
_FIND, _FIND_MEANT = (select(*_COLUMNS).where(condition) for condition in (_HAS_ID, IS_MEANT))


def add(connection: Connection, description: dict[str, Any], **fields: Any) -> DatasetRow:
    name = _composed(description.get("name") or "")
    fields |= {"created_at": time.time(), "name": name if name and is_indexable(name) else None}
    return DatasetRow(
        *connection.execute(insert(datasets).returning(*_COLUMNS), {"description": description, **fields}).one()
    )


def find(connection: Connection, owner: str, id: str) -> DatasetRow | None:
    row = connection.execute(_FIND, {"whose": owner, "dataset_id": id}).first()
    return None if row is None else DatasetRow(*row)


def find_meant(connection: Connection, owner: str, id_or_name: str) -> DatasetRow | None:
    """The owner's data set with that id, or else their newest with that name."""
    row = connection.execute(_FIND_MEANT, meaning(owner, id_or_name)).first() if is_indexable(id_or_name) else None
    return None if row is None else DatasetRow(*row)


def meaning(owner: str, id_or_name: str) -> dict[str, str]:
    return {"whose": owner, "dataset_id": id_or_name, "dataset_name": _composed(id_or_name)}


def _composed(name: str) -> str:
    """The name with its accents as a keyboard gives them. In a file's name from a Mac, they are separate marks."""
    return unicodedata.normalize("NFC", name)


def newest(connection: Connection, owner: str, from_key: int | None, limit: int) -> list[DatasetRow]:
    query = select(*_COLUMNS).where(datasets.c.owner == owner).order_by(datasets.c.key.desc()).limit(limit)
    if from_key is not None:
        query = query.where(datasets.c.key <= from_key)
    return [DatasetRow(*row) for row in connection.execute(query)]


def remove(connection: Connection, owner: str, id: str) -> None:
    connection.execute(delete(datasets).where(_HAS_ID), {"whose": owner, "dataset_id": id})


def with_reader_names(connection: Connection, owner: str | None) -> list[tuple[str, str]]:
    """The owner and id of each data set in which 0.1.0 used readers' names as ids, of one owner or of all."""
    query = select(named_datasets.c.owner, named_datasets.c.id)
    found = connection.execute(query if owner is None else query.where(named_datasets.c.owner == owner))
    return [(whose, id) for whose, id in found]


def rewrite(connection: Connection, id: str, **changes: Any) -> bool:
    """Change a data set's row. False if it has been deleted."""
    return connection.execute(update(datasets).where(datasets.c.id == id).values(changes)).rowcount > 0


def mark_anonymised(connection: Connection, owner: str, id: str, spared_kinds: Collection[str]) -> list[str]:
    """Take a data set off that list, and delete the job that made it and its analyses. Returns the jobs' ids."""
    query = select(jobs.c.id, jobs.c.request).where(jobs.c.owner == owner, jobs.c.kind.not_in(spared_kinds))
    ids = [job for job, request in connection.execute(query) if id in (job, request.get("dataset"))]
    for chunk in in_chunks(ids):
        connection.execute(delete(jobs).where(jobs.c.id.in_(chunk)))
    connection.execute(delete(named_datasets).where(named_datasets.c.id == id))
    return ids
