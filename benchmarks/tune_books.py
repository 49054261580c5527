"""Searches for the recommender's constants, one at a time, on validation splits. The test books are not read.

The aim is a weighted sum of NDCG@10 and the new-author figure for complete readers: from their whole shelf, from parts
of it, and with a model of the crime novels alone. Keeping to a kind adds to it, up to 6 books of 8.
"""

import argparse
import functools
from dataclasses import replace

import numpy as np

from benchmarks.book_data import BookData, crime_data, whole_shelf_data
from benchmarks.book_tastes import kept_to_kind, liked_crime_novels, other_genres, seeing
from mining.recommend.evaluation import Scorer, Split, measure, standard_scorers
from mining.recommend.fitting import fit_model
from mining.recommend.model import Model
from mining.recommend.ranking import Ranker
from mining.recommend.tuning import Tuning

LEAST_GAIN = 0.0008  # smaller gains are noise
FACTORS = (1.5, 1 / 1.5)
OF_FITTING = (
    "ridge ridge_per_reader reader_damping fit_author_damping author_prior series_prior other_scale unoffered_scale "
    "same_year_bonus popularity_damping"
)
OF_SCORING = (
    "alone_fade kin_damping other_damping confidence_share confidence_fade confidence_shrink rare_pair_scale "
    "tag_vote tag_consensus tag_fade tag_popularity"
)
AIM = {
    "whole shelf": (1.5, 0.75),
    "other genres": (0.75, 0.25),
    "three books": (0.5, 0.25),
    "one book": (0.25, 0),
    "crime novels alone": (0.5, 0.25),
    "of the kind": (0.01, 0),
}


class Trial:
    """Measures constants on one validation split."""

    def __init__(self, data: BookData, crime: BookData, seed: int) -> None:
        self.data, self.crime, self.seed = data, crime, seed
        self.split, self.crime_split = data.validation(seed), crime.validation(seed)
        self.fitted = functools.lru_cache(2)(self._fit)

    def _fit(self, tuning: Tuning) -> list[Model]:
        both = (self.data, self.split), (self.crime, self.crime_split)
        return [fit_model(split.known, data.catalogue, tuning, only_weighted=True) for data, split in both]

    def figures(self, tuning: Tuning) -> list[tuple[float, float]]:
        """The figures that `AIM` names."""
        data, for_fitting = self.data, replace(tuning, **{name: getattr(Tuning, name) for name in OF_SCORING.split()})
        model, crime_model = (replace(each, tuning=tuning) for each in self.fitted(for_fitting))
        scorer = standard_scorers(data.catalogue, model)["weighted"]
        parts = other_genres(data), liked_crime_novels(data, 3), liked_crime_novels(data, 1)
        of_kind = np.mean(list(kept_to_kind(Ranker(data.catalogue, model), data, self.seed).values()))
        return [
            *(ndcgs(each, self.split, data) for each in (scorer, *(seeing(scorer, part) for part in parts))),
            ndcgs(standard_scorers(self.crime.catalogue, crime_model)["weighted"], self.crime_split, self.crime),
            (min(of_kind, 6), 0),
        ]


def ndcgs(scorer: Scorer, split: Split, data: BookData) -> tuple[float, float]:
    found = measure(scorer, split, data.catalogue, data.complete)
    return found.ndcg.mean(), np.nanmean(found.new_author_ndcg)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=f"{OF_FITTING} {OF_SCORING}".split(), help="the constants to vary")
    parser.add_argument("--splits", type=int, default=2)
    arguments = parser.parse_args()
    data, crime = whole_shelf_data(), crime_data()
    trials = [Trial(data, crime, 43 + offset) for offset in range(arguments.splits)]

    def measured(tuning: Tuning) -> tuple[float, dict[str, list[float]]]:
        figures = np.mean([trial.figures(tuning) for trial in trials], axis=0)
        return (figures * list(AIM.values())).sum(), dict(zip(AIM, figures.round(4).tolist(), strict=True))

    tuning = Tuning()
    best, figures = measured(tuning)
    print("start", figures, flush=True)
    for name in arguments.names:
        start = tuning
        for factor in FACTORS:
            while True:
                other = replace(tuning, **{name: float(f"{getattr(tuning, name) * factor:.2g}")})
                found, figures = measured(other)
                if found < best + LEAST_GAIN:
                    break
                tuning, best = other, found
                print(name, getattr(tuning, name), figures, flush=True)
            if tuning is not start:
                break


if __name__ == "__main__":
    main()
