"""Ratings in bulk. A load is written in short transactions while nothing reads it, and made live in one."""

from collections.abc import Callable, Collection
from itertools import chain, repeat
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import Connection, case, delete, exists, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from lockedroom.errors import UnavailableError
from mining.recommend.ratings import Ratings
from service.store.database import Database
from service.store.readers import IS_ENTERED, IS_LIVE
from service.store.tables import ENTERED, books, loads, ratings, readers, shelves

Source = Literal["sample", "goodbooks", "own"]

UNFINISHED = -1  # in place of the stars of a book that was begun, and neither rated nor liked

_ROWS_A_TRANSACTION = 50_000
_READERS_A_TRANSACTION = 2_000


class Load(NamedTuple):
    """One run of `lockedroom load`. Its ratings count while it is live."""

    key: int
    simulated: bool
    credit: str | None
    untracked: str | None

    @property
    def source(self) -> Source:
        """Where its data came from. Only goodbooks has a credit."""
        return "sample" if self.simulated else "goodbooks" if self.credit else "own"


def live(connection: Connection) -> list[Load]:
    query = select(*loads.c[*Load._fields]).where(loads.c.live).order_by(loads.c.key)
    return [Load(*row) for row in connection.execute(query)]


def begin(connection: Connection, *, simulated: bool, credit: str | None) -> int:
    statement = insert(loads).values(live=False, simulated=simulated, credit=credit).returning(loads.c.key)
    return int(connection.execute(statement).scalar_one())


def set_live(connection: Connection, keys: Collection[int], is_live: bool) -> None:
    connection.execute(update(loads).where(loads.c.key.in_(keys)).values(live=is_live))


def renew_credit(connection: Connection, credit: str) -> None:
    """Give earlier loads of goodbooks the credit of the latest, which says what the store now holds of it."""
    connection.execute(update(loads).where(loads.c.credit.is_not(None)).values(credit=credit))


def set_tracked(connection: Connection) -> None:
    """Note that every deletion from the loads is on record."""
    connection.execute(update(loads).values(untracked=None))


def stage_ratings(database: Database, load_key: int, staged: Ratings, done: Callable[[int], None]) -> None:
    """Write the ratings of a load that is not live yet. They hold keys, and are quickest to write in key order."""
    for start in range(0, len(staged.book), _ROWS_A_TRANSACTION):
        part = staged.where(slice(start, start + _ROWS_A_TRANSACTION))
        stars = np.where(np.isnan(part.stars), None, part.stars.astype(np.float64).round(4))  # type: ignore[call-overload]
        rows = list(
            zip(part.reader.tolist(), part.book.tolist(), repeat(load_key), stars.tolist(), part.liked().tolist())
        )
        try:
            with database.write() as connection:
                # Straight to the driver: SQLAlchemy's handling of each row would take most of the time.
                database.backend.insert_many(connection, ratings, rows)
        except IntegrityError as error:
            raise UnavailableError(
                "A reader was deleted during the load, so nothing was loaded. Run it again."
            ) from error
        done(start + len(rows))


def read_ratings(connection: Connection, load_keys: Collection[int], owners: Collection[str] = ()) -> Ratings:
    """The ratings that count among these loads and what these owners entered, in order of reader key and book key."""
    stars = case((ratings.c.stars.is_not(None), ratings.c.stars), (ratings.c.liked, 0), else_=UNFINISHED)
    every = select(ratings.c.reader_key, ratings.c.book_key, ratings.c.load_key, stars)
    queries = [every.where(ratings.c.load_key.in_(load_keys))] if load_keys else []
    queries += [every.join(readers).where(IS_ENTERED, readers.c.owner.in_(owners))] if owners else []
    blocks = [np.empty((0, 4), np.int32)]
    for result in map(connection.execute, queries):
        # Straight from the driver's cursor, for the same reason. Stars travel as ten-thousandths.
        while rows := result.cursor.fetchmany(_ROWS_A_TRANSACTION):
            block = np.fromiter(chain.from_iterable(rows), np.float64, 4 * len(rows)).reshape(-1, 4)
            blocks.append((block * (1, 1, 1, 10_000)).round().astype(np.int32))
        result.close()
    reader, book, load, scaled = np.concatenate(blocks).T
    found = Ratings(reader, book, np.where(scaled == 0, np.nan, scaled / 10_000).astype(np.float32))
    precedence = np.where(load == ENTERED, np.iinfo(np.int32).max, load)
    return found.where(np.argsort(precedence, kind="stable")).last_of_each_pair()


def books_with_entered_ratings(connection: Connection) -> set[int]:
    """The keys of the books that users have rated or shelved."""
    return set(connection.scalars(select(ratings.c.book_key).where(IS_ENTERED).union(select(shelves.c.book_key))))


def sweep(database: Database, *, overridden: bool = False) -> None:
    """Delete what no longer counts: loads that failed or were dropped, and with `overridden`, outdated ratings.

    No load may be staging meanwhile.
    """
    with database.connect() as connection:
        has_dead_loads = connection.scalar(select(exists().where(~loads.c.live)))
        last_reader = connection.scalar(select(func.max(readers.c.key))) or 0
    later = ratings.alias()
    is_overridden = ~IS_ENTERED & exists().where(
        later.c.reader_key == ratings.c.reader_key,
        later.c.book_key == ratings.c.book_key,
        (later.c.load_key > ratings.c.load_key) | (later.c.load_key == ENTERED),
    )
    is_unused = ~readers.c.entered & ~exists().where(ratings.c.reader_key == readers.c.key)
    for first in range(0, last_reader + 1 if has_dead_loads or overridden else 0, _READERS_A_TRANSACTION):
        last = first + _READERS_A_TRANSACTION - 1
        with database.write() as connection:
            connection.execute(delete(ratings).where(ratings.c.reader_key.between(first, last), ~IS_LIVE))
            if overridden:
                connection.execute(delete(ratings).where(ratings.c.reader_key.between(first, last), is_overridden))
            connection.execute(delete(readers).where(readers.c.key.between(first, last), is_unused))
    with database.write() as connection:
        connection.execute(delete(books).where(books.c.id.is_(None)))
        connection.execute(delete(loads).where(~loads.c.live))
