"""Infers the sub-genre of a book that has none: from its tags, or else from its author's books in the sample."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.shelves import Shelves, is_telling_shelf, tagged
from service.books.sample import sample_books

__all__ = ["CRIME_TAGS", "is_subgenre_tag", "is_telling_shelf", "with_shelves", "with_subgenre"]

CRIME_TAGS = ("mystery", "crime", "thriller", "suspense")
is_subgenre_tag = is_telling_shelf

_TAGS = {
    "detective": ("detective", "cosy", "whodunit", "golden age", "amateur sleuth", "locked room"),
    "psychological": ("psychological",),
    "police procedural": ("police procedural", "forensic"),
    "private eye": ("private eye", "hard-boiled"),
    "spy": ("spy",),
    "thriller": ("legal", "techno-thriller", "political", "medical", "military", "conspiracy", "romantic suspense"),
}
_SUBGENRE_OF_TAG = {tag: subgenre for subgenre, tags in _TAGS.items() for tag in tags}


def with_shelves(books: Sequence[Book], shelves: Sequence[Shelves]) -> list[Book]:
    """Give books the tags and sub-genres that their shelves support. Only offered books are taken to be crime."""
    return [with_subgenre(book) for book in tagged(books, shelves)]


def with_subgenre(book: Book, shelves: Shelves | None = None) -> Book:
    """Return the book with a sub-genre, if it is offered and one can be inferred."""
    if shelves:
        return with_shelves([book], [shelves])[0]
    if book.subgenre or not book.offered:
        return book
    by_tags = next((_SUBGENRE_OF_TAG[tag] for tag in book.tags if tag in _SUBGENRE_OF_TAG), None)
    subgenre = by_tags or _from_sample(book) or ("thriller" if "thriller" in book.tags else None)
    return replace(book, subgenre=subgenre) if subgenre else book


def _from_sample(book: Book) -> str | None:
    """The sample's sub-genre for the same book, else for the same series, else the author's commonest."""
    listed = _sample_by_author().get(names.author_key(book.authors[0]), []) if book.authors else []
    series = names.series_key(book.series or "") if listed else ""
    same = [each for each in listed if each.work == book.work]
    in_series = [each for each in listed if series and names.series_key(each.series or "") == series]
    return Counter(each.subgenre for each in same or in_series or listed).most_common(1)[0][0] if listed else None


@functools.cache
def _sample_by_author() -> dict[str, list[Book]]:
    by_author: dict[str, list[Book]] = {}
    for book in sample_books():
        for author in book.authors:
            by_author.setdefault(names.author_key(author), []).append(book)
    return by_author
