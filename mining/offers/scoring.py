"""Scoring. Each item that is given votes for others along its rules, and the same votes are the reasons."""

from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from mining.offers.model import Habits, ItemRules, ItemStats, OfferModel
from mining.row_spans import spans_of
from mining.top_n import best_of

_TASTE_ITEMS = 50  # of a customer's, which vote for new ones
_MANY_ITEMS = 20_000  # with fewer, scoring them all is quicker than choosing some
_ALL = slice(None)


class Votes(NamedTuple):
    """One row for each rule that applies."""

    source: Ints
    target: Ints
    rule: Ints
    weight: Floats


class Scores(NamedTuple):
    """The `total` of each of the `items`, and the part of it that is `popular`. The rest is its votes', in proportion.

    A vote's target is a place among those items.
    """

    total: Floats
    popular: Floats
    votes: Votes
    items: Ints | slice

    def best(self, eligible: Flags, limit: int) -> Ints:
        """The places of the best items that may be offered."""
        return best_of(self.total * eligible[self.items], limit)

    def items_at(self, places: Ints) -> Ints:
        return places if isinstance(self.items, slice) else self.items[places]


class Shortlist(NamedTuple):
    """Spares many requests with the same options from each scoring all items.

    One that gets no vote can be among the best `limit` only if it is near the top of `ranked`.
    """

    ranked: Ints  # the eligible items, by their score without votes
    limit: int


def shortlist_of(unaided: Floats, eligible: Flags, limit: int) -> Shortlist | None:
    return Shortlist(best_of(unaided * eligible, len(unaided)), limit) if len(unaided) > _MANY_ITEMS else None


def votes_of(rules: ItemRules, items: Ints, strength: Floats) -> Votes:
    rows, sizes = spans_of(rules.starts, items)
    return Votes(np.repeat(items, sizes), rules.target[rows], rows, rules.weight[rows] * np.repeat(strength, sizes))


def likely_with(basket: Ints, rules: ItemRules, stats: ItemStats, shortlist: Shortlist | None = None) -> Scores:
    """Score what else a basket holds. With an empty one, that is the best sellers."""
    votes = votes_of(rules, basket, np.ones(len(basket)))
    if len(basket) > 1:
        # Each item's confidence has the offer's popularity in it, which must count only once.
        repeated = stats.popularity[votes.target] * (1 - stats.doubt[votes.source]) * (1 - 1 / len(basket))
        votes.weight[:] = (votes.weight - repeated).clip(0)
    items, votes = _narrowed(votes, shortlist, len(basket))
    popular = stats.popularity[items] * (stats.doubt[basket].mean() if len(basket) else 1)
    return _without(basket, Scores(popular + _summed(votes, len(popular)), popular, votes, items))


def distinctive_of(basket: Ints, rules: ItemRules, shortlist: Shortlist | None = None) -> Scores:
    """Score what goes with a basket's items in particular."""
    items, votes = _narrowed(votes_of(rules, basket, np.ones(len(basket))), shortlist, 0)
    nothing = np.zeros(len(rules.starts[1:][items]))
    return _without(basket, Scores(_summed(votes, len(nothing)), nothing, votes, items))


def rows_of(habits: Habits, customer: int) -> slice:
    return slice(habits.starts.item(customer), habits.starts.item(customer + 1))


def taste_votes(customer: int, habits: Habits, rules: ItemRules) -> Votes:
    """The votes of the items that the customer buys most, which together count as one."""
    rows = rows_of(habits, customer)
    best = best_of(habits.taste[rows], _TASTE_ITEMS) + rows.start
    return votes_of(rules, habits.item[best], habits.taste[best] / (habits.taste[best].sum() or 1))


def pull_of(votes: Votes, popularity: Floats) -> Floats:
    """How far the votes speak for each item: 1 if not at all."""
    return np.asarray(1 + _summed(votes, len(popularity)) / (popularity + 1e-9), np.float64)


def new_to(customer: int, model: OfferModel, shortlist: Shortlist | None = None) -> Scores:
    """The chance that the customer's next basket holds each item which they have never bought."""
    novelty, bought = model.novelty, model.habits.item[rows_of(model.habits, customer)]
    items, votes = _narrowed(taste_votes(customer, model.habits, model.likely), shortlist, len(bought))
    unaided = novelty.of_customer[customer] * novelty.of_item[items]
    odds = unaided * pull_of(votes, model.stats.popularity[items]) ** novelty.of_rules.item()
    return _without(bought, Scores(odds / (1 + odds), unaided / (1 + odds), votes, items))


def chances_of(item: int, model: OfferModel) -> tuple[Floats, Flags]:
    """For every customer, the chance that their next basket holds the item, and whether they have bought it."""
    habits, novelty, rules = model.habits, model.novelty, model.likely
    customers, to_item = len(novelty.of_customer), np.flatnonzero(rules.target == item)
    weight = np.bincount(rules.starts.searchsorted(to_item, "right") - 1, rules.weight[to_item], len(rules.starts))
    customer = np.repeat(np.arange(customers), np.diff(habits.starts))
    voting = np.lexsort((-habits.taste, customer))[np.arange(len(customer)) - habits.starts[customer] < _TASTE_ITEMS]
    voter, taste = customer[voting], habits.taste[voting]
    votes = Votes(
        habits.item[voting], voter, voting, weight[habits.item[voting]] * taste / np.bincount(voter, taste)[voter]
    )
    pull = pull_of(votes, np.full(customers, model.stats.popularity[item]))
    odds = novelty.of_customer * novelty.of_item[item] * pull ** novelty.of_rules.item()
    chances, is_theirs = odds / (1 + odds), habits.item == item
    chances[customer[is_theirs]] = habits.chance[is_theirs]
    return chances, np.bincount(customer[is_theirs], minlength=customers) > 0


def _narrowed(votes: Votes, shortlist: Shortlist | None, barred: int) -> tuple[Ints | slice, Votes]:
    """The items that need a score if `barred` of them cannot be offered, and the votes for their places."""
    if shortlist is None:
        return _ALL, votes
    leaders = shortlist.ranked[: shortlist.limit + barred]
    items, places = np.unique(np.append(votes.target, leaders), return_inverse=True)
    return items, votes._replace(target=places[: len(votes.target)])


def _summed(votes: Votes, items: int) -> Floats:
    return np.bincount(votes.target, votes.weight, items).astype(np.float64, copy=False)


def _without(items: Ints, scores: Scores) -> Scores:
    scores.total[items if isinstance(scores.items, slice) else np.isin(scores.items, items)] = 0
    return scores
