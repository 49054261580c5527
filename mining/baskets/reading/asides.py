"""Rows that speak about the data: comments, units or a line under the header, and a footer."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

import pyarrow as pa
import pyarrow.compute as pc

from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.report import Report
from mining.tables import Sheet
from mining.tables.cells import cells_at, flags, sizes_of
from mining.tables.delimited import DelimitedSheet

Rows = Sequence[Sequence[str]]

_COMMENT = re.compile(r"(?:#+|%|//|--)(?: |$)|#[-=*#]{2}|@ITEM|@CONVERTED")
_TIGHT_COMMENT = re.compile(r"#+[^\W\d][^#]*[ :=][^#]*")  # unlike a hashtag, it is more than one word
_LINE = re.compile(r"[-\u2013\u2014=+:_ ]+")
_COUNT_OF_ROWS = rb"\(\d+ row(?:s|\(s\))?(?: affected)?\)|\d+ rows? (?:selected\.|in set.*+)"
_LAST_NOTE = rb"(?:Completion time|Source|Notes?): [^,;|\t\n]*+"
_FOOTER = re.compile(rb'(?:^"?(?:%s|%s)"?[,;\s]*+)+\Z' % (_COUNT_OF_ROWS, _LAST_NOTE), re.MULTILINE)
_FOOTER_BYTES = 200


def is_comment(rows: Rows, index: int, separator: str | None) -> bool:
    """`#word word` may also be a basket, so it is a comment only if the data has nothing like it."""

    def is_tight(row: Sequence[str]) -> bool:
        return bool(row) and bool(_TIGHT_COMMENT.fullmatch(" ".join(row) if separator == " " else row[0]))

    if _COMMENT.match((separator or ",").join(rows[index][:2])):
        return True
    if not is_tight(rows[index]):
        return False
    data = list(dropwhile(lambda row: not row or row[0].startswith("#"), rows[index:]))
    return bool(data) and not any(map(is_tight, data)) and not _recurs(rows[index], data)


def first_below(rows: Rows, header: int) -> int:
    """The first row of data: past any comments, units and lines, unless the data has such rows too."""
    asides = list(takewhile(_may_be_aside, rows[header + 1 :]))
    if not any(asides):
        return header + 1
    first = header + 1 + len(asides)
    data = [row for above, row in pairwise(rows[first - 1 :]) if row and above != rows[header]]
    is_data = not data or any(map(_may_be_aside, data)) or any(_recurs(row, data) for row in asides)
    return header + 1 if is_data else first


def without_comments(rows: pa.ListArray, sheet: Sheet, sample: Rows, report: Report) -> pa.ListArray:
    """Less the lines `# ...` among rows of baskets, as in files that were joined, unless items begin like that."""
    first = cells_at(rows, 0)
    if sheet.separator == " ":
        found = flags(pc.equal(first, "#"))
    else:
        found = flags(pc.starts_with(first, "# ")) & (sizes_of(rows) == 1)
    if not found.any() or any(cell.startswith("# ") for row in sample if len(row) > 1 for cell in row):
        return rows
    report.drop("comment_rows", found.sum())
    return rows.filter(~found)


def without_footer(sheet: Sheet, report: Report) -> Sheet:
    """Less the `(12 rows)` with which a database's client ends its output, or a last `Source: ...`."""
    if not isinstance(sheet, DelimitedSheet):
        return sheet
    footer = _FOOTER.search(sheet.data, max(len(sheet.data) - _FOOTER_BYTES, 0))
    if not footer or footer[0].count(b'"') % 2:  # an odd quote ends a cell of several lines
        return sheet
    report.drop("footer_rows", sum(bool(line.strip()) for line in footer[0].splitlines()))
    shorter = DelimitedSheet(sheet.data[: footer.start()] or b"\n", sheet.separator)
    shorter.max_bytes = sheet.max_bytes
    return shorter


def _may_be_aside(row: Sequence[str]) -> bool:
    if not row or (len(row[0]) > 2 and _COMMENT.match(row[0])):
        return True
    are_units = all(not cell or _LINE.fullmatch(cell) or words.is_unit(cell) for cell in row)
    return are_units and not all(len(cell) == 1 and cell.isalpha() for cell in row if cell)  # g and l may be items


def _recurs(row: Sequence[str], data: Rows) -> bool:
    names = {cell for cell in row if cell and not _LINE.fullmatch(cell)}
    return any(not names.isdisjoint(cells) for cells in data)
