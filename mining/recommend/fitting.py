"""Fits the model. Answering from a fitted one needs nothing that is imported here: neither SciPy nor the miner."""

import numpy as np

from mining.recommend.catalogue import Catalogue
from mining.recommend.classic_rules import fit_classic_rules
from mining.recommend.model import BookStats, ClassicRules, Model
from mining.recommend.pair_rules import fit_pair_rules
from mining.recommend.ratings import Ratings
from mining.recommend.tuning import Tuning


def fit_model(
    ratings: Ratings, catalogue: Catalogue, tuning: Tuning | None = None, *, only_weighted: bool = False
) -> Model:
    """Fit the rules of both methods. With `only_weighted`, the model is of no use to `method=confidence`."""
    tuning = tuning or Tuning()
    books = len(catalogue)
    pairs, regressed = fit_pair_rules(ratings, catalogue, tuning)
    liked, starred = ratings.liked(), ~np.isnan(ratings.stars)
    stats = BookStats(
        readers=np.bincount(ratings.book, minlength=books),
        likes=np.bincount(ratings.book[liked], minlength=books),
        starred=np.bincount(ratings.book[starred], minlength=books),
        stars=np.bincount(ratings.book[starred], ratings.stars[starred], books).astype(np.float64),
        regressed=regressed,
    )
    liking_readers = int(np.count_nonzero(np.bincount(ratings.reader[liked])))
    of_offered = ratings.where(catalogue.offered[ratings.book])
    classic = ClassicRules.none(books) if only_weighted else fit_classic_rules(of_offered, books, tuning)
    return Model(tuning, liking_readers, stats, pairs, classic)
