"""The first k itemsets, without listing all that tie with the last."""

from dataclasses import replace

import numpy as np

from mining.itemsets.result import Listing
from mining.itemsets.search import Found, Search, count, longest_basket, mine
from mining.itemsets.thresholds import highest_with
from mining.itemsets.tree import joined


def threshold_for(search: Search, rows: int, top: int) -> int:
    """The highest count, from the search's own up to `top`, that gives this many rows."""
    return highest_with(lambda at: count(replace(search, min_count=at), rows - 1) is None, search.min_count, top)


def first_rows(search: Search, top_k: int, max_rows: int) -> tuple[Found, bool] | None:
    """The first itemsets, and whether the next one has the same count. None if too many had to be looked at.

    Unless they are maximal, there must be fewer than `top_k` above the search's threshold.
    """
    found = mine(search, max_rows) if search.kind == "maximal" else _through_shortest_ties(search, top_k, max_rows)
    return None if found is None else Listing(found).first(top_k)


def _through_shortest_ties(search: Search, top_k: int, max_rows: int) -> Found | None:
    """Everything above the threshold, and of those at it, the shortest that bring the rows past `top_k`.

    Thirty equal baskets of fifty items make 2^50 ties.
    """
    if (everything := mine(search, min(10 * top_k + 10_000, max_rows))) is not None:
        return everything
    above = mine(replace(search, min_count=search.min_count + 1), top_k)
    assert above is not None
    longest = min(longest_basket(search), search.max_length or search.baskets.shape[1])
    length = 0
    while True:
        length += 1
        if (short := mine(replace(search, max_length=length), max_rows)) is None:
            return None
        tied = short.listed()[short.tree.counts[short.listed()] == search.min_count]
        if above.size + len(tied) > top_k or length >= longest:
            return Found(joined(above.tree, short.tree), np.concatenate([above.listed(), tied + len(above.tree.item)]))
