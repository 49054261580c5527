"""The catalogue: all books, with their metadata as arrays. A book is known by its position in it."""

import copy
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Flags, Ints
from lockedroom.errors import InvalidError, quoted
from mining.recommend import names
from mining.recommend.authors import AuthorIndex
from mining.recommend.book import Book
from mining.recommend.indexes import NONE, Groups, members_of, numbered, starts_of, with_items, with_rows
from mining.recommend.languages import language_key
from mining.recommend.pastiches import Pastiches
from mining.recommend.series import SeriesIndex
from mining.recommend.tag_index import TagIndex
from mining.recommend.works import first_editions


class BookFeatures(NamedTuple):
    """The books' metadata (side information) as arrays that kernels can read.

    In the first five arrays, a book's entry is a number, or NONE if it has no such value.
    A kernel takes only the members that it reads, since each array of a tuple makes it slower to compile and to call.
    """

    author: Ints  # the first one
    series: Ints
    place: Ints  # in the series' reading order
    work: Ints  # the position of its first edition
    subgenre: Ints
    year: Ints  # 0 if unknown
    omnibus: Flags
    authors_of: Groups
    books_by: Groups
    books_in: Groups  # each series in reading order, without omnibuses


_COLUMNS = {
    **dict.fromkeys(("language", "subgenre", "year", "work", "place"), "int32"),
    **dict.fromkeys(("omnibus", "offered", "english_edition"), "bool"),
    "series_no": "float64",  # NaN if unknown
    "oeuvre": "int64",
}


class Catalogue:
    """An immutable list of books, with their `features` and indexes of their `authors`, `series` and `tags`.

    `edited` makes a changed copy, and loops in Python only over the books that the edit touches.
    """

    def __init__(self, books: Sequence[Book]) -> None:
        self.books: list[Book] = []
        self.position: dict[str, int] = {}
        self.authors = AuthorIndex()
        self.series = SeriesIndex()
        self.tags = TagIndex()
        self.language_numbers: dict[str, int] = {}
        self.subgenre_numbers: dict[str, int] = {}
        self._columns = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}
        self._apply(dict(enumerate(books)))
        if len(self.position) < len(books):
            twice = next(book for at, book in enumerate(books) if self.position[book.id] != at)
            raise InvalidError(f"Two books have the id {quoted(twice.id)}. Give each its own.")

    def __len__(self) -> int:
        return len(self.books)

    def edited(self, changes: Mapping[int, Book]) -> "Catalogue":
        """Return a copy with these books, by position. A rewritten one keeps its id, and new ones follow the last."""
        other = copy.copy(self)
        other._apply(changes)
        vars(other).pop("is_pastiche", None)
        if "_pastiches" in vars(self):
            other._pastiches = self._pastiches.edited(changes)
        return other

    @functools.cached_property
    def is_pastiche(self) -> Flags:
        return self._pastiches.among(self.books)

    @functools.cached_property
    def _pastiches(self) -> Pastiches:
        return Pastiches().edited(dict(enumerate(self.books)))

    def published(self, year_from: int | None, year_to: int | None) -> Flags:
        """Flag the books of these years, both included. With either limit, a book of unknown year is left out."""
        year = self.features.year
        wanted = np.ones(len(year), bool)
        if year_from is not None:
            wanted &= (year >= year_from) & (year != 0)
        if year_to is not None:
            wanted &= (year <= year_to) & (year != 0)
        return wanted

    def parts_of(self, omnibus: int) -> Ints:
        """The books that an omnibus holds, as far as its title numbers them."""
        place = names.series_place(self.books[omnibus].title)
        if not place or (series := self.series.of_book.item(omnibus)) == NONE:
            return np.zeros(0, np.int32)
        members = members_of(self.features.books_in, series)
        numbers = self._columns["series_no"][members]
        return members[(place.first <= numbers) & (numbers <= place.last)]

    def _apply(self, changes: Mapping[int, Book]) -> None:
        """Apply the changes to this copy. Members are replaced, never changed, since the original shares them."""
        rewritten, books = [at for at in changes if at < len(self.books)], changes.values()
        if added := {book.id: at for at, book in changes.items() if at >= len(self.books)}:
            self.position = self.position | added
        self.books = with_items(self.books, changes)
        self.authors = self.authors.edited(self.books, changes)
        self.tags = self.tags.edited(changes)
        self.language_numbers, language = _encoded(self.language_numbers, (b.language for b in books), language_key)
        self.subgenre_numbers, subgenre = _encoded(self.subgenre_numbers, (b.subgenre for b in books), str)
        values: dict[str, object] = {
            "language": language,
            "subgenre": subgenre,
            "series_no": [book.series_no for book in books],
            "year": [book.year or 0 for book in books],
            "omnibus": [book.is_omnibus for book in books],
            "offered": [book.offered for book in books],
            "english_edition": False,
            "oeuvre": [hash(book.oeuvre) for book in books],
            "work": NONE,
            "place": NONE,
        }
        before = self._columns
        self._columns = columns = {name: with_rows(before[name], changes, values[name]) for name in before}
        # A book's series and work depend on its author's other books.
        oeuvres = np.append(before["oeuvre"][rewritten], columns["oeuvre"][list(changes)])
        kin = np.flatnonzero(np.isin(columns["oeuvre"], oeuvres))
        self.series = self.series.edited(self.books, changes, kin)
        renumbered, series = self.series.renumbered, self.series.of_book
        columns["work"][kin] = first_editions({at: self.books[at] for at in kin.tolist()}, series)
        editions = kin[np.bincount(columns["work"][kin])[columns["work"][kin]] > 1]
        columns["english_edition"][kin] = False
        columns["english_edition"][editions] = [self.books[at].title_language == "en" for at in editions.tolist()]
        columns["place"][renumbered] = NONE
        self._set_places(renumbered[~columns["omnibus"][renumbered]])
        self.language, self.offered = columns["language"], columns["offered"]
        self.english_edition = columns["english_edition"]  # of a work that has several
        self.features = BookFeatures(
            author=self.authors.first,
            series=series,
            **{name: columns[name] for name in ("place", "work", "subgenre", "year", "omnibus")},
            authors_of=self.authors.authors_of,
            books_by=self.authors.books_by,
            books_in=self._reading_order(np.flatnonzero(columns["place"] != NONE)),
        )

    def _set_places(self, positions: Ints) -> None:
        """Put whole series in order: numbered books first, then the rest by year."""
        year, number = (self._columns[name][positions] for name in ("year", "series_no"))
        series = self.series.of_book[positions]
        order = np.lexsort((year, np.nan_to_num(number), np.isnan(number), series))
        self._columns["place"][positions[order]] = np.arange(len(order)) - np.searchsorted(series[order], series[order])

    def _reading_order(self, positions: Ints) -> Groups:
        series = self.series.of_book[positions]
        starts, members = starts_of(series, len(self.series)), np.empty(len(positions), np.int32)
        members[starts[series] + self._columns["place"][positions]] = positions
        return Groups(starts, members)


def _encoded(
    numbers: dict[str, int], values: Iterable[str | None], key: Callable[[str], str]
) -> tuple[dict[str, int], list[int]]:
    """Encode the values as integers. Returns `numbers` with any new keys added, and each value's number."""
    numbers, key = numbers.copy(), functools.cache(key)
    return numbers, numbered((key(value) if value else None for value in values), numbers)
