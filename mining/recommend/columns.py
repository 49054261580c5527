"""Finds the columns of books and of ratings by their usual names, in a file or a data frame."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from lockedroom.errors import InvalidError, quoted
from mining.recommend.cells import is_missing, numbers_of
from mining.tables import Sheet, Table, describe_header, find_columns
from mining.tables.columns import bare_name

_ISBN = ("isbn", "isbn13", "isbn10", "ean")
_TITLE = ("title", "book title", "book name", "original title")
_AUTHORS = ("authors", "author", "book author", "author name", "author(s)", "primary author", "writer", "creator")
# Ratings are often put in the layout of MovieLens, which recommenders' examples use.
_BOOK_ID = ("book id", "item id", "product id", "book no", "sku", "asin", "work id", "title id", "movie id")
_PEOPLE = ("reader", "user", "customer", "member", "patron", "borrower", "reviewer", "client", "buyer", "person")

BOOK_COLUMNS: dict[str, Sequence[str]] = {
    "id": (_BOOK_ID[0], "id", *_BOOK_ID[1:]),
    "title": (*_TITLE, "name", "book"),
    "authors": _AUTHORS,
    "year": (
        *("year", "original publication year", "first published", "publication year", "year of publication"),
        *("year published", "published", "publication date", "published date", "pub year"),
    ),
    "series": ("series", "series name", "series title"),
    "series_no": ("series no", "series number", "series index", "series position", "number in series"),
    "subgenre": ("subgenre", "genre", "category"),
    "language": ("language", "language code", "lang"),
    "isbn": _ISBN,
    "isbn13": _ISBN[1:],
    "goodreads_id": ("goodreads book id", "goodreads id", "best book id"),
    "tags": ("shelves", "tags", "genres"),
    "offered": ("offered", "is offered"),
    "description": ("description", "book description", "synopsis", "blurb", "summary"),
    "url": ("url", "book url", "product url", "link"),
    "original_title": ("original title",),
}
RATING_COLUMNS: dict[str, Sequence[str]] = {
    "reader": [f"{person} {suffix}" for suffix in ("id", "no", "number", "", "name") for person in _PEOPLE],
    "book": (*_BOOK_ID, *_ISBN, "book", "item", "product"),
    "title": _TITLE,
    "authors": _AUTHORS,
    "rating": (
        *("rating", "book rating", "stars", "star rating", "my rating", "user rating"),
        *("score", "review score", "ratings", "overall", "grade"),
    ),
}
_EXTRAS = ("description", "url", "original_title")
_BY_OPTION = "Name it with --column {}=NAME."
_LOOKS_LIKE_RATINGS = re.compile(r"rat(ing|ed?)\b|stars?\b|score", re.IGNORECASE)
_LOOKS_LIKE_AMOUNTS = re.compile(r"quantity|qty|copies|count|amount|price|^$", re.IGNORECASE)


def book_columns(sheet: Sheet, chosen: Mapping[str, str], way_out: str = _BY_OPTION) -> tuple[int, dict[str, int]]:
    """Find a catalogue's header row and the column of each role.

    `way_out` tells the user how to supply a missing role, which fills its `{}`.
    """
    header, columns = find_columns(sheet, _without_doubled_extras(sheet), chosen)
    if "title" not in columns:
        raise _missing("title", sheet, header, way_out)
    if "id" not in chosen and {"id", "book_id", "best_book_id"} <= set(sheet.head[header]):
        columns["id"] = sheet.head[header].index("id")  # the first goodbooks, whose book_id is Goodreads' own
    if "id" not in columns and "book" in sheet.head[header] and sheet.head[header][columns["title"]] != "book":
        columns["id"] = sheet.head[header].index("book")  # beside a column of titles, as ratings name it
    return header, columns


def rating_columns(sheet: Sheet, chosen: Mapping[str, str], way_out: str = _BY_OPTION) -> tuple[int, dict[str, int]]:
    """Find the header row and columns of ratings, as `book_columns` does. Titles may stand in for books' ids."""
    header, columns = find_columns(sheet, RATING_COLUMNS, chosen)
    if "reader" not in columns:
        raise _missing("reader", sheet, header, way_out)
    if not columns.keys() & {"book", "title"}:
        raise _missing("book", sheet, header, way_out)
    return header, columns


def refuse_overlooked_ratings(table: Table, columns: Mapping[str, int], way_out: str) -> None:
    """Refuse a table in which an unrecognised column may hold ratings.

    Otherwise its rows would be read as purchases, and every disliked book would count as liked.
    """
    for index, name in enumerate(table.names):
        if index in columns.values():
            continue
        labels = [label for label in table.column(index).labels[:200] if not is_missing(label)]
        is_bare = len(labels) > 2 and all(label[0].isdigit() and label[-1].isdigit() for label in labels)  # not $4
        in_range = is_bare and all(numbers_of(labels) <= 10)
        if _LOOKS_LIKE_RATINGS.search(name.replace("_", " ")) or (in_range and not _LOOKS_LIKE_AMOUNTS.search(name)):
            raise InvalidError(f"The column {quoted(name)} may hold ratings. {way_out}", code="ambiguous_column")


def _without_doubled_extras(sheet: Sheet) -> dict[str, Sequence[str]]:
    """The roles to look for. Two columns named `Link` are no reason to refuse a catalogue, so neither is read."""
    doubled = {bare_name(cell) for row in sheet.head for cell, count in Counter(row).items() if count > 1}
    return {
        role: [name for name in usual if role not in _EXTRAS or bare_name(name) not in doubled]
        for role, usual in BOOK_COLUMNS.items()
    }


def _missing(role: str, sheet: Sheet, header: int, way_out: str) -> InvalidError:
    detail = f"No column names the {role}. {describe_header(sheet, header)} {way_out.format(role)}"
    return InvalidError(detail, code="missing_column")
