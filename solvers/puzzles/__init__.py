"""Search puzzles: tiles, cubes, boxes, grids and words. Each has a `solve_` function, and most a `read_` for files."""

__all__: list[str] = []
