"""Walks a path by the plain rules. Its cost is infinite if a step is not allowed."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise


def graph_cost(edges: Iterable[tuple[str, str, float]], directed: bool, path: Sequence[str]) -> float:
    steps, nodes = dict.fromkeys(pairwise(path), math.inf), set(path)
    for source, target, weight in edges:
        if source in nodes:
            for step in [(source, target)] if directed else [(source, target), (target, source)]:
                if step in steps:
                    steps[step] = min(steps[step], weight)
    return math.fsum(steps[step] for step in pairwise(path))


def maze_cost(
    maze: list[str], legend: Mapping[str, float | None], diagonals: bool, path: Sequence[Sequence[int]]
) -> float:
    width = max(map(len, maze))

    def cost(row: int, column: int) -> float:
        is_inside = 0 <= row < len(maze) and 0 <= column < width
        own = legend[maze[row][column : column + 1] or " "] if is_inside else None
        return math.inf if own is None else own

    steps = []
    for (row, column), (next_row, next_column) in pairwise(path):
        length = math.hypot(next_row - row, next_column - column)
        if not 1 <= length <= (1.5 if diagonals else 1) or math.inf in (cost(row, next_column), cost(next_row, column)):
            return math.inf
        steps.append(length * cost(next_row, next_column))
    return math.fsum(steps)
