"""A data set as the recommender sees it: the baskets that hold something, in order of time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from lockedroom.arrays import Flags, Floats, Ints
from mining.baskets.data import Baskets

NOBODY = -1

_MOST_MONEY = 1e30  # which a float32 holds
_SMALL_BASKET = 5  # items; a larger basket weighs less, in proportion
_LASTING_SHARE = 0.1  # of a basket's weight, which no age takes away


@dataclass(frozen=True)
class Purchases:
    """Baskets with their times and customers. Without times, all are 0, and the order is a fixed random one."""

    matrix: sparse.csr_array  # each line's money, which is never negative, or 1
    time: Floats  # from the first basket's: in days for dates
    customer: Ints

    @classmethod
    def of(cls, baskets: Baskets) -> Self:
        money = np.ones(len(baskets.members)) if baskets.values is None else baskets.values.clip(0, _MOST_MONEY)
        shape = len(baskets), len(baskets.items)
        matrix = sparse.csr_array((money.astype(np.float32), baskets.members, baskets.starts), shape)
        time, customers = _times(column_of(baskets, "time"), len(baskets)), column_of(baskets, "customer")
        customer = np.full(len(baskets), NOBODY) if customers is None else pd.factorize(customers)[0]
        order = np.argsort(time, kind="stable") if time.any() else np.random.default_rng(0).permutation(len(time))
        return cls(matrix, time, customer).only(order[np.diff(baskets.starts)[order] > 0])

    def __len__(self) -> int:
        return len(self.time)

    @property
    def items(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(np.diff(self.matrix.indptr))

    @cached_property
    def counts(self) -> Ints:
        """How many baskets hold each item."""
        return np.bincount(self.matrix.indices, minlength=self.items)

    @cached_property
    def age(self) -> Floats:
        """Each basket's age as a share of the time that the baskets span: 0 for the last, and 1 for the first."""
        return (self.time.max(initial=0) - self.time) / (np.ptp(self.time) or 1) if len(self) else self.time

    def items_of(self, basket: int) -> Ints:
        return np.asarray(self.matrix.indices[self.matrix.indptr[basket] : self.matrix.indptr[basket + 1]])

    def only(self, baskets: Ints) -> Self:
        return type(self)(self.matrix[baskets], self.time[baskets], self.customer[baskets])

    def without(self, items: Flags) -> Self:
        """The baskets without these items, bar those that then hold nothing."""
        kept = ~items[self.matrix.indices]
        starts = np.append(0, kept.cumsum())[self.matrix.indptr]
        matrix = sparse.csr_array((self.matrix.data[kept], self.matrix.indices[kept], starts), self.matrix.shape)
        return type(self)(matrix, self.time, self.customer).only(np.flatnonzero(np.diff(starts)))

    def by_size(self) -> Floats:
        """Each basket's weight by its size, so that giant baskets, which make most pairs, do not drown the rest."""
        return np.asarray(_SMALL_BASKET / np.maximum(self.sizes, _SMALL_BASKET), np.float64)

    def by_age(self, half_life: float) -> Floats:
        return np.asarray(_LASTING_SHARE + (1 - _LASTING_SHARE) * 0.5 ** (self.age / half_life), np.float64)

    def sums(self, weights: Floats) -> Floats:
        """For each item, the sum of the weights of the baskets that hold it."""
        return np.bincount(self.matrix.indices, np.repeat(weights, self.sizes), self.items).astype(np.float64)


def column_of(baskets: Baskets, role: str) -> "pd.Series | None":
    """The attribute that says who bought each basket (`customer`) or when (`time`), if the data set has one."""
    name = baskets.reading.get("columns", {}).get(role)
    return baskets.attributes[name] if name in baskets.attributes.columns else None


def has_customers(baskets: Baskets) -> bool:
    """Whether the data set says who bought its baskets, and when."""
    return all(column_of(baskets, role) is not None for role in ("customer", "time"))


def _times(column: "pd.Series | None", baskets: int) -> Floats:
    """The times as numbers from 0. A basket that has none counts as the oldest."""
    if column is None:
        return np.zeros(baskets)
    since = column - column.min()
    numbers = since / pd.Timedelta(days=1) if column.dtype.kind == "M" else since
    return np.asarray(numbers.astype(float).fillna(0), np.float64)
