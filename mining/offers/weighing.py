"""Chooses how a data set's rules are weighed, by which constants best complete its last baskets."""

from dataclasses import replace

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from mining.offers.holdout import last_tenth, measure
from mining.offers.item_rules import RuleFitter
from mining.offers.model import Weighing
from mining.offers.names import Names
from mining.offers.purchases import Purchases
from mining.offers.scoring import likely_with, shortlist_of
from mining.top_n import TOP

_MOST_CASES, _LEAST_CASES = 2000, 50
_STANDARD_ERRORS = 1  # that a gain must pass
# Each constant's other values, in the order in which they are tried until one brings no gain.
_STEPS = (
    ("shrink", (10, 100, 1000, 10_000)),
    ("half_life", (1 / 4, 1)),
    ("half_life", (1 / 36,)),
    ("name_boost", (0,)),
)


def choose_weighing(purchases: Purchases, names: Names, is_fee: Flags) -> Weighing:
    """Start from the usual constants, and change one at a time. Few baskets keep the usual ones."""
    known, cases = last_tenth(purchases, is_fee, _MOST_CASES)
    weighing = Weighing()
    if len(cases) < _LEAST_CASES:
        return weighing
    fitter, given = RuleFitter(known, names), np.concatenate([case.given for case in cases])
    is_product = ~is_fee

    def ndcgs(trial: Weighing) -> Floats:
        rules, stats = fitter.likely(trial, given), fitter.stats(trial, is_fee)
        shortlist = shortlist_of(stats.popularity, is_product, TOP)

        def ranking(basket: Ints) -> Ints:
            scores = likely_with(basket, rules, stats, shortlist)
            return scores.items_at(scores.best(is_product, TOP))

        return measure(ranking, cases)[:, 0]

    best = ndcgs(weighing)
    for name, values in _STEPS:
        for value in values:
            gains = ndcgs(trial := replace(weighing, **{name: value})) - best
            if gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)):
                weighing, best = trial, best + gains
            elif gains.mean() <= 0:
                break
    return weighing
