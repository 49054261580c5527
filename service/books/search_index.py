"""The word search and the alphabetical orders of the catalogue. They depend on no model, so a refit keeps them."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lockedroom.arrays import Flags, Ints
from mining.recommend import names
from mining.recommend.book import Book

if TYPE_CHECKING:
    from service.books.texts import Texts

Alphabetical = Literal["title", "author"]
Field = Literal["all", "author", "series", "series or author"]

_TYPED_AS_ONE = re.compile(r"\b(?:\w(?: \w\b)+|(?:(?:le|la|de|del|der|di|du|van|von|st|mc|mac) )+\w+)")
_LEAST_MISTYPED = 5  # letters; a shorter word is one typo from too many
_MOST_MISTYPED = 8  # words of a query that are corrected


def name_words(name: str) -> str:
    """The words of a person's name, and those that people type as one: `pd` for P. D., and `lecarre`."""
    folded = names.fold(name)
    return " ".join(("", folded, *(run.replace(" ", "") for run in _TYPED_AS_ONE.findall(folded))))


def _author_words(book: Book) -> str:
    return "".join(map(name_words, book.authors))


def _series_words(book: Book) -> str:
    return " " + names.fold(" ".join(book.series_names))


def _series_and_author_words(book: Book) -> str:
    return _series_words(book) + _author_words(book)


def _all_words(book: Book) -> str:
    return " " + names.fold(" ".join((book.title, *book.aliases, book.series or ""))) + _author_words(book)


def _by_author(book: Book) -> tuple[bool, str, int]:
    filed = f"{book.surnames[0]} {names.fold(book.authors[0])}" if book.authors else " "
    return filed == " ", filed, book.year or 0


def _words_of_names(books: Iterable[Book]) -> set[str]:
    return {word for book in books for word in _series_and_author_words(book).split()}


_WORDS: dict[Field, Callable[[Book], str]] = {
    "all": _all_words,
    "author": _author_words,
    "series": _series_words,
    "series or author": _series_and_author_words,
}
_SORT_KEYS: dict[Alphabetical, Callable[[Book], Any]] = {
    "title": lambda book: names.fold(book.title),
    "author": _by_author,
}


class SearchIndex:
    """Finds books by the beginnings of words, and sorts them by title or author. Each index is built on first use."""

    def __init__(self, books: Sequence[Book]) -> None:
        self._books = books
        self._texts: dict[Field, Texts] = {}
        self._orders: dict[Alphabetical, Ints] = {}

    def edited(self, books: Sequence[Book], changes: Mapping[int, Book]) -> "SearchIndex":
        """Return the index for `books`, which differ from the indexed ones by `changes`."""
        other = SearchIndex(books)
        for field, texts in self._texts.copy().items():
            other._texts[field] = texts.edited({position: _WORDS[field](book) for position, book in changes.items()})
        if "_name_words" in vars(self):
            other._name_words = self._name_words | _words_of_names(changes.values())
        for sort, order in self._orders.copy().items():
            kept, key = order[~np.isin(order, list(changes))], other._sort_key(sort)
            moved = sorted(changes, key=key)
            other._orders[sort] = np.insert(kept, [bisect(kept.data, key(at), key=key) for at in moved], moved)
        return other

    def prepare(self) -> None:
        self.with_words("")
        self.with_words("", "author")
        self.with_words("", "series")
        for sort in _SORT_KEYS:
            self.order(sort)

    def with_words(self, query: str, field: Field = "all") -> Flags:
        """The books in whose titles, series or authors every word of the query begins a word."""
        from service.books.texts import Texts  # a process that only recommends is spared Arrow

        if field not in self._texts:
            self._texts[field] = Texts.of(map(_WORDS[field], self._books))
        return self._texts[field].with_beginnings(set(names.fold(query).split()))

    def corrected(self, query: str) -> str:
        """The query with its mistyped names put right: `agatha christie` for `agatha cristie`."""
        words = names.fold(query).split()
        for at, word in enumerate(words[:_MOST_MISTYPED]):
            if len(word) >= _LEAST_MISTYPED and word.isalpha() and not self.with_words(word).any():
                near = process.extract_iter(word, self._name_words, scorer=OSA.distance, score_cutoff=1)
                words[at] = max(sorted(name for name, _, _ in near), key=self._books_with, default=word)
        return " ".join(words)

    def order(self, sort: Alphabetical) -> Ints:
        if sort not in self._orders:
            self._orders[sort] = np.array(sorted(range(len(self._books)), key=self._sort_key(sort)), np.int64)
        return self._orders[sort]

    def _sort_key(self, sort: Alphabetical) -> Callable[[int], Any]:
        return lambda position: (_SORT_KEYS[sort](self._books[position]), position)

    def _books_with(self, word: str) -> int:
        return int(self.with_words(word).sum())

    @cached_property
    def _name_words(self) -> set[str]:
        return _words_of_names(self._books)
