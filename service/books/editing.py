"""Adds, rewrites and deletes single books, and keeps a later load from bringing a deleted one back."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from lockedroom.errors import ConflictError, quoted
from mining.recommend.book import Book
from mining.recommend.indexes import grouped
from service.books.import_matching import adopt_waiting, find_waiting
from service.books.library import Library, book_not_found
from service.books.reconciliation import is_same_book
from service.books.subgenres import with_subgenre
from service.store import books, deletions, readers, revisions, shelves


def put_book(library: Library, book: Book, absent: Collection[str], given_tags: Sequence[str]) -> tuple[Book, bool]:
    """Add or rewrite a book, whose `absent` fields stay as stored. Returns it as it is now, and whether it is new.

    Tags that are given just as they are stored stay so too, although `book` has them tidied and completed.
    """
    waiting_matches = find_waiting(library.database, [book])
    with library.database.write() as connection:
        if held := books.with_id(connection, book.id):
            kept = {*absent, "tags"} if tuple(given_tags) == held.book.tags else absent
            book = with_subgenre(replace(book, **{name: getattr(held.book, name) for name in kept}))
            key = books.edit(connection, held, book)
        else:
            key = books.add(connection, book := with_subgenre(book))
            deletions.forget_book(connection, book.id)
        revisions.note_edit(connection, key)
        adopt_waiting(connection, waiting_matches, [key])
    return book, held is None


def delete_book(library: Library, book_id: str) -> None:
    """Delete a book that no one has rated. It leaves every shelf.

    No fit is waited for: a model names its books, so each process takes this one out of the model that it reads.
    """
    with library.database.write() as connection:
        if (held := books.with_id(connection, book_id)) is None:
            raise book_not_found(book_id)
        if readers.is_rated(connection, held.key):
            raise ConflictError(
                f"{quoted(held.book.title)} has ratings, so it cannot be deleted. "
                'To stop offering it, rewrite it with "offered": false.',
                code="book_rated",
            )
        shelves.remove_book(connection, held.key)
        deletions.note_book(connection, held)
        books.remove(connection, held.key)
        revisions.note_change(connection, books=True)


def without_deleted(incoming: Sequence[Book], deleted: Sequence[Book], notes: list[str]) -> list[Book]:
    """A load's books, less those that users have deleted, which are counted in its `notes`."""
    with_id = grouped(deleted, lambda book: book.id)
    kept = [book for book in incoming if not any(is_same_book(each, book) for each in with_id.get(book.id, ()))]
    if gone := len(incoming) - len(kept):
        notes.append(f"{gone:,} books were deleted, and stay out unless you give --undelete.")
    return kept
