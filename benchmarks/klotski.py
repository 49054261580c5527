"""Every layout of a file of `number rows moves steps`, by both metrics, against its known lengths. CPU seconds.

python -m benchmarks.klotski LAYOUTS
"""

import argparse
import time
from pathlib import Path

from solvers.puzzles import read_klotski, solve_klotski


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", type=Path)
    file = parser.parse_args().layouts
    requests, known = read_klotski(file), [line.split()[2:] for line in file.read_text().splitlines()]
    solve_klotski(**requests[0])  # loads the kernels
    for column, metric in enumerate(["moves", "steps"]):
        for algorithm in "auto", "breadth-first":
            times, nodes = [], 0
            for request, lengths in zip(requests, known, strict=True):
                began = time.process_time()
                answer = solve_klotski(**request, metric=metric, algorithm=algorithm)
                times.append(time.process_time() - began)
                nodes += answer.stats["nodes"]
                proved = answer.length if answer.optimal else -1 if answer.status == "unsolvable" else None
                assert proved == int(lengths[column]), request
            print(
                f"{metric}, {algorithm}: all {len(times)} right in {sum(times):.1f} s, "
                f"the slowest in {max(times):.2f} s; {nodes:,} nodes"
            )


if __name__ == "__main__":
    main()
