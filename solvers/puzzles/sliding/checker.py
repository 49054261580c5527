"""Replays a solution by the plain rules."""

from collections.abc import Sequence


def leads_to(tiles: Sequence[Sequence[int]], moves: Sequence[int], goal: Sequence[Sequence[int]]) -> bool:
    place_of = _places(tiles)
    for tile in moves:
        (row, column), (blank_row, blank_column) = place_of[tile], place_of[0]
        if abs(row - blank_row) + abs(column - blank_column) != 1:
            return False
        place_of[tile], place_of[0] = place_of[0], place_of[tile]
    return place_of == _places(goal)


def _places(tiles: Sequence[Sequence[int]]) -> dict[int, tuple[int, int]]:
    return {tile: (row, column) for row, line in enumerate(tiles) for column, tile in enumerate(line)}
