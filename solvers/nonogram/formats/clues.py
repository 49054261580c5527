"""What the text formats share: a clue on a line, where an empty one may be a zero or nothing at all."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from runtime.errors import MalformedError, TooLargeError, quoted
from solvers.nonogram.puzzle import EMPTY, FILLED, MAX_SIDE, UNDECIDED

Request = dict[str, Any]
Clue = list[tuple[int, str]]  # each block's length, and its colour's mark or ""

_LONGEST_CLUE = 20 * MAX_SIDE  # characters
NO_BLOCKS = ("-", "empty", "blank", "none")
_SEPARATORS = re.compile(r"[\s,;\"\[\]()]+")
_BLOCK = re.compile(r"([0-9]{1,6})(?:\.0+)?([^0-9.\-]?)")  # a table with gaps may be saved as decimals


class Text(NamedTuple):
    number: int  # of the line, from 1
    text: str


def numbered_lines(text: str) -> list[Text]:
    """A line of only separators, as a spreadsheet leaves, is blank."""
    return [
        Text(number, "" if not line.strip(" \t,;") else line.strip()) for number, line in enumerate(text.split("\n"), 1)
    ]


def unreadable(message: str) -> MalformedError:
    return MalformedError(message, code="unreadable_puzzle")


def clue_on(line: Text) -> Clue:
    if len(line.text) > _LONGEST_CLUE:
        raise TooLargeError(
            f"Line {line.number} is longer than any clue of a nonogram with {MAX_SIDE} cells to a side."
        )
    blocks = []
    for word in filter(None, _SEPARATORS.split("" if line.text.lower() in NO_BLOCKS else line.text)):
        block = _BLOCK.fullmatch(word)
        if not block:
            raise unreadable(f"Line {line.number} has {quoted(word)} where a block's length should be.")
        blocks.append((int(block[1]), block[2]))
    return [block for block in blocks if block[0]]


def clues_on(lines: Sequence[Text]) -> list[Clue]:
    return [clue_on(line) for line in lines]


def check_size(*sides: int) -> None:
    if max(sides) > MAX_SIDE:
        raise TooLargeError(f"A nonogram may have {MAX_SIDE} rows and columns, and this has {max(sides):,}.")
    if min(sides) < 1:
        raise unreadable("A nonogram needs at least one row and one column.")


def trimmed(lines: Sequence[Text]) -> list[Text]:
    filled = [place for place, line in enumerate(lines) if line.text]
    return list(lines[filled[0] : filled[-1] + 1]) if filled else []


def exactly(lines: Sequence[Text], count: int, *, is_last: bool = False) -> list[Text] | None:
    """That many clues, with blank lines as empty clues only if they are needed. At a file's end, those may be cut."""
    if len(filled := [line for line in lines if line.text]) == count:
        return filled
    if any(line.text for line in lines[count:]):
        return None
    if len(lines) < count and not (is_last and len(lines) + 1 == count):
        return None
    return [*lines[:count], *[Text(0, "")] * (count - len(lines))]


def request(
    rows: Sequence[Clue], columns: Sequence[Clue], looks: Mapping[str, str] | None = None, title: str = ""
) -> Request:
    """`looks` are by the colours' marks. A puzzle of one colour is black and white."""
    check_size(len(rows), len(columns))
    marks = list(dict.fromkeys(mark for clue in (*rows, *columns) for _, mark in clue))
    named = {"title": title[:1000]} if title else {}
    if len(marks) < 2:
        return {"rows": _lengths(rows), "columns": _lengths(columns), **named}
    spare = (letter for letter in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" if letter not in marks)
    taken = {EMPTY, UNDECIDED, " "}
    character = {}
    for mark in marks:
        wish = mark or FILLED
        character[mark] = wish if len(wish) == 1 and wish not in taken else next(spare, "?")
        taken.add(character[mark])

    def colored(clues: Sequence[Clue]) -> list[list[dict[str, Any]]]:
        return [[{"length": length, "color": character[mark]} for length, mark in clue] for clue in clues]

    # A look of one character would make the palette read as names and their characters.
    palette = {character[mark]: (looks or {}).get(mark) or (f"colour {mark}" if mark else "black") for mark in marks}
    return {"rows": colored(rows), "columns": colored(columns), "palette": palette, **named}


def _lengths(clues: Sequence[Clue]) -> list[list[int]]:
    return [[length for length, _ in clue] for clue in clues]
