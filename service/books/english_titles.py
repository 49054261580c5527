"""Finds the English title of a book that a catalogue has in another language."""

from collections import Counter
from collections.abc import Sequence

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.indexes import grouped
from mining.recommend.languages import title_language
from mining.recommend.series_names import is_variant
from mining.recommend.works import may_be_translations
from service.books.sample import sample_books

# Model-labelled: translated crime novels that the sample lacks, by their author's surname.
_PUBLISHED_AS = {
    ("Adler-Olsen", "Fasandræberne"): "The Absent One",
    ("Adler-Olsen", "Flaskepost fra P"): "A Conspiracy of Faith",
    ("Adler-Olsen", "Journal 64"): "The Purity of Vengeance",
    ("Dicker", "La Vérité sur l'affaire Harry Quebert"): "The Truth About the Harry Quebert Affair",
    ("Läckberg", "Stenhuggaren"): "The Stonecutter",
}
_BY_KEY = {(names.surname(author), names.title_key(own)): title for (author, own), title in _PUBLISHED_AS.items()}


class EnglishTitles:
    """Knows English titles from the sample's novels, from a short list, and from the books' own original titles."""

    def __init__(self, books: Sequence[Book]) -> None:
        self._sample = grouped(sample_books(), lambda book: (book.oeuvre, book.series_no))
        english = Counter(book.oeuvre for book in books if not book.other_titles and book.title_language == "en")
        # The authors who have more books in English under their original titles than books under other titles.
        self._write_english = english - Counter(book.oeuvre for book in books if book.other_titles)

    def of(self, book: Book) -> str | None:
        """The book's English title, without its series. None if it is not known, or is the title that it has."""
        if not book.authors or book.is_omnibus:
            return None
        listed = _BY_KEY.get((book.surnames[0], book.title_key))
        return listed or self._in_sample(book) or self._original(book)

    def _in_sample(self, book: Book) -> str | None:
        """The title of the sample's novel at the same place in the series."""
        for novel in self._sample.get((book.oeuvre, book.series_no), ()) if book.series_no is not None else ():
            is_in_series = is_variant(names.series_key(book.series or ""), names.series_key(novel.series or ""))
            is_foreign = book.title_language not in (None, "en")
            # With no sign of another language, only the year shows that it is not another novel with that number.
            is_sure = (is_in_series and is_foreign) or (book.year == novel.year and (is_in_series or is_foreign))
            if is_sure and book.title_key != novel.title_key and may_be_translations(book, novel):
                return novel.title
        return None

    def _original(self, book: Book) -> str | None:
        """The original title, if this is a translation from English."""
        if not book.other_titles or book.title_language in (None, "en") or book.oeuvre not in self._write_english:
            return None
        original = names.bare_title(book.other_titles[0])
        is_shortened = set(names.fold(original).split()) <= set(names.fold(book.title).split())
        return original if title_language(original) in (None, "en") and not is_shortened else None
