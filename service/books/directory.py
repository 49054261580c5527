"""The guide's lists of authors and of series, and the page of each."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from lockedroom.arrays import Flags, Ints
from lockedroom.errors import NotFoundError, quoted
from mining.recommend import names
from mining.recommend.authors import AuthorIndex
from mining.recommend.indexes import NONE, Groups, members_of
from mining.recommend.series import SeriesIndex
from service.books.guide import BookGuide, Entry, Filters, Offered
from service.books.search_index import name_words


class Named(TypedDict):
    """An author or a series. The id is readable, and outlasts loads."""

    id: str
    name: str


class SeriesBooks(Named):
    """A series with its books, in reading order."""

    books: list[Entry]


class Directory(ABC):
    """Lists, searches and opens the authors or the series of a guide. It counts works, and leaves out box sets."""

    def __init__(self, guide: BookGuide, noun: str, index: AuthorIndex | SeriesIndex, books: Groups) -> None:
        self._guide = guide
        self._catalogue = guide.catalogue
        self._noun = noun
        self._index = index
        self._books = books

    def search(self, text: str, offered: Offered) -> Ints:
        """A row of number, books and ratings for each match. Those that `text` names lead, then the most read."""
        works = self._guide.works(self._guide.passing(Filters(offered=offered)))
        books, ratings = self._totals(works), self._totals(works * self._guide.work_readers)
        order = np.lexsort((-books, -ratings))
        order = order[books[order] > 0]
        if text:
            named, listed = self._index.named(text), books > 0
            found = self._matching(text, listed)
            if not found.any() and not listed[named].any():
                found = self._matching(self._guide.index.corrected(text), listed)
            is_named = np.isin(order, named)
            order = np.append(order[is_named], order[found[order] & ~is_named])
        return np.column_stack((order, books[order], ratings[order]))

    def listed(self, row: Ints) -> dict[str, Any]:
        """An item of the list, from a row that `search` gave."""
        number, books, ratings = row.tolist()
        return {**self.named(number), "books": books, "ratings": ratings}

    def named(self, number: int) -> Named:
        return {"id": self._index.id_of(number), "name": self._index.name_of(number)}

    def _not_found(self, name: str, path: str) -> NotFoundError:
        return NotFoundError(
            f"There is no {self._noun} with the id {quoted(name)}. Find ids with /api/v1/{path}?q=NAME.",
            code=f"{self._noun}_not_found",
        )

    @abstractmethod
    def _matching(self, text: str, among: Flags) -> Flags:
        """Flag those of `among` in which every word of the text begins a word."""

    def _totals(self, values: Ints | Flags) -> Ints:
        """For each author or series, the sum of its books' values."""
        return np.diff(np.append(0, values[self._books.members].cumsum())[self._books.starts])

    def _works(self, positions: Ints) -> Ints:
        """Of these books, one edition of each work, and no box set."""
        among = np.zeros(len(self._catalogue), bool)
        among[positions] = True
        return positions[self._guide.works(among)[positions]]

    def _entries(self, positions: Ints) -> list[Entry]:
        return [self._guide.entry(position) for position in positions.tolist()]


class SeriesDirectory(Directory):
    """The series, which a search also finds by their authors."""

    def __init__(self, guide: BookGuide) -> None:
        super().__init__(guide, "series", guide.catalogue.series, guide.catalogue.features.books_in)

    def listed(self, row: Ints) -> dict[str, Any]:
        return {**super().listed(row), "authors": self._authors(row.item(0))}

    def opened(self, name: str) -> dict[str, Any]:
        """The series with this id or name."""
        if not (found := self._index.named(name)):
            raise self._not_found(name, "series")
        return {**self.with_books(found[0]), "authors": self._authors(found[0])}

    def with_books(self, series: int) -> SeriesBooks:
        return {**self.named(series), "books": self._entries(self._works(members_of(self._books, series)))}

    def _authors(self, series: int) -> list[str]:
        """The series' authors, by how many of its books they wrote."""
        books = (self._catalogue.books[at] for at in members_of(self._books, series).tolist())
        credits = [name for book in books for name in book.authors]
        spelling = {names.author_key(name): name for name in reversed(credits)}
        return [spelling[key] for key, _ in Counter(map(names.author_key, credits)).most_common()]

    def _matching(self, text: str, among: Flags) -> Flags:
        authors = self._catalogue.authors
        books = self._guide.index.with_words(text, "series or author") | authors.books_of(authors.named(text))
        return among & (self._totals(books) > 0)


class AuthorDirectory(Directory):
    """The authors. If a search fits no name, it finds them by their series."""

    def __init__(self, guide: BookGuide) -> None:
        super().__init__(guide, "author", guide.catalogue.authors, guide.catalogue.features.books_by)

    def opened(self, name: str) -> dict[str, Any]:
        """The author with this id or name, with their series, the oldest first, and their books by year."""
        if len(found := self._index.named(name)) != 1:
            raise self._not_found(name, "authors")
        features, series = self._catalogue.features, SeriesDirectory(self._guide)
        works = self._works(members_of(self._books, found[0]))
        works = works[np.lexsort((features.place[works], features.year[works], features.year[works] == 0))]
        numbers = dict.fromkeys(features.series[works].tolist())
        in_series = [series.with_books(number) for number in numbers if number != NONE]
        return {**self.named(found[0]), "series": in_series, "books": self._entries(works)}

    def _matching(self, text: str, among: Flags) -> Flags:
        index, words = self._guide.index, set(names.fold(text).split())
        found = among & (self._totals(index.with_words(text, "author")) > 0)
        for author in np.flatnonzero(found).tolist():  # the words may be those of a co-author
            own = name_words(self._index.name_of(author))
            found[author] = all(f" {word}" in own for word in words)
        return found if found.any() else among & (self._totals(index.with_words(text, "series")) > 0)
