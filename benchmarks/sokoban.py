"""Solves collections of Sokoban levels, and checks the answers against the known counts of pushes.

python -m benchmarks.sokoban microban.xsb --time-limit 60
python -m benchmarks.sokoban xsokoban.xsb --time-limit 60 --quick --levels 1-20 48

A count stands above its level, as `; 1 pushes=97`. Every level is taken to have a solution. Times are CPU seconds.
"""

import argparse
import re
import time
from pathlib import Path

from solvers.puzzles import SokobanSolution, read_sokoban, solve_sokoban
from solvers.puzzles.sokoban.checker import solves

SAMPLE = Path(__file__).parents[1] / "sample_data" / "storerooms.sok"


def numbers_in(ranges: list[str]) -> list[int]:
    ends = [[int(end) for end in each.split("-")] for each in ranges]
    return [number for each in ends for number in range(each[0], each[-1] + 1)]


def is_right(answer: SokobanSolution, fewest: int | None) -> bool:
    if answer.status == "unsolvable" or (answer.moves is not None and not solves(answer.level, answer.moves)):
        return False
    return fewest is None or (answer.lower_bound or 0) <= fewest <= (answer.pushes or fewest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--time-limit", type=float, default=60, help="seconds for each level")
    parser.add_argument("--levels", nargs="+", help="their numbers, such as 1-20 48; by default all")
    parser.add_argument("--quick", action="store_true", help="stop at the first solution")
    options = parser.parse_args()
    requests = read_sokoban(options.collection)
    known = dict(re.findall(r"^; (\d+) pushes=(\d+)", options.collection.read_text(errors="replace"), re.MULTILINE))
    solve_sokoban(
        **read_sokoban(SAMPLE)[-1], quick=options.quick, compare=None if options.quick else ["a-star"]
    )  # loads the kernels
    answers, wrong, seconds = {}, [], 0.0
    print(f"{'level':>5}{'status':>11}{'pushes':>8}{'bound':>7}{'known':>7}{'nodes':>13}{'seconds':>9}")
    for number in numbers_in(options.levels or [f"1-{len(requests)}"]):
        began = time.process_time()
        answer = solve_sokoban(**requests[number - 1], quick=options.quick, time_limit=options.time_limit)
        took, fewest = time.process_time() - began, known.get(answer.title)
        answers[number], seconds = answer, seconds + took
        wrong += [] if is_right(answer, fewest and int(fewest)) else [number]
        counts = f"{answer.pushes or '':>8}{answer.lower_bound or '':>7}{fewest or '':>7}{answer.stats['nodes']:>13,}"
        print(f"{number:>5}{'optimal' if answer.optimal else answer.status:>11}{counts}{took:>9.2f}", flush=True)
    unsolved = [number for number, answer in answers.items() if answer.status != "solved"]
    proved = sum(answer.optimal for answer in answers.values())
    print(f"{len(answers) - len(unsolved)} of {len(answers)} solved, {proved} proved optimal, in {seconds:.1f} s")
    print(f"Not solved: {unsolved}")
    if wrong:
        raise SystemExit(f"Wrong answers: {wrong}")


if __name__ == "__main__":
    main()
