"""The room that an owner's data sets and jobs take."""

from sqlalchemy import Connection, bindparam, func, select

from runtime.errors import TooLargeError
from service.store.tables import datasets, jobs

_JOBS = select(*map(func.sum, jobs.c["row_bytes", "input_bytes", "output_bytes"])).where(
    jobs.c.owner == bindparam("whose")
)
_DATASETS = select(func.sum(datasets.c.bytes)).where(datasets.c.owner == bindparam("whose"))


def stored_bytes(connection: Connection, owner: str) -> int:
    sums = (size for query in (_JOBS, _DATASETS) for size in connection.execute(query, {"whose": owner}).one())
    return sum(int(size or 0) for size in sums)


def check_room(connection: Connection, owner: str, limit: int | None, further: int = 0) -> None:
    if limit is not None and (needed := stored_bytes(connection, owner) + further) > limit:
        raise TooLargeError(
            f"With this, your data sets and jobs would take {needed:,} bytes, and your key allows {limit:,}. "
            "Delete some, or ask for less.",
            code="storage_full",
        )
