"""Turns the shelves that readers put books on into the vocabulary's tags."""

import functools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.tags import CRIME_KINDS, kind_of, known_tag, with_regions

Shelves = Mapping[str, float]  # how often a book was put on each shelf, on any scale

_BROAD = {"fiction", "mystery", "crime", "suspense", "nonfiction", "non fiction", "fantasy", "romance", "contemporary"}
_LEAST_SHARE = {"genre": 0.03, "place": 0.02, "period": 0.03, "theme": 0.03}
_LEAST_SHARE_OF = {
    **dict.fromkeys(("historical", "adventure", "classic", "horror", "science fiction", "young adult"), 0.3),
    **dict.fromkeys(("humorous", "supernatural", "children's", "literary", "romantic suspense"), 0.15),
    "thriller": 1.0,
}


def is_telling_shelf(name: str) -> bool:
    """Whether a shelf of this name has a bearing on a book's tags."""
    return names.fold(name) in _BROAD or known_tag(name) is not None


def tagged(books: Sequence[Book], shelves: Sequence[Shelves]) -> list[Book]:
    """Give each book the tags that its shelves support, the most telling first."""
    meaning = functools.cache(lambda name: (is_telling_shelf(name), known_tag(name)))
    result = []
    for book, own in zip(books, shelves, strict=True):
        top = sorted((count for name, count in own.items() if meaning(name)[0]), reverse=True)[:3]
        votes: dict[str, float] = defaultdict(float)
        for name, count in own.items():
            if count > 0 and (tag := meaning(name)[1]) and (book.offered or tag not in CRIME_KINDS):
                votes[tag] += count * len(top) / sum(top) / _LEAST_SHARE_OF.get(tag, _LEAST_SHARE[kind_of(tag)])
        tags = with_regions(tag for tag, strength in Counter(votes).most_common() if strength >= 1)
        result.append(replace(book, tags=tags) if tags else book)
    return result
