"""Describes what each customer has bought, by the signs that tell what they will buy next."""

import numpy as np
import pandas as pd
from scipy import sparse

from lockedroom.arrays import Floats, Ints
from mining.baskets.construction import starts_of
from mining.offers.model import Habits
from mining.offers.purchases import NOBODY, Purchases

_MEMORY = 0.8  # the weight of a customer's basket beside their next one
_PERIODS = 26  # into which the time is cut
_SEASON = 0.92  # the weight of a period beside the one before, from a customer's last visit on
_LATELY = 1 / 20  # of the time: the half-life of an item's recent sales


class Histories:
    """Every pair of a customer and an item that they have bought, in order, with its signs as logarithms."""

    def __init__(self, purchases: Purchases, customers: int) -> None:
        self._all, self._customers = purchases, customers
        self._own = own = purchases.only(np.flatnonzero(purchases.customer != NOBODY))
        self._basket = np.repeat(np.arange(len(own)), own.sizes)  # of each line
        lines = own.customer[self._basket] * purchases.items + own.matrix.indices
        pairs, first_line, self._pair, self._count = np.unique(
            lines, return_index=True, return_inverse=True, return_counts=True
        )
        self._customer, self._item = np.divmod(pairs, max(purchases.items, 1))
        self._first_basket = self._basket[first_line]
        self._visits = np.bincount(own.customer, minlength=customers)
        self._freshness = _MEMORY ** pd.Series(own.customer).groupby(own.customer).cumcount(ascending=False).to_numpy()
        self._fresh_count = self._by_pair(self._freshness[self._basket])
        self._weight = np.sqrt(purchases.by_size())  # of each basket, in items' sales

    def habits(self, chance: Floats | None = None) -> Habits:
        time, last = self._own.time, np.zeros(len(self._item))
        np.maximum.at(last, self._pair, time[self._basket])
        starts = starts_of(np.bincount(self._customer, minlength=self._customers))
        item, count = self._item.astype(np.int32), self._count.astype(np.int32)
        chance = np.zeros(len(item)) if chance is None else chance
        return Habits(starts, item, count, time[self._first_basket], last, self._fresh_count.astype(np.float32), chance)

    def customer_signs(self) -> dict[str, Floats]:
        """For each customer: their visits, their usual basket's size, and how often they buy one item."""
        lines = np.bincount(self._own.customer, self._own.sizes, self._customers)
        distinct = np.bincount(self._customer, minlength=self._customers)
        visits, size, loyalty = (
            np.log(np.maximum(each, 1))
            for each in (self._visits, lines / self._visits.clip(1), lines / distinct.clip(1))
        )
        return {"constant": np.ones(self._customers), "visits": visits, "size": size, "loyalty": loyalty}

    def item_signs(self) -> dict[str, Floats]:
        """For each item: its share of all baskets, and of the latest ones."""
        recent = self._weight * 0.5 ** (self._all.age / _LATELY)
        sales, lately = (np.log((self._all.sums(each) + 0.5) / (each.sum() + 1)) for each in (self._weight, recent))
        return {"sales": sales, "sales lately": lately}

    def pair_signs(self) -> dict[str, Floats]:
        """For each pair: the signs of its customer and its item, and those of the two together."""
        fresh_visits = np.bincount(self._own.customer, self._freshness, self._customers)[self._customer]
        return {
            **{name: sign[self._customer] for name, sign in self.customer_signs().items()},
            **{name: sign[self._item] for name, sign in self.item_signs().items()},
            "bought lately": np.log(self._fresh_count / (fresh_visits + 0.5) + 0.01),
            "bought": np.log(self._count + 0.5),
            "repeats": self._repeat_rates()[self._item],
            "sales since": self._sales_since_last_visit(),
            "spent": self._spending(),
        }

    def _by_pair(self, of_line: Floats) -> Floats:
        return np.bincount(self._pair, of_line, len(self._item)).astype(np.float64)

    def _repeat_rates(self) -> Floats:
        """How often each item's buyers have it in another of their baskets, shrunk to the rate of all items."""
        repeats, occasions = (
            np.bincount(self._item, each - 1, self._all.items) for each in (self._count, self._visits[self._customer])
        )
        usual = (repeats.sum() + 1) / (occasions.sum() + 1)
        return np.asarray(np.log((repeats + 5 * usual) / (occasions + 5)), np.float64)

    def _sales_since_last_visit(self) -> Floats:
        """The item's share of all baskets from the customer's last one on. It is low if it has gone out of season."""
        purchases, periods = self._all, np.arange(_PERIODS)
        period: Ints = np.minimum((1 - purchases.age) * _PERIODS, _PERIODS - 1).astype(int)
        last_visit = np.zeros(self._customers + 1, int)  # the last is for NOBODY
        np.maximum.at(last_visit, purchases.customer, period)
        lines = np.repeat(self._weight, purchases.sizes), (np.repeat(period, purchases.sizes), purchases.matrix.indices)
        sold = sparse.coo_array(lines, (_PERIODS, purchases.items)).toarray()
        ahead = np.triu(_SEASON ** np.abs(periods - periods[:, None]))
        shares = (ahead @ sold + 0.5) / (ahead @ np.bincount(period, self._weight, _PERIODS) + 1)[:, None]
        return np.asarray(np.log(shares[last_visit[self._customer], self._item]), np.float64)

    def _spending(self) -> Floats:
        """What the customer spends on the item, beside the other lines of the same baskets."""
        own, money = self._own, self._own.matrix.data
        usual = np.bincount(self._basket, money, len(own)) / own.sizes
        return self._by_pair(np.log((money + 1e-9) / (usual[self._basket] + 1e-9) + 0.01)) / self._count
