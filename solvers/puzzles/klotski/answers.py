"""What `solve_klotski` returns."""

from typing import Literal

from pydantic import BaseModel, Field

from solvers.puzzles.answers import MovesAnswer

Metric = Literal["moves", "steps"]


class BlockMove(BaseModel):
    piece: str
    path: list[list[int]] = Field(description="The row and column of its top left corner, from before the move on.")
    directions: str = Field(description="The same as U, D, L and R.")


class KlotskiSolution(MovesAnswer):
    board: list[str] = Field(description="The rows before the first move.")
    moves: list[BlockMove] | None = None
    steps: int | None = Field(default=None, description="The single squares that the moves come to.")
    metric: Metric
    piece: str
    target: list[int]

    def _unit(self) -> str:
        return self.metric

    def _move_in_words(self, move: BlockMove) -> str:
        return f"{move.piece}:{move.directions}"
