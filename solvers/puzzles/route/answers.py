"""What `solve_route` returns."""

from collections.abc import Callable
from typing import Any, ClassVar

import pyarrow as pa
from pydantic import Field, PrivateAttr

from solvers.answer import Answer
from solvers.puzzles.answers import Run

Node = str | list[int]  # a name, or a maze's row and column

MAX_REPEATED_EDGES = 2000

_SHOWN_NODES = 200
_VISITED = "The nodes that it expanded, in order, up to `max_visited`."


class RouteRun(Run):
    cost: float | None = None
    visited: list[Node] = Field(description=_VISITED)
    visited_count: int


class RouteSolution(Answer):
    NOT_IN_ROWS: ClassVar[frozenset[str]] = frozenset({"visited", "maze", "walls", "edges", "coordinates"})

    start: Node
    goal: Node
    maze: list[str] | None = None
    walls: str | None = Field(default=None, description="The characters that are walls in the `maze`.")
    edges: list[tuple[str, str, float]] | None = Field(
        default=None, description=f"The graph, if it has at most {MAX_REPEATED_EDGES:,} edges."
    )
    directed: bool = False
    coordinates: dict[str, list[float]] | None = Field(default=None, description="Those that came with the `edges`.")
    path: list[Node] | None = Field(default=None, description="From the start to the goal.")
    cost: float | None = None
    length: int | None = Field(default=None, description="The number of steps.")
    optimal: bool = Field(default=False, description="Whether it is proved, to nine digits, that no path is cheaper.")
    lower_bound: float | None = Field(default=None, description="It is proved that no path is cheaper.")
    visited: list[Node] = Field(description=_VISITED)
    visited_count: int
    estimates_consistent: bool | None = Field(
        default=None,
        description="With `estimates`: whether they are 0 at the goal, and fall by no more than an edge costs.",
    )
    comparison: list[RouteRun] | None = Field(default=None, description="With `compare`: a row for each algorithm.")

    _visits: Callable[[], pa.Table] | None = PrivateAttr(default=None)

    def all_rows(self) -> pa.Table | None:
        """Every visit of every algorithm."""
        return self._visits() if self._visits else None

    def _in_words(self) -> list[str]:
        lines = []
        if self.path is not None:
            proof = "that is the least." if self.optimal else f"the least is at least {self.lower_bound or 0:,.10g}."
            lines += [
                f"{self.length:,} steps at a cost of {self.cost:,.10g}; {proof}",
                _listed(self.path, len(self.path)),
            ]
        lines += [f"Nodes visited: {self.visited_count:,}", _listed(self.visited, self.visited_count)]
        if self.estimates_consistent is False:
            lines.append("The estimates are not consistent, so no proof rests on them.")
        for run in self.comparison or []:
            found = run.status if run.cost is None else f"cost {run.cost:,.10g}" + ", optimal" * run.optimal
            lines.append(f"{run.algorithm:<15}{run.visited_count:>12,} visited{run.seconds:>10.3f} s   {found}")
        return lines


def _listed(nodes: list[Any], count: int) -> str:
    shown = [node if isinstance(node, str) else f"({node[0]},{node[1]})" for node in nodes[:_SHOWN_NODES]]
    return ", ".join(shown + ["..."] * (count > len(shown)))
