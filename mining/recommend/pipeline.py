"""The recommendation pipeline: find the books that a request names, apply its filters, and rank the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from lockedroom.arrays import Flags
from lockedroom.errors import InvalidError, quoted
from mining.recommend.answers import Options, Recommendations, Unmatched
from mining.recommend.book import Book, subgenre_key
from mining.recommend.catalogue import Catalogue
from mining.recommend.indexes import NONE
from mining.recommend.languages import language_key
from mining.recommend.lookup import Lookup, described
from mining.recommend.model import Model
from mining.recommend.ranking import Ranker
from mining.recommend.titles import TitleIndex, TitleMatch
from mining.recommend.votes import History

SUBGENRES = ("detective", "psychological", "police procedural", "private eye", "spy", "thriller")


class Pipeline:
    """Answers recommendation requests from one catalogue and one fitted model."""

    def __init__(self, catalogue: Catalogue, model: Model, titles: TitleIndex | None = None) -> None:
        self.catalogue = catalogue
        self.model = model
        self.ranker = Ranker(catalogue, model)
        self._likes = model.thresholded(model.stats.likes)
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
        lookup = Lookup(self.catalogue, self.titles, self._likes, check)
        history = lookup.history(ratings, read)
        eligible = self._eligible(options, lookup)
        eligible[lookup.perhaps_read] = False
        if hidden:
            eligible &= ~self._unwanted(hidden, history, whole_series=options.mode != "ranked")
        limit, method, mode = options.limit, options.method, options.mode
        items = self.ranker.rank(history, eligible, limit, method, mode) if len(self.catalogue) else []
        return {"items": items, "matched": lookup.matched, "unmatched": lookup.unmatched}

    def unmatched(self, reference: str, match: TitleMatch) -> Unmatched:
        return described(reference, match, self.catalogue)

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

    def _eligible(self, options: Options, lookup: Lookup) -> Flags:
        """Flag the books that are offered, and pass the request's filters."""
        catalogue = self.catalogue
        eligible = np.full(len(catalogue), options.among is None)
        if options.among:
            eligible[lookup.books(options.among)] = True
        if options.exclude:
            eligible[lookup.books(options.exclude)] = False
        if options.exclude_author:
            eligible &= ~lookup.written_by(options.exclude_author)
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
        eligible &= catalogue.offered
        return eligible

    def _unwanted(self, hidden: Sequence[int], history: History, *, whole_series: bool) -> Flags:
        """Flag the hidden books in all editions, and perhaps the rest of each series that the reader has not begun."""
        work, series = self.catalogue.features.work, self.catalogue.features.series
        unwanted: Flags = np.isin(work, work[hidden])
        if whole_series:
            unwanted |= np.isin(series, np.setdiff1d(series[hidden], [NONE, *series[history.book]]))
        return unwanted
