"""Finds a book under its title in another language, by its author and its number in a series."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.indexes import NONE, Postings, members_of
from mining.recommend.languages import language_key
from mining.recommend.series_names import is_variant

_MOST_WORDS = 12  # of a series' name that are looked up, each with every author


class TranslationIndex:
    """Matches a translated title to a book of the same author and number in a series.

    The number alone is not enough, since catalogues number some series differently, as they do Hercule Poirot.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def edited(self, catalogue: Catalogue, changes: Mapping[int, Book]) -> "TranslationIndex":
        """Return the index for a catalogue that differs from this one's by `changes`."""
        other, old = TranslationIndex(catalogue), self._catalogue.books
        if "_word_counts" in vars(self):
            other._word_counts = self._word_counts.copy()
            other._word_counts.subtract(word for at in changes if at < len(old) for word in _words(old[at].title))
            other._word_counts.update(word for book in changes.values() for word in _words(book.title))
        if "_by_series_word" in vars(self):
            other._by_series_word = self._by_series_word.reindexed(changes, _series_words)
        return other

    def prepare(self) -> None:
        _ = self._word_counts, self._by_series_word

    def numbered(self, place: names.SeriesPlace, authors: Sequence[str], year: int | None = None) -> list[int]:
        """The authors' books at this place in the series, whose name may be translated too, if a word of it stays."""
        books, series, name = self._catalogue.books, self._catalogue.series.of_book, names.series_key(place.name)
        alike = {at: set(map(names.series_key, books[at].series_names)) for at in self._in_series_like(name, authors)}
        own = {series.item(at) for at, keys in alike.items() if name in keys}
        own = own or {series.item(at) for at, keys in alike.items() if any(is_variant(name, key) for key in keys)}
        found = [at for at in alike if (series.item(at) in own if own else year and books[at].year == year)]
        return [at for at in found if place.first <= (books[at].series_no or 0) <= place.last]

    def may_translate(self, title: str, year: int | None, position: int) -> bool:
        """Whether the title, first published in `year`, may be this book's in another language."""
        book = self._catalogue.books[position]
        if year and book.year and year != book.year:
            return False
        return self.is_foreign(position) or not self._has_usual_words(title, book)

    def is_foreign(self, position: int) -> bool:
        """Whether the book's title is in another language than most of the catalogue."""
        book = self._catalogue.books[position]
        if book.language:
            return language_key(book.language) != self._usual_language
        return not self._has_usual_words(book.title, book)

    def _in_series_like(self, name: str, authors: Sequence[str]) -> list[int]:
        """The authors' numbered books whose series has a word of this name."""
        catalogue, surnames = self._catalogue, set(map(names.surname, authors))
        keys = (f"{surname} {word}" for word in set(name.split()[:_MOST_WORDS] or [""]) for surname in surnames)
        if not (found := sorted({at for key in keys for at in self._by_series_word.get(key)})):
            return []
        named = set(chain(*(catalogue.authors.named(n) or catalogue.authors.named(names.surname(n)) for n in authors)))
        share = functools.cache(functools.partial(names.share_an_author, authors))
        written = {at for author in named for at in members_of(catalogue.features.books_by, author).tolist()}
        return [at for at in found if at in written and share(catalogue.books[at].authors)]

    def _has_usual_words(self, title: str, besides: Book) -> bool:
        """Whether half of the title's words are in the titles of other books."""
        words, own = _words(title), _words(besides.title)
        return 2 * sum(self._word_counts[word] > (word in own) for word in words) >= len(words)

    @functools.cached_property
    def _by_series_word(self) -> Postings:
        return Postings().reindexed(dict(enumerate(self._catalogue.books)), _series_words)

    @functools.cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for book in self._catalogue.books for word in _words(book.title))

    @functools.cached_property
    def _usual_language(self) -> str:
        codes = self._catalogue.language
        counts = np.bincount(codes - NONE, minlength=len(self._catalogue.language_numbers) + 1).tolist()
        languages = Counter({"en": counts[0]})  # a book of unknown language counts as English
        languages.update(dict(zip(self._catalogue.language_numbers, counts[1:], strict=True)))
        return languages.most_common(1)[0][0]


def _series_words(book: Book) -> set[str]:
    """Each author's surname with each word of the series, if the book is a numbered part of one."""
    if book.series_no is None or book.is_omnibus:
        return set()
    words = [word for name in book.series_names for word in names.series_key(name).split()] or [""]
    return {f"{surname} {word}" for surname in book.surnames for word in words}


def _words(title: str) -> set[str]:
    return set(names.fold(names.bare_title(title)).split())
