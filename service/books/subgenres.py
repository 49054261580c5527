"""Infers the sub-genre of a book that has none: from its tags, or else from its author's books in the sample."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.shelf_shares import Shelves
from mining.recommend.shelves import tagged
from service.books.sample import sample_books

_TAGS = {
    "detective": ("detective", "whodunit", "cosy", "golden age", "amateur sleuth", "locked room"),
    "psychological": ("psychological",),
    "police procedural": ("police procedural",),
    "private eye": ("private eye",),
    "spy": ("spy",),
    "thriller": ("legal", "techno-thriller", "political", "medical", "military", "conspiracy"),
}
_SUBGENRE_OF_TAG = {tag: subgenre for subgenre, tags in _TAGS.items() for tag in tags}
_LOOSE_TAGS = {
    **dict.fromkeys(("thriller", "romantic suspense", "gangster", "caper", "serial killer"), "thriller"),
    "hard-boiled": "private eye",
    "forensic": "police procedural",
}
_SLEUTHS = ("private eye", "amateur sleuth")  # which a series keeps, and few readers have a shelf for


def with_shelves(books: Sequence[Book], shelves: Sequence[Shelves]) -> list[Book]:
    """Give books the tags and sub-genres that their shelves support. Only offered books are taken to be crime.

    What the sample says of the same novel, or of its series, is added.
    """
    return [with_subgenre(_with_sample_labels(book)) for book in tagged(books, shelves)]


def with_subgenre(book: Book) -> Book:
    """Return the book with a sub-genre, if it is offered and one can be inferred."""
    if book.subgenre or not book.offered:
        return book
    subgenre = (
        next(filter(None, map(_SUBGENRE_OF_TAG.get, book.tags)), None)
        or _commonest_subgenre(_same_in_sample(book) or _by_author_in_sample(book))
        or next((subgenre for tag, subgenre in _LOOSE_TAGS.items() if tag in book.tags), None)
    )
    return replace(book, subgenre=subgenre) if subgenre else book


def _with_sample_labels(book: Book) -> Book:
    same = _same_in_sample(book)
    labels = [tag for each in same for tag in each.tags if each.work == book.work or tag in _SLEUTHS]
    tags = tuple(dict.fromkeys((*labels, *book.tags)))
    subgenre = book.subgenre or (_commonest_subgenre(same) if book.offered else None)
    return replace(book, tags=tags, subgenre=subgenre) if same else book


def _same_in_sample(book: Book) -> list[Book]:
    """The same novel in the sample, or else the sample's books of its series."""
    listed = _by_author_in_sample(book)
    series = names.series_key(book.series or "") if listed else ""
    same = [each for each in listed if each.work == book.work]
    return same or [each for each in listed if series and names.series_key(each.series or "") == series]


def _by_author_in_sample(book: Book) -> list[Book]:
    return _sample_by_author().get(names.author_key(book.authors[0]), []) if book.authors else []


def _commonest_subgenre(books: Sequence[Book]) -> str | None:
    return Counter(book.subgenre for book in books).most_common(1)[0][0] if books else None


@functools.cache
def _sample_by_author() -> dict[str, list[Book]]:
    by_author: dict[str, list[Book]] = {}
    for book in sample_books():
        for author in book.authors:
            by_author.setdefault(names.author_key(author), []).append(book)
    return by_author
