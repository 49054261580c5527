"""The recommendation pipeline: find the books that a request names, apply its filters, and rank the rest."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from lockedroom.arrays import Flags
from lockedroom.errors import InvalidError, quoted
from mining.recommend.answers import Options, Recommendations, Unmatched
from mining.recommend.book import Book, subgenre_key
from mining.recommend.catalogue import Catalogue
from mining.recommend.languages import language_key
from mining.recommend.model import Model
from mining.recommend.ranking import Ranker
from mining.recommend.titles import TitleIndex, TitleMatch
from mining.recommend.votes import History

SUBGENRES = ("detective", "psychological", "police procedural", "private eye", "spy", "thriller")
_MAX_SUGGESTED = 20  # unknown titles that get candidates, which take milliseconds to find


class Pipeline:
    """Answers recommendation requests from one catalogue and one fitted model."""

    def __init__(self, catalogue: Catalogue, model: Model, titles: TitleIndex | None = None) -> None:
        self.catalogue = catalogue
        self.model = model
        self.ranker = Ranker(catalogue, model)
        self.titles = titles or TitleIndex(catalogue, model.thresholded(model.stats.readers))

    def edited(self, changes: Mapping[int, Book], model: Model) -> "Pipeline":
        """Return a pipeline with this model, and with these books rewritten or added. Only they are indexed again."""
        catalogue = self.catalogue.edited(changes) if changes else self.catalogue
        model = model.extended(len(catalogue))
        return Pipeline(
            catalogue, model, self.titles.edited(catalogue, changes, model.thresholded(model.stats.readers))
        )

    def recommend(
        self,
        ratings: Iterable[tuple[str, float | None]],
        read: Iterable[str],
        options: Options,
        check: Callable[[], None] = lambda: None,
        hidden: Sequence[int] = (),
    ) -> Recommendations:
        """Recommend books from a reader's `ratings`, leaving out those that they have `read`.

        `hidden` holds the positions of the books that they are not interested in.
        `check` is called before each name is looked up, and may raise to end the request.
        """
        answer: Recommendations = {"items": [], "matched": [], "unmatched": []}
        find = self._finder(answer, check)
        stars: dict[int, float] = {}
        left_out: list[int] = []
        for reference, rating in ratings:
            match = find(reference)
            if match.position is not None:
                stars[match.position] = math.nan if rating is None else rating
            elif match.ambiguous:
                left_out += match.candidates  # the reader has read one of them
        history = History(
            np.array(list(stars), np.int32),
            np.array(list(stars.values()), np.float64),
            np.array([*stars, *_positions(read, find)], np.int32),
        )
        eligible = self._eligible(options, find)
        if options.exclude_author:
            eligible &= ~self._written_by(options.exclude_author, answer, check)
        eligible[[*left_out, *hidden]] = False
        if len(self.catalogue):
            answer["items"] = self.ranker.rank(history, eligible, options.limit, options.method, options.mode)
        return answer

    def unmatched(self, reference: str, match: TitleMatch) -> Unmatched:
        """Describe a name that fits no book or several, with the books that it may mean."""
        return {
            "book": reference,
            "reason": "ambiguous" if match.ambiguous else "unknown",
            "candidates": [self.catalogue.books[at].fields() for at in match.candidates],
        }

    def in_subgenres(self, names: Sequence[str]) -> Flags:
        """Flag the books in any of these sub-genres. An unknown sub-genre is an error."""
        wanted = np.zeros(len(self.catalogue.subgenre_numbers) + 1, bool)
        is_used = wanted.copy()  # an edit may have taken a sub-genre's last book
        is_used[self.catalogue.features.subgenre] = True
        numbers = {name: number for name, number in self.catalogue.subgenre_numbers.items() if is_used[number]}
        for name in map(subgenre_key, names):
            if name in numbers:
                wanted[numbers[name]] = True
            elif name not in SUBGENRES:
                known = ", ".join(sorted({*SUBGENRES, *numbers})[:30])
                raise InvalidError(
                    f"subgenre: There is no sub-genre {quoted(name)}. Choose from {known}.", code="unknown_subgenre"
                )
        return wanted[self.catalogue.features.subgenre]

    def _eligible(self, options: Options, find: Callable[[str], TitleMatch]) -> Flags:
        """Flag the books that are offered, and pass all filters but `exclude_author`."""
        catalogue = self.catalogue
        eligible = np.full(len(catalogue), options.among is None)
        if options.among:
            eligible[_positions(options.among, find)] = True
        if options.exclude:
            eligible[_positions(options.exclude, find)] = False
        if options.subgenre:
            eligible &= self.in_subgenres(options.subgenre)
        if options.tag:
            eligible &= catalogue.tags.with_all(options.tag)
        if options.year_from is not None or options.year_to is not None:
            eligible &= catalogue.published(options.year_from, options.year_to)
        if options.language:
            numbers = catalogue.language_numbers
            wanted = [numbers[key] for key in map(language_key, options.language) if key in numbers]
            eligible &= np.isin(catalogue.language, wanted)
        return eligible & catalogue.offered

    def _written_by(self, names: Sequence[str], answer: Recommendations, check: Callable[[], None]) -> Flags:
        """Flag the books by these authors, and list the unknown authors in the answer."""
        authors: set[int] = set()
        for name in names:
            check()
            authors.update(found := self.catalogue.authors.named_with_typo(name))
            if not found:
                answer["unmatched"].append(self.unmatched(name, TitleMatch(None)))
        return self.catalogue.authors.books_of(authors)

    def _finder(self, answer: Recommendations, check: Callable[[], None]) -> Callable[[str], TitleMatch]:
        """Return a function that looks a book up, and lists it in the answer as matched or unmatched."""
        known: dict[tuple[str, bool], TitleMatch] = {}

        def find(reference: str) -> TitleMatch:
            if (position := self.catalogue.position.get(reference)) is not None:
                return TitleMatch(position)
            check()
            suggest = len(answer["unmatched"]) < _MAX_SUGGESTED
            if (match := known.get((reference, suggest))) is None:
                match = known[reference, suggest] = self.titles.find(reference, suggest=suggest)
            if match.position is None:
                answer["unmatched"].append(self.unmatched(reference, match))
            else:
                book = self.catalogue.books[match.position]
                answer["matched"].append({"book": reference, "id": book.id, "title": book.title})
            return match

        return find


def _positions(references: Iterable[str], find: Callable[[str], TitleMatch]) -> list[int]:
    return [match.position for match in map(find, references) if match.position is not None]
