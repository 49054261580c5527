"""Finds the book that a title, an ISBN or an id means. Where two books fit, it names both and picks neither."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from lockedroom.arrays import Ints
from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.indexes import Postings
from mining.recommend.omnibuses import is_omnibus
from mining.recommend.spellings import SpellingIndex
from mining.recommend.translations import TranslationIndex

_MAX_CANDIDATES = 5
_BY_AUTHOR = re.compile(r"(.+)\s(?:by|[-\u2013\u2014])\s(.+)", re.IGNORECASE | re.DOTALL)
_LEAST_FRAGMENT = 7  # letters of a title that are worth finding inside another


class TitleMatch(NamedTuple):
    """The result of a look-up: the book's position, or else None and the books that may be meant."""

    position: int | None
    candidates: Sequence[int] = ()
    ambiguous: bool = False


class TitleIndex:
    """Looks books up by id, ISBN or title, despite typos, subtitles and translation.

    Of several books that fit, an offered one is meant. `readers` counts each book's ratings: of several editions of
    one work, the most read is returned.
    """

    def __init__(self, catalogue: Catalogue, readers: Ints) -> None:
        self._catalogue = catalogue
        self._readers = readers
        self._translations = TranslationIndex(catalogue)
        self._by_title = self._by_other_title = self._by_main_title = Postings()
        self._by_isbn = self._by_goodreads_id = Postings()
        self._index(dict(enumerate(catalogue.books)))

    def edited(self, catalogue: Catalogue, changes: Mapping[int, Book], readers: Ints) -> "TitleIndex":
        """Return the index for new counts of `readers`, and for a catalogue that differs by `changes`, if any."""
        other = copy.copy(self)
        other._readers = readers
        if changes:
            other._catalogue = catalogue
            other._translations = self._translations.edited(catalogue, changes)
            other._index(changes)
            if "_spellings" in vars(self):
                other._spellings = self._spellings.edited({at: book.title_key for at, book in changes.items()})
        return other

    def prepare(self) -> None:
        """Build the indexes and compile the kernels that the first fuzzy look-up would otherwise wait for."""
        self._spellings.prepare()
        self._translations.prepare()
        self._catalogue.authors.prepare()
        self._catalogue.series.prepare()

    def _index(self, books: Mapping[int, Book]) -> None:
        self._by_title = self._by_title.reindexed(books, lambda book: [book.title_key])
        self._by_other_title = self._by_other_title.reindexed(books, lambda b: map(names.title_key, b.aliases))
        self._by_main_title = self._by_main_title.reindexed(books, lambda book: [names.main_title_key(book.title)])
        self._by_isbn = self._by_isbn.reindexed(books, lambda book: [book.isbn])
        self._by_goodreads_id = self._by_goodreads_id.reindexed(books, lambda book: [book.goodreads_id])

    @cached_property
    def _spellings(self) -> SpellingIndex:
        return SpellingIndex().edited({at: book.title_key for at, book in enumerate(self._catalogue.books)})

    def find(self, reference: str, *, suggest: bool = True) -> TitleMatch:
        """Find a book by its id, else by ISBN, else by title. The prefixes `title:` and `isbn:` force those.

        With `suggest`, an unknown title gets similar ones as candidates.
        """
        reference = reference.strip()
        if reference in self._catalogue.position:
            return TitleMatch(self._catalogue.position[reference])
        if reference.startswith("isbn:"):
            return TitleMatch(self.with_isbn(reference.removeprefix("isbn:")))
        if (position := self.with_isbn(reference)) is not None:
            return TitleMatch(position)
        title = reference.removeprefix("title:").strip()
        if title.isdigit() and title == reference and not self._by_title.get(title):
            return TitleMatch(None)  # an id that we do not have, which resembles no title
        found = self._titled(title, ()) or self._titled_with_author(title) or self._mistyped(title, ())
        if found or not suggest:
            return self._resolved(found, title)
        return TitleMatch(None, self._resembling(title))

    def find_record(
        self, title: str, authors: Sequence[str], isbns: Iterable[str] = (), *, typos: bool = True
    ) -> TitleMatch:
        """Find the book that a row of a file describes. If the row has authors, one of them must agree."""
        for isbn in isbns:
            if (position := self.with_isbn(isbn)) is not None:
                return TitleMatch(position)
        found = self._titled(title, authors) or (self._mistyped(title, authors) if authors and typos else [])
        first = tuple(map(names.surname, authors[:1]))  # an adaptation names the novel's author after its own
        found = [at for at in found if first and self._catalogue.books[at].surnames[:1] == first] or found
        return self._resolved(found, title) if found else TitleMatch(None, self._at_series_place(title, authors))

    def find_translated(
        self, title: str, authors: Sequence[str], year: int | None, *, only_foreign: bool
    ) -> int | None:
        """The book that this title translates. `only_foreign` passes over those in the catalogue's usual language."""
        found = [] if is_omnibus(title, authors) else self._at_series_place(title, authors, year)
        found = [at for at in found if self._translations.may_translate(title, year, at)]
        found = [at for at in found if not only_foreign or self._translations.is_foreign(at)]
        return self._resolved(found, title).position

    def with_isbn(self, text: str) -> int | None:
        return min(self._by_isbn.get(isbn), default=None) if (isbn := names.isbn13(text)) else None

    def with_goodreads_id(self, text: str) -> int | None:
        return min(self._by_goodreads_id.get(text), default=None)

    def _titled(self, title: str, authors: Sequence[str]) -> list[int]:
        """Books with this title; else those that have it as another title; else those where one side has a subtitle."""
        key = names.title_key(title)
        if found := self._consistent(self._by_title.get(key), title, authors):
            return found
        if found := self._consistent(self._by_other_title.get(key), title, authors, same_number=True):
            return found
        shortened = self._by_title.get(names.main_title_key(title))
        return self._consistent(self._by_main_title.get(key) + shortened, title, authors, same_number=True)

    def _titled_with_author(self, text: str) -> list[int]:
        """The books that a text such as `Nemesis by Christie` names."""
        if not (parts := _BY_AUTHOR.fullmatch(text)):
            return []
        return self._titled(parts[1], [parts[2]]) or self._mistyped(parts[1], [parts[2]])

    def _mistyped(self, title: str, authors: Sequence[str]) -> list[int]:
        """The books whose title is one typo away, or two for a long title, and has the same numbers."""
        key = names.title_key(title)
        typos = (len(key) >= 6) + (len(key) >= 14)
        found = self._spellings.mistyped(key, typos) if typos else self._by_title.get(key)
        if not (found := self._consistent(found, title, authors, same_number=True)):
            return []
        books, numbers, place = self._catalogue.books, names.numbers_in(title), names.series_place(title)
        found = [at for at in found if names.numbers_in(books[at].title) == numbers]
        return [at for at in found if self._is_in_series(at, place)] if place and not authors else found

    def _consistent(
        self, positions: list[int], title: str, authors: Sequence[str], *, same_number: bool = False
    ) -> list[int]:
        """Keep the books that agree with the authors and, with `same_number`, with the title's number in a series."""
        books = self._catalogue.books
        if positions and authors:
            surnames = set(map(names.surname, authors))
            namesakes = (at for at in positions if not surnames.isdisjoint(books[at].surnames))
            written = [at for at in namesakes if names.share_an_author(authors, books[at].authors)]
            positions = written or [at for at in positions if not books[at].authors]
        if positions and same_number and (place := names.series_place(title)):
            positions = [at for at in positions if books[at].series_no in (None, place.first)]
        return positions

    def _is_in_series(self, position: int, place: names.SeriesPlace) -> bool:
        return names.series_key(place.name) in map(names.series_key, self._catalogue.books[position].series_names)

    def _at_series_place(self, title: str, authors: Sequence[str], year: int | None = None) -> list[int]:
        """The books that have this title's numbers in its series: a translation of it, or the parts of an omnibus."""
        place = names.series_place(title)
        return self._translations.numbered(place, authors, year) if place and authors else []

    def _resolved(self, positions: list[int], title: str) -> TitleMatch:
        """Choose among the books that fit, or the offered ones: the most read if all are one work, and else none."""
        if len(positions) < 2:
            return TitleMatch(positions[0] if positions else None)
        books = self._catalogue.books
        positions = self._most_read_first(positions)
        if place := names.series_place(title):
            in_series = [at for at in positions if self._is_in_series(at, place)]
            positions = [at for at in in_series if books[at].series_no == place.first] or in_series or positions
        positions = [at for at in positions if books[at].offered] or positions
        if len(set(self._catalogue.features.work[positions].tolist())) == 1:
            return TitleMatch(positions[0])
        return TitleMatch(None, positions[:_MAX_CANDIDATES], ambiguous=True)

    def _resembling(self, title: str) -> list[int]:
        """The books to suggest for an unknown title."""
        key = names.title_key(title)
        found = self._spellings.similar(key, _MAX_CANDIDATES)
        if len(found) < _MAX_CANDIDATES and _LEAST_FRAGMENT <= len(key) <= 64:
            found += self._most_read_first(self._spellings.overlapping(key, _LEAST_FRAGMENT))
        return list(dict.fromkeys(found))[:_MAX_CANDIDATES]

    def _most_read_first(self, positions: list[int]) -> list[int]:
        return [positions[row] for row in (-self._readers[positions]).argsort(kind="stable").tolist()]
