"""The reasons why a level is impossible that show without a search."""

from solvers.puzzles.sokoban.board import DEAD, Board
from solvers.puzzles.sokoban.freezing import frozen_box
from solvers.puzzles.sokoban.hauling import NEVER
from solvers.puzzles.sokoban.level import Level, place_of
from solvers.puzzles.sokoban.pushes import Pushes
from solvers.search.space import FAR, noted


def walled_off(level: Level) -> str | None:
    floor = set(level.floor)
    for name, signs in ("box", "$"), ("goal", "."):
        for square in level.squares_of(signs):
            if square not in floor:
                return f"The {name} at {place_of(square)} is walled off from the player."
    return None


def obstacle(level: Level, board: Board, space: Pushes) -> str | None:
    start = board.starts[0]
    for square, box in zip(level.boxes, board.boxes, strict=True):
        if board.kinds[box] == DEAD:
            return f"The box at {place_of(square)} cannot be pushed to any goal."
    if box := frozen_box(space.sketch, board.kinds, start):
        return f"The box at {place_of(level.floor[box - 1])} is not on a goal, and can never move."
    places = [4 * box + int(board.sides[box, start[0]]) for box in board.boxes]
    for square, distance in zip(level.goals, board.distances[places].min(axis=0), strict=True):
        if distance == NEVER:
            return f"No box can be pushed to the goal at {place_of(square)}."
    if noted(space, start)[1] >= FAR:
        return "Some boxes can reach too few goals for each to have its own."
    return None
