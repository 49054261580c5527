"""Searches and sorts the catalogue for `GET /books`, by default as a printed guide ranks: by a damped mean rating."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lockedroom.arrays import Flags, Ints
from mining.recommend.book import Book, BookFields
from mining.recommend.indexes import NONE
from mining.recommend.pipeline import Pipeline
from service.books.search_index import SearchIndex

Sort = Literal["rating", "popular", "title", "author", "year", "newest"]
Offered = Literal["true", "false", "any"]

PRIOR_RATINGS = 25  # each book's mean is taken as if this many more readers had given it the overall mean


class Entry(BookFields):
    """A book with its figures. `guide_rating` is `mean_rating`, shrunk towards the mean of all ratings."""

    series_id: str | None
    ratings: int
    likes: int
    mean_rating: float | None
    guide_rating: float | None


class Filters(NamedTuple):
    """What the books of a list must be. A blank filter lets all through."""

    author: str = ""
    series: str = ""
    tag: Sequence[str] = ()
    subgenre: Sequence[str] = ()
    year_from: int | None = None
    year_to: int | None = None
    offered: Offered = "true"


class BookGuide:
    """The searchable catalogue, with each book's rating figures."""

    def __init__(self, pipeline: Pipeline, index: SearchIndex | None = None) -> None:
        self.index = index or SearchIndex(pipeline.catalogue.books)
        self._pipeline = pipeline
        self.catalogue = pipeline.catalogue
        self._books = pipeline.catalogue.books
        self._stats = stats = pipeline.model.stats
        overall = stats.stars.sum() / max(stats.starred.sum(), 1)
        self._rating = (stats.stars + PRIOR_RATINGS * overall) / (stats.starred + PRIOR_RATINGS)
        self._orders: dict[Sort, Ints] = {}

    def edited(self, pipeline: Pipeline, changes: Mapping[int, Book]) -> "BookGuide":
        """Return the guide for a pipeline whose catalogue differs by `changes`, if any, and whose model may be new."""
        other = BookGuide(pipeline, self.index.edited(pipeline.catalogue.books, changes) if changes else self.index)
        if pipeline.model.pairs.target is self._pipeline.model.pairs.target:
            added = np.arange(len(self._books), len(other._books))  # with no ratings, they come last
            other._orders = {sort: np.append(order, added) for sort, order in self._orders.copy().items()}
        return other

    def prepare(self) -> None:
        """Build the indexes that the first search would otherwise wait for."""
        self._pipeline.titles.prepare()
        self.index.prepare()

    def entry(self, position: int) -> Entry:
        starred, series = self._stats.starred.item(position), self.catalogue.series.of_book.item(position)
        return {
            **self._books[position].fields(),
            "series_id": None if series == NONE else self.catalogue.series.id_of(series),
            "ratings": self._stats.readers.item(position),
            "likes": self._stats.likes.item(position),
            "mean_rating": self._stats.stars.item(position) / starred if starred else None,
            "guide_rating": self._rating.item(position) if starred else None,
        }

    def search(self, text: str, filters: Filters, sort: Sort | None) -> Ints:
        """The positions of the books that match. Without `sort`, those that `text` names lead, then the most read.

        The alphabetical orders list every edition. The others list works: box sets only if `text` finds them, and
        pastiches only if a text, an author or a series is given. Without a text, a tag or `sort`, the rest follow.
        """
        wanted = self.passing(filters)
        titled = np.zeros(len(self._books), bool)
        if text:
            found = self._found(text, wanted)
            match = self._pipeline.titles.find(text, suggest=not found.any())
            titled[list(match.candidates) if match.position is None else match.position] = True
            wanted &= found | titled
        order = self._order(sort or ("popular" if text else "rating"))
        order = order[wanted[order]]
        if sort in ("title", "author"):
            return order
        if text:
            order = order[self._one_of_each_work(wanted, titled)[order]]
            return order if sort else order[np.argsort(~titled[order], kind="stable")]
        is_work = (self.works if filters.author or filters.series else self.ranked)(wanted)[order]
        return order[is_work] if sort or filters.tag else np.append(order[is_work], order[~is_work])

    def passing(self, filters: Filters) -> Flags:
        """Flag the books that pass the filters."""
        catalogue = self.catalogue
        wanted = catalogue.published(filters.year_from, filters.year_to) & catalogue.tags.with_all(filters.tag)
        if filters.offered != "any":
            wanted &= catalogue.offered == (filters.offered == "true")
        if filters.subgenre:
            wanted &= self._pipeline.in_subgenres(filters.subgenre)
        if filters.author:
            wanted &= self._by_author(filters.author)
        if filters.series:
            wanted &= self._in_series(filters.series)
        return wanted

    def works(self, books: Flags) -> Flags:
        """Of these books, one edition of each work, and no box set."""
        return self._one_of_each_work(books & ~self.catalogue.features.omnibus, np.zeros(len(books), bool))

    def ranked(self, books: Flags) -> Flags:
        """Of these books, the works that are no pastiches. Admirers of a hero would vote those to the top."""
        return self.works(books & ~self.catalogue.is_pastiche)

    @cached_property
    def work_readers(self) -> Ints:
        """For each book, the ratings of all editions of its work."""
        work = self.catalogue.features.work
        return np.bincount(work, self._stats.readers, len(work)).astype(np.int64)[work]

    def _one_of_each_work(self, books: Flags, preferred: Flags) -> Flags:
        """Keep each work's preferred edition, else an offered one, else an English one, else the most read."""
        work, rivals = self.catalogue.features.work, self._editions[books[self._editions]]
        rivals = rivals[np.argsort(~preferred[rivals], kind="stable")]
        kept = books.copy()
        kept[np.delete(rivals, np.unique(work[rivals], return_index=True)[1])] = False
        return kept

    @cached_property
    def _editions(self) -> Ints:
        """The books whose work has several editions, those to show first."""
        work = self.catalogue.features.work
        editions = np.flatnonzero(np.bincount(work)[work] > 1)
        is_foreign = ~self.catalogue.english_edition[editions]
        return editions[np.lexsort((-self._stats.readers[editions], is_foreign, ~self.catalogue.offered[editions]))]

    def _found(self, text: str, among: Flags) -> Flags:
        """The books that have the text's words, or are in the series that it names. Failing those, it is mistyped."""
        authors, series = self.catalogue.authors, self.catalogue.series
        named = authors.books_of(authors.named(text)) | series.books_of(series.named(text))
        found = among & (named | self._with_words(text))
        return found if found.any() else among & self._with_words(self.index.corrected(text))

    def _with_words(self, text: str) -> Flags:
        return self.index.with_words(text) | self._with_series_words(text)

    def _with_series_words(self, text: str) -> Flags:
        """The books of the series that have these words in any of their names."""
        series = self.catalogue.series
        return series.books_of(series.of_book[self.index.with_words(text, "series")])

    def _by_author(self, name: str) -> Flags:
        if named := self.catalogue.authors.named(name):
            return self.catalogue.authors.books_of(named)
        found, series = self.index.with_words(self.index.corrected(name), "author"), self.catalogue.series
        return found if found.any() else series.books_of(series.named(name))  # a detective, taken for the author

    def _in_series(self, name: str) -> Flags:
        if named := self.catalogue.series.named(name):
            return self.catalogue.series.books_of(named)
        return self._with_series_words(self.index.corrected(name))

    def _order(self, sort: Sort) -> Ints:
        stats, year = self._stats, self.catalogue.features.year
        match sort:
            case "title" | "author":
                return self.index.order(sort)
            case "year" | "newest":
                year = year.astype(np.int16)  # which numpy sorts in linear time
                return np.lexsort((year if sort == "year" else -year, year == 0))
            case "rating" if sort not in self._orders:
                self._orders[sort] = np.lexsort((-stats.likes, -self._rating, stats.starred == 0))
            case "popular" if sort not in self._orders:
                self._orders[sort] = np.argsort(-stats.readers, kind="stable")
        return self._orders[sort]
