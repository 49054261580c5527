"""Gives books the tags that readers' shelves support: their own, and those of their series and their author."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.shelf_shares import Shelves, shares_of, strengths
from mining.recommend.tags import CRIME_KINDS, VOCABULARY, kind_of, with_implied

_BROAD_KINDS = ("thriller", "adventure", "classic")
# Only a book's hundred fullest shelves are known, so a tag that holds for most of its kin was probably just cut off.
_LENT_BY_SERIES = {tag for tag, kind in VOCABULARY.items() if kind != "theme"} - {"short stories", "serial killer"}
_LENT_BY_SERIES -= {"between the wars", "post-war", "19th century"}
_LENT_BY_AUTHOR = CRIME_KINDS.keys() & _LENT_BY_SERIES


def tagged(books: Sequence[Book], shelves: Sequence[Shelves]) -> list[Book]:
    """Tag each book that has shelves, with the most telling tag first. Only offered books are taken to be crime."""
    own = {at: strengths(books[at], shares_of(each)) for at, each in enumerate(shelves) if each}
    series, authors = (_Kin({at: key(books[at]) for at in own}, own) for key in (_series, _author))
    result = list(books)
    for at, strength in own.items():
        book, final = books[at], dict(strength)
        if support := series.support(at):
            for tag in _LENT_BY_SERIES.intersection(support):
                final[tag] = 0.75 * strength.get(tag, 0) + 2 * support[tag]
        for tag, share in authors.support(at).items():
            if tag in _LENT_BY_AUTHOR and not support:
                final[tag] = max(final.get(tag, 0), 0.7 * strength.get(tag, 0) + 1.3 * share)
        held = sorted((tag for tag in final if final[tag] >= 1), key=lambda tag: (_rank(tag), -final[tag], tag))
        result[at] = replace(book, tags=with_implied((*held, *book.tags)))
    return result


class _Kin:
    """Books grouped by a key, such as their series, with the tags that hold for each by its own shelves."""

    def __init__(self, keys: dict[int, Hashable], strength: dict[int, dict[str, float]]) -> None:
        self._keys, self._strength, self._sizes = keys, strength, Counter(keys.values())
        self._holding: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for at, key in keys.items():
            if key is not None:
                self._holding[key].update(tag for tag, value in strength[at].items() if value >= 1)

    def support(self, at: int) -> dict[str, float]:
        """For each tag of a book's group, the share of the group that has it, without the book's own vote."""
        key, own = self._keys[at], self._strength[at]
        if key is None or self._sizes[key] == 1:
            return {}
        return {tag: (count - (own.get(tag, 0) >= 1)) / self._sizes[key] for tag, count in self._holding[key].items()}


def _series(book: Book) -> Hashable:
    return (names.series_key(book.series), book.offered) if book.series else None


def _author(book: Book) -> Hashable:
    return names.author_key(book.authors[0]) if book.authors and book.offered else None


def _rank(tag: str) -> int:
    return 2 if tag in _BROAD_KINDS else kind_of(tag) != "genre"
