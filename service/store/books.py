"""The catalogue's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from mining.recommend.book import Book
from runtime.errors import InvalidError, quoted
from service.store.database import in_chunks
from service.store.tables import books
from service.store.texts import check_key

Origin = Literal["sample", "loaded", "entered"]

_FIELDS = [field.name for field in fields(Book)]
_IDS = select(books.c.key, books.c.id).where(books.c.key.in_(bindparam("keys", expanding=True)))


class StoredBook(NamedTuple):
    key: int
    origin: Origin
    book: Book


def catalogue(connection: Connection) -> list[StoredBook]:
    """In order of key, so that a book which is added comes last."""
    query = select(books.c.key, books.c.origin, *books.c[*_FIELDS]).where(books.c.id.is_not(None))
    return [
        StoredBook(key, origin, Book(id, title, tuple(authors), *rest))
        for key, origin, id, title, authors, *rest in connection.execute(query.order_by(books.c.key))
    ]


def is_empty(connection: Connection) -> bool:
    return connection.scalar(select(books.c.key).where(books.c.id.is_not(None)).limit(1)) is None


def all_present(connection: Connection, ids: Mapping[int, str]) -> bool:
    """Whether each of these keys still names the book with that id."""
    found = (row for chunk in in_chunks(list(ids)) for row in connection.execute(_IDS, {"keys": chunk}))
    return set(map(tuple, found)) == ids.items()


def put(connection: Connection, book: Book) -> tuple[int, bool]:
    """Add the book, or rewrite the one that has its id. Returns its key, and whether it is new."""
    row = _row(book, "entered")
    if book.goodreads_id is None:
        del row["goodreads_id"]
    key = connection.scalar(update(books).where(books.c.id == book.id).values(row).returning(books.c.key))
    if key is not None:
        return key, False
    return connection.execute(insert(books).values(row).returning(books.c.key)).scalar_one(), True


def stage(connection: Connection, new: Sequence[Book], origin: Origin) -> list[int]:
    """Store books without their ids, which keeps them out of the catalogue. Returns their keys."""
    statement = insert(books).returning(books.c.key, sort_by_parameter_order=True)
    return list(connection.scalars(statement, [_row(book, origin) | {"id": None} for book in new]))


def rewrite(connection: Connection, changed: Mapping[int, Book], origin: Origin) -> None:
    rows = [_row(book, origin) | {"id": None, "book_key": key} for key, book in changed.items()]
    if rows:
        connection.execute(update(books).where(books.c.key == bindparam("book_key")), rows)


def set_ids(connection: Connection, ids: Mapping[int, str | None]) -> None:
    """Give books their ids, or withdraw them with None."""
    statement = update(books).where(books.c.key == bindparam("book_key"))
    # The withdrawals come first, since they may free an id.
    for rows in (
        [{"book_key": key, "id": None} for key, id in ids.items() if id is None],
        [{"book_key": key, "id": id} for key, id in ids.items() if id is not None],
    ):
        if rows:
            connection.execute(statement, rows)


def _row(book: Book, origin: Origin) -> dict[str, Any]:
    row = {name: getattr(book, name) for name in _FIELDS}
    for name, value in row.items():
        if isinstance(value, str) and "\0" in value:  # SQLite would hold it, but the store could then never move
            raise InvalidError(
                f"The {name} of book {quoted(book.id)} has a NUL character. Remove it.", code="unstorable_value"
            )
    check_key(book.id, "The id")
    return row | {"origin": origin}
