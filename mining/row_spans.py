"""Picks some lists out of many that lie end to end in one array."""

import numpy as np

from lockedroom.arrays import Ints


def spans_of(starts: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """The rows of these lists, one list after another, and each list's size. List `n` is `starts[n]:starts[n + 1]`."""
    sizes = starts[lists + 1] - starts[lists]
    return np.repeat(starts[lists + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum()), sizes
