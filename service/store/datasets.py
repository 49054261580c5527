"""The data sets' rows. Their contents are files."""

import time
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from service.store.tables import datasets


class Dataset(NamedTuple):
    key: int
    id: str
    bytes: int
    created_at: float
    description: dict[str, Any]
    folder: str | None


_COLUMNS = datasets.c[*Dataset._fields]
_IS_NAMED = (datasets.c.owner == bindparam("whose")) & (datasets.c.id == bindparam("dataset_id"))
_FIND = select(*_COLUMNS).where(_IS_NAMED)


def add(connection: Connection, **fields: Any) -> None:
    connection.execute(insert(datasets), {"created_at": time.time(), **fields})


def find(connection: Connection, owner: str, id: str) -> Dataset | None:
    row = connection.execute(_FIND, {"whose": owner, "dataset_id": id}).first()
    return None if row is None else Dataset(*row)


def newest(connection: Connection, owner: str, from_key: int | None, limit: int) -> list[Dataset]:
    query = select(*_COLUMNS).where(datasets.c.owner == owner).order_by(datasets.c.key.desc()).limit(limit)
    if from_key is not None:
        query = query.where(datasets.c.key <= from_key)
    return [Dataset(*row) for row in connection.execute(query)]


def remove(connection: Connection, owner: str, id: str) -> bool:
    return connection.execute(delete(datasets).where(_IS_NAMED), {"whose": owner, "dataset_id": id}).rowcount > 0
