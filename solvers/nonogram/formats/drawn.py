"""A picture drawn in text: a character for each cell, or a spreadsheet's cells."""

import re

from runtime.errors import MalformedError, quoted
from solvers.files import checked_text
from solvers.nonogram.puzzle import EMPTY, MAX_SIDE

_MOST_LINES, _LONGEST_LINE = 4 * MAX_SIDE, 10 * MAX_SIDE  # with room for empty lines, and for quotes around cells
_CLUES = re.compile(r"^[^\S\n]*(rows\b|<(\?xml|puzzle|svg))", re.IGNORECASE | re.MULTILINE)


def read(text: str) -> list[str]:
    text = "\n".join(checked_text(text, _MOST_LINES, _LONGEST_LINE).splitlines())
    if _CLUES.search(text):
        raise _unreadable("This is neither a picture in pixels nor a grid of characters. To solve clues, use nonogram.")
    lines = text.split("\n")
    rows = next(filter(None, (_table(lines, separator) for separator in ",;\t")), None)
    rows = rows or "\n".join(line.rstrip() for line in lines).strip("\n").split("\n")
    if len(set("".join(rows)) - {" "}) > 1 and all(re.fullmatch(r"\S( \S)*", row) for row in rows):
        rows = [row[::2] for row in rows]
    width = max(map(len, rows))
    return [row.ljust(width) for row in rows]


def _table(lines: list[str], separator: str) -> list[str] | None:
    """None unless most lines have the separator, and most cells at most one character."""
    table = {
        number: [cell.strip(' "').removesuffix(".0") for cell in line.split(separator)]
        for number, line in enumerate(lines, 1)
        if line.strip(" ") and not line.startswith("sep=")
    }
    long_cells = [(number, cell) for number, cells in table.items() for cell in cells if len(cell) > 1]
    is_separated = 2 * sum(len(cells) > 1 for cells in table.values()) > len(table)
    if not is_separated or 2 * len(long_cells) > sum(map(len, table.values())):
        return None
    for number, cell in long_cells:
        raise _unreadable(f"Line {number} has {quoted(cell)}. A cell of a picture holds one character, or nothing.")
    return ["".join(cell or EMPTY for cell in cells) for cells in table.values()]


def _unreadable(message: str) -> MalformedError:
    return MalformedError(message, code="unreadable_picture")
