"""Imports a reader's export: matches its rows to books, stores the ratings and shelves, and reports what matched."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from lockedroom.budget import Budget
from lockedroom.errors import TimeLimitError
from mining.recommend import names
from mining.recommend.answers import Unmatched
from mining.recommend.book import Book, BookFields, plain_number
from mining.recommend.pipeline import Pipeline
from mining.recommend.titles import TitleMatch
from service.books.exports import ExportRow, Source, read_export
from service.books.import_matching import adopt_waiting, find_record, standings_from
from service.books.library import Library
from service.books.limits import lookup_time_check
from service.books.load_input import open_books
from service.books.rating import catalogue_changed, writing_ratings
from service.store import readers, revisions, waiting
from service.store.readers import Standing
from service.store.waiting import Record

_MOST_SECONDS = 60  # it is answered in the request


class Imported(TypedDict):
    """A book that was read or begun, with its title in the export."""

    title: str
    book: BookFields
    rating: int | float | None
    liked: bool


class NotImported(Unmatched):
    """A book that was read or begun, and that fits none of the catalogue's, or several."""

    authors: list[str]


class ImportReport(TypedDict):
    """What an import did. Each of the file's `books` is listed once: as `matched`, `unmatched` or `unread`.

    Of the matched books, `offered` counts those of the guide, and `evidence` the others, which only show a taste.
    `wanted` and `hidden` are the file's books that are now on those shelves.
    """

    source: Source
    rows: int
    books: int
    offered: int
    evidence: int
    matched: list[Imported]
    unmatched: list[NotImported]
    unread: list[str]
    wanted: list[BookFields]
    hidden: list[BookFields]


class _Found(NamedTuple):
    record: Record
    match: TitleMatch


def import_export(
    library: Library, owner: str, name: str, data: bytes, encoding: str | None = None, max_bytes: int | None = None
) -> ImportReport:
    """Store an export as the ratings and shelves of the reader `name`. Rows that match no book wait for it."""
    settings, snapshot = library.settings, library.current()
    pipeline = snapshot.pipeline
    try:
        with Budget(_MOST_SECONDS):
            sheet = open_books(data, settings.max_body_bytes, encoding)
            source, rows = read_export(sheet, settings.max_request_books)
            found, check = [], lookup_time_check(pipeline.titles, len(rows))
            for row in rows:
                check()
                found.append(_Found(row.record, _find(pipeline, row, source)))
    except TimeLimitError:
        raise TimeLimitError(f"The export was not read in {_MOST_SECONDS} s. Send it in parts, as CSV.") from None
    noted = [each for each in found if any(each.record.standing)]
    standings = [(snapshot.keys[at], new) for record, match in noted for at, new in standings_from(match, record)]
    with writing_ratings(library, owner, snapshot.ids_of(key for key, _ in standings), max_bytes) as connection:
        # A load adopts only the rows that are waiting when it goes live, and the old books serve until it is fitted.
        if revisions.edited_since(connection, snapshot.books_revision) is None:
            raise catalogue_changed()
        [reader] = readers.keys_of(connection, owner, [name], entered=True)
        known = [each for each in noted if each.match.position is not None]
        if waiting.among(connection, reader, (record for record, _ in known)):  # since an earlier import
            adopt_waiting(connection, {reader: [*known]}, snapshot.keys)
        stored = readers.update_standings(connection, reader, standings, overwrite_stars=True)
        waiting.keep(connection, reader, [record for record, match in noted if match.position is None])
    positions = snapshot.position_of_key
    return _report(pipeline, source, found, {positions[key]: standing for key, standing in stored.items()})


def _find(pipeline: Pipeline, row: ExportRow, source: Source) -> TitleMatch:
    """Find a row's book. An id of our own export holds only with its title, since another catalogue has other ids."""
    position = pipeline.catalogue.position.get(row.book_id)
    if position is not None and pipeline.catalogue.books[position].title_key == names.title_key(row.record.title):
        return TitleMatch(position)
    return find_record(pipeline.titles, row.record, row.year, has_waited=source == "lockedroom" and not row.book_id)


def _report(pipeline: Pipeline, source: Source, found: Sequence[_Found], stored: dict[int, Standing]) -> ImportReport:
    books, distinct = pipeline.catalogue.books, _one_for_each_book(found)
    matched: list[Imported] = []
    unmatched: list[NotImported] = []
    unread = []
    for (title, authors, *_, (verdict, _)), match in distinct:
        if verdict is None:
            unread.append(title)
        elif match.position is None:
            unmatched.append({**pipeline.unmatched(title, match), "authors": list(authors)})
        else:
            book = books[match.position].fields()
            matched.append(
                {"title": title, "book": book, "rating": plain_number(verdict.stars), "liked": verdict.liked}
            )
    offered = sum(each["book"]["offered"] for each in matched)
    named = dict.fromkeys((match.position, record.standing.shelf) for record, match in found)
    shelved = [
        (books[at].fields(), shelf) for at, shelf in named if shelf and at in stored and stored[at].shelf == shelf
    ]
    return {
        "source": source,
        "rows": len(found),
        "books": len(distinct),
        "offered": offered,
        "evidence": len(matched) - offered,
        "matched": matched,
        "unmatched": unmatched,
        "unread": unread,
        "wanted": [book for book, shelf in shelved if shelf == "want"],
        "hidden": [book for book, shelf in shelved if shelf == "hidden"],
    }


def _one_for_each_book(found: Sequence[_Found]) -> list[_Found]:
    """The row that counts for each book: the last of those that say most."""
    counting: dict[Hashable, _Found] = {}
    for each, work in zip(found, _works(record for record, _ in found), strict=True):
        book = work if each.match.position is None else each.match.position
        if each.record.standing.weight >= counting.get(book, each).record.standing.weight:
            counting[book] = each
    return list(counting.values())


def _works(records: Iterable[Record]) -> list[Hashable]:
    """What tells books apart without a catalogue: title, author and, as volumes may share a title, their number."""
    described = [(Book("", each.title, each.authors).work, names.series_place(each.title)) for each in records]
    numbers = {work: place.first for work, place in described if place}
    return [(work, place.first if place else numbers.get(work)) for work, place in described]
