"""Fits the rules "baskets with this item hold that one too", and keeps each item's best."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lockedroom import budget
from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.jit import kernel, step
from mining.offers.model import ItemRules, ItemStats, Weighing
from mining.offers.names import Names
from mining.offers.purchases import Purchases
from mining.top_n import keep_if_among_best

LIKELY_RULES = 200  # that an item keeps
DISTINCTIVE_RULES = 50

_GIANT = 5000  # items in a basket
_FEW_BASKETS = 10  # a distinctive rule that rests on these has half of its weight


class Rows(NamedTuple):
    """The rows of a sparse matrix: row `r` has entries in the columns `members[starts[r]:starts[r + 1]]`."""

    starts: Ints
    members: Ints

    @classmethod
    def of(cls, matrix: sparse.csr_array | sparse.csc_array) -> "Rows":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))


class _Weights(NamedTuple):
    """A rule's weight is the sum of its baskets' weights, times those of its two items."""

    of_basket: Floats
    of_source: Floats
    of_target: Floats
    name_boost: float
    min_count: int
    share: Floats  # of the baskets that hold each item, for distinctive rules; or else zeros


class _Room(NamedTuple):
    """Room for one item's rules: their figures by target, the targets `met`, and its name by word."""

    weight: Floats
    together: Ints
    met: Ints
    best: Ints
    name: Floats


