"""Sliding tiles, pancakes, TopSpin and Hanoi, through their public functions. Tables are built first.

python -m benchmarks.permutations sliding pancake
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from benchmarks.book_data import DATA
from solvers import puzzles

TIME_LIMIT = 60


def report(title: str, solve: Callable[..., Any], requests: Iterable[dict], known: list[int] | None = None) -> None:
    requests = list(requests)
    began = time.perf_counter()
    solve(**requests[0], time_limit=TIME_LIMIT)
    first = time.perf_counter() - began
    answers = [solve(**request, time_limit=TIME_LIMIT) for request in requests]
    assert known is None or known == [answer.length for answer in answers], "a length is not the known one"
    seconds = [answer.stats["seconds"] for answer in answers]
    print(
        f"{title}: {sum(answer.optimal for answer in answers)} of {len(answers)} optimal; "
        f"mean {statistics.mean(seconds):.3f} s, most {max(seconds):.3f} s; "
        f"{statistics.mean(answer.stats['nodes'] for answer in answers):,.0f} nodes; "
        f"length {statistics.mean(answer.length for answer in answers):,.1f}, "
        f"bound {statistics.mean(answer.lower_bound for answer in answers):,.1f}; "
        f"{first - seconds[0]:.1f} s more at first",
        flush=True,
    )


def shuffled(count: int, seed: int) -> list[int]:
    return random.Random(seed).sample(range(count), count)


def sliding() -> None:
    for name, numbers in ("korf-15", range(1, 71)), ("korf-felner-24", [25]), ("korf-felner-24", [32]):
        path = DATA / f"puzzles/sliding/{name}.txt"
        requests, lines = puzzles.read_sliding(path), path.read_text().splitlines()
        known = [int(lines[number - 1].split()[1]) for number in numbers]
        solve = partial(puzzles.solve_sliding, goal="blank-first")
        report(f"{name}, to number {numbers[-1]}", solve, (requests[number - 1] for number in numbers), known)
    for side in 6, 10, 100:
        boards = (
            [tiles[at : at + side] for at in range(0, side**2, side)]
            for tiles in map(partial(shuffled, side**2), range(6))
        )
        solvable = [rows for rows in boards if puzzles.solve_sliding(tiles=rows).status == "solved"]
        report(f"{side} x {side}", puzzles.solve_sliding, ({"tiles": rows} for rows in solvable))


def pancake() -> None:
    for height, count in (50, 50), (60, 30):
        report(
            f"{height} pancakes", puzzles.solve_pancake, ({"stack": shuffled(height, seed)} for seed in range(count))
        )


def topspin() -> None:
    for places, count in (12, 20), (16, 20), (18, 10), (20, 3):
        rings = [{"tokens": shuffled(places, seed)} for seed in range(count)]
        for tables in ["maximum", "cost-split"][: 1 + (places <= 18)]:
            report(f"TopSpin ({places}, 4), {tables}", partial(puzzles.solve_topspin, tables=tables), rings)


def hanoi() -> None:
    def position(discs: int, seed: int) -> list[list[int]]:
        pegs = random.Random(seed).choices(range(4), k=discs)
        return [[disc + 1 for disc in reversed(range(discs)) if pegs[disc] == peg] for peg in range(4)]

    report("Hanoi, 20 discs on three pegs", puzzles.solve_hanoi, [{"discs": 20}], [2**20 - 1])
    for discs in 12, 14, 16:
        ends = ({"start": position(discs, seed), "goal": position(discs, seed + 100)} for seed in range(4))
        report(f"Hanoi, {discs} discs between random positions on four pegs", puzzles.solve_hanoi, ends)


def main() -> None:
    parts = {part.__name__: part for part in (sliding, pancake, topspin, hanoi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"any of {', '.join(parts)}")
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
