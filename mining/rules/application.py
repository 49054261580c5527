"""Finds, for each basket, the best rule that leads to each item that it lacks.

The rules are tried best first on a block of baskets at a time. Each item has a bit for each basket of the block, and a
*summary* with a bit for each of those words that is not zero, so most rules are dismissed without reading a word.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lockedroom import budget
from lockedroom.arrays import Ints
from lockedroom.bits import trailing_zeros
from lockedroom.budget import must_stop
from lockedroom.jit import kernel, step
from lockedroom.threads import stream_in_threads
from mining.itemsets.tree import ItemLists

_WORDS = 64
_BLOCK = 64 * _WORDS  # baskets


class _BasketSets(NamedTuple):
    """A set of the block's baskets in each row of `words`."""

    words: Ints
    summaries: Ints


def suggestions(
    baskets: sparse.csr_array, antecedents: ItemLists, consequents: ItemLists, limit: int | None, threads: int | None
) -> Iterator[Ints]:
    """Yield blocks of rows (basket, item, rule), by basket and then by rule. The rules are given best first."""
    running, items = budget.current(), baskets.shape[1]
    suggestible = np.count_nonzero(np.bincount(consequents.items))
    most = min(limit or suggestible, suggestible)

    def in_block(first: int) -> Ints:
        block = baskets[first : first + _BLOCK]
        size = block.shape[0]
        held = _words_of(block.indices, np.repeat(np.arange(size), np.diff(block.indptr)), items)
        with_room = _words_of(np.zeros(size, int), np.arange(size), 1)
        sets, found = (_sets(held), _sets(~held), _sets(with_room)), np.empty((size * most, 3), np.int32)
        found = found[: _suggest(antecedents, consequents, *sets, np.full(size, most), found, running.signals)]
        found[:, 0] += first
        return found[np.argsort(found[:, 0], kind="stable")]

    running.begin("applying rules", baskets.shape[0])
    for rows in stream_in_threads(in_block, range(0, baskets.shape[0], _BLOCK), threads):
        running.check()
        running.advance(_BLOCK)
        yield rows


def _words_of(rows: Ints, baskets: Ints, height: int) -> Ints:
    words = np.zeros((height, _WORDS), np.int64)
    np.bitwise_or.at(words, (rows, baskets >> 6), 1 << (baskets & 63))
    return words


def _sets(words: Ints) -> _BasketSets:
    return _BasketSets(words, np.packbits(words != 0, axis=1, bitorder="little").view("<i8").ravel())


@kernel
def _suggest(
    antecedents: ItemLists,
    consequents: ItemLists,
    holding: _BasketSets,
    lacking: _BasketSets,
    with_room: _BasketSets,
    room: Ints,
    found: Ints,
    signals: Ints,
) -> int:
    """Fill `found`, and return its number of rows. A basket that is offered an item no longer counts as lacking it."""
    size = 0
    for rule in range(len(antecedents.starts) - 1):
        if not with_room.summaries[0] or must_stop(signals):
            break
        start, end = antecedents.starts[rule], antecedents.starts[rule + 1]
        for place in range(consequents.starts[rule], consequents.starts[rule + 1]):
            item = consequents.items[place]
            summary = with_room.summaries[0] & lacking.summaries[item]
            for at in range(start, end):
                summary &= holding.summaries[antecedents.items[at]]
            while summary:
                word = trailing_zeros(summary)
                summary &= summary - 1
                bits = with_room.words[0, word] & lacking.words[item, word]
                for at in range(start, end):
                    bits &= holding.words[antecedents.items[at], word]
                while bits:
                    basket = 64 * word + trailing_zeros(bits)
                    bits &= bits - 1
                    found[size, 0], found[size, 1], found[size, 2] = basket, item, rule
                    size += 1
                    _remove(lacking, item, basket)
                    room[basket] -= 1
                    if not room[basket]:
                        _remove(with_room, 0, basket)
    return size


@step
def _remove(sets: _BasketSets, row: int, basket: int) -> None:
    word = basket >> 6
    sets.words[row, word] &= ~(1 << (basket & 63))
    if not sets.words[row, word]:
        sets.summaries[row] &= ~(1 << word)
