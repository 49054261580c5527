"""Reads the data frames that `Recommender.fit` is given into a catalogue and arrays of ratings."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lockedroom.arrays import Floats
from lockedroom.errors import InvalidError, quoted
from mining.baskets.reading.sources import sheet_of
from mining.recommend.book import HIGHEST_RATING, LOWEST_RATING, Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.catalogue_table import read_books
from mining.recommend.cells import is_missing, numbers_of
from mining.recommend.columns import book_columns, rating_columns, refuse_overlooked_ratings
from mining.recommend.indexes import NONE
from mining.recommend.ratings import Ratings
from mining.recommend.rows import book_column, positions_in, ratings_from
from mining.tables import DEFAULT_MAX_BYTES, Table
from mining.tables.typed import ArrowSheet


def read_frames(ratings: pd.DataFrame, books: pd.DataFrame | None) -> tuple[Catalogue, Ratings, list[str]]:
    """Return the catalogue, the ratings and the readers' names. A book with no title gets its id as one."""
    table, columns = _table(ratings, "ratings", rating_columns, ("reader", "book", "rating"))
    reader, book = table.column(columns["reader"]), book_column(table, columns)
    for role, blank in ("reader", reader.blank()), ("book", book.blank()):
        if blank.any():
            place = table.place(int(blank.argmax()))
            raise InvalidError(f"{place} of `ratings` has no {role}. Fill it in, or drop the row.")
    rated = ratings_from(table, columns, reader, book, _stars(table, columns))
    own = {each.id: each for each in rated.described or (Book(id, id) for id in book.labels)}
    catalogue = Catalogue(list(own.values()) if books is None else _books(books))
    if not len(catalogue):
        raise InvalidError("There are no books to recommend. Give some ratings or books.")
    positions = positions_in(catalogue.books, rated)
    if len(unknown := np.flatnonzero(positions == NONE)):
        raise InvalidError(
            f"{len(unknown):,} rated books are not in `books`, such as {quoted(book.labels[unknown[0]])}. "
            "Add them, or drop their ratings.",
            code="unknown_book",
        )
    return catalogue, rated.rows._replace(book=positions[book.codes]).best_of_each_pair(), reader.labels


def _table(
    frame: pd.DataFrame, what: str, find: Callable[..., tuple[int, dict[str, int]]], roles: tuple[str, ...]
) -> tuple[Table, dict[str, int]]:
    """Turn a frame into a table, and find its columns. A column named exactly as one of the `roles` gets that role."""
    if not isinstance(frame, pd.DataFrame):
        raise InvalidError(f"`{what}` must be a pandas DataFrame, not {type(frame).__name__}.")
    sheet = sheet_of(frame, DEFAULT_MAX_BYTES)
    assert isinstance(sheet, ArrowSheet)
    chosen = {role: role for role in roles if role in frame}
    header, columns = find(sheet, chosen, f"`{what}` needs a column named {{}}.")
    return Table(sheet.head[header], list(sheet.columns), "Row {}".format), columns  # pandas counts rows from 0


def _stars(table: Table, columns: dict[str, int]) -> Floats:
    if "rating" not in columns:
        refuse_overlooked_ratings(table, columns, "Rename it to rating if so, or else drop it.")
        return np.full(len(table), np.nan, np.float32)
    column = table.column(columns["rating"])
    stars = numbers_of(column.labels)
    for code in np.flatnonzero(~((stars >= LOWEST_RATING) & (stars <= HIGHEST_RATING))).tolist():
        if not is_missing(label := column.labels[code]):
            place = table.place(column.first_row(code))
            raise InvalidError(f"{place} has the rating {quoted(label)}. Ratings run from 1 to 5.")
    return stars.astype(np.float32)[column.codes]


def _books(frame: pd.DataFrame) -> list[Book]:
    table, columns = _table(frame, "books", book_columns, ("id",))
    return read_books(table, columns, [])
