"""Boards of sliding blocks: drawn row by row with an empty line between them, or one a line as `AAB/AAC/..D`."""

import re
import unicodedata
from typing import Any

from runtime.errors import MalformedError, quoted
from runtime.text import Source
from solvers.files import text_of

_REMARK = re.compile(r'(;|//|%) .*|# .*[^\W\d_]{3}.*|"?sep=.*|```\w*')
_SETTING = re.compile(r'"?(piece|target|metric) *[:=](.*)', re.IGNORECASE)
_ON_ONE_LINE = re.compile(r'(?<![^\s/,;"])[^\s/,;"]+(/[^\s/,;"]+)+')
_SEPARATOR = re.compile(r"[,;\t]")
_WAY_OUT = "Draw the rows with equal characters for a piece, . for empty and # for a wall."


def read_klotski(source: Source) -> list[dict[str, Any]]:
    """A file as keywords for `solve_klotski`. Lines such as `piece: A` and `target: 3 1` go with a board."""
    text = unicodedata.normalize("NFC", text_of(source)).replace("\xa0", " ")
    requests: list[dict[str, Any]] = [{}]
    for number, line in enumerate((each.strip(" ") for each in text.splitlines()), 1):
        if _REMARK.fullmatch(line):
            continue
        if setting := _SETTING.match(line):
            requests[-1][setting[1].lower()] = setting[2].strip(' \t,;"[]()')
        elif packed := _ON_ONE_LINE.search(line):
            if "board" in requests[-1]:
                requests.append({})
            requests[-1]["board"] = packed[0].split("/")
        elif line.strip():
            requests[-1].setdefault("board", []).append(_row(line, number))
        elif "board" in requests[-1]:
            requests.append({})
    if "board" not in requests[-1]:  # settings after the last board are its own
        last = requests.pop()
        if not requests:
            raise MalformedError(f"The file has no board. {_WAY_OUT}", code="empty_file")
        requests[-1] |= last
    return requests


def _row(line: str, number: int) -> str:
    """A spreadsheet, or a typist, may set the squares apart."""
    if _SEPARATOR.search(line):
        squares = [square.strip(' "') or "." for square in _SEPARATOR.split(line)]
    elif re.fullmatch(r"\S(\s\S)+", line):
        squares = line.split()
    else:
        return line
    if any(len(square) != 1 for square in squares):
        raise MalformedError(f"Line {number}: {quoted(line)} is no row of a board. {_WAY_OUT}", code="bad_line")
    return "".join(squares)
