"""Says why a puzzle has no solution, in terms that a person can check."""

import numpy as np
from pydantic import BaseModel, Field

from solvers.puzzles.sudoku.cover import cover_of
from solvers.puzzles.sudoku.notation import Puzzle
from solvers.puzzles.sudoku.shape import UNIT_KINDS

_NAMED_CLASHES = 3


class SudokuClash(BaseModel):
    """A symbol that is given more than once in a row, a column or a box."""

    symbol: str
    unit: str = Field(description="Such as `row 1`. Boxes are numbered in reading order.")
    cells: list[tuple[int, int]] = Field(description="Each is a row and a column, counted from 0.")

    def __str__(self) -> str:
        places = " and ".join(f"r{row + 1}c{column + 1}" for row, column in self.cells)
        return f"{self.unit} has {self.symbol} at {places}"


def faults_of(puzzle: Puzzle) -> tuple[str, list[SudokuClash]]:
    """The reason, and any clashes."""
    cover, size = cover_of(puzzle.shape), puzzle.shape.size
    is_given = (puzzle.cells[:, None] == np.arange(1, size + 1)).ravel()
    given = is_given[cover.options].sum(axis=1)
    clashes = []
    for need in np.flatnonzero(given > 1).tolist():
        cells = [option // size for option in cover.options[need].tolist() if is_given[option]]
        places = [divmod(cell, size) for cell in cells]
        clashes.append(SudokuClash(symbol=puzzle.symbols[need % size], unit=_unit(need, size), cells=places))
    if clashes:
        more = [f"and {len(clashes) - _NAMED_CLASHES} more"] * (len(clashes) > _NAMED_CLASHES)
        return f"Clues clash: {'; '.join([*map(str, clashes[:_NAMED_CLASHES]), *more])}.", clashes
    is_possible = is_given | ~given[cover.needs].any(axis=1)
    unmet = np.flatnonzero(~is_possible[cover.options].any(axis=1)).tolist()
    if not unmet:
        return "No clues clash, but every way to fill in the grid breaks a rule.", []
    if (need := unmet[0]) < size * size:
        return f"The clues leave no symbol for row {need // size + 1}, column {need % size + 1}.", []
    return f"The clues leave no place for {puzzle.symbols[need % size]} in {_unit(need, size)}.", []


def _unit(need: int, size: int) -> str:
    kind, number = divmod(need // size - size, size)
    return f"{UNIT_KINDS[kind]} {number + 1}"
