"""Searches for the recommender's constants, one at a time, on validation splits. The test books are not read.

The aim is the sum of NDCG@10 and the new-author figure for complete readers, plus 0.4 of both for all readers.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.book_data import BookData, crime_data
from mining.recommend.evaluation import Split, measure, standard_scorers
from mining.recommend.fitting import fit_model
from mining.recommend.tuning import Tuning

LEAST_GAIN = 0.0003  # smaller gains are noise
FACTORS = (1.5, 1 / 1.5)
TUNED = (
    "reader_damping fit_author_damping kin_damping other_damping ridge ridge_per_reader author_prior series_prior "
    "other_scale same_year_bonus year_span popularity_damping confidence_share confidence_shrink popular_vote "
    "rare_pair_scale"
)


def figures(tuning: Tuning, data: BookData, splits: list[Split], method: str) -> np.ndarray:
    rows = []
    for split in splits:
        scorer = standard_scorers(data.catalogue, fit_model(split.known, data.catalogue, tuning))[method]
        found = measure(scorer, split, data.catalogue)
        complete = data.complete[np.unique(split.hidden.reader)]
        columns = (found.ndcg, found.new_author_ndcg)
        rows.append([np.nanmean(column[group]) for group in (complete, slice(None)) for column in columns])
    return np.mean(rows, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=TUNED.split(), help="the constants to vary")
    parser.add_argument("--method", default="weighted", choices=["weighted", "confidence"])
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--dense-books", type=int, default=Tuning.dense_books, help="lower it to tune the tail")
    arguments = parser.parse_args()
    data = crime_data()
    splits = [data.validation(43 + offset) for offset in range(arguments.splits)]
    aim = np.array([1, 1, 0.4, 0.4])
    tuning = Tuning(dense_books=arguments.dense_books)
    best = figures(tuning, data, splits, arguments.method)
    print("start", best.round(4), flush=True)
    for name in arguments.names:
        for factor in FACTORS:
            while True:
                trial = replace(tuning, **{name: float(f"{getattr(tuning, name) * factor:.2g}")})
                found = figures(trial, data, splits, arguments.method)
                if found @ aim < best @ aim + LEAST_GAIN:
                    break
                tuning, best = trial, found
                print(name, getattr(tuning, name), best.round(4), flush=True)


if __name__ == "__main__":
    main()
