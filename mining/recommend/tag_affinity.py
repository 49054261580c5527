"""Scores books by the tags that they share with a reader's books, for where ratings are thin."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Floats, Ints
from mining.recommend.catalogue import Catalogue
from mining.recommend.indexes import starts_of
from mining.recommend.tags import kind_of
from mining.recommend.tuning import Tuning
from mining.row_spans import spans_of

_MOST_NAMED = 3  # tags, and books of the reader's, in one reason
_LEAST_SHARE = 0.25  # of the first tag's part, for another to be named


class SharedTags(NamedTuple):
    """The tags that speak most for a book, and the reader's books that have the first of them."""

    tags: list[str]
    books: list[int]


class TagAffinity:
    """Holds each book's tags as a vector, in which a rare tag, and an early one, weighs more (TF-IDF).

    Its length is nearly 1, or less if the tags say little.
    """

    def __init__(self, catalogue: Catalogue, tuning: Tuning) -> None:
        index, offered = catalogue.tags, catalogue.offered[catalogue.tags.book]
        self._books, self._names, self._tag = len(catalogue), list(index.numbers), index.tag
        self._starts = starts_of(index.book, len(catalogue))
        self._consensus = tuning.tag_consensus
        holders = np.bincount(index.tag[offered], minlength=len(self._names))
        self._usual = holders / (np.count_nonzero(catalogue.offered) + tuning.tag_shrink)
        rarity = np.log(1 + np.count_nonzero(catalogue.offered) / (holders + tuning.tag_shrink))
        by_kind = np.array([1 if kind_of(name) == "genre" else tuning.setting_weight for name in self._names])
        rank = np.arange(len(index.tag)) - self._starts[index.book]
        weight = (rarity * by_kind)[index.tag] * tuning.tag_decay**rank
        self._weight = weight / np.sqrt(np.bincount(index.book, weight**2) + tuning.tag_slack)[index.book]
        self._of_offered = index.book[offered], index.tag[offered], self._weight[offered]

    def taste(self, books: Ints, strength: Floats) -> Floats:
        """The weight of each tag for a reader of these books.

        A tag stands out if several of them have it, and far more of them than of all books.
        """
        rows, sizes = spans_of(self._starts, books)
        tags, share = self._tag[rows], np.repeat(strength / (strength.sum() + 1), sizes)
        mean, held = (np.bincount(tags, each, len(self._names)) for each in (share * self._weight[rows], share))
        return np.asarray(mean * ((held - self._usual) / (1 - self._usual)).clip(0) ** self._consensus, np.float64)

    def of_books(self, taste: Floats) -> Floats:
        """How well each offered book suits a taste, from 0 to 1."""
        book, tag, weight = self._of_offered
        return np.asarray(np.bincount(book, taste[tag] * weight, self._books), np.float64)

    def holders(self, books: list[int]) -> dict[int, list[int]]:
        """For each tag of these books, those that have it."""
        holders: dict[int, list[int]] = {}
        for book in books:
            for tag in self._tags(book):
                holders.setdefault(tag, []).append(book)
        return holders

    def shared(self, book: int, taste: Floats, holders: dict[int, list[int]]) -> SharedTags:
        """Explain why a book suits a taste. `holders` are those of the books that the reader liked.

        The book may be one of them, if it stands for a liked author. It is not named, so it may be left with no books.
        """
        rows = self._rows(book)
        parts = sorted(zip((-taste[self._tag[rows]] * self._weight[rows]).tolist(), self._tags(book), strict=True))
        parts = [(part, tag) for part, tag in parts if part and holders[tag] != [book]] or parts
        tags = [tag for part, tag in parts[:_MOST_NAMED] if part <= _LEAST_SHARE * parts[0][0]]
        books = list(islice((each for each in holders[tags[0]] if each != book), _MOST_NAMED))
        common = [tag for tag in tags if all(tag in self._tags(each) for each in books)]
        return SharedTags([self._names[tag] for tag in common], books)

    def _rows(self, book: int) -> slice:
        return slice(self._starts.item(book), self._starts.item(book + 1))

    def _tags(self, book: int) -> list[int]:
        return list(self._tag[self._rows(book)].tolist())
