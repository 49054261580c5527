"""Infers which readers and ratings users deleted under 0.1.0, which kept no record, when the same files are loaded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import make_dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mining.recommend.book import Book
from mining.recommend.ratings import Ratings
from service.books.load_input import LoadInput
from service.store import deletions, loads, readers
from service.store.books import StoredBook
from service.store.database import Database
from service.store.loads import Load
from service.store.tables import LOCAL_OWNER

_FIRST_KEYS = (1, 4001)  # of a first load's readers: in an empty home, and after the sample's
_OLD_FIELDS = ("id", "title", "authors", "year", "series", "series_no", "subgenre", "language", "isbn", "goodreads_id")
_OldBook = make_dataclass("Book", _OLD_FIELDS)  # its `repr` went into the fingerprints that 0.1.0 stored


def note_deletions(
    database: Database,
    untracked: Sequence[Load],
    load_input: LoadInput,
    held: Sequence[StoredBook | None],
    found: Ratings,
) -> None:
    """Record the deletions that comparing the files with the store reveals.

    `held` has the stored version of each incoming book. The readers in `found` are indexes into the input's, and its
    books are the store's keys, or -1 for a new book.
    """
    assert load_input.ratings
    books, ratings = load_input.books, load_input.ratings
    if load_input.credit:  # 0.1.0 took only the crime novels from goodbooks
        crime = [each for each in held if each and each.origin == "loaded"]
        books = [each.book for each in crime]
        is_crime = np.isin(ratings.references, [book.id for book in books])
        ratings = replace(ratings, rows=ratings.rows.where(is_crime[ratings.rows.book]))
        found = found.where(np.isin(found.book, [each.key for each in crime]))
    elif books:  # as 0.1.0 read them, where it did
        books = [stored.book if stored else book for book, stored in zip(books, held, strict=True)]
    old_input = LoadInput(_with_old_fields(books), replace(ratings, described=_with_old_fields(ratings.described)))
    _compare(database, untracked, old_input.fingerprint(), ratings.readers, found)


def _with_old_fields(books: Sequence[Book] | None) -> list[Any] | None:
    return None if books is None else [_OldBook(*(getattr(book, name) for name in _OLD_FIELDS)) for book in books]


def _compare(
    database: Database, untracked: Sequence[Load], fingerprint: str, names: Sequence[str], found: Ratings
) -> None:
    with database.read() as connection:
        key_of = {name: key for key, name in readers.names_by_key(connection, LOCAL_OWNER).items()}
        taken, touched = readers.names_by_key(connection).keys(), readers.entered_keys(connection, LOCAL_OWNER)
        next_key = readers.next_key(connection)
        loaded = loads.read_ratings(connection, [each.key for each in untracked])
        held = loads.read_ratings(connection, [each.key for each in loads.live(connection)], [LOCAL_OWNER])
    used = [names[code] for code in np.unique(found.reader)]
    unknown = {name for name in used if name not in key_of}
    offered = found._replace(reader=np.array([key_of.get(name, 0) for name in names], np.int32)[found.reader])
    offered = offered.where((offered.reader > 0) & (offered.book >= 0)).best_of_each_pair()
    missing = offered.where(~np.isin(offered.pairs(), held.pairs()))
    shown = offered.where(np.isin(offered.pairs(), loaded.pairs()))
    is_covered = len(shown.book) == len(loaded.book)

    is_same = any(fingerprint == f"{each.untracked}".removesuffix("+replace") for each in untracked)
    deleted = set(_in_gaps(used, key_of, taken))
    # Newer files also end in unknown readers. So those count as deleted only if all else says that the files are old.
    may_be_last = not any(each.untracked for each in untracked)  # an edit has wiped the files' fingerprint
    last = set(_at_the_end(used, key_of, [*taken, next_key])) if may_be_last else set()
    # Withdrawing a rating marks its reader as entered. If the files bring nothing else, they are the old ones.
    is_same = is_same or bool(
        is_covered
        and deleted | last == unknown
        and (found.book >= 0).all()
        and np.allclose(shown.stars, loaded.stars, rtol=0, atol=1e-3, equal_nan=True)
        and np.isin(missing.reader, touched).all()
        and not np.isin(offered.reader, touched).all()
    )
    with database.write() as connection:
        deletions.note_readers(connection, unknown if is_same else deleted)
        if is_same:
            present = readers.names_by_key(connection, LOCAL_OWNER)
            pairs = zip(missing.reader.tolist(), missing.book.tolist(), strict=True)
            deletions.note_ratings(connection, [pair for pair in pairs if pair[0] in present])
            loads.set_tracked(connection)


def _in_gaps(names: Sequence[str], key_of: Mapping[str, int], taken: Collection[int]) -> Iterator[str]:
    """The names whose keys are now unused. A load gave out keys in the order of `names`, so a deletion left a gap."""
    known = [(place, key_of[name]) for place, name in enumerate(names) if name in key_of]
    if not known:
        return
    first_place, first_key = known[0]
    start = [(-1, first_key - first_place - 1)] if first_key - first_place in _FIRST_KEYS else []
    for (place, key), (next_place, next_key) in pairwise(start + known):
        if next_place - place == next_key - key and not any(each in taken for each in range(key + 1, next_key)):
            yield from names[place + 1 : next_place]


def _at_the_end(names: Sequence[str], key_of: Mapping[str, int], taken: Collection[int]) -> Sequence[str]:
    """The unknown names after the last known one, if just as many keys were given out there and are free again."""
    place = max((place for place, name in enumerate(names) if name in key_of), default=None)
    if place is None:
        return ()
    key, rest = key_of[names[place]], names[place + 1 :]
    return rest if min(each for each in taken if each > key) == key + len(rest) + 1 else ()
