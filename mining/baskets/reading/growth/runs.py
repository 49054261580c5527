"""Finds the run of rows that two files share, from the rows' fingerprints in their order."""

import numpy as np
import pandas as pd

from lockedroom.arrays import Flags
from mining.baskets.reading.ledger import ODD, Prints

TELLING_ROWS = 3  # so many different rows in one order are no accident
_TELLING_CHANCE = 0.001


def seam(old: Prints, new: Prints) -> int:
    """Return the most rows with which `old` ends and `new` begins."""
    size = min(len(old), len(new))
    tail, head = old[len(old) - size :], new[:size]
    powers = np.cumprod(np.full(size, ODD))
    # Polynomial hashes of every end and every beginning, brought to the same powers.
    ends = np.cumsum((tail * powers)[::-1]) * ODD
    beginnings = np.cumsum(head * powers) * powers[::-1]
    lengths = np.flatnonzero(ends == beginnings)[::-1] + 1
    return next((int(rows) for rows in lengths if np.array_equal(tail[-rows:], head[:rows])), 0)


def shared_run(old: Prints, new: Prints) -> tuple[Flags, int]:
    """Mark the new rows that are a run of the old ones. Also count those that may be, or may only look the same.

    A run lies at the end of one file and the beginning of the other, or is one of the files in full.
    """
    run = np.zeros(len(new), bool)
    if len(old) > 1 and (start := _place(old, new)) >= 0:
        run[start : start + len(old)] = True
        return run, 0
    first, last = seam(old, new), seam(new, old)
    if _is_telling(old, new[:first], places=1):
        run[:first] = True
    elif _place(new, old) >= 0 and _is_telling(old, new, places=len(old)):
        run[:] = True
    elif _is_telling(old, new[len(new) - last :], places=1):  # the newest come first
        run[len(new) - last :] = True
    return run, 0 if run.any() else first


def among(old: Prints, new: Prints) -> Flags:
    """Mark the new rows that are among the old ones, each no more often than it is there."""
    codes, distinct = pd.factorize(new)
    found = pd.Index(distinct).get_indexer(old)
    counts = np.bincount(found[found >= 0], minlength=len(distinct))
    return np.asarray(pd.Series(codes).groupby(codes).cumcount().to_numpy() < counts[codes])


def _place(part: Prints, whole: Prints) -> int:
    return whole.tobytes().find(part.tobytes()) // whole.itemsize


def _is_telling(old: Prints, run: Prints, places: int) -> bool:
    """Whether a run is unlikely to stand at one of so many places by chance."""
    distinct = pd.unique(run)
    if len(distinct) >= TELLING_ROWS:
        return True
    shares = [np.mean(old == row) for row in distinct]
    return bool(shares) and bool(places * np.prod(shares) < _TELLING_CHANCE)
