"""The record of deleted readers, books and ratings, which keeps a later load from bringing them back."""

import hashlib
import secrets
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select, tuple_

from mining.recommend.book import Book
from service.store.books import StoredBook
from service.store.tables import LOCAL_OWNER, deleted_books, deleted_readers, ratings, readers, withdrawn_ratings

Pair = tuple[int, int]  # a reader's key and a book's

_PAIR = withdrawn_ratings.c["reader_key", "book_key"]
_IS_PAIR = (withdrawn_ratings.c.reader_key == bindparam("reader_key")) & (
    withdrawn_ratings.c.book_key == bindparam("book_key")
)


def note_readers(connection: Connection, names: Collection[str]) -> None:
    """Record deleted readers by a salted hash of each name. They share the salt, so a load hashes a name once."""
    salt = _salt(connection) or secrets.token_hex(16)
    if rows := [{"salt": salt, "digest": _digest(salt, name)} for name in names]:
        is_row = (deleted_readers.c.salt == bindparam("salt")) & (deleted_readers.c.digest == bindparam("digest"))
        connection.execute(delete(deleted_readers).where(is_row), rows)
        connection.execute(insert(deleted_readers), rows)


def deleted_among(connection: Connection, names: Sequence[str]) -> set[str]:
    """Those of the names that belong to deleted readers."""
    if (salt := _salt(connection)) is None:
        return set()
    by_digest = {_digest(salt, name): name for name in names}
    columns = deleted_readers.c
    found = connection.scalars(select(columns.digest).where(columns.salt == salt, columns.digest.in_(by_digest)))
    return {by_digest[digest] for digest in found}


def note_ratings(connection: Connection, pairs: Collection[Pair]) -> None:
    """Record withdrawn ratings."""
    if rows := [{"reader_key": reader, "book_key": book} for reader, book in pairs]:
        connection.execute(delete(withdrawn_ratings).where(_IS_PAIR), rows)
        connection.execute(insert(withdrawn_ratings), rows)


def withdrawn(connection: Connection) -> set[Pair]:
    return {(reader, book) for reader, book in connection.execute(select(*_PAIR))}


def unstage_withdrawn(connection: Connection, load_key: int) -> None:
    """Take out of a load the ratings that were withdrawn while it was staged."""
    is_withdrawn = tuple_(ratings.c.reader_key, ratings.c.book_key).in_(select(*_PAIR))
    connection.execute(delete(ratings).where(ratings.c.load_key == load_key, is_withdrawn))


def note_book(connection: Connection, held: StoredBook) -> None:
    """Record the deletion of a book, if a file brought it."""
    connection.execute(delete(withdrawn_ratings).where(withdrawn_ratings.c.book_key == held.key))
    if held.origin != "entered":
        book = held.as_loaded or held.book
        id = book.id.removesuffix(f"~{held.key}")  # as its file has it, even if another book has taken that since
        connection.execute(insert(deleted_books).values(key=held.key, id=id, title=book.title, authors=book.authors))


def of_books(connection: Connection) -> list[Book]:
    """The deleted books, as far as they are recorded."""
    return list(map(Book.from_json, connection.execute(select(*deleted_books.c["id", "title", "authors"]))))


def forget_book(connection: Connection, id: str) -> None:
    """Forget a deletion once its id is in use again. Else a file's ratings of that id could go to another novel."""
    connection.execute(delete(deleted_books).where(deleted_books.c.id == id))


def forget_local(connection: Connection) -> None:
    """Forget the deletions that bear on loads, whose readers are `local`'s."""
    local = select(readers.c.key).where(readers.c.owner == LOCAL_OWNER)
    connection.execute(delete(deleted_readers))
    connection.execute(delete(deleted_books))
    connection.execute(delete(withdrawn_ratings).where(withdrawn_ratings.c.reader_key.in_(local)))


def _salt(connection: Connection) -> str | None:
    salt: str | None = connection.scalar(select(deleted_readers.c.salt).limit(1))
    return salt


def _digest(salt: str, name: str) -> str:
    return hashlib.blake2b(name.encode(), digest_size=16, key=salt.encode()).hexdigest()
