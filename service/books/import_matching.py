"""Matches the rows of readers' exports to books. A row that matches none waits until its book is loaded."""

import functools
from collections.abc import Callable, Collection, Sequence

import numpy as np

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.titles import TitleIndex, TitleMatch
from service.store import deletions, readers, waiting
from service.store.database import Connection, Database
from service.store.readers import Standing, Verdict
from service.store.waiting import Record

# By reader key, the waiting records that fit an arriving book.
WaitingMatches = dict[int, list[tuple[Record, TitleMatch]]]

_READ_ONLY = Standing(Verdict(None, liked=False))


def find_record(titles: TitleIndex, record: Record, year: int | None = None, *, has_waited: bool = False) -> TitleMatch:
    """Find the book that a row of an export means.

    A row that `has_waited` needs a surer match: its year was not kept, and no one reads a report of it.
    """
    match = titles.find_record(record.title, record.authors, record.isbns, typos=not has_waited)
    if match.position is not None:
        return match
    position = titles.with_goodreads_id(record.goodreads_id or "")
    if position is None and not match.ambiguous:
        position = titles.find_translated(record.title, record.authors, year, only_foreign=has_waited)
    return match if position is None else TitleMatch(position)


def standings_from(match: TitleMatch, record: Record) -> list[tuple[int, Standing]]:
    """What to store for a row, by position. If it was read and is unmatched, its candidates are read and not liked."""
    if match.position is None:
        return [(position, _READ_ONLY) for position in match.candidates if record.standing.verdict]
    return [(match.position, record.standing)]


def find_waiting(database: Database, arriving: Sequence[Book]) -> WaitingMatches:
    """Find the waiting rows, of any owner, that match arriving books. There may be millions, so it locks nothing."""
    waiting_matches: WaitingMatches = {}
    titles = functools.cache(lambda: TitleIndex(Catalogue(arriving), np.zeros(len(arriving), np.int64)))
    may_fit = _prefilter(arriving)
    with database.read() as connection:
        for reader_key, record in waiting.every(connection) if arriving else ():
            if may_fit(record) and standings_from(match := find_record(titles(), record, has_waited=True), record):
                waiting_matches.setdefault(reader_key, []).append((record, match))
    return waiting_matches


def adopt_waiting(connection: Connection, waiting_matches: WaitingMatches, keys: Sequence[int]) -> None:
    """Turn waiting rows into ratings of the arrived books, which have these keys. Users' later changes stand."""
    withdrawn = deletions.withdrawn(connection) if waiting_matches else set()
    for reader_key, earlier in waiting_matches.items():
        match_of = {record[:2]: match for record, match in earlier}
        records = waiting.among(connection, reader_key, (record for record, _ in earlier))
        found = [(keys[at], new) for each in records for at, new in standings_from(match_of[each[:2]], each)]
        standing = [(key, new) for key, new in found if (reader_key, key) not in withdrawn]
        readers.update_standings(connection, reader_key, standing, overwrite_stars=False)
        adopted = [record for record in records if match_of[record[:2]].position is not None]
        waiting.forget(connection, reader_key, adopted)


def _prefilter(books: Collection[Book]) -> Callable[[Record], bool]:
    """Return a quick test that rules out a row that shares no ISBN, id or surname with any of these books."""
    if not all(book.authors for book in books):
        return lambda record: True
    marks = {mark for book in books for mark in (book.isbn, book.goodreads_id, *book.surnames) if mark is not None}
    return lambda record: (
        not (
            record.authors
            and marks.isdisjoint((record.goodreads_id, *record.isbns, *map(names.surname, record.authors)))
        )
    )
