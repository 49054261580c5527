"""The imported rows that wait for a book which the catalogue lacks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from service.store import usage
from service.store.database import in_chunks
from service.store.readers import IS_NAMED, Standing, Verdict, owner_of
from service.store.tables import is_indexable, readers, waiting_ratings

_WAITING_AT_ONCE = 2000
_MOST_ISBNS = 100  # of a waiting row, which gathers those of every edition that was imported


class Record(NamedTuple):
    """A reader's book, as their export describes it."""

    title: str
    authors: tuple[str, ...]
    isbns: list[str]
    goodreads_id: str | None
    standing: Standing


def keep(connection: Connection, reader_key: int, records: Sequence[Record]) -> None:
    """Store imported rows of books that the catalogue lacks, until it has them.

    Those of one title and authors are merged. One that is too long to be a book's is dropped.
    """
    records = [each for each in records if is_indexable("\n".join((each.title, *each.authors)))]
    distinct: dict[tuple[str, tuple[str, ...]], Record] = {}
    for each in [*among(connection, reader_key, records), *records]:
        held = distinct.get(each[:2], each)
        isbns, goodreads_id = list(dict.fromkeys(each.isbns + held.isbns)), each.goodreads_id or held.goodreads_id
        distinct[each[:2]] = Record(*each[:2], isbns[:_MOST_ISBNS], goodreads_id, held.standing.updated(each.standing))
    forget(connection, reader_key, distinct.values())
    rows: list[tuple[Any, ...]] = [
        (reader_key, title, "\n".join(authors), "\n".join(isbns), goodreads_id, *(verdict or (None, None)), shelf)
        for title, authors, isbns, goodreads_id, (verdict, shelf) in distinct.values()
    ]
    if rows:
        names = waiting_ratings.c.keys()
        connection.execute(insert(waiting_ratings), [dict(zip(names, row, strict=True)) for row in rows])
        usage.charge(connection, owner_of(connection, reader_key), sum(usage.row_bytes(*row[1:5]) for row in rows))


def every(connection: Connection) -> Iterator[tuple[int, Record]]:
    """Every waiting rating, with its reader's key. `connection` must be in a transaction, as they come in batches."""
    for row in connection.execute(select(waiting_ratings).execution_options(yield_per=_WAITING_AT_ONCE)):
        yield row.reader_key, _record(row)


def of_reader(connection: Connection, owner: str, name: str) -> list[Record]:
    """The reader's waiting records, in order of title."""
    query = select(waiting_ratings).join(readers).where(IS_NAMED)
    return sorted(map(_record, connection.execute(query, {"owner": owner, "name": name})), key=lambda each: each[:2])


def among(connection: Connection, reader_key: int, records: Iterable[Record]) -> list[Record]:
    """The reader's waiting records with these titles and authors, as they are now."""
    return list(map(_record, _waiting_rows(connection, reader_key, records)))


def forget(connection: Connection, reader_key: int, records: Iterable[Record]) -> None:
    if held := _waiting_rows(connection, reader_key, records):
        columns = waiting_ratings.c
        is_record = (columns.title == bindparam("title")) & (columns.authors == bindparam("authors"))
        rows = [{"title": row.title, "authors": row.authors} for row in held]
        connection.execute(delete(waiting_ratings).where(is_record, columns.reader_key == reader_key), rows)
        usage.charge(connection, owner_of(connection, reader_key), -sum(usage.row_bytes(*row[1:5]) for row in held))


def _waiting_rows(connection: Connection, reader_key: int, records: Iterable[Record]) -> list[Any]:
    named = {(each.title, "\n".join(each.authors)) for each in records}
    own = select(waiting_ratings).where(waiting_ratings.c.reader_key == reader_key)
    titles = in_chunks(list({title for title, _ in named}))
    found = (row for chunk in titles for row in connection.execute(own.where(waiting_ratings.c.title.in_(chunk))))
    return [row for row in found if (row.title, row.authors) in named]


def _record(row: Sequence[Any]) -> Record:
    _, title, authors, isbns, goodreads_id, stars, liked, shelf = row
    standing = Standing(None if liked is None else Verdict(stars, liked), shelf)
    return Record(title, tuple(authors.split("\n")) if authors else (), isbns.split(), goodreads_id, standing)
