"""What `solve_sokoban` returns."""

import textwrap

from pydantic import Field

from solvers.puzzles.answers import MovesAnswer


class SokobanSolution(MovesAnswer):
    """What is made short is the number of pushes."""

    title: str | None = None
    level: list[str] = Field(description="The rows of the level in plain XSB, before the first move.")
    moves: str | None = Field(default=None, description="The steps `l`, `u`, `r` and `d`, with pushes in capitals.")
    pushes: int | None = None
    length: int | None = Field(default=None, description="The pushes again: what `lower_bound` is a bound on.")
    steps: int | None = Field(default=None, description="The number of steps, pushes included.")
    optimal: bool = Field(default=False, description="Whether it is proved that no solution has fewer pushes.")
    lower_bound: int | None = Field(default=None, description="It is proved that no solution has fewer pushes.")

    def _in_words(self) -> list[str]:
        lines = [*filter(None, [self.title]), *self.level]
        if self.moves is not None:
            lines += [
                f"{self.pushes:,} pushes in {self.steps:,} steps; {self._proof()}",
                *textwrap.wrap(self.moves, 100),
            ]
        elif self.lower_bound:
            lines.append(f"It takes at least {self.lower_bound:,} pushes.")
        if self.comparison:
            lines += [row.replace(" moves", " pushes") for row in super()._in_words()[-len(self.comparison) :]]
        return lines

    def _proof(self) -> str:
        return "no solution has fewer pushes." if self.optimal else f"it takes at least {self.lower_bound:,} pushes."
