"""Reads the goodbooks-10k data set, whose crime novels are offered and whose other books are evidence."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from lockedroom.arrays import Flags
from lockedroom.errors import InvalidError, quoted
from lockedroom.unpacking import check_entries, damage_reported, data_files, entry_content
from mining.recommend.book import Book
from mining.recommend.columns import book_columns
from mining.recommend.rows import books_from, plain_id
from mining.recommend.shelf_shares import Shelves, is_telling_shelf
from mining.tables import Column, Sheet, describe_header, find_columns, read_file
from mining.tables.cells import text_array
from mining.tables.values import parse_numbers
from service.books.load_input import LoadInput, named_sheet
from service.books.ratings_file import read_ratings
from service.books.reconciliation import reconcile
from service.books.sample import sample_books
from service.books.subgenres import with_shelves
from service.books.works import tidied
from service.progress import Progress
from service.store.books import StoredBook

CREDIT = "Ratings from goodbooks-10k by Zygmunt Zając (github.com/zygmuntz/goodbooks-10k), licensed CC BY-SA 4.0."

_PARTS = ("books", "tags", "book_tags", "ratings")
# The genres that Goodreads lists. A book's counts on these shelves, scaled to length 1, are its profile.
_GENRES = (
    *("art", "biography", "business", "chick-lit", "christian", "classics", "comics", "contemporary", "cookbooks"),
    *("crime", "fantasy", "gay-and-lesbian", "graphic-novels", "historical-fiction", "history", "horror", "manga"),
    *("memoir", "music", "mystery", "nonfiction", "paranormal", "philosophy", "poetry", "psychology", "religion"),
    *("romance", "science", "science-fiction", "self-help", "spirituality", "sports", "suspense", "thriller"),
    *("travel", "young-adult"),
)
_CRIME_GENRES = ["mystery", "crime", "thriller", "suspense"]
_LEAST_CRIME_SHARE = 0.5
_NOT_A_NOVEL_FROM = {"nonfiction": 0.2, "comics": 0.3, "manga": 0.3, "graphic-novels": 0.3}


def read_goodbooks(source: Path, max_bytes: int, progress: Progress) -> LoadInput:
    """Read the books and their ratings from the archive, or from a folder of its four files."""
    parts = _folder_parts(source, max_bytes) if source.is_dir() else _archive_parts(source, max_bytes)
    if missing := [f"{name}.csv" for name in _PARTS if name not in parts]:
        raise InvalidError(f"{source.name} is not goodbooks-10k: it lacks {', '.join(missing)}.", code="missing_file")

    progress("Finding the crime novels", 0, None)
    with named_sheet("tags.csv", parts["tags"], max_bytes) as sheet:
        tag_id, tag_name = _required(sheet, "tag_id", "tag_name")
        tag_names = dict(zip(map(plain_id, tag_id.texts()), tag_name.texts(), strict=True))
    with named_sheet("book_tags.csv", parts["book_tags"], max_bytes) as sheet:
        shelves = _shelves(sheet, tag_names)
    with named_sheet("books.csv", parts["books"], max_bytes) as sheet:
        header, columns = book_columns(sheet, {})
        table = sheet.table(header)
        if "goodreads_book_id" not in table.names and "book_id" in table.names:
            columns["goodreads_id"] = table.names.index("book_id")  # as the first edition names it
        columns.pop("isbn13", None)  # a rounded float
        cells = {role: table.column(index).texts() for role, index in columns.items()}
        if "authors" in cells:  # every comma parts two people, even in `Lemony Snicket, Seth`
            cells["authors"] = [cell.replace(", ", "; ") for cell in cells["authors"]]
        books = tidied(books_from(table, range(len(table)), cells))
    own_shelves = [shelves.get(plain_id(book.goodreads_id or ""), {}) for book in books]
    if not (crime := is_crime(own_shelves)).any():
        raise InvalidError(f"The tags in {source.name} mark no book as a crime novel.", code="empty_file")
    load_input = _with_sample(books, own_shelves, crime)

    progress("Reading ratings", 0, None)
    with named_sheet("ratings.csv", parts["ratings"], max_bytes) as sheet:
        return replace(load_input, ratings=read_ratings(sheet, {}, "5", []), credit=CREDIT)


def is_crime(shelves: Sequence[Shelves]) -> Flags:
    """Flag the crime novels among the books that have these shelves."""
    genres = pd.DataFrame([[own.get(genre, 0) for genre in _GENRES] for own in shelves], columns=_GENRES, dtype=float)
    profile = genres.div(np.sqrt((genres**2).sum(axis=1)), axis=0)
    is_novel = (profile[list(_NOT_A_NOVEL_FROM)] < list(_NOT_A_NOVEL_FROM.values())).all(axis=1)
    return np.asarray(is_novel & ((profile[_CRIME_GENRES] ** 2).sum(axis=1) >= _LEAST_CRIME_SHARE))


def _with_sample(books: Sequence[Book], shelves: Sequence[Shelves], crime: Flags) -> LoadInput:
    """Tag the books and offer the crime novels. A reader loses none of the sample's novels: each is offered too."""
    sample = [StoredBook(key, "sample", novel) for key, novel in enumerate(sample_books())]
    matched = reconcile(sample, books, {}, replacing=False)
    lacking = [novel.book for novel in matched.untouched]
    successors = {novel.book.id: book.id for book, novel in zip(books, matched.same, strict=True) if novel}
    offered = crime | [novel is not None for novel in matched.same]
    flagged = [replace(book, offered=flag) for book, flag in zip(books, offered.tolist(), strict=True)]
    notes = [
        f"{crime.sum():,} of the {len(books):,} books are crime novels by their shelves, and are offered.",
        f"So are {offered.sum() - crime.sum():,} more that the sample counts as crime, "
        f"and {len(lacking):,} of the sample's novels that goodbooks lacks.",
    ]
    successors |= {novel.id: novel.id for novel in lacking}
    return LoadInput(with_shelves(flagged, shelves) + lacking, notes=notes, successors=successors)


