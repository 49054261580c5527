"""Reads a ratings file of any layout: stars out of 5 or 10, or purchases with no stars."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np

from lockedroom.arrays import Floats
from lockedroom.errors import InvalidError, quoted
from mining.recommend.book import HIGHEST_RATING, LOWEST_RATING
from mining.recommend.cells import numbers_of
from mining.recommend.columns import rating_columns, refuse_overlooked_ratings
from mining.recommend.rows import RatingRows, book_column, plain_id, ratings_from
from mining.tables import Column, Sheet, Table
from service.books.catalogue_file import describe_columns
from service.books.subgenres import with_subgenre

Scale = Literal["5", "10", "none"]

_STARS = re.compile(r"(\S+?)\s*(?:stars?|/\s*(5|10))?", re.IGNORECASE)
_NULLS = ("NULL", "null", "\\N", "N/A", "#N/A", "nan", "NaN")
_STRAY_SHARE = 0.1  # on a scale of 10, more ratings than this are above 5


def read_ratings(sheet: Sheet, chosen: Mapping[str, str], scale: Scale | None, notes: list[str]) -> RatingRows:
    """Read the ratings. `chosen` names the columns of some roles, and lines for the report are added to `notes`."""
    header, columns = rating_columns(sheet, chosen)
    table = sheet.table(header)
    if not len(table):
        raise InvalidError("The file has a header, but no ratings.", code="empty_file")
    notes.append("Rating columns: " + describe_columns(table, columns))
    stars = _stars(table, columns, scale, notes)
    reader = _readers(table.column(columns["reader"]), notes)
    book = book_column(table, columns)
    blank = reader.blank() | book.blank()
    if blank.all():
        raise InvalidError("No row names both a reader and a book. Check those two columns.", code="empty_file")
    if blank.any():
        first = table.place(int(blank.argmax()))
        notes.append(f"{blank.sum():,} rows name no reader or no book, and were skipped; the first is {first}.")
    ratings = ratings_from(table, columns, reader, book, stars)
    ratings.described = ratings.described and [with_subgenre(each) for each in ratings.described]
    return ratings


def _readers(column: Column, notes: list[str]) -> Column:
    """Clean the readers' names: a database's NULL is no reader, and a slash, which no URL path could hold, goes."""
    names = ["" if label in _NULLS else plain_id(label).replace("/", "_") for label in column.labels]
    if slashed := sum("/" in label and label not in _NULLS for label in column.labels):
        notes.append(f"{slashed:,} readers' names have a slash, which became an underscore.")
    numbers: dict[str, int] = {}
    merged = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
    return Column(merged[column.codes], list(numbers))


def _stars(table: Table, columns: Mapping[str, int], scale: Scale | None, notes: list[str]) -> Floats:
    """Each row's stars from 1 to 5, or NaN if it has none."""
    if "rating" not in columns or scale == "none":
        if scale != "none":
            refuse_overlooked_ratings(table, columns, "Say --column rating=NAME if so, or else --scale none.")
            if scale:
                raise InvalidError("No column holds ratings. Name it with --column rating=NAME.", code="missing_column")
        notes.append("No stars were read: each row is a purchase, and counts as liked.")
        return np.full(len(table), np.nan, np.float32)
    column = table.column(columns["rating"])
    values = numbers_of([written[1] if (written := _STARS.fullmatch(each)) else each for each in column.labels], 0)
    for code in np.flatnonzero(np.isnan(values))[:1]:
        raise _wrong_rating(table, column, code, "is not a number. Correct it, or leave it blank")
    top = int(scale or _guess_scale(table, column, values, table.names[columns["rating"]]))
    for code in np.flatnonzero((values < 0) | (values > top))[:1]:
        raise _wrong_rating(table, column, code, f"is not on the scale of 1 to {top}. Correct it")
    stars = np.where(values == 0, np.nan, np.maximum(values * HIGHEST_RATING / top, LOWEST_RATING))
    stars = stars.astype(np.float32)[column.codes]
    if top == 10:
        notes.append("The ratings are on a scale of 10, and were halved: 8 or more is liked.")
    if unrated := np.count_nonzero(np.isnan(stars)):
        notes.append(f"{unrated:,} rows have a rating of 0 or none: they are purchases, and count as liked.")
    return stars


def _guess_scale(table: Table, column: Column, values: Floats, name: str) -> int:
    """Whether the ratings are out of 5 or 10. A doubtful scale is refused."""
    rows = np.bincount(column.codes, minlength=len(values))
    stated = {written[2] for label in column.labels if (written := _STARS.fullmatch(label)) and written[2]}
    if len(stated) > 1:
        raise InvalidError("Some ratings are out of 5 and some out of 10. Put them on one scale.")
    if stated or name.casefold() == "book-rating":  # the second is Book-Crossing
        return int(stated.pop()) if stated else 10
    if values.max() == 1 and rows.sum() >= 10:
        raise InvalidError(
            "No rating is above 1, so they may mark purchases. Say --scale none if so, or else --scale 5.",
            code="ambiguous_scale",
        )
    above = (values > HIGHEST_RATING) & (values <= 10)
    if not above.any():
        return HIGHEST_RATING
    if rows[above].sum() < max(_STRAY_SHARE * rows[values > 0].sum(), 2):
        way_out = "is one of very few above 5. Correct it, or say --scale 10"
        raise _wrong_rating(table, column, int(above.argmax()), way_out, code_name="ambiguous_scale")
    return 10


def _wrong_rating(
    table: Table, column: Column, code: int, fault: str, code_name: str = "invalid_rating"
) -> InvalidError:
    place = table.place(column.first_row(code)).capitalize()
    return InvalidError(f"{place}: the rating {quoted(column.labels[code])} {fault}.", code=code_name)
