"""Looks up the books, authors and series that one request names, and notes how each name was understood."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lockedroom.arrays import Flags, Ints
from mining.recommend import names
from mining.recommend.answers import Matched, Unmatched
from mining.recommend.catalogue import Catalogue
from mining.recommend.favourites import KINDS, Favourite, favourites_named
from mining.recommend.titles import TitleIndex, TitleMatch
from mining.recommend.votes import History

_MAX_SUGGESTED = 20  # unknown titles that get candidates, which take milliseconds to find
_MAX_CANDIDATES = 5


def described(reference: str, match: TitleMatch, catalogue: Catalogue) -> Unmatched:
    """Describe a name that fits no book or several, with the books that it may mean."""
    return {
        "book": reference,
        "reason": "ambiguous" if match.ambiguous else "unknown",
        "candidates": [catalogue.books[at].fields() for at in match.candidates],
    }


class Lookup:
    """One request's look-ups. `check` is called before each, and may raise to end the request."""

    def __init__(self, catalogue: Catalogue, titles: TitleIndex, likes: Ints, check: Callable[[], None]) -> None:
        self.matched: list[Matched] = []
        self.unmatched: list[Unmatched] = []
        self.perhaps_read: list[int] = []  # the books that an ambiguous title may mean
        self._catalogue, self._titles, self._likes, self._check = catalogue, titles, likes, check
        self._known: dict[tuple[str, bool], TitleMatch] = {}

    def history(self, ratings: Iterable[tuple[str, float | None]], read: Iterable[str]) -> History:
        """The history of a reader who gave these ratings, to books, authors or series, and has `read` some more."""
        own: dict[int, tuple[float, float]] = {}
        stand_ins: dict[int, tuple[float, float]] = {}
        for reference, rating in ratings:
            stars = math.nan if rating is None else rating
            match self._rated(reference, is_plain_like=rating is None):
                case int(book):
                    own[book] = stars, 1
                case Favourite(books=books):
                    stand_ins |= dict.fromkeys(books.tolist(), (stars, 1 / len(books)))
        voters = stand_ins | own
        stars_and_shares = np.array(list(voters.values()), np.float64).reshape(-1, 2).T.copy()
        all_read = np.array([*own, *self.books(read)], np.int32)
        return History(np.array(list(voters), np.int32), stars_and_shares[0], all_read, stars_and_shares[1])

    def books(self, references: Iterable[str]) -> list[int]:
        """The positions of the books that can be found."""
        found = (self._book(reference) for reference in references)
        return [position for position in found if position is not None]

    def written_by(self, authors: Sequence[str]) -> Flags:
        """Flag the books by these authors."""
        numbers: set[int] = set()
        for name in authors:
            self._check()
            numbers.update(found := self._catalogue.authors.named_with_typo(name))
            if not found:
                self._noted(name, TitleMatch(None))
        return self._catalogue.authors.books_of(numbers)

    def _book(self, reference: str) -> int | None:
        if (position := self._catalogue.position.get(reference)) is not None:
            return position
        return self._noted(reference, self._title(reference))

    def _rated(self, reference: str, *, is_plain_like: bool) -> int | Favourite | None:
        """Find a book, an author or a series. A name with stars is a book's, unless a prefix says otherwise."""
        if (position := self._catalogue.position.get(reference)) is not None:
            return position
        prefix, _, name = reference.partition(":")
        for kind in KINDS:
            if name and prefix.strip().casefold() == kind:
                self._check()
                found = favourites_named(name.strip(), kind, self._catalogue, self._likes, typos=True)
                return self._noted_favourite(reference, found)
        if is_plain_like and (found := self._rather_meant(reference)):
            return self._noted_favourite(reference, found)
        if (match := self._title(reference)).ambiguous:
            self.perhaps_read += match.candidates
        return self._noted(reference, match)

    def _rather_meant(self, name: str) -> list[Favourite]:
        """The authors or series that the name fits better than any title. A very title wins, and a typo loses."""
        match = self._found(name, suggest=False)
        books = match.candidates if match.ambiguous else [] if match.position is None else [match.position]
        if any(self._catalogue.books[at].title_key == names.title_key(name) for at in books):
            return []
        for typos in (False,) if books else (False, True):
            for kind in KINDS:
                if found := favourites_named(name, kind, self._catalogue, self._likes, typos=typos):
                    return found
        return []

    def _title(self, reference: str) -> TitleMatch:
        match = self._found(reference, suggest=False)
        is_unknown = match.position is None and not match.candidates
        return self._found(reference, suggest=True) if is_unknown and len(self.unmatched) < _MAX_SUGGESTED else match

    def _found(self, reference: str, *, suggest: bool) -> TitleMatch:
        self._check()
        if (match := self._known.get((reference, suggest))) is None:
            match = self._known[reference, suggest] = self._titles.find(reference, suggest=suggest)
        return match

    def _noted(self, reference: str, match: TitleMatch) -> int | None:
        if match.position is None:
            self.unmatched.append(described(reference, match, self._catalogue))
        else:
            book = self._catalogue.books[match.position]
            self.matched.append({"book": reference, "id": book.id, "title": book.title})
        return match.position

    def _noted_favourite(self, reference: str, found: Sequence[Favourite]) -> Favourite | None:
        """The one author or series that was found. Of several, the best liked book of each is a candidate."""
        if len(found) != 1:
            books = sorted((each.books.item(0) for each in found), key=self._likes.item, reverse=True)
            self._noted(reference, TitleMatch(None, books[:_MAX_CANDIDATES], ambiguous=bool(found)))
            return None
        [only] = found
        self.matched.append({"book": reference, "id": only.id, "title": only.name, "kind": only.kind})
        return only
