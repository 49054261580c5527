"""Replays sliding blocks by the plain rules."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

Place = Sequence[int]


def reaches(board: list[str], moves: Iterable[tuple[str, Sequence[Place]]], piece: str, target: Place) -> bool:
    marks = {(row, column): mark for row, line in enumerate(board) for column, mark in enumerate(line)}

    def squares(name: str) -> list[tuple[int, int]]:
        return [square for square, mark in marks.items() if mark == name]

    def corner(name: str) -> list[int]:
        return [min(each) for each in zip(*squares(name), strict=True)]

    for name, path in moves:
        for here, there in pairwise(path):
            down, right = there[0] - here[0], there[1] - here[1]
            after = [(row + down, column + right) for row, column in squares(name)]
            if name in ".# " or corner(name) != list(here) or abs(down) + abs(right) != 1:
                return False
            if any(marks.get(square) not in (".", " ", name) for square in after):
                return False
            marks |= dict.fromkeys(squares(name), ".") | dict.fromkeys(after, name)
    return corner(piece) == list(target)
