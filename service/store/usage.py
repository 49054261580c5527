"""Counts the bytes that an owner's readers, ratings, data sets and jobs take, for the limit on storage."""

from sqlalchemy import Connection, bindparam, func, insert, select, update

from lockedroom.errors import NotFoundError, TooLargeError
from service.store import keys
from service.store.tables import datasets, jobs, owners

ROW_BYTES = 64  # what a reader, a rating, a shelved book or a waiting row counts for, beside its text

_JOBS = select(*map(func.sum, jobs.c["row_bytes", "input_bytes", "output_bytes"])).where(
    jobs.c.owner == bindparam("whose")
)
_DATASETS = select(func.sum(datasets.c.bytes)).where(datasets.c.owner == bindparam("whose"))
_RATINGS = select(owners.c.rating_bytes).where(owners.c.name == bindparam("whose"))
_CHARGE = (
    update(owners)
    .where(owners.c.name == bindparam("whose"))
    .values(rating_bytes=owners.c.rating_bytes + bindparam("further"))
)


def row_bytes(*texts: str | None) -> int:
    return ROW_BYTES + sum(len(text.encode()) for text in texts if text)


def charge(connection: Connection, owner: str, further: int) -> None:
    """Add to the bytes that the owner's readers take. It is a running sum, since counting their rows would be slow."""
    if further and not connection.execute(_CHARGE, {"whose": owner, "further": further}).rowcount:
        connection.execute(insert(owners).values(name=owner, shared=False, rating_bytes=further))


def rating_bytes(connection: Connection, owner: str) -> int:
    return connection.scalar(_RATINGS, {"whose": owner}) or 0


def stored_bytes(connection: Connection, owner: str) -> int:
    sums = (size for query in (_JOBS, _DATASETS) for size in connection.execute(query, {"whose": owner}).one())
    return rating_bytes(connection, owner) + sum(int(size or 0) for size in sums)


def check_room(connection: Connection, owner: str, limit: int | None, further: int = 0) -> None:
    """Refuse if `further` bytes would take the owner past `limit`, or if the owner has just been deleted."""
    if limit is None:
        return
    if keys.were_disowned(connection, owner):
        raise NotFoundError("Your key's owner has just been deleted, so nothing was stored.")
    if (needed := stored_bytes(connection, owner) + further) > limit:
        raise TooLargeError(
            f"With this, your ratings, data sets and jobs would take {needed:,} bytes, and your key allows {limit:,}. "
            "Delete some, or ask for less.",
            code="storage_full",
        )
