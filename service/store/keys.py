"""The keys' rows. A revoked key keeps its row, so that revoking the last one does not open the service."""

import time
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, exists, insert, select, update

from service.store.database import Database
from service.store.tables import NO_OWNER, keys

Scope = Literal["offers", "read", "write", "admin"]  # each allows all that those before it do


class Key(NamedTuple):
    """An API key's row, without its secret. A limit of None means that of the settings."""

    id: str
    name: str
    owner: str
    scope: Scope
    max_rate: int | None
    max_queued_jobs: int | None
    max_storage_bytes: int | None
    created_at: float
    revoked_at: float | None


_ALL = select(*keys.c[*Key._fields])
_FIND = _ALL.where(keys.c.digest == bindparam("digest"))
_ANY = select(exists(select(keys.c.id)))
_DISOWNED = select(exists().where(keys.c.owner == NO_OWNER) & ~exists().where(keys.c.owner == bindparam("whose")))


def add(connection: Connection, key: Key, digest: str) -> None:
    connection.execute(insert(keys), {**key._asdict(), "digest": digest})


def find(database: Database, digest: str) -> Key | None:
    return next(map(Key._make, database.fetch(_FIND, digest=digest)), None)


def any_exists(database: Database) -> bool:
    return bool(database.fetch(_ANY)[0][0])


def oldest_first(connection: Connection) -> list[Key]:
    return [Key(*row) for row in connection.execute(_ALL.where(keys.c.owner != NO_OWNER).order_by(keys.c.created_at))]


def revoke(connection: Connection, id: str) -> None:
    connection.execute(update(keys).where(keys.c.id == id, keys.c.revoked_at.is_(None)).values(revoked_at=time.time()))


def revoke_all(connection: Connection, owner: str) -> None:
    is_in_use = (keys.c.owner == owner) & keys.c.revoked_at.is_(None)
    connection.execute(update(keys).where(is_in_use).values(revoked_at=time.time()))


def disown(connection: Connection, owner: str) -> None:
    """Revoke the owner's keys, and blank their names. The rows keep the service closed, and outlast a restore."""
    revoke_all(connection, owner)
    connection.execute(update(keys).where(keys.c.owner == owner).values(owner=NO_OWNER, name=""))


def were_disowned(connection: Connection, owner: str) -> bool:
    """Whether the owner has no keys left, and some owner was deleted."""
    return bool(connection.scalar(_DISOWNED, {"whose": owner}))
