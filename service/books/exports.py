"""Reads a reader's export from Goodreads, StoryGraph, LibraryThing, BookWyrm, Openreads or Lockedroom itself."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from lockedroom.errors import InvalidError, TooLargeError, quoted
from mining.csv_text import unescaped_cell
from mining.recommend import names
from mining.recommend.book import HIGHEST_RATING, LOWEST_RATING, MAX_TEXT_LENGTH
from mining.recommend.cells import is_missing, numbers_of
from mining.tables import Sheet, describe_header, find_columns
from mining.tables.columns import bare_name
from service.books.limits import cpu_time_check
from service.store.readers import Standing, Verdict
from service.store.shelves import Shelf
from service.store.waiting import Record

Source = Literal["goodreads", "storygraph", "librarything", "bookwyrm", "openreads", "lockedroom"]
SOURCE_NAMES = {
    name.lower(): name for name in ("Goodreads", "StoryGraph", "LibraryThing", "BookWyrm", "Openreads", "Lockedroom")
}


class ExportFormat(NamedTuple):
    """How one site's export is recognised and read.

    A header is of this format if it has one of the `signs`. The names in `columns` are tried before those in
    `_COLUMNS`.
    """

    source: Source
    signs: Sequence[str]
    columns: Mapping[str, Sequence[str]]
    last_name_first: bool = False
    one_shelf: bool = True  # a book is on one shelf only, so any other than "read" says that it is not read


class ExportRow(NamedTuple):
    """A row of an export, with what helps to find its book and is not stored."""

    record: Record
    year: int | None  # of its first publication
    book_id: str  # if the export is our own


class ReaderExport(NamedTuple):
    source: Source
    rows: list[ExportRow]


_GOODREADS = {
    "goodreads_id": ["book id"],
    "more_authors": ["additional authors"],
    "year": ["original publication year"],
}
_FORMATS = (
    ExportFormat(
        "lockedroom", ["lockedroom id"], {**_GOODREADS, "book_id": ["lockedroom id"], "also_on": ["bookshelves"]}
    ),
    ExportFormat("goodreads", ["exclusive shelf", "my rating"], _GOODREADS),
    ExportFormat(
        "storygraph", ["read status", "star rating"], {"isbn13": ["isbn/uid"], "date_read": ["last date read"]}
    ),
    ExportFormat(
        "librarything",
        ["primary author", "author (last, first)"],
        {"author": ["primary author", "author (last, first)"], "shelf": ["collections"], "isbn13": ["original isbn"]},
        last_name_first=True,
        one_shelf=False,
    ),
    ExportFormat(
        "bookwyrm",
        ["author_text"],
        {
            "author": ["author_text"],
            "goodreads_id": ["goodreads_key"],
            "date_read": ["finish_date"],
            "date_stopped": ["stopped_date"],
        },
        one_shelf=False,
    ),
    ExportFormat(
        "openreads", ["olid", "book_format", "readings", "deleted"], {"shelf": ["status"], "deleted": ["deleted"]}
    ),
)
_COLUMNS: dict[str, Sequence[str]] = {
    "title": ("title", "book title"),
    "author": ("author", "authors"),
    "isbn13": ("isbn13",),
    "isbn": ("isbn", "isbn10"),
    "isbns": ("isbns",),
    "rating": ("my rating", "star rating", "rating", "stars"),
    "shelf": ("exclusive shelf", "read status", "shelf", "status"),
    "date_read": ("date read",),
    **dict.fromkeys(("more_authors", "goodreads_id", "year", "date_stopped", "deleted", "book_id", "also_on"), ()),
}
# What a shelf's name says of its books. The first that fits counts.
_SHELVES = {
    "given up": r"\b((didnt|couldnt|wont|not|never) finish(ed)?|dnf|abandoned|unfinished|(gave|given) up|stopped)\b",
    "read": r"^(read|finished)( but unowned)?$",
    "begun": r"\b(currently reading|in progress|paused|on hold)\b|^reading$",
    "declined": r"\b(not interested|(dont|not|never) (want|(going )?to read)|(wont|will not|will never) read)\b",
    "wished for": r"\b(to read|tbr|wish ?list|want|to buy|maybe|unread|planned|for later)\b",
}
_SHELF_OF_STATE: dict[str | None, Shelf] = {"wished for": "want", "declined": "hidden"}
_ISBN = re.compile(r"\d(?:[\d.xX\s-]|,(?=\d{3}(?:,|;|$)))*+")
_MOST_COLUMNS = 1000


def read_export(sheet: Sheet, max_rows: int) -> ReaderExport:
    """Recognise the export's format, and read what it says of each book."""
    if (width := max(map(len, sheet.head), default=0)) > _MOST_COLUMNS:
        raise TooLargeError(f"The export has {width:,} columns, and the limit is {_MOST_COLUMNS:,}. Remove some.")
    format, header, columns = _recognised(sheet)
    table = sheet.table(header)
    if len(table) > max_rows:
        raise TooLargeError(
            f"The export has {len(table):,} books, and the limit is {max_rows:,} (LOCKEDROOM_MAX_REQUEST_BOOKS)."
        )
    cells = dict.fromkeys(_COLUMNS, [""] * len(table))
    is_mixed = format.source == "librarything" and not (sheet.encoding or "utf").startswith("utf")
    for role, index in columns.items():
        texts = table.column(index).texts()
        if format.source == "lockedroom":
            cells[role] = [unescaped_cell(cell)[:MAX_TEXT_LENGTH] for cell in texts]
        else:
            cells[role] = [_repaired(cell[:MAX_TEXT_LENGTH], sheet.encoding if is_mixed else None) for cell in texts]
    ratings, years = numbers_of(cells["rating"], missing=0), np.nan_to_num(numbers_of(cells["year"]))
    for row in np.flatnonzero(~((ratings >= 0) & (ratings <= HIGHEST_RATING))).tolist():
        raise InvalidError(
            f"{table.place(row).capitalize()}: the rating {quoted(cells['rating'][row])} is not a number "
            "from 0 to 5. Correct it, or leave it blank.",
            code="invalid_rating",
        )
    if len(table) and not any(cells["title"]):
        raise InvalidError("No row has a title. Export the file again, and send it unchanged.", code="unknown_export")
    export = ReaderExport(format.source, [])
    check = cpu_time_check(len(table))
    for row, stars in enumerate(ratings.tolist()):
        check()
        book = {role: column[row] for role, column in cells.items()}
        standing = _standing(book, stars, format)
        if not (standing.verdict or book["title"]):
            continue
        authors = names.split_authors(book["author"], inverted=format.last_name_first)
        authors += names.split_authors(book["more_authors"])
        isbns = map(names.isbn13, _ISBN.findall(";".join((book["isbn13"], book["isbn"], book["isbns"]))))
        distinct = list(dict.fromkeys(filter(None, isbns)))
        goodreads_id = book["goodreads_id"].removesuffix(".0")  # a column with blanks may be saved as decimals
        record = Record(book["title"], authors, distinct, goodreads_id or None, standing)
        export.rows.append(ExportRow(record, int(years[row]) or None, book["book_id"]))
    return export


