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
        self._sales, self._variety = model.stats.baskets, np.diff(model.habits.starts)
        names = [labels.items, labels.codes] if labels.codes else [labels.items]
        self._items = _Index(names, np.where(model.stats.is_fee, 0, self._sales))
        self._customers = _Index([labels.customers], self._variety[: len(labels.customers)])

    def find(self, typed: str, limit: int) -> FoundNames:
        """Up to `limit` items, and as many customers, with words that begin as those typed. Fees come last.

        If there are none, the typed words may stand anywhere within theirs.
        """
        phrase = _words(typed)
        words = list(dict.fromkeys(phrase.split())) or typed.split()
        found = self._having([f" {word}" for word in words], phrase, limit)
        return found if found["items"] or found["customers"] else self._having(words, phrase, limit)

    def _having(self, parts: list[str], phrase: str, limit: int) -> FoundNames:
        names, customers = self._labels.items, self._labels.customers
        codes = self._labels.codes or names
        return {
            "items": [
                {"item": names[number], "code": codes[number], "count": self._sales.item(number), "exact": exact}
                for number, exact in self._items.find(parts, phrase, limit)
            ],
            "customers": [
                {"customer": customers[number], "items": self._variety.item(number), "exact": exact}
                for number, exact in self._customers.find(parts, phrase, limit)
            ],
        }


class _Index:
    """Things in order of weight, each as one text with a tab on both sides of each of its names."""

    def __init__(self, names: Sequence[Sequence[str]], weights: Ints) -> None:
        self._numbers = np.argsort(-weights, kind="stable")
        self._texts = ["".join(f"\t{_words(each[at])}" for each in names) + "\t" for at in self._numbers.tolist()]

    def find(self, parts: list[str], phrase: str, limit: int) -> list[tuple[int, bool]]:
        """The numbers of the first things that have all the parts, and whether the phrase is a whole name of each."""
        texts, whole = self._texts, f"\t{phrase}\t"
        found: Sequence[int] = range(len(texts))
        for part in parts:
            found = [at for at in found if part in texts[at]]
        exact = [at for at in found if whole in texts[at]][:limit] if parts else []
        best = [*exact, *(at for at in found[:limit] if at not in exact)]
        return [(self._numbers.item(at), at in exact) for at in best[:limit]]


def _words(text: str) -> str:
    """The words, each after a space, without case, accents or punctuation."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return " " + _BETWEEN_WORDS.sub(" ", plain).strip()
