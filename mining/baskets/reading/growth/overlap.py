"""Decides which of a file's lines a data set has already, which correct it, and which are new."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lockedroom.arrays import Flags, Ints
from mining.baskets.reading.growth.merging import Lines
from mining.baskets.reading.growth.runs import among, seam, shared_run
from mining.baskets.reading.ledger import Prints


class Overlap(NamedTuple):
    """What becomes of the lines."""

    known: Flags  # the file's lines that the data set has
    correcting: Flags  # the file's lines that take the place of stored ones


def in_baskets(stored: Lines, old: Prints, lines: Lines, new: Prints, bought: Flags, last: int | None) -> Overlap:
    """Compare lines that belong to baskets. `last` is the basket with which the old file ended, and that may go on.

    A basket that comes again with another amount of an item is corrected. `bought` marks the lines that count.
    """
    known, joint = among(old, new), seam(old, new)
    records, count = lines.records, int(max(lines.records.max(initial=0), stored.records.max(initial=0))) + 1

    def each_record(chosen: Ints) -> Ints:
        return np.bincount(chosen, minlength=count)

    after = np.arange(len(new)) >= joint
    is_held = np.isin(lines.pairs, stored.pairs)
    sizes = each_record(stored.records)
    is_whole = each_record(pd.unique(lines.pairs[is_held & after & bought]) >> 32) == sizes
    comes_again = (each_record(records[known & after]) > 0) | (is_whole & stand_together(records))
    comes_again[records[:joint]] = False
    if last is not None and joint < len(new):
        # The basket in which the old file was cut may well have the same line twice, or the same item.
        cut = records[joint]
        goes_on = records[joint - 1] == cut if joint else cut == last and not known.all()
        if goes_on and not (is_whole[cut] and sizes[cut] > 1) and not (known & after & (records != cut)).any():
            known, comes_again[cut] = ~after, False
    changed = lines.pairs[~known & bought & is_held & comes_again[records]]
    return Overlap(known, np.isin(lines.pairs, changed) & bought)


def in_accounts(old: Prints, new: Prints, *, are_stamped: bool) -> Overlap:
    """Compare the sales of shops or customers. Without a time, only a whole run of equal lines is the same sales."""
    known = among(old, new)
    if not are_stamped and known.sum() < len(old):
        known = shared_run(old, new)[0]
    return Overlap(known, np.zeros(len(new), bool))


def stand_together(records: Ints) -> bool:
    """Whether each record's lines follow one another."""
    return bool(np.count_nonzero(np.diff(records)) + 1 == len(pd.unique(records)))