def _recognised(sheet: Sheet) -> tuple[ExportFormat, int, dict[str, int]]:
    """The format, the header's row, and the column of each role."""
    for format in _FORMATS:
        wanted = {role: (*format.columns.get(role, ()), *usual) for role, usual in _COLUMNS.items()}
        header, columns = find_columns(sheet, wanted)
        has_enough = "title" in columns and columns.keys() & {"rating", "shelf"}
        if has_enough and set(map(bare_name, format.signs)) & set(map(bare_name, sheet.head[header])):
            return format, header, columns
    raise InvalidError(
        "This is not an export of Goodreads, StoryGraph, LibraryThing, BookWyrm or Openreads. "
        f"{describe_header(sheet, header)} For a list of your own, name its columns Title, Author, "
        "My Rating (1 to 5) and Exclusive Shelf (read or to-read).",
        code="unknown_export",
    )


def _repaired(cell: str, encoding: str | None) -> str:
    """Repair a cell's text. LibraryThing mixes UTF-8 with Latin-1, and its JSON has HTML entities."""
    with contextlib.suppress(UnicodeError):
        cell = cell.encode(encoding or "utf-8").decode()
    return names.unescaped(cell)


def _standing(book: Mapping[str, str], stars: float, format: ExportFormat) -> Standing:
    """What the row says of its book. Only our own export can have one both opened and on a shelf."""
    if book["deleted"].casefold() in ("true", "1"):
        return Standing()
    state = _state(book["shelf"])
    verdict = _verdict(book, state, stars, format)
    return Standing(verdict, _SHELF_OF_STATE.get(_state(book["also_on"]) if verdict else state))


def _state(shelves: str) -> str | None:
    """What the names of a book's shelves say of it: a key of `_SHELVES`, "other", or None if it is on no shelf."""
    folded = "" if is_missing(shelves) else "\n".join(map(names.fold, re.split("[,;]", shelves)))
    states = (state for state, words in _SHELVES.items() if re.search(words, folded, re.MULTILINE))
    return next(states, "other") if folded else None


def _verdict(book: Mapping[str, str], state: str | None, stars: float, format: ExportFormat) -> Verdict | None:
    """What the reader thought of the book, or None if they have not opened it. Only a book that was read is liked."""
    has_date = not is_missing(book["date_read"])
    if book["date_stopped"] and not has_date and state != "read":
        state = "given up"
    verdict = Verdict.of(max(stars, LOWEST_RATING) if stars else None)
    if state == "read" or (stars and state in ("other", None)) or not verdict.liked:
        return verdict
    if has_date and state != "given up" and (stars or not state or not format.one_shelf):
        return verdict  # it was read, and perhaps is to be read again
    return None if state in (*_SHELF_OF_STATE, None) else Verdict(None, liked=False)
