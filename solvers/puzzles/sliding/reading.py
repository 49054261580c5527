"""Boards as grids, or one to a line."""

import itertools
import math
from typing import Any

from runtime.errors import MalformedError
from runtime.text import Source
from solvers.puzzles.numbers import Line, blocks_in

_BLANKS = "_", "__", ".", "..", "-", "--", "x", "*"
_GOAL_LABELS = "goal", "target", "end", "final", "goal state"


def read_sliding(source: Source) -> list[dict[str, Any]]:
    """Grids with empty lines between, or square boards that end each line. One `goal:` serves all, or each has one."""
    boards: list[list[list[int]]] = []
    goals: list[Any] = []
    for block in _rejoined(blocks_in(source, _BLANKS)):
        if block[0].label in _GOAL_LABELS:
            goals += _boards(block) if block[0].values else [block[0].word]
        elif block[0].values:
            boards += _boards(block)
    if not boards or len(goals) not in (0, 1, len(boards)):
        counts = f"The file has {len(boards)} boards and {len(goals)} goals."
        raise MalformedError(f"{counts} Give one goal for all the boards, or one for each.", code="bad_line")
    if not goals:
        return [{"tiles": tiles} for tiles in boards]
    return [{"tiles": tiles, "goal": goal} for tiles, goal in zip(boards, itertools.cycle(goals))]


def _rejoined(blocks: list[list[Line]]) -> list[list[Line]]:
    """An empty line ends a grid only if what follows repeats one of its numbers."""
    joined: list[list[Line]] = []
    tiles: set[int] = set()
    for block in blocks:
        more = {tile for line in block for tile in line.values}
        if joined and tiles and not block[0].label and not tiles & more:
            joined[-1] += block
            tiles |= more
        else:
            joined.append(block)
            tiles = more
    return joined


def _boards(block: list[Line]) -> list[list[list[int]]]:
    squares = [_square_ending(line.values) for line in block]
    if len(block) > 1 and _is_whole([tile for line in block for tile in line.values]):
        return [[line.values for line in block]]
    if all(
        _is_whole(line.values) and len(line.values) != len(square) ** 2
        for line, square in zip(block, squares, strict=True)
    ):
        raise MalformedError(
            f"Line {block[0].number}: {len(block[0].values)} tiles make no square. "
            "Write a row to a line, or part the rows with /.",
            code="bad_line",
        )
    if all(squares):
        return squares
    if 2 * sum(map(bool, squares)) >= len(block) > 1:
        line = block[squares.index([])]
        raise MalformedError(
            f"Line {line.number} does not end in a square board, with each number once.", code="bad_line"
        )
    return [_with_blank([line.values for line in block])]


def _with_blank(rows: list[list[int]]) -> list[list[int]]:
    """Where the blank was left out at the end of a row. Any other fault is the solver's to name."""
    width = max(map(len, rows))
    filled = [row + [0] * (width - len(row)) for row in rows]
    return filled if _is_whole([tile for row in filled for tile in row]) else rows


def _square_ending(values: list[int]) -> list[list[int]]:
    side = math.isqrt(len(values))
    tiles = values[-side * side :]
    return [tiles[row * side : (row + 1) * side] for row in range(side)] if side > 1 and _is_whole(tiles) else []


def _is_whole(tiles: list[int]) -> bool:
    return sorted(tiles) == list(range(len(tiles)))
