"""Readers, and the ratings that they enter."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, literal, literal_column, or_, select, update

from mining.recommend.book import LIKED_FROM
from service.store import deletions, shelves, usage
from service.store.database import Database, in_chunks
from service.store.shelves import Shelf
from service.store.tables import (
    COUNTER,
    ENTERED,
    LOCAL_OWNER,
    check_indexable,
    loads,
    ratings,
    readers,
    waiting_ratings,
)

# Written out rather than bound, or SQLite would not see that its partial index applies.
IS_ENTERED = ratings.c.load_key == literal_column(str(ENTERED))
IS_LIVE = or_(IS_ENTERED, ratings.c.load_key.in_(select(loads.c.key).where(loads.c.live)))

IS_NAMED = (readers.c.owner == bindparam("owner")) & (readers.c.name == bindparam("name"))
_ALL_VERDICTS = (
    select(readers.c.entered, ratings.c.book_key, ratings.c.stars, ratings.c.liked)
    .outerjoin_from(readers, ratings, (ratings.c.reader_key == readers.c.key) & IS_LIVE)
    .order_by(ratings.c.book_key, IS_ENTERED, ratings.c.load_key)
)
_VERDICTS = _ALL_VERDICTS.where(IS_NAMED)
_IS_PAIR = (ratings.c.reader_key == bindparam("reader_key")) & (ratings.c.book_key == bindparam("book_key"))
_REMOVE_RATING = delete(ratings).where(_IS_PAIR)
_REMOVE_ENTERED = _REMOVE_RATING.where(IS_ENTERED)
_OWNER = select(readers.c.owner).where(readers.c.key == bindparam("reader_key"))
_WAITING_TEXTS = waiting_ratings.c["title", "authors", "isbns", "goodreads_id"]
_ENTER_RATING = insert(ratings).values(load_key=ENTERED)
_IS_AMONG = (readers.c.owner == bindparam("whose")) & readers.c.name.in_(bindparam("names", expanding=True))
_KNOWN = select(readers.c.name, readers.c.key, readers.c.entered).where(_IS_AMONG)
_MARK_ENTERED = update(readers).where(_IS_AMONG).values(entered=True)


class Verdict(NamedTuple):
    """What a reader thought of a book. Without stars, it was bought or borrowed (`liked`), or left unfinished."""

    stars: float | None
    liked: bool

    @classmethod
    def of(cls, stars: float | None) -> Self:
        return cls(stars, stars is None or stars >= LIKED_FROM)


class Standing(NamedTuple):
    """Where a book stands with a reader: their verdict if they have opened it, and its shelf if it is on one."""

    verdict: Verdict | None = None
    shelf: Shelf | None = None

    @property
    def weight(self) -> int:
        """How much the verdict says: stars say most, then that the book was read, then that it was begun."""
        return 0 if self.verdict is None else 3 if self.verdict.stars else 1 + self.verdict.liked

    def updated(self, row: "Standing", *, overwrite_stars: bool = True) -> "Standing":
        """The standing after an imported row, which never undoes a verdict that says more, nor a `hidden`."""
        counts = row.weight > self.weight or (row.weight == self.weight and overwrite_stars)
        verdict = row.verdict if counts else self.verdict
        if "hidden" in (self.shelf, row.shelf):
            return Standing(verdict, "hidden")
        if row.shelf and (row.verdict or not verdict):
            return Standing(verdict, row.shelf)
        return Standing(verdict, self.shelf if verdict == self.verdict else None)


def verdicts(connection: Connection, owner: str, name: str) -> dict[int, Verdict] | None:
    """What the reader thought of each book, by its key; None if there is no such reader."""
    return _by_book(connection.execute(_VERDICTS, {"owner": owner, "name": name}).all())


def latest_verdicts(database: Database, owner: str, name: str) -> dict[int, Verdict] | None:
    """As `verdicts`, but quicker, and outside any transaction."""
    return _by_book(database.fetch(_VERDICTS, owner=owner, name=name))


def _by_book(rows: Sequence[Sequence[Any]]) -> dict[int, Verdict] | None:
    found = {book: Verdict(stars, bool(liked)) for _, book, stars, liked in rows if book is not None}
    return found if found or any(entered for entered, *_ in rows) else None


def is_rated(connection: Connection, book_key: int) -> bool:
    """Whether any reader has rated the book, whoever owns them. It may read all the loaded ratings."""
    return bool(connection.scalar(select(exists().where(ratings.c.book_key == book_key, IS_LIVE))))


def keys_of(connection: Connection, owner: str, names: Sequence[str], *, entered: bool) -> list[int]:
    """The readers' keys, after making those that are missing. `names` has no repeats."""
    for name in names:
        check_indexable(name, "The reader's name")
    keys: dict[str, int] = {}
    for chunk in in_chunks(names):
        named = {"whose": owner, "names": chunk}
        known = connection.execute(_KNOWN, named).all()
        keys.update((name, key) for name, key, _ in known)
        if entered:
            counted = {name for name, _, has_entered in known if has_entered}
            usage.charge(connection, owner, sum(usage.row_bytes(name) for name in chunk if name not in counted))
            if len(counted) < len(known):
                connection.execute(_MARK_ENTERED, named)
        if missing := [{"owner": owner, "name": name, "entered": entered} for name in chunk if name not in keys]:
            connection.execute(insert(readers), missing)
            keys.update((name, key) for name, key, _ in connection.execute(_KNOWN, named))
    return [keys[name] for name in names]


