"""Reads and writes what users enter through the API: ratings and readers."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from lockedroom.errors import InvalidError, NotFoundError, UnavailableError, quoted
from mining.recommend.book import BookFields, plain_number
from service.books.library import Library, Snapshot
from service.books.limits import lookup_time_check
from service.store import books, owners, readers, revisions, usage
from service.store.database import Connection
from service.store.readers import Verdict


class Rating(TypedDict):
    """A reader's verdict on a book.

    With no `rating`, `liked` is true for a purchase or a loan, and false for an unfinished book.
    """

    book: BookFields
    rating: int | float | None
    liked: bool


class NewRating(NamedTuple):
    """A rating as a request gives it. `book` is an id, an ISBN or a title."""

    reader: str
    book: str
    stars: float | None


def list_readers(library: Library, owner: str, name: str | None, from_key: int | None, limit: int) -> list[Any]:
    with library.database.connect() as connection:
        if name is not None and readers.verdicts(connection, owner, name) is None:
            return []
        return readers.entered_names(connection, owner, name, from_key, limit)


def ratings_of(library: Library, owner: str, name: str) -> list[Rating]:
    snapshot = library.current()
    with library.database.connect() as connection:
        verdicts = known_reader(connection, owner, name)
    positions = snapshot.position_of_key
    return [_shown(snapshot, positions[key], verdict) for key, verdict in verdicts.items() if key in positions]


def rate(
    library: Library, owner: str, name: str, book_id: str, stars: float | None, max_bytes: int | None = None
) -> Rating:
    snapshot = library.current()
    position = snapshot.position(book_id)
    with writing_ratings(library, owner, snapshot.ids_of([snapshot.keys[position]]), max_bytes) as connection:
        [reader] = readers.keys_of(connection, owner, [name], entered=True)
        readers.enter(connection, {(reader, snapshot.keys[position]): Verdict.of(stars)})
    return _shown(snapshot, position, Verdict.of(stars))


def rate_many(
    library: Library, owner: str, ratings: Sequence[NewRating], max_bytes: int | None = None
) -> tuple[int, int]:
    """Store all the ratings or none. Returns the number of ratings and of readers."""
    snapshot = library.current()
    book_keys: dict[str, int] = {}
    check = lookup_time_check(snapshot.pipeline.titles, len(ratings))
    for index, rating in enumerate(ratings):
        if rating.book not in book_keys:
            check()
            book_keys[rating.book] = snapshot.keys[_position(snapshot, rating.book, f"ratings[{index}].book")]
    names = list(dict.fromkeys(rating.reader for rating in ratings))
    with writing_ratings(library, owner, snapshot.ids_of(book_keys.values()), max_bytes) as connection:
        reader_keys = dict(zip(names, readers.keys_of(connection, owner, names, entered=True), strict=True))
        entered = {(reader_keys[each.reader], book_keys[each.book]): Verdict.of(each.stars) for each in ratings}
        readers.enter(connection, entered)
    return len(entered), len(names)


def unrate(library: Library, owner: str, name: str, book_id: str) -> None:
    snapshot = library.current()
    key = snapshot.keys[snapshot.position(book_id)]
    with writing_ratings(library, owner, snapshot.ids_of([key])) as connection:
        if key not in known_reader(connection, owner, name):
            raise NotFoundError(f"{quoted(name)} has not rated book {quoted(book_id)}.", code="rating_not_found")
        [reader] = readers.keys_of(connection, owner, [name], entered=True)
        readers.remove_rating(connection, reader, key)


def forget_reader(library: Library, owner: str, name: str) -> None:
    with writing_ratings(library, owner, {}) as connection:
        known_reader(connection, owner, name)
        readers.remove(connection, owner, name)


@contextlib.contextmanager
def writing_ratings(
    library: Library, owner: str, book_ids: Mapping[int, str], max_bytes: int | None = None
) -> Iterator[Connection]:
    """As `writing_readers`, for ratings. If the owner's are shared, the model is then fitted again."""
    with writing_readers(library, owner, book_ids, max_bytes) as connection:
        if owners.is_shared(connection, owner):
            revisions.note_change(connection)
        yield connection


@contextlib.contextmanager
def writing_readers(
    library: Library, owner: str, book_ids: Mapping[int, str], max_bytes: int | None = None
) -> Iterator[Connection]:
    """A transaction for what the owner's readers say of these books. It is undone if it takes them past `max_bytes`."""
    with library.database.write() as connection:
        if not books.all_present(connection, book_ids):
            raise catalogue_changed()
        before = usage.rating_bytes(connection, owner)
        yield connection
        if usage.rating_bytes(connection, owner) > before:
            usage.check_room(connection, owner, max_bytes)


def catalogue_changed() -> UnavailableError:
    return UnavailableError("The catalogue has just changed. Try again shortly.", code="loading")


def known_reader(connection: Connection, owner: str, name: str) -> dict[int, Verdict]:
    """The verdicts of a reader who must exist."""
    verdicts = readers.verdicts(connection, owner, name)
    if verdicts is None:
        raise NotFoundError(f"There is no reader {quoted(name)}. A first rating makes one.", code="reader_not_found")
    return verdicts


def _position(snapshot: Snapshot, reference: str, field: str) -> int:
    match = snapshot.pipeline.titles.find(reference)
    if match.position is None:
        fault = "fits several books" if match.ambiguous else "is not in the catalogue"
        raise InvalidError(
            f"{field}: {quoted(reference)} {fault}, so nothing was stored. Give the book's id.",
            code="ambiguous_book" if match.ambiguous else "unknown_book",
            candidates=snapshot.pipeline.unmatched(reference, match)["candidates"],
        )
    return match.position


def _shown(snapshot: Snapshot, position: int, verdict: Verdict) -> Rating:
    book = snapshot.pipeline.catalogue.books[position]
    return {"book": book.fields(), "rating": plain_number(verdict.stars), "liked": verdict.liked}
