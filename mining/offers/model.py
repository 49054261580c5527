"""The fitted model of a data set, and its file, which holds plain arrays in a zip and no pickle."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.errors import MalformedError
from mining.array_file import read_arrays, write_arrays

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Weighing:
    """How rules are weighed. Each data set gets its own constants, chosen on its last baskets."""

    half_life: float = 1 / 12  # of a basket's weight, as a share of the time that the baskets span
    shrink: float = 1  # baskets of average content, which are added to those that hold an item
    name_boost: float = 1.5  # what a rule gains if its two items are named and coded alike


class ItemRules(NamedTuple):
    """Weighted rules from one item to another. Those from item `i` are the rows `starts[i]:starts[i + 1]`."""

    starts: Ints
    target: Ints
    weight: Floats
    together: Ints  # baskets that hold both

    def with_min_count(self, least: int) -> "ItemRules":
        kept = np.flatnonzero(self.together >= least)
        return ItemRules(kept.searchsorted(self.starts), self.target[kept], self.weight[kept], self.together[kept])


class ItemStats(NamedTuple):
    """What is known of each item."""

    baskets: Ints  # that hold it
    is_fee: Flags
    popularity: Floats  # its score when nothing is known of the basket
    doubt: Floats  # the share of `popularity` that it adds to other items' scores, which is high if it is rare


class Habits(NamedTuple):
    """What each customer has bought. Those of customer `c` are the rows `starts[c]:starts[c + 1]`, by item."""

    starts: Ints
    item: Ints
    baskets: Ints  # of theirs that hold it
    first: Floats  # the time of the first of those
    last: Floats
    taste: Floats  # its share of what the customer buys, lately
    chance: Floats  # that it is in their next basket


class Novelty(NamedTuple):
    """The odds that a customer next buys an item that is new to them: a product of three factors."""

    of_customer: Floats
    of_item: Floats
    of_rules: Floats  # one number: an exponent on how far the rules speak for the item


@dataclass(frozen=True)
class Labels:
    """What the numbers of items and customers stand for."""

    items: list[str]
    codes: list[str] | None
    customers: list[str]  # none, unless the data set has customers and times
    baskets: int
    end: float  # the time of the last basket
    unit: str | None  # of times: `date` for dates in days, a word such as `week`, or None if it is unknown


@dataclass(frozen=True)
class OfferModel:
    """All that is fitted from a data set."""

    labels: Labels
    weighing: Weighing
    stats: ItemStats
    likely: ItemRules
    distinctive: ItemRules
    habits: Habits
    novelty: Novelty

    def with_min_count(self, least: int) -> Self:
        """The model without the rules and the best sellers that rest on fewer baskets."""
        stats = self.stats._replace(popularity=self.stats.popularity * (self.stats.baskets >= least))
        likely, distinctive = (rules.with_min_count(least) for rules in (self.likely, self.distinctive))
        return replace(self, stats=stats, likely=likely, distinctive=distinctive)

    def save(self, path: Path) -> None:
        header = {"format": FORMAT_VERSION, "labels": vars(self.labels), "weighing": asdict(self.weighing)}
        write_arrays(path, header, {name: getattr(self, name) for name in _PARTS})

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = read_arrays(path, FORMAT_VERSION)
        try:
            parts = {
                name: kind(*(arrays[f"{name}.{field}"] for field in kind._fields)) for name, kind in _PARTS.items()
            }
            return cls(Labels(**header["labels"]), Weighing(**header["weighing"]), **parts)
        except KeyError:
            raise MalformedError(f"{path} holds no recommender of items.") from None


_PARTS: dict[str, Any] = {
    "stats": ItemStats,
    "likely": ItemRules,
    "distinctive": ItemRules,
    "habits": Habits,
    "novelty": Novelty,
}