def names_by_key(connection: Connection, owner: str | None = None) -> dict[int, str]:
    query = select(readers.c.key, readers.c.name)
    return dict(connection.execute(query if owner is None else query.where(readers.c.owner == owner)).all())


def next_key(connection: Connection) -> int:
    """The key that the next reader will get. None is given twice."""
    on_sqlite = "SELECT seq FROM sqlite_sequence WHERE name = 'readers'"
    on_postgres = "SELECT pg_sequence_last_value(pg_get_serial_sequence('readers', 'key'))"
    last = connection.exec_driver_sql(on_sqlite if connection.dialect.name == "sqlite" else on_postgres).scalar()
    return int(last or 0) + 1


def entered_keys(connection: Connection, owner: str) -> list[int]:
    return list(connection.scalars(select(readers.c.key).where(readers.c.owner == owner, readers.c.entered)))


def entered_names(connection: Connection, owner: str, name: str | None, from_key: int | None, limit: int) -> list[Any]:
    """The key and name of those who entered a rating, oldest first; or of the one with that name, however they came."""
    is_wanted = readers.c.entered if name is None else readers.c.name == name
    query = select(readers.c.key, readers.c.name).where(
        readers.c.owner == owner, is_wanted, readers.c.key >= literal(from_key or 0, COUNTER)
    )
    return list(connection.execute(query.order_by(readers.c.key).limit(limit)))


def enter(connection: Connection, entered: Mapping[tuple[int, int], Verdict]) -> None:
    """Store a verdict for each pair of reader key and book key, in place of any earlier one. They have one owner.

    The books leave the want shelf.
    """
    pairs = [{"reader_key": reader, "book_key": book} for reader, book in entered]
    if pairs:
        owner = owner_of(connection, pairs[0]["reader_key"])
        replaced = _remove_ratings(connection, owner, pairs)
        rows = [pair | verdict._asdict() for pair, verdict in zip(pairs, entered.values(), strict=True)]
        connection.execute(_ENTER_RATING, rows)
        usage.charge(connection, owner, (len(rows) - replaced) * usage.ROW_BYTES)
        shelves.remove_wanted(connection, owner, entered)


def update_standings(
    connection: Connection, reader_key: int, rows: Iterable[tuple[int, Standing]], *, overwrite_stars: bool
) -> dict[int, Standing]:
    """Store what an import says of the books with these keys, and return where they stand now."""
    rated = _by_book(connection.execute(_ALL_VERDICTS.where(readers.c.key == reader_key)).all()) or {}
    shelved = shelves.by_key(connection, reader_key)
    now: dict[int, Standing] = {}
    opened = set()
    for key, row in rows:
        held = now.get(key) or Standing(rated.get(key), shelved.get(key))
        now[key] = held.updated(row, overwrite_stars=overwrite_stars)
        if row.verdict:
            opened.add(key)
    enter(connection, {(reader_key, key): verdict for key, (verdict, _) in now.items() if verdict and key in opened})
    if on_shelves := {(reader_key, key): shelf for key, (_, shelf) in now.items() if shelf}:
        shelves.put(connection, owner_of(connection, reader_key), on_shelves)
    return now


def remove_rating(connection: Connection, reader_key: int, book_key: int) -> None:
    """Delete a rating. The withdrawal is recorded if a load or a waiting row could bring the rating back."""
    owner = owner_of(connection, reader_key)
    removed = _remove_ratings(connection, owner, [{"reader_key": reader_key, "book_key": book_key}])
    usage.charge(connection, owner, -removed * usage.ROW_BYTES)
    if owner == LOCAL_OWNER or connection.scalar(select(exists().where(waiting_ratings.c.reader_key == reader_key))):
        deletions.note_ratings(connection, [(reader_key, book_key)])


def remove(connection: Connection, owner: str, name: str) -> None:
    """Delete a reader who exists, with all that is stored about them."""
    [(_, key, has_entered)] = connection.execute(_KNOWN, {"whose": owner, "names": [name]})
    entered = connection.execute(select(func.count()).where(ratings.c.reader_key == key, IS_ENTERED)).scalar_one()
    rows = entered + len(shelves.by_key(connection, key))
    waited = connection.execute(select(*_WAITING_TEXTS).where(waiting_ratings.c.reader_key == key))
    freed = has_entered * usage.row_bytes(name) + rows * usage.ROW_BYTES + sum(starmap(usage.row_bytes, waited))
    usage.charge(connection, owner, -freed)
    connection.execute(delete(readers).where(readers.c.key == key))
    if owner == LOCAL_OWNER:
        deletions.note_readers(connection, [name])


def _remove_ratings(connection: Connection, owner: str, pairs: Sequence[Mapping[str, int]]) -> int:
    """Delete ratings, and return how many of them had been entered through the API."""
    entered = connection.execute(_REMOVE_ENTERED, pairs).rowcount
    if owner == LOCAL_OWNER:
        connection.execute(_REMOVE_RATING, pairs)
    return entered


def owner_of(connection: Connection, reader_key: int) -> str:
    return str(connection.execute(_OWNER, {"reader_key": reader_key}).scalar_one())
