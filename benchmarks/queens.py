"""Queens: counts, placements and completions, beside CP-SAT on one thread. Times are CPU seconds.

python -m benchmarks.queens
"""

import random
import time

from ortools.sat.python import cp_model

from solvers.puzzles import solve_queens

COUNTS = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184]  # OEIS A000170
PEER_SECONDS = 10


class Counter(cp_model.CpSolverSolutionCallback):
    total = 0

    def on_solution_callback(self) -> None:
        self.total += 1


def peer(n: int, queens: list[tuple[int, int]], count: bool) -> int | None:
    """The placements that it found; None if its time ran out."""
    model, solver, counter = cp_model.CpModel(), cp_model.CpSolver(), Counter()
    given = dict(queens)
    columns = [model.new_int_var(given.get(row, 0), given.get(row, n - 1), "") for row in range(n)]
    for slope in -1, 0, 1:
        model.add_all_different(column + slope * row for row, column in enumerate(columns))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, PEER_SECONDS
    solver.parameters.enumerate_all_solutions = count
    return counter.total if solver.solve(model, counter) in (cp_model.OPTIMAL, cp_model.INFEASIBLE) else None


def report(name: str, n: int, queens: list[tuple[int, int]], has_peer: bool, **options: object) -> None:
    began = time.process_time()
    answer = solve_queens(n=n, queens=queens, threads=1, **options)
    line = f"{name}: {answer.status} in {time.process_time() - began:.3f} s, {answer.stats['nodes']:,} nodes"
    assert answer.status == "solved"
    if has_peer:
        began = time.process_time()
        theirs = peer(n, queens, answer.solution_count is not None)
        assert theirs in (None, answer.solution_count or 1)
        line += f"; CP-SAT {'gave up after' if theirs is None else 'took'} {time.process_time() - began:.2f} s"
    print(line, flush=True)


def main() -> None:
    solve_queens(n=9, queens=[(0, 0)], compare=["tabu"])  # loads the kernels
    assert [solve_queens(n=n, count_solutions=True).solution_count for n in range(1, len(COUNTS) + 1)] == COUNTS
    for n in 10, 15:
        report(f"count {n}", n, [], n == 10, count_solutions=True)
    for n in 100, 10_000, 1_000_000:
        for algorithm in "auto", "hill-climbing", "tabu", *["backtracking"] * (n <= 10_000):
            report(f"place {n:,} by {algorithm}", n, [], (n, algorithm) == (100, "auto"), algorithm=algorithm)
        placed = list(enumerate(solve_queens(n=n, seed=1).columns))
        for free in 40, n // 2:
            queens = random.Random(0).sample(placed, n - free)
            report(f"complete {free:,} rows of {n:,}", n, queens, n == 100)


if __name__ == "__main__":
    main()
