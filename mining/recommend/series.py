"""The index of series: which book is in which, and which series a name means."""

import copy
import functools
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lockedroom.arrays import Flags, Ints
from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.indexes import NONE, Postings, grouped, numbered, with_items, with_rows
from mining.recommend.series_names import namesakes_apart, usual_names
from mining.recommend.spellings import SpellingIndex


class SeriesIndex:
    """Numbers the series. One series may go by several names, and two authors' series may have one name.

    A series that has lost its books keeps its number, but no name finds it.
    """

    def __init__(self) -> None:
        self.of_book: Ints = np.zeros(0, np.int32)
        self.renumbered: Ints = np.zeros(0, np.int64)  # all books of the series that the last edit touched
        self._books: Sequence[Book] = ()
        self._numbers: dict[str, int] = {}  # by id
        self._labels: list[tuple[str, str]] = []  # each series' id and name
        self._usual_name: list[str | None] = []  # of each book's series
        self._name_hash: Ints = np.zeros(0, np.int64)  # of that name's key, or 0

    def __len__(self) -> int:
        return len(self._numbers)

    def edited(self, books: Sequence[Book], changes: Mapping[int, Book], kin: Ints) -> "SeriesIndex":
        """Return the index for `books`, which differ by `changes`. `kin` holds all books by the authors of those."""
        other = copy.copy(self)
        usual = dict.fromkeys(changes) | usual_names({at: books[at] for at in kin.tolist() if books[at].series})
        hashes = [hash(names.series_key(name)) if name else 0 for name in usual.values()]
        other._books, other._usual_name = books, with_items(self._usual_name, usual)
        other._name_hash = with_rows(self._name_hash, usual, hashes)
        other.of_book = with_rows(self.of_book, changes, NONE)
        touched = np.append(self._name_hash[kin[kin < len(self._books)]], other._name_hash[kin])
        other.renumbered = np.flatnonzero(np.isin(other._name_hash, touched[touched != 0]))
        other._number(other.renumbered.tolist())
        if "_by_name" in vars(self):
            other._by_name = self._by_name.reindexed(changes, _keys)
        if "_by_ending" in vars(self):
            other._by_ending = self._by_ending.reindexed(changes, _endings)
        if "_spellings" in vars(self):
            other._spellings = _with_spellings(self._spellings, changes.values())
        return other

    def prepare(self) -> None:
        """Build the indexes that are otherwise built on first use."""
        _ = self._by_name, self._by_ending, self._spellings

    def named(self, name: str) -> list[int]:
        """Find the series with this id, else those with this name, else those whose names end so, as in `Poirot`."""
        if (number := self._numbers.get(name)) is not None and number in self.of_book:
            return [number]
        key = _key(name)
        return self._holding(self._by_name.get(key) or self._by_ending.get(key))

    def named_with_typo(self, name: str) -> list[int]:
        """Find series as `named` does, but allow one typo."""
        key = _key(name)
        if (named := self.named(name)) or len(key) < 6:
            return named
        near = [self._spellings.keys[number] for number in self._spellings.mistyped(key, 1)]
        return self._holding([at for other in near for at in self._by_name.get(other)])

    def name_of(self, series: int) -> str:
        return self._labels[series][1]

    def id_of(self, series: int) -> str:
        """A readable id that outlasts loads, such as `harry-hole`."""
        return self._labels[series][0]

    def books_of(self, series: Sequence[int] | Ints) -> Flags:
        return np.isin(self.of_book, series)

    def _holding(self, positions: list[int]) -> list[int]:
        """The series of these books. Of namesakes, the one whose id is the plain name comes first."""
        return sorted(
            set(self.of_book[positions].tolist()), key=lambda series: (self._has_author_in_id(series), series)
        )

    def _has_author_in_id(self, series: int) -> bool:
        return len(self.id_of(series)) > len(names.fold(self.name_of(series)))

    def _number(self, positions: list[int]) -> None:
        """Give these books their series. They are all the books that have certain names."""
        self._numbers, labels = self._numbers.copy(), {}
        for namesakes in grouped(positions, self._name_hash.item).values():
            for rank, members in enumerate(namesakes_apart({at: self._books[at] for at in namesakes})):
                name = self._usual_name[members[0]] or ""
                author = names.fold(self._books[members[0]].authors[0]) if rank else ""
                id = "-".join(f"{names.fold(name)} {author}".split()) or "untitled"
                [number] = numbered([id], self._numbers)
                self.of_book[members], labels[number] = number, (id, name)
        self._labels = with_items(self._labels, labels)

    @functools.cached_property
    def _by_name(self) -> Postings:
        """Books by the names that they give their series."""
        return Postings().reindexed(dict(enumerate(self._books)), _keys)

    @functools.cached_property
    def _by_ending(self) -> Postings:
        return Postings().reindexed(dict(enumerate(self._books)), _endings)

    @functools.cached_property
    def _spellings(self) -> SpellingIndex:
        return _with_spellings(SpellingIndex(), self._books)


def _key(name: str) -> str:
    return names.series_key(name).replace(" ", "") or name


def _keys(book: Book) -> set[str]:
    return set(map(_key, book.series_names))


def _endings(book: Book) -> set[str]:
    return {ending for name in book.series_names for ending in names.endings(names.series_key(name)) if len(ending) > 2}


def _with_spellings(spellings: SpellingIndex, books: Iterable[Book]) -> SpellingIndex:
    new = {key for book in books for key in _keys(book)}.difference(spellings.keys)
    return spellings.edited(dict(enumerate(sorted(new), len(spellings.keys))))