class RuleFitter:
    """Fits rules to one set of baskets, as often as a search for constants asks."""

    def __init__(self, purchases: Purchases, names: Names) -> None:
        self.purchases, self._names = purchases, names
        self._by_basket, self._by_item = Rows.of(purchases.matrix), Rows.of(purchases.matrix.tocsc())
        # What is in one basket only is no pattern, and would show that basket to whoever asks; unless all items are.
        self._min_count = 2 if purchases.counts.max(initial=0) > 1 else 1

    @property
    def nbytes(self) -> int:
        matrix, purchases = self.purchases.matrix, self.purchases
        held = matrix.data, matrix.indices, matrix.indptr, purchases.time, purchases.customer, purchases.age
        return sum(each.nbytes for each in (*held, *self._names, *self._by_basket, *self._by_item))

    def stats(self, weighing: Weighing, is_fee: Flags) -> ItemStats:
        weights, held = self._weighed(weighing)
        popularity, doubt = held / (weights.sum() or 1), weighing.shrink / (held + weighing.shrink)
        return ItemStats(self.purchases.counts, is_fee, popularity, doubt)

    def likely(self, weighing: Weighing, sources: Ints | None = None) -> ItemRules:
        """Rules that are weighed by their shrunk confidence, from all items or from the `sources`."""
        weights, held = self._weighed(weighing)
        boost, ones, zeros = float(weighing.name_boost), np.ones(len(held)), np.zeros(len(held))
        known = _Weights(weights, 1 / (held + weighing.shrink), ones, boost, self._min_count, zeros)
        return self._fitted(known, LIKELY_RULES, sources)

    def distinctive(self, weighing: Weighing) -> ItemRules:
        """Rules that are weighed by the cosine of their items, as far as those meet more often than by chance."""
        weights = self.purchases.by_size()
        scale, share = 1 / np.sqrt(self.purchases.sums(weights) + 1), self.purchases.counts / (len(weights) or 1)
        known = _Weights(weights, scale, scale, float(weighing.name_boost), self._min_count, share)
        return self._fitted(known, DISTINCTIVE_RULES, None)

    def _weighed(self, weighing: Weighing) -> tuple[Floats, Floats]:
        """Each basket's weight, and each item's sum of those."""
        weights = self.purchases.by_size() * self.purchases.by_age(weighing.half_life)
        return weights, self.purchases.sums(weights)

    def _fitted(self, weights: _Weights, most: int, sources: Ints | None) -> ItemRules:
        purchases, items, running = self.purchases, self.purchases.items, budget.current()
        quota = np.minimum(purchases.sums(purchases.sizes - 1.0) // self._min_count, most).astype(np.int64)
        if sources is not None:
            quota *= np.isin(np.arange(items), sources)
        (target, together), weight = np.empty((2, quota.sum()), np.int32), np.empty(quota.sum(), np.float32)
        rules = ItemRules(np.zeros(items + 1, np.int64), target, weight, together)
        words = np.zeros(self._names.word.max(initial=0) + 1)
        counts, met = np.zeros((2, items), np.int32)
        room = _Room(np.zeros(items), counts, met, np.zeros(most, np.int32), words)
        _choose_rules(self._by_basket, self._by_item, self._names, weights, quota, room, rules, running.signals)
        running.check()
        size = rules.starts[-1]
        return ItemRules(rules.starts, target[:size].copy(), weight[:size].copy(), together[:size].copy())


@kernel
def _choose_rules(
    by_basket: Rows,
    by_item: Rows,
    names: Names,
    weights: _Weights,
    quota: Ints,
    room: _Room,
    rules: ItemRules,
    signals: Ints,
) -> None:
    """Keep each item's best rules, as many as its quota."""
    for item, most in enumerate(quota):
        found = 0
        met = _count_partners(by_basket, by_item, item, weights.of_basket, room) if most else 0
        _spread_name(names, item, room.name, 1.0)
        for target in room.met[:met]:
            if room.together[target] >= weights.min_count and target != item:
                _weigh(by_item, names, weights, item, target, room)
                if room.weight[target] > 0:
                    found = keep_if_among_best(room.best[:most], found, target, room.weight)
        rules.starts[item + 1] = rules.starts[item] + found
        for rank in range(found):
            rule, target = rules.starts[item] + rank, room.best[rank]
            rules.target[rule], rules.together[rule] = target, room.together[target]
            rules.weight[rule] = room.weight[target]
        _spread_name(names, item, room.name, 0.0)
        for target in room.met[:met]:
            room.weight[target] = room.together[target] = 0
        if budget.must_stop(signals):
            break


@step
def _count_partners(by_basket: Rows, by_item: Rows, item: int, of_basket: Floats, room: _Room) -> int:
    """Count and weigh the baskets that hold the item with each other one. Returns how many others it has met."""
    met, baskets = 0, by_item.members[by_item.starts[item] : by_item.starts[item + 1]]
    # A rule needs a second basket, so in one giant it is enough to look up the items that the others hold.
    giant, size = -1, _GIANT
    for basket in baskets:
        if by_basket.starts[basket + 1] - by_basket.starts[basket] > size:
            giant, size = basket, by_basket.starts[basket + 1] - by_basket.starts[basket]
    for basket in baskets:
        if basket != giant:
            for other in by_basket.members[by_basket.starts[basket] : by_basket.starts[basket + 1]]:
                if not room.together[other]:
                    room.met[met] = other
                    met += 1
                room.together[other] += 1
                room.weight[other] += of_basket[basket]
    if giant >= 0:
        for other in room.met[:met]:
            if _holds(by_item, other, giant):
                room.together[other] += 1
                room.weight[other] += of_basket[giant]
    return met


@step
def _holds(rows: Rows, row: int, member: int) -> bool:
    low, high = rows.starts[row], rows.starts[row + 1] - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows.members[middle] < member else (low, middle)
    return bool(rows.members[low] == member)


@step
def _spread_name(names: Names, item: int, by_word: Floats, factor: float) -> None:
    for entry in range(names.starts[item], names.starts[item + 1]):
        by_word[names.word[entry]] = factor * names.weight[entry]


@step
def _weigh(by_item: Rows, names: Names, weights: _Weights, item: int, target: int, room: _Room) -> None:
    """Turn the sum of a rule's baskets into its weight."""
    likeness = 0.0
    for entry in range(names.starts[target], names.starts[target + 1]):
        likeness += room.name[names.word[entry]] * names.weight[entry]
    room.weight[target] *= weights.of_source[item] * weights.of_target[target] * (1 + weights.name_boost * likeness)
    if weights.share[target]:
        count, by_chance = (
            room.together[target],
            (by_item.starts[item + 1] - by_item.starts[item]) * weights.share[target],
        )
        room.weight[target] *= (count - by_chance) / (count + _FEW_BASKETS)
