"""The input of a load: books and ratings that were read from files, or from the sample, and are not yet stored."""

import contextlib
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lockedroom.errors import InvalidError, LockedroomError, quoted
from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.columns import BOOK_COLUMNS, RATING_COLUMNS, book_columns
from mining.recommend.rows import RatingRows
from mining.tables import Sheet, open_sheet, read_file
from service.books import catalogue_file, ratings_file, sample
from service.books.works import tidied
from service.progress import Progress


@dataclass
class LoadInput:
    """The books and ratings to load, with the credit that they require and notes for the report."""

    books: list[Book] | None = None
    ratings: RatingRows | None = None
    simulated: bool = False
    credit: str | None = None
    notes: list[str] = field(default_factory=list)
    successors: dict[str, str] = field(default_factory=dict)  # the id among `books` that a sample's novel takes
    unstated: set[str] = field(default_factory=set)  # the fields that get a value though the file has no such column

    def fingerprint(self) -> str:
        """A hash of the content, by which a repeated load is recognised."""
        digest = hashlib.sha256((repr(self.books) + "".join(sorted(self.unstated))).encode())
        if self.ratings:
            digest.update(repr((self.ratings.readers, self.ratings.references, self.ratings.described)).encode())
            for column in self.ratings.rows:
                digest.update(np.ascontiguousarray(column).data)
        return digest.hexdigest()


def read_files(
    books: Path | None,
    ratings: Path | None,
    columns: Mapping[str, str],
    scale: ratings_file.Scale | None,
    encoding: str | None,
    max_bytes: int,
    progress: Progress,
) -> LoadInput:
    """Read a catalogue file, a ratings file or both.

    `columns` names the columns of some roles. A role that both files have is the catalogue's, if there is one.
    """
    roles = {**BOOK_COLUMNS, **RATING_COLUMNS}
    for role in columns.keys() - roles.keys():
        raise InvalidError(f"--column: {quoted(role)} is not one of {', '.join(roles)}.")
    load_input = LoadInput(unstated={"offered", "tags"})
    if books:
        progress("Reading the catalogue", 0, None)
        with named_sheet(books.name, read_file(books, max_bytes), max_bytes, encoding) as sheet:
            load_input.books = tidied(catalogue_file.read_catalogue(sheet, columns, load_input.notes))
            load_input.unstated -= book_columns(sheet, columns)[1].keys()
        columns = {role: name for role, name in columns.items() if role not in BOOK_COLUMNS}
    if ratings:
        progress("Reading ratings", 0, None)
        with named_sheet(ratings.name, read_file(ratings, max_bytes), max_bytes, encoding) as sheet:
            load_input.ratings = ratings_file.read_ratings(sheet, columns, scale, load_input.notes)
    return load_input


@contextlib.contextmanager
def named_sheet(name: str, data: bytes, max_bytes: int, encoding: str | None = None) -> Iterator[Sheet]:
    """Open a file's sheet, and put the file's name in front of any error that reading it raises."""
    try:
        yield open_books(data, max_bytes, encoding)
    except LockedroomError as error:
        raise type(error)(f"{name}: {error.detail}", code=error.code, **error.facts) from error


def open_books(data: bytes, max_bytes: int, encoding: str | None) -> Sheet:
    """Open a file of books or ratings as a sheet, even a CSV that Excel saved with each row in one cell.

    Excel does that in the countries where it expects semicolons.
    """
    sheet = open_sheet(data, max_bytes, encoding=encoding)
    separator = sheet.separator or ","
    rows = [filled for row in sheet.head if (filled := list(filter(None, row)))]
    whole_lines = sum(len(row) == 1 and row[0].count(",") > 1 for row in rows[1:])
    if whole_lines <= (len(rows) - 1) / 2 or not rows or separator.join(rows[0]).count(",") < 2:
        return sheet
    lines = (separator.join(row).rstrip(";\t") for batch in sheet.rows_from(0) for row in batch.to_pylist())
    inner = open_sheet("\n".join(lines).encode(), max_bytes, ",")
    inner.encoding = sheet.encoding
    return inner


def sample_load_input() -> LoadInput:
    """The sample's novels, with their simulated readers."""
    novels = sample.sample_books()
    names = [f"simulated-{number}" for number in range(1, sample.READERS + 1)]
    rows = sample.simulate(Catalogue(novels), sample.READERS, sample.SEED)
    return LoadInput(novels, RatingRows(rows, names, [book.id for book in novels]), simulated=True)
