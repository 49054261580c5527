"""Scrambled tokens on graphs of up to 100 vertices: the first solution, and the best within a limit. CPU seconds.

python -m benchmarks.graph_sliding [--seconds 5] [--small 5000]
"""

import argparse
import itertools
import random
import time

from tests.solvers.puzzles.test_graph_sliding import (
    check_construction,
    check_small_graph,
    grid,
    ring,
    scrambled,
    solved,
    sparse_graph,
)

GRAPHS = {
    "grid 3x4": (grid(3, 4), [1]),
    "grid 4x4": (grid(4, 4), [1, 3]),
    "grid 10x10": (grid(10, 10), [1, 2, 20, 80]),
    "grid 2x50": (grid(2, 50), [1]),
    "ring of 100 with a chord": ([*ring(range(100)), (0, 40)], [1, 2]),
    "tree of 100": (sparse_graph(100, 0, random.Random(0)), [5, 30]),
    "tree of 100 and 20 more edges": (sparse_graph(100, 20, random.Random(0)), [1, 3]),
    "complete graph of 100": (list(itertools.combinations(range(100), 2)), [1]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="the time limit of each puzzle")
    parser.add_argument("--small", type=int, default=5000, help="graphs of up to 8 vertices to check by brute force")
    options = parser.parse_args()
    for seed in range(options.small):
        check_small_graph(seed, largest=8)
    print(f"{options.small:,} small graphs agree with brute force")
    for name, (edges, counts) in GRAPHS.items():
        for blanks in counts:
            start = [0] * blanks + list(range(1, max(map(max, edges)) + 2 - blanks))
            goal = scrambled(edges, start, random.Random(0), 300_000)
            began = time.process_time()
            length = check_construction(edges, start, goal)
            line = f"{name}, {blanks} blank: constructed {length:,} moves in {time.process_time() - began:.2f} s"
            answer = solved(edges, start, goal, time_limit=options.seconds)
            print(f"{line}; best {answer.length}, at least {answer.lower_bound}, after {answer.stats['seconds']:.1f} s")


if __name__ == "__main__":
    main()
