"""Edge lists, text mazes, and the maps of the Moving AI benchmarks."""

import re
import unicodedata
from typing import Any

from runtime.errors import MalformedError, quoted
from runtime.text import Source
from solvers.files import text_of
from solvers.puzzles.edge_files import read_edges
from solvers.puzzles.route.graph import MAX_EDGES
from solvers.puzzles.route.maze import COSTS, MAX_SQUARES

_SETTINGS = "start", "goal", "directed", "diagonals"
_SETTING = re.compile(rf"\s*({'|'.join(_SETTINGS)}) *[:=](.*)", re.IGNORECASE)
_REMARK = re.compile(r"\s*(([#;%]|//) .*[a-z]{2}.*|```\w*|sep=.)")
_MAP_HEADING = re.compile(r"\s*type\s+octile\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map\s", re.IGNORECASE)
_TERRAIN = str.maketrans("GS@OTW", "..####")  # water can be entered only from water
_MARKS = {*COSTS, "0"}
_DRAWN = set("#*+@█")  # walls that are not also the names of nodes, or what stands between them
_SAMPLE_LINES = 50


def read_route(source: Source) -> list[dict[str, Any]]:
    """A file as keywords for `solve_route`. Lines such as `start: a`, `goal: b` and `directed: true` set those."""
    text = unicodedata.normalize("NFC", text_of(source, MAX_EDGES + _SAMPLE_LINES, 2 * MAX_SQUARES))
    if heading := _MAP_HEADING.match(text):
        return [_moving_ai(heading[1], text[heading.end() :])]
    if _is_maze(_drawing(text[:100_000].splitlines()[:_SAMPLE_LINES])[0]):
        rows, settings = _drawing(text.splitlines())
        return [{"maze": rows, **settings}]
    edges, settings, has_arrows = read_edges(text, _SETTINGS, MAX_EDGES)
    return [{"edges": edges, **({"directed": True} if has_arrows else {}), **settings}]


def _moving_ai(sizes: str, body: str) -> dict[str, Any]:
    rows, settings = _drawing(body.splitlines())
    size = {name: int(number) for name, number in re.findall(r"([a-z]+)\s+(\d+)", sizes.lower())}
    if len(rows) != size.get("height") or any(len(row) != size.get("width") for row in rows):
        raise MalformedError(f"The map is not as its heading says: {quoted(' '.join(sizes.split()))}.", code="bad_line")
    return {"maze": [row.translate(_TERRAIN) for row in rows], "diagonals": True, **settings}


def _drawing(lines: list[str]) -> tuple[list[str], dict[str, str]]:
    """The rows of a maze, and the settings around it."""
    rows, settings = [], {}
    for line in lines:
        if setting := _SETTING.match(line):
            settings[setting[1].lower()] = setting[2].strip()
        elif line.strip() and not _REMARK.fullmatch(line):
            rows.append(line.replace("\xa0", " ").rstrip(" "))
    for separator in ",;\t ":  # a spreadsheet, or a typist, may set the squares apart
        if all(_is_set_apart(row, separator) for row in rows):
            return ["".join(square.strip() or "." for square in row.split(separator)) for row in rows], settings
    return [row.rstrip() for row in rows], settings


def _is_set_apart(row: str, separator: str) -> bool:
    """With up to three cells it is rather an edge."""
    squares = row.split(separator)
    return len(squares) > 3 and all(len(square.strip()) == 1 or (not square and separator != " ") for square in squares)


def _is_maze(rows: list[str]) -> bool:
    if not any(re.search(r"[\s,;|]", row) for row in rows):
        return bool(rows)
    return set("".join(rows)) <= _MARKS and any(_DRAWN.intersection(row) for row in rows)