def _shelves(sheet: Sheet, tag_names: Mapping[str, str]) -> dict[str, dict[str, float]]:
    """Count how often each book was given each tag that names a genre, or tells something else about it."""
    book, tag, count = _required(sheet, "goodreads_book_id", "tag_id", "count")
    counts = parse_numbers(text_array(count.labels)).values
    if np.isnan(counts).any():
        raise InvalidError(f"The count {quoted(count.labels[np.isnan(counts).argmax()])} is not a number.")
    names = np.array([tag_names.get(plain_id(label), "") for label in tag.labels], object)
    rows = np.array([name in _GENRES or is_telling_shelf(name) for name in names], bool)[tag.codes]
    ids = list(map(plain_id, book.labels))
    shelves: dict[str, dict[str, float]] = {id: {} for id in ids}
    found = book.codes[rows].tolist(), names[tag.codes[rows]], counts[count.codes[rows]].tolist()
    for code, name, times in zip(*found, strict=True):
        own = shelves[ids[code]]
        own[name] = max(own.get(name, 0), times)  # a few rows repeat, and a few counts are negative
    return shelves


def _required(sheet: Sheet, *names: str) -> list[Column]:
    header, columns = find_columns(sheet, {name: [name] for name in names})
    if len(columns) < len(names):
        raise InvalidError(f"It needs the columns {', '.join(names)}. {describe_header(sheet, header)}")
    table = sheet.table(header)
    return [table.column(columns[name]) for name in names]


def _part_name(path: PurePosixPath) -> str:
    return path.name.partition(".")[0].lower()


def _folder_parts(folder: Path, max_bytes: int) -> dict[str, bytes]:
    # Upstream keeps short samples of the same names in a folder below, so the shallowest file wins.
    paths = sorted(filter(Path.is_file, [*folder.glob("*"), *folder.glob("*/*")]), key=lambda path: -len(path.parts))
    found = {_part_name(PurePosixPath(path.name)): path for path in paths}
    return {name: read_file(found[name], max_bytes) for name in _PARTS if name in found}


def _archive_parts(path: Path, max_bytes: int) -> dict[str, bytes]:
    data = read_file(path, max_bytes)
    with damage_reported(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = sorted(data_files(archive), key=lambda entry: -entry.filename.count("/"))
        found = {_part_name(PurePosixPath(entry.filename)): entry for entry in entries}
        wanted = {name: found[name] for name in _PARTS if name in found}
        check_entries(list(wanted.values()), max_bytes)
        return {name: entry_content(archive, entry) for name, entry in wanted.items()}
