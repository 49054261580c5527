"""The index of tags: which book has which, and which books a filter by tags leaves."""

import copy
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from lockedroom.arrays import Flags, Ints
from lockedroom.errors import InvalidError, quoted
from mining.recommend.book import Book
from mining.recommend.indexes import numbered
from mining.recommend.tags import VOCABULARY, tag_name


class TagIndex:
    """Numbers the tags, and holds a row for each tag of each book, in order of book."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.book: Ints = np.zeros(0, np.int32)
        self.tag: Ints = np.zeros(0, np.int32)
        self._books = 0

    def edited(self, changes: Mapping[int, Book]) -> "TagIndex":
        """Return the index for a catalogue that differs from the indexed one by `changes`."""
        other = copy.copy(self)
        other.numbers, other._books = self.numbers.copy(), max(self._books, max(changes, default=-1) + 1)
        changed = sorted(changes)
        book = np.repeat(np.array(changed, np.int32), [len(changes[at].tags) for at in changed])
        tag = numbered((tag for at in changed for tag in changes[at].tags), other.numbers)
        kept = ~np.isin(self.book, changed)
        places = self.book[kept].searchsorted(book)
        other.book, other.tag = np.insert(self.book[kept], places, book), np.insert(self.tag[kept], places, tag)
        return other

    def counts(self, among: Flags) -> dict[str, int]:
        """How many of these books have each tag, for the tags that any of them has."""
        counts = np.bincount(self.tag[among[self.book]], minlength=len(self.numbers)).tolist()
        return {name: count for name, count in zip(self.numbers, counts, strict=True) if count}

    def with_all(self, texts: Sequence[str]) -> Flags:
        """Flag the books that have all of these tags. An unknown tag is an error."""
        wanted = np.ones(self._books, bool)
        for name in set(map(tag_name, texts)):
            books = self.book[self.tag == self.numbers.get(name, -1)]
            if not len(books) and name not in VOCABULARY:
                close = get_close_matches(name[:200], {*VOCABULARY, *self.counts(np.ones(self._books, bool))})
                hint = f"Did you mean {' or '.join(map(quoted, close))}?" if close else "/api/v1/tags lists them."
                raise InvalidError(f"tag: No book has the tag {quoted(name)}. {hint}", code="unknown_tag")
            wanted &= np.bincount(books, minlength=self._books) > 0
        return wanted
