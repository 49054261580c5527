"""Hides some of a data set's baskets, so that a recommender can be measured on them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lockedroom import budget
from lockedroom.arrays import Flags, Floats, Ints
from mining.offers.purchases import NOBODY, Purchases
from mining.top_n import ndcg

_KNOWN_SHARE = 0.9
_LARGEST_BASKET = 50
_MOST_GIVEN = 3


class Case(NamedTuple):
    """A question with its right answer: some items of a basket and the rest, or a customer and their last basket."""

    given: Ints
    wanted: Ints


class Holdout(NamedTuple):
    """The baskets to fit to, and the cases to measure on."""

    known: Purchases
    cases: list[Case]


def last_tenth(purchases: Purchases, is_fee: Flags, most: int) -> Holdout:
    """Hide the last tenth of the baskets. Of each with 2 to 50 known products, half are given, but three at most."""
    cut, random = int(len(purchases) * _KNOWN_SHARE), np.random.default_rng(0)
    known, cases = purchases.only(np.arange(cut)), []
    is_product = (known.counts > 0) & ~is_fee
    for basket in random.permutation(np.arange(cut, len(purchases))).tolist():
        items = purchases.items_of(basket)
        if 2 <= len(items := random.permutation(items[is_product[items]])) <= _LARGEST_BASKET:
            cases.append(Case(*np.split(items, [min(len(items) // 2, _MOST_GIVEN)])))
        if len(cases) == most:
            break
    return Holdout(known, cases)


def last_baskets(purchases: Purchases, least: int, most: int) -> Holdout:
    """Hide the last basket of each customer who has `least` or more, for `most` of them."""
    customers, from_end, baskets = np.unique(purchases.customer[::-1], return_index=True, return_counts=True)
    last = (len(purchases) - 1 - from_end)[(baskets >= least) & (customers != NOBODY)]
    last = np.sort(np.random.default_rng(0).permutation(last)[:most])
    cases = [Case(purchases.customer[[basket]], purchases.items_of(basket)) for basket in last.tolist()]
    return Holdout(purchases.only(np.delete(np.arange(len(purchases)), last)), cases)


def measure(rank: Callable[[Ints], Ints], cases: Sequence[Case]) -> Floats:
    """NDCG@10 and Recall@10, in a row for each case. `rank` gives the best ten items."""
    figures, running = np.empty((len(cases), 2)), budget.current()
    for row, (given, wanted) in enumerate(cases):
        running.check()
        ranking = rank(given)
        figures[row] = ndcg(ranking, wanted), (ranking[:, None] == wanted).sum() / len(wanted)
    return figures
