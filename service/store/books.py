"""The catalogue's rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from lockedroom.errors import InvalidError, quoted
from mining.recommend.book import Book
from service.store.database import in_chunks
from service.store.tables import books, check_indexable

Origin = Literal["sample", "loaded", "entered"]

_FIELDS = [field.name for field in fields(Book)]
EDITABLE = tuple(name for name in _FIELDS if name not in ("id", "goodreads_id", "other_titles"))
_COLUMNS = books.c["key", "origin", "edited", "as_loaded", *_FIELDS]
_IDS = select(books.c.key, books.c.id).where(books.c.key.in_(bindparam("keys", expanding=True)))


class StoredBook(NamedTuple):
    """A book of the catalogue. If users have changed a loaded one, `edited` names the fields.

    `as_loaded` is then the book as its file has it; None if 0.1.0 stored the edit, until the file comes again.
    """

    key: int
    origin: Origin
    book: Book
    edited: tuple[str, ...] = ()
    as_loaded: Book | None = None


def differing(one: Book, other: Book) -> tuple[str, ...]:
    """The editable fields in which two books differ."""
    return tuple(name for name in EDITABLE if getattr(one, name) != getattr(other, name))


def catalogue(connection: Connection) -> list[StoredBook]:
    """Every book in order of key, so that one which is added comes last."""
    query = select(*_COLUMNS).where(books.c.id.is_not(None)).order_by(books.c.key)
    return list(map(_stored, connection.execute(query)))


def keys(connection: Connection) -> list[int]:
    """The keys of the `catalogue`'s books."""
    return list(connection.scalars(select(books.c.key).where(books.c.id.is_not(None)).order_by(books.c.key)))


def with_keys(connection: Connection, keys: Collection[int]) -> dict[int, Book]:
    """The books with these keys, in order of key."""
    query = select(*_COLUMNS).order_by(books.c.key)
    rows = (row for chunk in in_chunks(sorted(keys)) for row in connection.execute(query.where(books.c.key.in_(chunk))))
    return {each.key: each.book for each in map(_stored, rows)}


def is_empty(connection: Connection) -> bool:
    return connection.scalar(select(books.c.key).where(books.c.id.is_not(None)).limit(1)) is None


def has_untagged_sample(connection: Connection) -> bool:
    """Whether there are novels of the sample, and none of them has tags."""
    tags = func.json_array_length(books.c.tags)
    return bool(connection.scalar(select(func.max(tags)).where(books.c.origin == "sample")) == 0)


def all_present(connection: Connection, ids: Mapping[int, str]) -> bool:
    """Whether the books with these keys are still in the catalogue, and none has lost its id to another book."""
    now = {key: id for chunk in in_chunks(list(ids)) for key, id in connection.execute(_IDS, {"keys": chunk})}
    if not all(map(now.get, ids)):
        return False
    former = [id for key, id in ids.items() if now[key] != id]
    return not any(connection.scalar(select(exists().where(books.c.id.in_(chunk)))) for chunk in in_chunks(former))


def with_id(connection: Connection, id: str) -> StoredBook | None:
    found = connection.execute(select(*_COLUMNS).where(books.c.id == id)).first()
    return None if found is None else _stored(found)


def add(connection: Connection, book: Book) -> int:
    """Store a book that a user has entered, and return its key."""
    return int(connection.execute(insert(books).values(_row(book, "entered")).returning(books.c.key)).scalar_one())


def edit(connection: Connection, held: StoredBook, book: Book) -> int:
    """Store a user's version of a book, noting where it differs from its file's. Returns its key."""
    book = replace(book, goodreads_id=book.goodreads_id or held.book.goodreads_id, other_titles=held.book.other_titles)
    if base := held.as_loaded or (None if held.edited or held.origin == "entered" else held.book):
        # A field that is put back as the file has it follows the file again.
        undone = set(differing(held.book, book)).difference(differing(base, book))
        edited = tuple(name for name in EDITABLE if name in {*held.edited, *differing(base, book)} - undone)
        held = held._replace(edited=edited, as_loaded=base if edited else None)
    elif held.edited:
        held = held._replace(edited=tuple(dict.fromkeys(held.edited + differing(held.book, book))))
    rewrite(connection, [held._replace(book=book)], keep_ids=True)
    return held.key


def remove(connection: Connection, key: int) -> None:
    connection.execute(delete(books).where(books.c.key == key))


def stage(connection: Connection, new: Sequence[Book], origin: Origin) -> list[int]:
    """Store books without their ids, which keeps them out of the catalogue. Returns their keys."""
    statement = insert(books).returning(books.c.key, sort_by_parameter_order=True)
    return list(connection.scalars(statement, [_row(book, origin) | {"id": None} for book in new]))


def rewrite(connection: Connection, changed: Iterable[StoredBook], *, keep_ids: bool) -> None:
    """Store changed books. Without `keep_ids`, they have no ids until `set_ids`."""
    rows = [
        _row(book, origin)
        | {"book_key": key, "id": book.id if keep_ids else None, "edited": edited or None}
        | {"as_loaded": as_loaded and {name: getattr(as_loaded, name) for name in _FIELDS if name != "id"}}
        for key, origin, book, edited, as_loaded in changed
    ]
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


def _stored(row: Sequence[Any]) -> StoredBook:
    key, origin, edited, loaded, *values = row
    as_loaded = loaded and Book.from_json(map(loaded.get, _FIELDS, values))  # it may be from before a field was added
    return StoredBook(key, origin, Book.from_json(values), tuple(edited or ()), as_loaded)


def _row(book: Book, origin: Origin) -> dict[str, Any]:
    row = {name: getattr(book, name) for name in _FIELDS}
    for name, value in row.items():
        if isinstance(value, str) and "\0" in value:  # SQLite would hold it, but the store could then never move
            raise InvalidError(
                f"The {name} of book {quoted(book.id)} has a NUL character. Remove it.", code="unstorable_value"
            )
    check_indexable(book.id, "The id")
    return row | {"origin": origin}
