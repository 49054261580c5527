"""Boggle beside a plain search in Python, and word pieces by each algorithm beside CP-SAT. Times are CPU seconds.

python -m benchmarks.words FOLDER    # it holds enable2k.txt and boards.txt
"""

import argparse
import functools
import random
import re
import statistics
import string
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solvers import puzzles
from solvers.puzzles.word_pieces.shapes import Piece, Square, piece_of, turned

CROSSWORD_7 = ["...#...", "...#...", ".......", "##...##", ".......", "...#...", "...#..."]
CROSSWORD_11 = [
    *["...#....###", "...#.....##", ".......#...", "#....#.....", "###....#...", "....#.#...."],
    *["...#....###", ".....#....#", "...#.......", "##.....#...", "###....#..."],
]
FRAMES = {"5x5": ["." * 5] * 5, "6x6": ["." * 6] * 6, "7x7 crossword": CROSSWORD_7, "11x11 crossword": CROSSWORD_11}
# Double word squares of this order take minutes to find, so a published one is cut in different ways.
SQUARE_6 = "admits", "deaden", "serene", "opiate", "renter", "breeds"
CUTS = (4, False), (4, True), (3, True), (2, False), (2, True)  # the size of a piece, and whether it is turned
METHODS = "auto", "tabu", "hill-climbing"


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    began = time.process_time()
    return work(*arguments, **keywords), time.process_time() - began


def plain_boggle(rows: list[str], words: set[str], beginnings: set[str]) -> set[str]:
    cells = {(r, c): letter.replace("q", "qu") for r, row in enumerate(rows) for c, letter in enumerate(row)}
    near = {(r, c): [(y, x) for y, x in cells if max(abs(y - r), abs(x - c)) == 1] for r, c in cells}
    found, waiting = set(), [(cells[cell], (cell,)) for cell in cells]
    while waiting:
        text, path = waiting.pop()
        if len(text) >= 3 and text in words:
            found.add(text)
        if text in beginnings:
            waiting += [(text + cells[cell], (*path, cell)) for cell in near[path[-1]] if cell not in path]
    return found


def boggle(folder: Path, text: str) -> None:
    words = set(text.split())
    beginnings, theirs = timed(lambda: {word[:end] for word in words for end in range(len(word))})
    puzzles.solve_boggle(board="abc", words="cab")  # loads the kernels
    _, ours = timed(puzzles.solve_boggle, board="abc", words=text)
    print(f"Indexing the list: {ours:.2f} s; plain Python {theirs:.2f} s")
    for board, count, score in map(str.split, (folder / "boards.txt").read_text().splitlines()):
        answer, ours = timed(puzzles.solve_boggle, board=board, words=text)
        found, theirs = timed(plain_boggle, board.split("/"), words, beginnings)
        assert (answer.count, answer.score, {each.word for each in answer.words}) == (int(count), int(score), found)
        print(f"{board}: {score} points in {ours * 1000:.0f} ms; plain Python, with no paths, {theirs * 1000:.0f} ms")
    chance = random.Random(0)
    grid = ["".join(chance.choices(string.ascii_lowercase, k=100)) for _ in range(100)]
    puzzles.solve_word_search(grid="abc", words="cab")
    answer, ours = timed(puzzles.solve_word_search, grid=grid, words=text)
    print(f"Word search of 100x100: {len(answer.found):,} words in {ours:.2f} s", flush=True)


def runs_of(frame: list[str]) -> list[list[Square]]:
    lines = [[(r, c) for c in range(len(frame[0]))] for r in range(len(frame))]
    lines += map(list, zip(*lines, strict=True))
    texts = ["".join(frame[r][c] for r, c in line) for line in lines]
    return [
        line[slice(*run.span())] for line, text in zip(lines, texts, strict=True) for run in re.finditer(r"\.\.+", text)
    ]


def crossword(frame: list[str], words: list[str], chance: random.Random) -> Piece:
    """Some filling of the frame, found a letter at a time with sets of words as bits."""
    if frame == FRAMES["6x6"]:
        return {(r, c): letter for r, row in enumerate(SQUARE_6) for c, letter in enumerate(row)}
    runs = runs_of(frame)
    by_length = {length: [word for word in words if len(word) == length] for length in set(map(len, runs))}
    crossing = defaultdict(list)
    for number, run in enumerate(runs):
        for place, square in enumerate(run):
            crossing[square].append((number, place))

    @functools.cache
    def having(length: int, place: int, letter: str) -> int:
        return int("".join("01"[word[place] == letter] for word in by_length[length]), 2)

    def fill(letters: Piece, sets: dict[int, int]) -> Piece | None:
        nonlocal effort
        if len(letters) == len(crossing):
            return letters
        square = min(
            (each for each in crossing if each not in letters),
            key=lambda each: sorted(sets[run].bit_count() for run, _ in crossing[each]),
        )
        options = []
        for letter in string.ascii_lowercase:
            left = {run: sets[run] & having(len(runs[run]), place, letter) for run, place in crossing[square]}
            if all(left.values()):
                options.append(
                    (chance.random() * statistics.geometric_mean(map(int.bit_count, left.values())), letter, left)
                )
        for _, letter, left in sorted(options, reverse=True):
            effort -= 1
            if effort > 0 and (filled := fill(letters | {square: letter}, sets | left)):
                return filled
        return None

    while True:
        effort = 5000
        if filled := fill({}, {number: (1 << len(by_length[len(run)])) - 1 for number, run in enumerate(runs)}):
            return filled


