"""What `Rules.apply` returns."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from lockedroom.arrays import Ints
from lockedroom.errors import TooLargeError
from mining.results import Result


class AppliedRules(Result):
    """A row for each basket and suggested item, with the best rule's columns. The baskets keep their order."""

    def __init__(
        self,
        ids: pa.Array,
        names: pa.Array,
        found: Ints,
        rules: Callable[[Ints], pa.RecordBatch],
        warnings: Sequence[str],
    ) -> None:
        """Hold the rows (basket, item, rule) that were `found`. `rules` gives the columns of some rules."""
        super().__init__({"baskets": len(ids)}, warnings)
        self._ids, self._names, self._found, self._rules = ids, names, found, rules

    def __len__(self) -> int:
        return len(self._found)

    def _batch(self, start: int, end: int) -> pa.RecordBatch:
        baskets, items, rules = self._found[start:end].T
        ranks = np.arange(start, start + len(baskets)) - np.searchsorted(self._found[:, 0], baskets) + 1
        distinct, which = np.unique(rules, return_inverse=True)
        columns = self._rules(distinct).take(which)
        own = [self._ids.take(baskets), ranks.astype(np.int32), self._names.take(items)]
        return pa.record_batch([*own, *columns.columns], ["basket", "rank", "item", *columns.column_names])


def gathered(blocks: Iterable[Ints], max_rows: int) -> Ints:
    """Join blocks of rows, and refuse more than `max_rows` as soon as they are passed."""
    kept: list[Ints] = [np.empty((0, 3), np.int32)]
    rows = 0
    for block in blocks:
        if (rows := rows + len(block)) > max_rows:
            raise TooLargeError(
                f"There are more than {max_rows:,} suggestions (max_rows). Lower limit.", code="too_many_rows"
            )
        kept.append(block)
    return np.asfortranarray(np.concatenate(kept))
