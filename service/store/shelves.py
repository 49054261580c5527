"""Readers' shelves: the books that they want to read, and those that they are not interested in."""

from collections.abc import Collection, Mapping
from typing import Literal

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from service.store import usage
from service.store.database import Database, in_chunks
from service.store.deletions import Pair
from service.store.tables import readers, shelves

Shelf = Literal["want", "hidden"]

_OF_READER = (
    select(shelves.c.book_key, shelves.c.shelf)
    .join(readers)
    .where(readers.c.owner == bindparam("owner"), readers.c.name == bindparam("name"))
    .order_by(shelves.c.book_key)
)
_WANTED = select(shelves.c.reader_key, shelves.c.book_key).where(
    shelves.c.shelf == "want", shelves.c.reader_key.in_(bindparam("readers", expanding=True))
)
_REMOVE = delete(shelves).where(shelves.c.reader_key == bindparam("reader"), shelves.c.book_key == bindparam("book"))


def of_reader(connection: Connection, owner: str, name: str) -> dict[int, Shelf]:
    """The shelf of each book that the reader has put on one, by the book's key."""
    return dict(connection.execute(_OF_READER, {"owner": owner, "name": name}).all())


def latest_hidden(database: Database, owner: str, name: str) -> list[int]:
    """The keys of the books that the reader has hidden, read quickly and outside any transaction."""
    return [key for key, shelf in database.fetch(_OF_READER, owner=owner, name=name) if shelf == "hidden"]


def by_key(connection: Connection, reader_key: int) -> dict[int, Shelf]:
    query = select(shelves.c.book_key, shelves.c.shelf).where(shelves.c.reader_key == reader_key)
    return dict(connection.execute(query).all())


def put(connection: Connection, owner: str, shelved: Mapping[Pair, Shelf]) -> None:
    """Put books on the shelves of the owner's readers. A book is on one of a reader's shelves at most."""
    remove(connection, owner, shelved)
    if rows := [{"reader_key": reader, "book_key": book, "shelf": shelf} for (reader, book), shelf in shelved.items()]:
        connection.execute(insert(shelves), rows)
        usage.charge(connection, owner, len(rows) * usage.ROW_BYTES)


def remove(connection: Connection, owner: str, pairs: Collection[Pair]) -> None:
    if pairs:
        removed = connection.execute(_REMOVE, [{"reader": reader, "book": book} for reader, book in pairs]).rowcount
        usage.charge(connection, owner, -removed * usage.ROW_BYTES)


def remove_book(connection: Connection, book_key: int) -> None:
    """Take a book off the shelves of every owner's readers."""
    is_book = shelves.c.book_key == book_key
    by_owner = select(readers.c.owner, func.count()).join(shelves).where(is_book).group_by(readers.c.owner)
    for owner, count in connection.execute(by_owner).all():
        usage.charge(connection, owner, -count * usage.ROW_BYTES)
    connection.execute(delete(shelves).where(is_book))


def remove_wanted(connection: Connection, owner: str, pairs: Collection[Pair]) -> None:
    """Take these books off their readers' want shelves. One that is hidden stays so."""
    reader_keys = in_chunks(list({reader for reader, _ in pairs}))
    wanted = (tuple(row) for chunk in reader_keys for row in connection.execute(_WANTED, {"readers": chunk}))
    remove(connection, owner, [pair for pair in wanted if pair in pairs])
