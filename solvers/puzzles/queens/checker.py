"""The rules of the queens puzzle."""

from collections.abc import Iterable, Sequence


def is_placement(n: int, columns: Sequence[int], given: Iterable[tuple[int, int]] = ()) -> bool:
    return (
        sorted(columns) == list(range(n))
        and len({row + column for row, column in enumerate(columns)}) == n
        and len({row - column for row, column in enumerate(columns)}) == n
        and all(columns[row] == column for row, column in given)
    )
