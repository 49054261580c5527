"""Scoring. Each item that is given votes for others along its rules, and the same votes are the reasons."""

from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Floats, Ints
from mining.offers.model import Habits, ItemRules, ItemStats, Novelty
from mining.top_n import best_of

_TASTE_ITEMS = 50  # of a customer's, which vote for new ones


class Votes(NamedTuple):
    """One row for each rule that applies."""

    source: Ints
    target: Ints
    rule: Ints
    weight: Floats


class Scores(NamedTuple):
    """Each item's `total`, and the part of it that is `popular`. The rest is its votes', in proportion."""

    total: Floats
    popular: Floats
    votes: Votes


def votes_of(rules: ItemRules, items: Ints, strength: Floats) -> Votes:
    sizes = rules.starts[items + 1] - rules.starts[items]
    rows = np.repeat(rules.starts[items + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    return Votes(np.repeat(items, sizes), rules.target[rows], rows, rules.weight[rows] * np.repeat(strength, sizes))


def likely_with(basket: Ints, rules: ItemRules, stats: ItemStats) -> Scores:
    """Score what else a basket holds. With an empty one, that is the best sellers."""
    votes = votes_of(rules, basket, np.ones(len(basket)))
    popular = stats.popularity * (stats.doubt[basket].mean() if len(basket) else 1)
    if len(basket) > 1:
        # Each item's confidence has the offer's popularity in it, which must count only once.
        repeated = stats.popularity[votes.target] * (1 - stats.doubt[votes.source]) * (1 - 1 / len(basket))
        votes.weight[:] = (votes.weight - repeated).clip(0)
    return _without(basket, Scores(popular + _summed(votes, len(popular)), popular, votes))


def distinctive_of(basket: Ints, rules: ItemRules) -> Scores:
    """Score what goes with a basket's items in particular."""
    votes, items = votes_of(rules, basket, np.ones(len(basket))), len(rules.starts) - 1
    return _without(basket, Scores(_summed(votes, items), np.zeros(items), votes))


def rows_of(habits: Habits, customer: int) -> slice:
    return slice(habits.starts.item(customer), habits.starts.item(customer + 1))


def taste_votes(customer: int, habits: Habits, rules: ItemRules) -> Votes:
    """The votes of the items that the customer buys most, which together count as one."""
    rows = rows_of(habits, customer)
    best = best_of(habits.taste[rows], _TASTE_ITEMS) + rows.start
    return votes_of(rules, habits.item[best], habits.taste[best] / (habits.taste[best].sum() or 1))


def pull_of(votes: Votes, stats: ItemStats) -> Floats:
    """How far the votes speak for each item: 1 if not at all."""
    return np.asarray(1 + _summed(votes, len(stats.baskets)) / (stats.popularity + 1e-9), np.float64)


def new_to(customer: int, habits: Habits, novelty: Novelty, rules: ItemRules, stats: ItemStats) -> Scores:
    """The chance that the customer's next basket holds each item which they have never bought."""
    votes, unaided = taste_votes(customer, habits, rules), novelty.of_customer[customer] * novelty.of_item
    odds = unaided * pull_of(votes, stats) ** novelty.of_rules.item()
    return _without(habits.item[rows_of(habits, customer)], Scores(odds / (1 + odds), unaided / (1 + odds), votes))


def _summed(votes: Votes, items: int) -> Floats:
    return np.bincount(votes.target, votes.weight, items).astype(np.float64, copy=False)


def _without(items: Ints, scores: Scores) -> Scores:
    scores.total[items] = 0
    return scores
