"""Finds a model's products and customers by a few letters of their names, as someone types."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from lockedroom.arrays import Ints
from mining.offers.model import OfferModel

_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~]+")

Exact = Annotated[bool, Field(description="Whether `q` is its whole name or code.")]


class FoundItem(TypedDict):
    """An item, and the number of baskets that hold it."""

    item: str
    code: str
    count: int
    exact: Exact


class FoundCustomer(TypedDict):
    """A customer, and the number of different items that they have bought."""

    customer: str
    items: int
    exact: Exact


class FoundNames(TypedDict):
    """Whole names and codes come first, and then the most sold items and the customers who bought the most."""

    items: list[FoundItem]
    customers: list[FoundCustomer]


class NameFinder:
    """Searches the names of one model. Any number of threads may ask at once."""

    def __init__(self, model: OfferModel) -> None:
        self._labels = labels = model.labels
        self._sales, self._variety = model.stats.count, np.diff(model.habits.starts)
        names = [labels.items, labels.codes] if labels.codes else [labels.items]
        self._items = _Index(names, np.where(model.stats.is_fee, 0, self._sales))
        self._customers = _Index([labels.customers], self._variety[: len(labels.customers)])

    def find(self, typed: str, limit: int) -> FoundNames:
        """Up to `limit` items and as many customers that have every typed word. Fees come last."""
        names, customers = self._labels.items, self._labels.customers
        codes = self._labels.codes or names
        return {
            "items": [
                {"item": names[number], "code": codes[number], "count": self._sales.item(number), "exact": exact}
                for number, exact in self._items.find(typed, limit)
            ],
            "customers": [
                {"customer": customers[number], "items": self._variety.item(number), "exact": exact}
                for number, exact in self._customers.find(typed, limit)
            ],
        }


class _Index:
    """Things in order of weight, each as one text with a tab on both sides of each of its names."""

    def __init__(self, names: Sequence[Sequence[str]], weights: Ints) -> None:
        self._numbers = np.argsort(-weights, kind="stable")
        self._texts = ["".join(f"\t{_words(each[at])}" for each in names) + "\t" for at in self._numbers.tolist()]

    def find(self, typed: str, limit: int) -> list[tuple[int, bool]]:
        """The best things' numbers, and whether each has that very name. Only if no words begin so, any part counts."""
        phrase, texts = _words(typed), self._texts
        if typed.strip() and not phrase.strip():
            return []
        words = dict.fromkeys(phrase.split())
        inside = self._having(list(words), range(len(texts)))
        found = self._having([f" {word}" for word in words], inside) or inside
        exact = self._having([f"\t{phrase}\t"], found) if words else []
        return [(self._numbers.item(at), at in exact) for at in dict.fromkeys([*exact[:limit], *found[:limit]])][:limit]

    def _having(self, parts: list[str], places: Sequence[int]) -> Sequence[int]:
        texts = self._texts
        for part in parts:
            places = [at for at in places if part in texts[at]]
        return places


def _words(text: str) -> str:
    """The words, each after a space, without case, accents or punctuation."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return " " + _BETWEEN_WORDS.sub(" ", plain).strip()
