"""The rules of word pieces, on folded letters."""

from collections.abc import Container, Mapping, Sequence

_Letters = Mapping[tuple[int, int], str]


def is_moved(piece: _Letters, laid: _Letters, turns: int) -> bool:
    def shape(letters: _Letters, turn: complex) -> set[tuple[complex, str]]:
        points = [complex(column, row) * turn for row, column in letters]
        corner = complex(min(point.real for point in points), min(point.imag for point in points))
        return {(point - corner, letter) for point, letter in zip(points, letters.values(), strict=True)}

    return shape(piece, (1, 1j, -1, -1j)[turns]) == shape(laid, 1)


def is_filled(frame: Sequence[str], laid: Sequence[_Letters], words: Container[str]) -> bool:
    grid = [list(row) for row in frame]
    for piece in laid:
        for (row, column), letter in piece.items():
            if grid[row][column] != ".":
                return False
            grid[row][column] = letter
    runs = [run for line in [*grid, *zip(*grid, strict=True)] for run in "".join(line).split("#")]
    return all("." not in run and (len(run) < 2 or run in words) for run in runs)
