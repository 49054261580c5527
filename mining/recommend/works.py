"""Decides which books are editions or translations of one work."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from lockedroom.arrays import Ints
from mining.recommend.book import Book
from mining.recommend.indexes import NONE, grouped

_MOST_COMPARED = 30  # books with one title or number, each with every other
_TRANSLATION_YEARS = 3  # a series that is numbered in two ways gives one number to novels that are nearer in time


def first_editions(books: Mapping[int, Book], series: Ints) -> list[int]:
    """For each book, the position of its work's first edition. `books` holds all books by their authors, in order."""
    first = _first_of_each_title(books, series)

    def root(position: int) -> int:
        while first[position] != position:
            position = first[position]
        return position

    for pair in _retitled(books, series):
        earlier, later = sorted(map(root, pair))
        first[later] = earlier
    return list(map(root, books))


def may_be_translations(book: Book, other: Book) -> bool:
    """Whether two titles that have one number in a series may be one novel in two languages.

    The number alone is not enough, since some series are numbered in several ways. So the years must agree, unless the
    English edition is dated by its own publication.
    """
    earlier, later = sorted((book, other), key=lambda each: each.year or 0)
    language = later.title_language
    if language is not None and language == earlier.title_language:
        return False
    if not earlier.year or not later.year or earlier.year == later.year:
        return language is not None or earlier.title_language is not None or earlier.year is not None
    is_stated = earlier.title_language is not None
    return language == "en" and is_stated and later.year - earlier.year >= _TRANSLATION_YEARS


def _first_of_each_title(books: Mapping[int, Book], series: Ints) -> dict[int, int]:
    """For each book, the first that has its title and author. Volumes of a series with one title are not editions."""
    first_place: dict[str, tuple[int, float]] = {}
    works: dict[tuple[str, float | None], int] = {}
    first = {}
    for (position, book), group in zip(books.items(), series[list(books)].tolist(), strict=True):
        volume: float | None = None if book.authors else book.year  # with no author, only the year tells two apart
        if book.series_no is not None:
            first_group, first_no = first_place.setdefault(book.work, (group, book.series_no))
            volume = book.series_no if group == first_group and book.series_no != first_no else None
        first[position] = works.setdefault((book.work, volume), position)
    return first


def _retitled(books: Mapping[int, Book], series: Ints) -> Iterator[tuple[int, int]]:
    """The pairs of one author's books that are one work under two titles."""
    numbered = [at for at, book in books.items() if book.series_no is not None and series.item(at) != NONE]
    places = grouped(numbered, lambda at: (series.item(at), books[at].series_no, books[at].oeuvre))
    for rivals in (each for each in places.values() if len(each) > 1):
        pairs = list(_pairs(books, rivals))
        translations = [(one, other) for one, other in pairs if may_be_translations(books[one], books[other])]
        # Where two novels of one language share the number, nothing says which of them a translation is.
        if translations and not any(_are_rivals(books[one], books[other]) for one, other in pairs):
            yield from translations
    with_other_titles = {book.oeuvre for book in books.values() if book.aliases and book.authors}
    by_title: dict[tuple[str, str], list[int]] = {}
    for at, book in books.items():
        for key in book.title_keys if book.oeuvre in with_other_titles else ():
            by_title.setdefault((book.oeuvre, key), []).append(at)
    for namesakes in by_title.values():
        yield from (pair for pair in _pairs(books, namesakes) if _share_an_original(books[pair[0]], books[pair[1]]))


def _pairs(books: Mapping[int, Book], positions: list[int]) -> Iterator[tuple[int, int]]:
    """The pairs of these books whose titles differ, without box sets."""
    for one, other in combinations(positions[:_MOST_COMPARED], 2):
        if books[one].work != books[other].work and not (books[one].is_omnibus or books[other].is_omnibus):
            yield one, other


def _are_rivals(book: Book, other: Book) -> bool:
    return book.title_language == other.title_language == "en" and book.title_keys.isdisjoint(other.title_keys)


def _share_an_original(book: Book, other: Book) -> bool:
    """Whether two books that have a title in common are one work. Volumes often share one, and some are mistaken."""
    if None not in (book.series_no, other.series_no):
        return book.series_no == other.series_no
    is_translated = book.title_language != other.title_language
    is_original = book.title_key in other.title_keys or other.title_key in book.title_keys
    agree_in_year = None in (book.year, other.year) or book.year == other.year
    return (is_original and agree_in_year) or (is_translated and (is_original or agree_in_year))