def cut(letters: Piece, size: int, turn: bool, chance: random.Random) -> list[str]:
    """Into pieces of that size, but for those that get shut in."""
    rest, pieces = dict(sorted(letters.items())), []
    while rest:
        piece = {(square := next(iter(rest))): rest.pop(square)}
        while len(piece) < size:
            near = [each for r, c in piece for each in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)) if each in rest]
            if not near:
                break
            square = chance.choice(near)
            piece[square] = rest.pop(square)
        piece = turned(piece, chance.randrange(4) if turn else 0)
        height, width = (max(axis) + 1 for axis in zip(*piece, strict=True))
        pieces.append("/".join("".join(piece.get((r, c), ".") for c in range(width)) for r in range(height)))
    chance.shuffle(pieces)
    return pieces


def cp_sat(pieces: list[str], frame: list[str], turn: bool, words: list[str], seconds: float) -> bool:
    """An exact cover, with a table of words for each run."""
    from ortools.sat.python import cp_model

    model, alphabet = cp_model.CpModel(), set("".join(pieces)) - set("./")
    domain = cp_model.Domain.from_values(sorted(map(ord, alphabet)))
    squares = [(r, c) for r, row in enumerate(frame) for c, mark in enumerate(row) if mark == "."]
    letters, covers = {square: model.new_int_var_from_domain(domain, "") for square in squares}, defaultdict(list)
    for drawing in pieces:
        choices = []
        for shape in (turned(piece_of(drawing, ""), turns) for turns in range(4 if turn else 1)):
            for top in range(len(frame)):
                for left in range(len(frame[0])):
                    laid = {(top + r, left + c): letter for (r, c), letter in shape.items()}
                    if laid.keys() <= letters.keys():
                        choices.append(model.new_bool_var(""))
                        for square, letter in laid.items():
                            covers[square].append(choices[-1])
                            model.add(letters[square] == ord(letter)).only_enforce_if(choices[-1])
        model.add_exactly_one(choices)
    for square in squares:
        model.add_exactly_one(covers[square])
    for run in runs_of(frame):
        table = [list(map(ord, word)) for word in words if len(word) == len(run) and alphabet.issuperset(word)]
        model.add_allowed_assignments([letters[square] for square in run], table)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, seconds
    return solver.solve(model) == cp_model.OPTIMAL


def word_pieces(text: str, count: int, seconds: float, has_peer: bool) -> None:
    words, chance = text.split(), random.Random(0)
    puzzles.solve_word_pieces(pieces=["at", "to"], words="at to", compare=list(METHODS))  # loads the kernels
    for name, frame in FRAMES.items():
        grids = [crossword(frame, words, chance) for _ in range(count)]
        for size, turn in CUTS:
            results = defaultdict(list)
            for pieces in (cut(grid, size, turn, chance) for grid in grids):
                request = {"pieces": pieces, "frame": frame, "turn": turn, "words": text, "time_limit": seconds}
                for method in METHODS:
                    answer, taken = timed(puzzles.solve_word_pieces, **request, algorithm=method, check_unique=False)
                    assert answer.status != "unsolvable"
                    results[method].append((answer.status == "solved", taken))
                answer, taken = timed(puzzles.solve_word_pieces, **request)
                results["uniqueness"].append((answer.uniqueness != "unknown", taken))
                if has_peer:
                    results["CP-SAT"].append(timed(cp_sat, pieces, frame, turn, words, seconds))
            figures = [
                f"{method} {sum(done)}/{count} in {statistics.median(taken):.2f} s"
                for method, runs in results.items()
                for done, taken in [zip(*runs, strict=True)]
            ]
            print(f"{name}, pieces of {size}{', turned' * turn}: {'; '.join(figures)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--puzzles", type=int, default=2, help="of word pieces, for each frame and cut")
    parser.add_argument("--seconds", type=float, default=3, help="for each of them; the median is shown")
    parser.add_argument("--no-peer", action="store_true", help="leave out CP-SAT")
    options = parser.parse_args()
    text = (options.folder / "enable2k.txt").read_text()
    boggle(options.folder, text)
    word_pieces(text, options.puzzles, options.seconds, not options.no_peer)


if __name__ == "__main__":
    main()
