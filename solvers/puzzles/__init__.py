"""Search puzzles: tiles, cubes, boxes, grids and words. Each has a `solve_` function, and most a `read_` for files."""

from solvers.puzzles.hanoi.solving import HanoiSolution, solve_hanoi
from solvers.puzzles.pancake.solving import PancakeSolution, read_pancake, solve_pancake
from solvers.puzzles.rubik.reading import read_rubik
from solvers.puzzles.rubik.solving import RubikSolution, solve_rubik
from solvers.puzzles.sliding.reading import read_sliding
from solvers.puzzles.sliding.solving import SlidingSolution, solve_sliding
from solvers.puzzles.sudoku.answers import SudokuSolution
from solvers.puzzles.sudoku.many import solve_sudokus
from solvers.puzzles.sudoku.reading import read_sudoku
from solvers.puzzles.sudoku.solving import solve_sudoku
from solvers.puzzles.topspin.solving import TopSpinSolution, read_topspin, solve_topspin

__all__ = [
    "HanoiSolution",
    "PancakeSolution",
    "RubikSolution",
    "SlidingSolution",
    "SudokuSolution",
    "TopSpinSolution",
    "read_pancake",
    "read_rubik",
    "read_sliding",
    "read_sudoku",
    "read_topspin",
    "solve_hanoi",
    "solve_pancake",
    "solve_rubik",
    "solve_sliding",
    "solve_sudoku",
    "solve_sudokus",
    "solve_topspin",
]
