"""What both recommenders need of a ranking: keeping its best few, and measuring it."""

import numpy as np

from lockedroom.arrays import Floats, Ints
from lockedroom.jit import step

TOP = 10
_DISCOUNT = 1 / np.log2(np.arange(2, TOP + 2))


def ndcg(ranking: Ints, wanted: Ints) -> float:
    """The normalised discounted cumulative gain of a ranking of up to ten, or NaN if nothing is wanted."""
    if not len(wanted):
        return np.nan
    hits = (ranking[:, None] == wanted).any(axis=1)
    return float(_DISCOUNT[: len(ranking)] @ hits / _DISCOUNT[: len(wanted)].sum())


def best_of(scores: Floats, limit: int) -> Ints:
    """The positions of the `limit` highest scores above 0, highest first. In a tie, the earlier comes first."""
    least = np.partition(scores, -limit)[-limit] if limit < len(scores) else 0
    found = np.flatnonzero(scores >= least if least > 0 else scores > 0)
    return found[np.argsort(-scores[found], kind="stable")[:limit]]


@step
def keep_if_among_best(best: Ints, size: int, target: int, merit: Floats) -> int:
    """Insert the target into `best[:size]`, which is sorted by falling merit, if it belongs. Returns the new size."""
    if size == len(best) and merit[target] <= merit[best[-1]]:
        return size
    place = min(size, len(best) - 1)
    while place and merit[best[place - 1]] < merit[target]:
        best[place] = best[place - 1]
        place -= 1
    best[place] = target
    return min(size + 1, len(best))
