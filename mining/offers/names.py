"""Describes items by their names and codes, since a range's items are named alike and bought together."""

import re
from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Floats, Ints
from mining.baskets.construction import starts_of
from mining.baskets.data import Baskets

_WORD = re.compile(r"\w+")
_CODE = re.compile(r"(\S{3,}\d)[^\s\d]*")  # without the letters of a colour or a size at its end


class Names(NamedTuple):
    """Each item's words, as a vector of length 1 in which a rare word weighs more (TF-IDF)."""

    starts: Ints
    word: Ints
    weight: Floats

    @classmethod
    def of(cls, baskets: Baskets) -> "Names":
        numbers: dict[str, int] = {}
        described = map(_words, baskets.items, baskets.codes or baskets.items)
        own = [[numbers.setdefault(word, len(numbers)) for word in words] for words in described]
        sizes, word = np.array(list(map(len, own)), int), np.array([each for words in own for each in words], np.int32)
        item, weight = np.repeat(np.arange(len(own)), sizes), 1 + np.log(len(own) / np.bincount(word)[word])
        return cls(starts_of(sizes), word, weight / np.sqrt(np.bincount(item, weight**2))[item])


def _words(name: str, code: str) -> list[str]:
    """The words of the name, and the beginnings of the code: `85099B` has `85099`, `8509` and `850`."""
    stem = found[1] if (found := _CODE.fullmatch(code)) else ""
    stems = [f"#{stem[: len(stem) - cut]}" for cut in range(3) if len(stem) - cut >= 3]
    return list(dict.fromkeys([*_WORD.findall(name.casefold()), *stems]))
