"""Tidies the books of a load: translators are not authors, and a work is known by its English title."""

import re
from dataclasses import replace

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.series_names import usual_names
from service.books.credits import Credits
from service.books.english_titles import EnglishTitles
from service.books.sample import sample_books

_EDITION = re.compile(r"(?<=\S) \((?:Penguin|Oxford|Macmillan) (?:Readers|Bookworms)[^()]*\)$")  # for learners


def tidied(books: list[Book]) -> list[Book]:
    """The same books in the same order, with only their authors, and with their English titles where those are known.

    A book with a Goodreads id stands for a whole work, so it shows the English title and its series' usual name.
    Any other is a user's own edition: it keeps both, and can be found by the English title too.
    """
    novels = {novel.work: novel for novel in sample_books()}
    books = [_in_series(book, novels.get(book.work)) for book in books]
    credits, english = Credits(books), EnglishTitles(books)
    series = usual_names({at: book for at, book in enumerate(books) if book.series and book.goodreads_id})
    return [
        _tidied(book, credits.authors_of(book), english.of(book), series.get(at, book.series))
        for at, book in enumerate(books)
    ]


def _in_series(book: Book, novel: Book | None) -> Book:
    """Give a work the series of the sample's `novel`. Goodreads' titles leave out some, such as Sherlock Holmes."""
    if novel is None or book.series or not book.goodreads_id:
        return book
    return replace(book, series=novel.series, series_no=novel.series_no)


def _tidied(book: Book, authors: tuple[str, ...], english: str | None, series: str | None) -> Book:
    if (authors, series) != (book.authors, book.series):
        book = replace(book, authors=authors, series=series)
    if english is None:
        return replace(book, title=_EDITION.sub("", book.title)) if book.goodreads_id else book
    others = [title for title in book.other_titles if names.title_key(title) != names.title_key(english)]
    if not book.goodreads_id:
        return replace(book, other_titles=(*others, english))
    place = f" ({series}, #{book.series_no:g})" if names.series_place(book.title) and book.series_no is not None else ""
    return replace(book, title=english + place, language="eng", other_titles=(book.title, *others))
