"""The three tasks on which the recommender is measured, each with its cases and its rivals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from mining.baskets.data import Baskets
from mining.offers import baselines
from mining.offers.baselines import Scorer
from mining.offers.fitting import BasketScorer, fit_model
from mining.offers.holdout import Case, last_baskets, last_tenth, measure
from mining.offers.names import Names
from mining.offers.offering import Offering
from mining.offers.purchases import Purchases, has_customers
from mining.offers.scoring import likely_with, rows_of
from mining.top_n import TOP, best_of

OURS = "Lockedroom"

_LEAST_BASKETS = 3  # of a customer whose last one is looked for


class Contest(NamedTuple):
    """A task's cases, and the scorers that were fitted to the `known` baskets. `barred` flags what none may offer."""

    task: str
    known: Purchases
    cases: list[Case]
    scorers: dict[str, Scorer]
    barred: Scorer

    def figures(self, scorer: Scorer) -> Floats:
        """NDCG@10 and Recall@10, in a row for each case."""
        return measure(lambda given: best_of(np.where(self.barred(given), 0, scorer(given)), TOP), self.cases)


def contests(baskets: Baskets, purchases: Purchases, is_fee: Flags, most: int) -> Iterator[Contest]:
    """Each task that these purchases have cases for, with at most `most` of those. Fees are never looked for."""
    known, cases = last_tenth(purchases, is_fee, most)
    if cases:
        yield _bought_together(baskets, known, cases, is_fee)
    if has_customers(baskets):
        known, cases = last_baskets(purchases.without(is_fee), _LEAST_BASKETS, most)
        yield from _next_basket(baskets, known, cases, is_fee) if cases else ()


def _bought_together(baskets: Baskets, known: Purchases, cases: list[Case], is_fee: Flags) -> Contest:
    ours = BasketScorer(known, Names.of(baskets), is_fee)
    rules = ours.fitter.likely(ours.weighing)
    scorers: dict[str, Scorer] = {
        OURS: lambda items: likely_with(items, rules, ours.stats).total,
        "item cosine": baselines.item_cosine(known),
        "best sellers": baselines.best_sellers(known),
    }
    return Contest("bought together", known, cases, scorers, lambda items: _flagged(items, known) + is_fee)


def _next_basket(baskets: Baskets, known: Purchases, cases: list[Case], is_fee: Flags) -> Iterator[Contest]:
    offering = Offering(fit_model(baskets, known, is_fee))
    habits, customers = offering.model.habits, len(offering.model.labels.customers)

    def bought(customer: Ints) -> Ints:
        return habits.item[rows_of(habits, customer.item())]

    scorers: dict[str, Scorer] = {
        OURS: lambda customer: offering.chances(customer.item()),
        "best sellers": baselines.best_sellers(known),
    }
    own = {"their own most bought": baselines.own_most_bought(known, customers)}
    yield Contest("next basket", known, cases, scorers | own, lambda _: np.zeros(known.items))
    if new := [Case(given, rest) for given, wanted in cases if len(rest := np.setdiff1d(wanted, bought(given)))]:
        yield Contest("new items", known, new, scorers, lambda customer: _flagged(bought(customer), known))


def _flagged(items: Ints, known: Purchases) -> Floats:
    return np.bincount(items, minlength=known.items).astype(np.float64)
