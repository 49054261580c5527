"""Reads the exports of Goodreads, StoryGraph and LibraryThing."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from mining.recommend import names
from mining.recommend.book import HIGHEST_RATING, LOWEST_RATING, MAX_TEXT_LENGTH, is_missing
from mining.tables import Sheet, describe_header, find_columns, parse_number
from runtime.errors import InvalidError, TooLargeError, quoted
from service.books.catalogue_file import is_inverted
from service.store.readers import Record, Verdict

Source = Literal["goodreads", "storygraph", "librarything", "other"]

_COLUMNS: dict[str, Sequence[str]] = {
    "title": ("title", "book title"),
    "author": ("author", "authors", "primary author"),
    "more_authors": ("additional authors",),
    "isbn13": ("isbn13", "isbn/uid"),
    "isbn": ("isbn",),
    "isbns": ("isbns",),
    "rating": ("my rating", "star rating", "rating", "stars"),
    "shelf": ("exclusive shelf", "read status", "collections"),
    "date_read": ("date read",),
    "book_id": ("book id",),
}
_TELLTALES: dict[str, Source] = {
    "exclusiveshelf": "goodreads",
    "myrating": "goodreads",
    "readstatus": "storygraph",
    "starrating": "storygraph",
    "primaryauthor": "librarything",
}
_MOST_COLUMNS = 1000
_WISHED_FOR = re.compile(r"\b(to read|tbr|wish ?list|want|to buy|maybe|unread)\b")
_UNFINISHED = re.compile(r"\b(currently reading|did not finish|dnf|abandoned|unfinished|paused|gave up)\b")


def read_export(sheet: Sheet, max_rows: int) -> tuple[Source, list[Record], list[str]]:
    """Where it is from, the books that the reader has begun, and the titles of the rest."""
    if (width := max(map(len, sheet.head), default=0)) > _MOST_COLUMNS:
        raise TooLargeError(f"The export has {width:,} columns, and the limit is {_MOST_COLUMNS:,}. Remove some.")
    header, columns = find_columns(sheet, _COLUMNS)
    if "title" not in columns or not columns.keys() & {"rating", "shelf"}:
        raise InvalidError(
            "This is not a Goodreads, StoryGraph or LibraryThing export: it needs a column of titles, and one of "
            f"ratings or shelves. {describe_header(sheet, header)}",
            code="unknown_export",
        )
    table = sheet.table(header)
    if len(table) > max_rows:
        raise TooLargeError(
            f"The export has {len(table):,} books, and the limit is {max_rows:,} (LOCKEDROOM_MAX_REQUEST_BOOKS)."
        )
    marks = (names.fold(name[:MAX_TEXT_LENGTH]).replace(" ", "") for name in table.names)
    source: Source = next((_TELLTALES[mark] for mark in marks if mark in _TELLTALES), "other")
    cells = {role: [cell[:MAX_TEXT_LENGTH] for cell in table.column(index).texts()] for role, index in columns.items()}
    inverted = source == "librarything" or (source == "other" and is_inverted(cells.get("author", ())))
    read, unread = [], []
    for row in range(len(table)):
        record = {role: cells[role][row] if role in cells else "" for role in _COLUMNS}
        stars = 0.0 if is_missing(record["rating"]) else parse_number(record["rating"])
        if stars is None or not 0 <= stars <= HIGHEST_RATING:
            raise InvalidError(
                f"{table.place(row).capitalize()}: the rating {quoted(record['rating'])} is not a number "
                "from 0 to 5. Correct it, or leave it blank.",
                code="invalid_rating",
            )
        verdict = Verdict.of(max(stars, LOWEST_RATING)) if stars else _unrated(record, source)
        if verdict is None:
            unread.append(record["title"])
            continue
        authors = names.split_authors(record["author"], inverted=inverted) + names.split_authors(record["more_authors"])
        isbns = filter(None, map(names.isbn13, [record["isbn13"], record["isbn"], *record["isbns"].split(",")]))
        goodreads_id = record["book_id"] if source == "goodreads" else None
        read.append(Record(record["title"], authors, list(isbns), goodreads_id, verdict))
    return source, read, unread


def _unrated(record: Mapping[str, str], source: Source) -> Verdict | None:
    shelf = names.fold(record["shelf"])
    if _UNFINISHED.search(shelf):
        return Verdict(None, liked=False)
    if source == "librarything":
        # Its collections are not exclusive, and every book that one owns is in "Your library".
        return None if _WISHED_FOR.search(shelf) and not record["date_read"] else Verdict.of(None)
    if _WISHED_FOR.search(shelf):
        return None
    # A shelf of the reader's own naming may mean anything, so its books are only kept from being offered.
    return Verdict(None, liked=shelf in ("read", ""))
