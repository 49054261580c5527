"""Takes translators, illustrators, narrators, editors and writers of introductions out of books' authors."""

from collections import defaultdict
from collections.abc import Sequence

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.languages import title_language


def _keys(people: str) -> frozenset[str]:
    return frozenset(map(names.author_key, people.split(",")))


# These lists are model-labelled.
_TRANSLATORS = _keys(
    "Alexander O. Smith, Bernard Scudder, Charlotte Barslund, Don Bartlett, Ebba Segerberg, Frank Wynne, "
    "George Goulding, K.E. Semmel, Laura A. Wideburg, Laurie Thompson, Lisa Hartford, Lois Roth, Margaret Jull Costa, "
    "Marlaine Delargy, Mircea Pricăjan, Reg Keeland, Sam Garrett, Simon Bruni, Sonia Soto, Stephen Sartarelli, "
    "Steven T. Murray, Tiina Nunnally, Victoria Cribb, William Weaver"
)
_NARRATORS = _keys(
    "Anthony Heald, Armand Schultz, Barbara Rosenblat, David Timson, Del Roy, Dick Hill, George Guidall, Hugh Fraser, "
    "Lorelei King, Orlagh Cassidy, Robin Bailey, Scott Brick, Susan Ericksen"
)
_ILLUSTRATORS = _keys("Brett Helquist, Diana Sudyka, Gilbert Ford, Mary GrandPré, Sidney Paget")
_CONTRIBUTORS = _TRANSLATORS | _NARRATORS | _ILLUSTRATORS
# Contributors in Goodreads' credits, who elsewhere may be authors or have namesakes who are.
_GOODREADS_CONTRIBUTORS = _keys(
    "Ann Long, Art Spiegelman, Clint Willis, Jay Ryan, Keith David, Michael Pritchard, Neil Smith, Oliver Brock, "
    "Peter Bart, Richard Thomas, Robert Thompson, Seth, Stephen Lang, Stephen Snyder, William S. Baring-Gould"
)
# They wrote a translated or an old book with its first author, so the evidence would take them for contributors.
_CO_AUTHORS = _keys(
    "Agnete Friis, Börge Hellström, Hans Rosenfeldt, Per Wahlöö, Thomas Narcejac, Friedrich Engels, James Madison, "
    "John Jay, James Norman Hall"
)
_CLASSIC_BEFORE = 1950  # whoever else is named on an older book has nearly always edited or introduced it
_GENERATION = 25  # years


class Credits:
    """Judges the names after a book's first, by what the other books show of them.

    Goodreads lists everyone who worked on an edition, without their roles. In a book from anywhere else the names are
    the user's own, and only a known contributor is taken out.
    """

    def __init__(self, books: Sequence[Book]) -> None:
        self._own_years: dict[str, list[int]] = defaultdict(list)  # of the books that name a person first
        self._named_after: dict[str, set[str]] = defaultdict(set)  # the first authors whom a person follows
        self._translated: dict[str, list[bool]] = defaultdict(list)
        for book in books:
            if book.goodreads_id and book.authors:
                first, *others = map(names.author_key, book.authors)
                self._own_years[first] += [book.year] if book.year else []
                self._translated[book.oeuvre].append(_seems_translated(book))
                for other in others:
                    self._named_after[other].add(book.oeuvre)

    def authors_of(self, book: Book) -> tuple[str, ...]:
        return (*book.authors[:1], *(name for name in book.authors[1:] if self._wrote(name, book)))

    def _wrote(self, name: str, book: Book) -> bool:
        if (key := names.author_key(name)) in _CONTRIBUTORS:
            return False
        if not book.goodreads_id or key in _CO_AUTHORS or names.surname(name) == book.surnames[0]:
            return True
        if key in _GOODREADS_CONTRIBUTORS:
            return False
        if (years := self._own_years.get(key)) is not None:  # a writer, who may have introduced an older book
            return not (book.year and years and min(years) - book.year > _GENERATION)
        translated = self._translated[book.oeuvre]
        return not (
            len(self._named_after[key]) > 1
            or 2 * sum(translated) >= len(translated)
            or _is_latin(name) != _is_latin(book.authors[0])
            or (book.year or _CLASSIC_BEFORE) < _CLASSIC_BEFORE
        )


def _seems_translated(book: Book) -> bool:
    """Whether the book has an original title that is not English, and is no variant of its own."""
    return any(
        title_language(title) != "en" and key not in book.title_key and book.title_key not in key
        for title, key in zip(book.other_titles, map(names.title_key, book.other_titles), strict=True)
    )


def _is_latin(name: str) -> bool:
    return names.fold(name).isascii()
