"""Finds the pastiches, retellings and companions whose titles borrow another author's hero."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Flags
from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.indexes import Postings, grouped
from mining.recommend.languages import title_language

_LEAST_TITLES = 3  # in which an author must have used a name, for it to be their hero's


class Pastiches(NamedTuple):
    """Indexes books by each two words of their titles, and by their series' name if that could be a person's."""

    by_words: Postings = Postings()
    by_hero: Postings = Postings()

    def edited(self, changes: Mapping[int, Book]) -> "Pastiches":
        return Pastiches(self.by_words.reindexed(changes, _word_pairs), self.by_hero.reindexed(changes, _hero))

    def among(self, books: Sequence[Book]) -> Flags:
        """Flag companions, and the books in no series that name a hero whom another author put in titles first."""
        hashes, positions = self.by_words
        rows = np.flatnonzero(np.isin(hashes, self.by_hero.hashes)).tolist()
        borrowed = np.zeros(len(books), bool)
        borrowed[self.by_words.get("companion to")] = True
        for naming in grouped(rows, hashes.item).values():
            titled = {at: books[at] for at in sorted(positions[naming].tolist()) if books[at].authors}
            oldest = min(titled.values(), key=lambda book: book.year or 10_000, default=None)
            others = [at for at, book in titled.items() if oldest and not _have_one_author(book, oldest)]
            if len(titled) - len(others) >= _LEAST_TITLES:
                borrowed[[at for at in others if not books[at].series]] = True
        return borrowed


def _have_one_author(book: Book, other: Book) -> bool:
    """Whether the first authors are one. An heir may share the surname and the initial, as Adrian Conan Doyle did."""
    shorter, longer = sorted(names.given_name(each.authors[0]) for each in (book, other))
    return book.oeuvre == other.oeuvre and longer.startswith(shorter)


def _word_pairs(book: Book) -> set[str]:
    return set(map(" ".join, pairwise(names.fold(names.bare_title(book.title)).split())))


def _hero(book: Book) -> list[str]:
    name = names.series_key(book.series or "")
    return [name] if name.count(" ") == 1 and title_language(name) is None else []
