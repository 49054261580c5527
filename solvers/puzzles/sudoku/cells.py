"""Splits what people type into cells."""

import re
from collections.abc import Container

BLANKS = frozenset(["", ".", "..", "_", "__", "-", "--", "*", "?", "\N{MIDDLE DOT}"])
BARS = "|!\N{BOX DRAWINGS LIGHT VERTICAL}\N{BOX DRAWINGS HEAVY VERTICAL}\N{BOX DRAWINGS DOUBLE VERTICAL}"

_WORD = re.compile(rf"""[^\s,;/"'\[\]{BARS}]+""")
_DASHES = re.compile(r"""[-\s,;"|]*""")
_RULE = re.compile(r"[-+=*|!.:'\s\u2500-\u257f]*")
_STROKE = re.compile(r"--|[+=\u2500\u2501\u2550]")
_OF_FLOATS = re.compile(r"((?<=\d)\.0+|\b(?i:nan))(?=[,;\t]|$)")  # a data frame with empty cells writes 4.0
_SMALLEST_WITH_TWO_DIGITS = 10


def cells_in(text: str, counts: Container[int]) -> list[str]:
    """Between delimiters, between spaces, or a character each: whichever gives one of the `counts`, if any does."""
    words = _WORD.findall(text)
    table_row = text.strip().removeprefix("|").removesuffix("|")
    plain = "" if "[" in text else _OF_FLOATS.sub("", text)
    splits = [plain.split(delimiter) for delimiter in ",;\t" if delimiter in plain]
    splits += [cells[:-1] for cells in splits if not cells[-1]]
    splits.append(table_row.split("|"))
    # Where empty cells have a mark, nothing between two delimiters is only padding.
    for cells in [*splits, words] if BLANKS.isdisjoint(words) and "0" not in words else [words, *splits]:
        cells = [cell.strip().strip('"') for cell in cells]
        if len(cells) in counts and max(map(len, cells)) <= (2 if len(cells) >= _SMALLEST_WITH_TWO_DIGITS else 1):
            return cells
    characters = list("".join(words))
    return words if len(characters) not in counts and max(map(len, words), default=0) <= 2 else characters


def is_rule(line: str) -> bool:
    """Whether it looks like a line drawn between boxes."""
    return bool(_RULE.fullmatch(line) and _STROKE.search(line))


def is_only_dashes(line: str) -> bool:
    """Such a rule may also be a row without clues."""
    return "-" in line and bool(_DASHES.fullmatch(line))
