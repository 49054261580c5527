"""Indexes held in flat arrays, which kernels can read and an edit can copy cheaply."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from lockedroom.arrays import Ints
from lockedroom.jit import step

Item = TypeVar("Item")
Key = TypeVar("Key")
NONE = -1


class Groups(NamedTuple):
    """Lists of numbers, such as each author's books: list `g` is `members[starts[g]:starts[g + 1]]`."""

    starts: Ints
    members: Ints


@step
def span(groups: Groups, group: int) -> slice:
    """The slice of `members` that holds a group. It is empty for NONE."""
    if group == NONE:
        return slice(0, 0)
    return slice(groups.starts[group], groups.starts[group + 1])


@step
def in_same_group(group: Ints, book: int, other: int) -> bool:
    """Whether two books have the same author or series, as `group` gives it for each book."""
    return bool((group[book] == group[other]) & (group[book] != NONE))


def members_of(groups: Groups, group: int) -> Ints:
    return groups.members[groups.starts[group] : groups.starts[group + 1]]


def numbered(keys: Iterable[str | None], numbers: dict[str, int]) -> list[int]:
    """Each key's number, or NONE for None. A new key is added to `numbers`."""
    return [NONE if key is None else numbers.setdefault(key, len(numbers)) for key in keys]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items by their keys, each list in the order given."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def starts_of(group: Ints, groups: int) -> Ints:
    """Where each group begins, once the entries are ordered by their `group`."""
    return np.append(0, np.bincount(group, minlength=groups).cumsum())


class Postings(NamedTuple):
    """An inverted index from texts to numbers, as two arrays sorted by hash.

    The hash is Python's own, which differs between processes, so the index is never saved.
    """

    hashes: Ints = np.zeros(0, np.int64)
    numbers: Ints = np.zeros(0, np.int32)

    def get(self, key: str | None) -> list[int]:
        """The numbers under this key, in rising order."""
        start = self.hashes.searchsorted(code := hash(key))
        if start == len(self.hashes) or self.hashes.item(start) != code:
            return []
        return sorted(self.numbers[start : self.hashes.searchsorted(code, "right")].tolist())

    def reindexed(self, items: Mapping[int, Item], keys: Callable[[Item], Iterable[str | None]]) -> "Postings":
        """Return a copy in which these numbers are listed only under their items' keys. Blank keys are skipped."""
        entries = [(hash(key), number) for number, item in items.items() for key in keys(item) if key]
        hashes, numbers = np.array(entries, np.int64).reshape(-1, 2).T
        return self.replaced(items, hashes, numbers)

    def replaced(self, dropped: Collection[int], hashes: Ints, numbers: Ints) -> "Postings":
        """A copy without the `dropped` numbers, and with these entries."""
        kept, order = ~np.isin(self.numbers, np.fromiter(dropped, np.int32)), np.argsort(hashes)
        old_hashes, old_numbers = self.hashes[kept], self.numbers[kept]
        places = old_hashes.searchsorted(hashes[order])
        return Postings(np.insert(old_hashes, places, hashes[order]), np.insert(old_numbers, places, numbers[order]))


def with_rows(array: np.ndarray, rows: Collection[int], values: object) -> np.ndarray:
    """A copy with these rows set, which grows to hold them."""
    places = np.fromiter(rows, np.int64)
    added = np.zeros((max(places.max(initial=-1) + 1 - len(array), 0), *array.shape[1:]), array.dtype)
    array = np.concatenate((array, added))
    array[places] = values
    return array


def with_items(items: list[Item], changes: Mapping[int, Item]) -> list[Item]:
    """A copy with these items set. New ones follow the last without a gap."""
    items = items.copy()
    for place in sorted(changes):
        items[place : place + 1] = [changes[place]]
    return items
