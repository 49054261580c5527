"""The index of authors: who wrote which book, and which author a name means."""

import copy
import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from lockedroom.arrays import Flags, Ints
from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.indexes import NONE, Groups, Postings, members_of, numbered, starts_of, with_rows
from mining.recommend.spellings import SpellingIndex

_MAX_BOOKS_PER_AUTHOR = 2000  # past this it is no person, but "Various" or a publisher


class AuthorIndex:
    """Numbers each author's name, and maps authors to books and back.

    A name that no book bears any more, or that too many do, keeps its number but has no books.
    """

    def __init__(self) -> None:
        self._books: Sequence[Book] = ()
        self._numbers: dict[str, int] = {}
        self._credits: Ints = np.zeros((2, 0), np.int32)  # a row of books in order, and a row of names
        self._first_name: Ints = np.zeros(0, np.int32)

    def edited(self, books: Sequence[Book], changes: Mapping[int, Book]) -> "AuthorIndex":
        """Return the index for `books`, which differ from the indexed ones by `changes`."""
        other = copy.copy(self)
        other._books, other._numbers = books, self._numbers.copy()
        key = functools.cache(names.author_key)
        own = {at: numbered((key(name) or None for name in changes[at].authors), other._numbers) for at in changes}
        added = sorted({(at, number) for at, numbers in own.items() for number in numbers if number != NONE})
        new = np.array(added, np.int32).reshape(-1, 2).T
        is_dropped = np.isin(self._credits[0], list(changes))
        kept = self._credits.compress(~is_dropped, axis=1)
        other._credits = np.insert(kept, kept[0].searchsorted(new[0]), new, axis=1)
        other._first_name = with_rows(self._first_name, own, [each[0] if each else NONE for each in own.values()])
        other._group()
        if "_by_ending" in vars(self):
            touched = {*self._credits[1, is_dropped].tolist(), *new[1].tolist()}
            other._by_ending = other._with_endings(self._by_ending, touched)
        if "_spellings" in vars(self):
            keys = dict(islice(enumerate(other._numbers), len(self._numbers), None))
            other._spellings = self._spellings.edited(keys)
        return other

    def prepare(self) -> None:
        """Build the indexes that are otherwise built on first use."""
        _ = self._by_ending, self._spellings

    def named(self, name: str) -> list[int]:
        """Find the author with this full name, or else all who have it as their surname."""
        if self._is_author[number := self._numbers.get(key := names.author_key(name), NONE)]:
            return [number]
        for reordered in names.split_authors(name, inverted=True)[:1]:
            if self._is_author[number := self._numbers.get(names.author_key(reordered), NONE)]:
                return [number]
        return self._by_ending.get(key)

    def named_with_typo(self, name: str) -> list[int]:
        """Find authors as `named` does, but allow one typo."""
        key = names.author_key(name)
        if (named := self.named(name)) or len(key) < 6:
            return named
        return [number for number in self._spellings.mistyped(key, 1) if self._is_author[number]]

    def __len__(self) -> int:
        return len(self._numbers)

    def name_of(self, author: int) -> str:
        """The name as the author's first book spells it."""
        book = self._books[members_of(self.books_by, author).item(0)]
        return next(name for name in book.authors if self._numbers.get(names.author_key(name)) == author)

    def id_of(self, author: int) -> str:
        """A readable id that outlasts loads, such as `agatha-christie`. `named` takes it for the name."""
        return names.fold(self.name_of(author)).replace(" ", "-")

    def books_of(self, authors: Iterable[int]) -> Flags:
        written = np.zeros(len(self._books), bool)
        for author in authors:
            written[members_of(self.books_by, author)] = True
        return written

    def _group(self) -> None:
        """Rebuild `first`, `authors_of` and `books_by` from the pairs of book and name."""
        book, name = self._credits
        counts = np.bincount(name, minlength=len(self._numbers) + 1)  # the last is for NONE
        self._is_author = (counts > 0) & (counts <= _MAX_BOOKS_PER_AUTHOR)
        self.first = np.where(self._is_author[self._first_name], self._first_name, NONE)
        counted = self._is_author[name]
        book, name = book[counted], name[counted]
        self.authors_of = Groups(starts_of(book, len(self._books)), name)
        by_name = np.sort(name.astype(np.int64) << 32 | book)
        self.books_by = Groups(starts_of(name, len(self._numbers)), by_name.astype(np.int32))  # the low half

    @functools.cached_property
    def _by_ending(self) -> Postings:
        """Authors by the last words of their names: `doyle` and `conandoyle` both lead to Arthur Conan Doyle."""
        return self._with_endings(Postings(), range(len(self._numbers)))

    def _with_endings(self, postings: Postings, authors: Collection[int]) -> Postings:
        endings: dict[int, set[str]] = {number: set() for number in authors}
        for name in {
            name for at in np.flatnonzero(self.books_of(authors)).tolist() for name in self._books[at].authors
        }:
            if (number := self._numbers.get(names.author_key(name), NONE)) in endings and self._is_author[number]:
                endings[number].update(names.endings(names.fold(name)))
        return postings.reindexed(endings, iter)

    @functools.cached_property
    def _spellings(self) -> SpellingIndex:
        return SpellingIndex().edited(dict(enumerate(self._numbers)))
