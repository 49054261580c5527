"""Decides which names mean one series, as `Department Q` and `Afdeling Q` do, and which one name means two."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from rapidfuzz.distance import OSA

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.indexes import grouped
from mining.recommend.works import may_be_translations

_MOST_COMPARED = 40  # series of one author, or authors of one series; past this it is a publisher's
_RANKS = re.compile(
    r"\b(chief|detective|inspector|superintendent|sergeant|commissario|commissaire|kommissar|dci|di|ds|d i|dr)\b"
)
_LEAST_MISSPELT = 10  # letters


def usual_names(books: Mapping[int, Book]) -> dict[int, str]:
    """For each book, the name that its series mostly has among its author's books."""
    usual: dict[int, str] = {}
    for oeuvre in grouped(books, lambda at: books[at].oeuvre).values():
        parts = grouped(oeuvre, lambda at: names.series_key(books[at].series or ""))
        for members in _joined(books, sorted(parts.values(), key=len, reverse=True), _are_one_series):
            usual |= dict.fromkeys(members, _best_name([books[at] for at in members]))
    return usual


def _are_one_series(books: Sequence[Book], others: Sequence[Book]) -> bool:
    """Whether two lists of one author's books, which give their series different names, are parts of one series."""
    name, other = (names.series_key(part[0].series or "") for part in (books, others))
    if is_variant(name, other):
        return not any(_are_two_novels(*pair) for pair in _at_one_number(books, others))
    if set(_RANKS.sub("", name).split()).isdisjoint(other.split()) or not _is_one_run([*books, *others]):
        return False
    if pairs := _at_one_number(books, others):
        return all(may_be_translations(*pair) or pair[0].title_keys & pair[1].title_keys for pair in pairs)
    languages = [{book.title_language for book in part} - {None} for part in (books, others)]
    return all(languages) and not languages[0] & languages[1]


def namesakes_apart(books: Mapping[int, Book]) -> list[list[int]]:
    """Split the books that have one series' name into series: an offered one first, and else the oldest.

    Several authors may write one series, as with Millennium. But it has only one book at each number.
    """
    by_author = list(grouped(books, lambda at: books[at].authors and books[at].oeuvre).values())
    if not 1 < len(by_author) <= _MOST_COMPARED:
        return [list(books)]
    by_author.sort(key=lambda part: min(books[at].year or 10_000 for at in part))
    series = _joined(books, by_author, _continues)
    return sorted(series, key=lambda members: not any(books[at].offered for at in members))


def _joined(
    books: Mapping[int, Book], parts: list[list[int]], fit: Callable[[Sequence[Book], Sequence[Book]], bool]
) -> list[list[int]]:
    """Join each part to the first of the earlier ones whose books its own `fit`."""
    if not 1 < len(parts) <= _MOST_COMPARED:
        return parts
    wholes: list[tuple[list[int], list[Book]]] = []
    for part in parts:
        own = [books[at] for at in part]
        if whole := next((whole for whole in wholes if fit(whole[1], own)), None):
            whole[0].extend(part)
            whole[1].extend(own)
        else:
            wholes.append((part, own))
    return [positions for positions, _ in wholes]


def _continues(books: Sequence[Book], others: Sequence[Book]) -> bool:
    """Whether another author's books belong to the series of these."""
    authors = [{name for book in part for name in book.surnames} for part in (books, others)]
    if not all(authors) or authors[0] & authors[1]:
        return True
    return (set(map(_first_number, books)) - {None}).isdisjoint(map(_first_number, others))


def is_variant(name: str, other: str) -> bool:
    """Whether two series' keys differ only by a rank, a given name or a letter: `inspector rebus`, `john rebus`."""
    shorter, longer = sorted((_RANKS.sub("", each).split() for each in (name, other)), key=len)
    if shorter and shorter in (longer, longer[1:]):
        return True
    is_spelling = min(len(name), len(other)) >= _LEAST_MISSPELT and OSA.distance(name, other, score_cutoff=1) <= 1
    return is_spelling and names.numbers_in(name) == names.numbers_in(other)


def _at_one_number(books: Iterable[Book], others: Iterable[Book]) -> list[tuple[Book, Book]]:
    numbered = {book.series_no: book for book in books if book.series_no is not None}
    return [(numbered[other.series_no], other) for other in others if other.series_no in numbered]


def _are_two_novels(book: Book, other: Book) -> bool:
    """Whether two books at one number show that a series is numbered in two ways."""
    is_retitled = book.year is not None and book.year == other.year
    return not (book.title_keys & other.title_keys or is_retitled or may_be_translations(book, other))


def _first_number(book: Book) -> float | None:
    """The book's number or, for a box set, that of its first part."""
    return place.first if book.series_no is None and (place := names.series_place(book.title)) else book.series_no


def _is_one_run(books: Iterable[Book]) -> bool:
    """Whether the books came out in the order of their numbers."""
    years = [year for _, year in sorted((book.series_no, book.year) for book in books if book.series_no and book.year)]
    return all(earlier <= later for earlier, later in pairwise(years))


def _best_name(books: Sequence[Book]) -> str:
    """The name that most English editions give the series, else the commonest, else the fullest."""
    counts = Counter(book.series or "" for book in books)
    if len(counts) == 1:
        return next(iter(counts))
    english = Counter(book.series for book in books if book.title_language == "en")
    return max(counts, key=lambda name: (english[name], counts[name], len(name)))
