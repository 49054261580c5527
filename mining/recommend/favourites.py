"""Finds the author or the series that a request names in place of a book, and the books that stand for them."""

from typing import Literal, NamedTuple

import numpy as np

from lockedroom.arrays import Ints
from mining.recommend.catalogue import Catalogue

Kind = Literal["author", "series"]
KINDS: tuple[Kind, ...] = ("author", "series")

_STAND_INS = 8
_MOST_NAMESAKES = 20


class Favourite(NamedTuple):
    """An author or a series. Its best liked `books` vote for it, and together count as one book."""

    kind: Kind
    id: str
    name: str
    books: Ints


def favourites_named(name: str, kind: Kind, catalogue: Catalogue, likes: Ints, *, typos: bool) -> list[Favourite]:
    """The authors or series that a name may mean. If any of them has an offered book, only those."""
    index = catalogue.authors if kind == "author" else catalogue.series
    numbers = index.named_with_typo(name) if typos else index.named(name)
    found = [
        Favourite(kind, index.id_of(number), index.name_of(number), _stand_ins(books, catalogue, likes))
        for number in numbers[:_MOST_NAMESAKES]
        if len(books := np.flatnonzero(index.books_of([number])))
    ]
    return [each for each in found if catalogue.offered[each.books[0]]] or found


def _stand_ins(books: Ints, catalogue: Catalogue, likes: Ints) -> Ints:
    """The best liked of these books. Those that are not offered, and omnibuses, stand in only for want of others."""
    for is_fit in catalogue.offered, ~catalogue.features.omnibus:
        books = books[is_fit[books]] if is_fit[books].any() else books
    return books[np.argsort(-likes[books], kind="stable")[:_STAND_INS]]
