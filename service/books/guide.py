"""The catalogue as a printed guide: searched, and ranked by a mean that few ratings cannot push to the top."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.recommend import names
from mining.recommend.adviser import Adviser
from mining.recommend.book import BookFields
from mining.recommend.catalogue import Catalogue
from runtime.arrays import Flags, Ints

Sort = Literal["rating", "popular", "title", "author", "year", "newest"]

PRIOR_RATINGS = 25  # each book's mean is taken as if this many more readers had given it the overall mean


class Entry(BookFields):
    """A book with its figures. `guide_rating` is `mean_rating`, shrunk towards the mean of all ratings."""

    ratings: int
    likes: int
    mean_rating: float | None
    guide_rating: float | None


class Guide:
    def __init__(self, adviser: Adviser) -> None:
        self._adviser = adviser
        self._books = adviser.catalogue.books
        self._tallies = tallies = adviser.model.tallies
        overall = tallies.stars.sum() / max(tallies.starred.sum(), 1)
        self._rating = (tallies.stars + PRIOR_RATINGS * overall) / (tallies.starred + PRIOR_RATINGS)
        self._orders: dict[Sort, Ints] = {}

    def entry(self, position: int) -> Entry:
        starred = self._tallies.starred.item(position)
        return {
            **self._books[position].fields(),
            "ratings": self._tallies.readers.item(position),
            "likes": self._tallies.likes.item(position),
            "mean_rating": self._tallies.stars.item(position) / starred if starred else None,
            "guide_rating": self._rating.item(position) if starred else None,
        }

    def search(self, text: str | None, author: str | None, subgenres: Sequence[str], sort: Sort | None) -> Ints:
        """Positions. Unless `sort` is given, the books that `text` names come first, then the most read."""
        wanted = np.ones(len(self._books), bool)
        if subgenres:
            wanted &= self._adviser.in_subgenres(subgenres)
        if author:
            catalogue = self._adviser.catalogue
            named = catalogue.authors_named(author)
            wanted &= catalogue.books_by(named) if named else _with_words(_author_words(catalogue), author)
        if not text:
            order = self._order(sort or "rating")
            return order[wanted[order]]
        found = _with_words(_all_words(self._adviser.catalogue), text)
        match = self._adviser.titles.find(text, suggest=not found.any())
        titled = np.zeros(len(self._books), bool)
        titled[list(match.candidates) if match.position is None else match.position] = True
        order = self._order(sort or "popular")
        order = order[(wanted & (found | titled))[order]]
        return order if sort else order[np.argsort(~titled[order], kind="stable")]

    def _order(self, sort: Sort) -> Ints:
        if sort not in self._orders:
            self._orders[sort] = np.lexsort(self._sort_keys(sort)[::-1])
        return self._orders[sort]

    def _sort_keys(self, sort: Sort) -> list[np.ndarray]:
        tallies, year = self._tallies, self._adviser.catalogue.kinship.year
        match sort:
            case "rating":
                return [tallies.starred == 0, -self._rating, -tallies.likes]
            case "popular":
                return [-tallies.readers]
            case "title":
                return [np.array([names.fold(book.title) for book in self._books], object)]
            case "author":
                first = [book.authors[0] if book.authors else "" for book in self._books]
                filed = np.array([f"{names.surname(name)} {names.fold(name)}" for name in first], object)
                return [filed == " ", filed, year]
            case "year":
                return [year == 0, year]
            case "newest":
                return [year == 0, -year]


# These outlast a Guide, which is made anew with each fit.
@lru_cache(1)
def _author_words(catalogue: Catalogue) -> pa.Array:
    return pa.array([" " + names.fold(" ".join(book.authors)) for book in catalogue.books], pa.string())


@lru_cache(1)
def _all_words(catalogue: Catalogue) -> pa.Array:
    texts = (" ".join((book.title, book.series or "", *book.authors)) for book in catalogue.books)
    return pa.array([" " + names.fold(text) for text in texts], pa.string())


def _with_words(texts: pa.Array, query: str) -> Flags:
    """The texts in which every word of the query begins a word."""
    words = set(names.fold(query).split())
    found = np.full(len(texts), bool(words))
    for word in words:
        rows = np.flatnonzero(found)
        left = texts if len(rows) == len(texts) else texts.take(rows)
        found[rows] = pc.match_substring(left, f" {word}").to_numpy(zero_copy_only=False)
    return found
