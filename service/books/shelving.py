"""Puts books on a reader's shelves, takes them off, and lists them."""

from typing_extensions import TypedDict

from lockedroom.errors import NotFoundError, quoted
from mining.recommend.book import BookFields
from service.books.library import Library
from service.books.rating import known_reader, writing_readers
from service.store import readers, shelves
from service.store.shelves import Shelf


class Shelved(TypedDict):
    """A book that a reader wants to read (`want`), or is not interested in (`hidden`)."""

    book: BookFields
    shelf: Shelf


def shelves_of(library: Library, owner: str, name: str, only: Shelf | None) -> list[Shelved]:
    snapshot = library.current()
    with library.database.read() as connection:
        known_reader(connection, owner, name)
        shelved = shelves.of_reader(connection, owner, name)
    books, positions = snapshot.pipeline.catalogue.books, snapshot.position_of_key
    return [
        {"book": books[positions[key]].fields(), "shelf": shelf}
        for key, shelf in shelved.items()
        if key in positions and only in (None, shelf)
    ]


def shelve(library: Library, owner: str, name: str, book_id: str, shelf: Shelf, max_bytes: int | None) -> Shelved:
    snapshot = library.current()
    position = snapshot.position(book_id)
    key = snapshot.keys[position]
    with writing_readers(library, owner, {key: book_id}, max_bytes) as connection:
        [reader] = readers.keys_of(connection, owner, [name], entered=True)
        shelves.put(connection, owner, {(reader, key): shelf})
    return {"book": snapshot.pipeline.catalogue.books[position].fields(), "shelf": shelf}


def unshelve(library: Library, owner: str, name: str, book_id: str) -> None:
    snapshot = library.current()
    key = snapshot.keys[snapshot.position(book_id)]
    with writing_readers(library, owner, {key: book_id}) as connection:
        known_reader(connection, owner, name)
        if key not in shelves.of_reader(connection, owner, name):
            raise NotFoundError(f"{quoted(name)} has not shelved book {quoted(book_id)}.", code="not_shelved")
        [reader] = readers.keys_of(connection, owner, [name], entered=True)
        shelves.remove(connection, owner, [(reader, key)])
