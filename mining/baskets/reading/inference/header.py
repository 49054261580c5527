"""Finds where a sheet's data begins: below any title, comments, header and units."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile

from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.inference.formats import is_orange, orange_categories
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.sample import ColumnProfile, Rows, TableSample, given, positions
from mining.tables import Sheet
from mining.tables.arff import ArffSheet
from mining.tables.cells import is_list
from mining.tables.delimited import DelimitedSheet
from mining.tables.sheet import SAMPLE_CELLS
from mining.tables.typed import ArrowSheet, ListSheet
from mining.tables.values import are_booleans, kind_of

_TITLE_ROWS, _ROWS_FOR_A_TITLE = 20, 200
_LONGEST_CELL = 2000  # of which more would tell nothing new
_NO_EVIDENCE, _MAYBE, _UNLIKE_THE_BODY, _NAMES_ROLES = range(4)
_COMMENT = re.compile(r"(?:#+|%|//|--)(?: |$)|#[-=*#]{2}")
_TIGHT_COMMENT = re.compile(r"#+[^\W\d][^#]*[ :=][^#]*")  # unlike a hashtag, it is more than one word
_RULER = re.compile(r"[-\u2013\u2014=+:_ ]+")
_UNIT = re.compile(
    rf"(?i)(?:in )?(?:{words.UNIT}|[$€£%gl])(?:/\w+)?|id|no\.|code|name|text|string|str|n?varchar(?:\(\d+\))?|count|qty"
    r"|int(?:eger|64)?|float(?:64)?|number|bool(?:ean)?|date|[ymd]{2,4}(?:[-/.][ymd]{2,4}){2}|\([^()]+\)|\[[^\[\]]+\]"
)
_TITLE_WORD = re.compile(r"(?i)\b(?:baskets|transactions?|purchases|orders|sales|report|export|data|lists?)\b|:$")
_BETWEEN_ITEMS = re.compile(r"""[,;|\[\]{}'"]+""")


def find_samples(sheet: Sheet, options: ReadingOptions) -> list[TableSample]:
    """Return the sheet's first rows under their header.

    If a row may be either a header or data, return both samples.
    """
    head = sheet.preview()
    head = head[: max(SAMPLE_CELLS // max([1, *map(len, head)]), 40)]
    head = [[cell[:_LONGEST_CELL] for cell in row] for row in head]
    rows = [row[: next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)] for row in head]
    if isinstance(sheet, ArrowSheet):
        lists = [index for index, column in enumerate(sheet.columns) if is_list(column)]
        sample = TableSample(
            sheet.head[0], options.header is not False, 1, [row for row in rows[1:] if row], lists=lists
        )
        return [
            replace(sample, declared_by="ARFF", nominal=set(sheet.nominal)) if isinstance(sheet, ArffSheet) else sample
        ]
    if options.header is not False and is_orange(sheet):
        sample = TableSample(
            rows[0], True, 3, [row for row in rows[3:] if row], 0, sheet.head[1:3], declared_by="Orange"
        )
        return [replace(sample, nominal=orange_categories(sample))]
    if options.header is False or not any(rows):
        return [replace(_sample_without_header(rows, 0), is_lists=isinstance(sheet, ListSheet))]
    is_lists = isinstance(sheet, ListSheet) and options.header is None and options.layout in (None, "rows")
    if (named := _named_header(rows[:1] if is_lists else rows, options)) is not None:
        return [_sample_with_header(sheet, rows, named)]
    if is_lists:
        return [replace(_sample_without_header(rows, 0), is_lists=True)]
    first = _below_title(sheet, rows[:_ROWS_FOR_A_TITLE], by_wording=options.layout != "rows")
    evidence, header = _likeliest_header(sheet, rows, first)
    wants_one = options.layout in ("long", "wide") or bool(options.category)
    if evidence > _MAYBE or options.header or (evidence and wants_one):
        return [_sample_with_header(sheet, rows, header if evidence else first)]
    return (
        [_sample_with_header(sheet, rows, header), _sample_without_header(rows, first)]
        if evidence and not options.layout
        else [_sample_without_header(rows, first)]
    )


def _sample_without_header(rows: Rows, first: int) -> TableSample:
    filled = [row for row in rows[first:] if row]
    names = [f"column {number + 1}" for number in range(max(map(len, filled), default=1))]
    return TableSample(names, False, first, filled, sum(map(bool, rows[:first])))


def _sample_with_header(sheet: Sheet, rows: Rows, header: int) -> TableSample:
    names, body, first = sheet.head[header][: len(rows[header])], _body(rows, header), _first_below(rows, header)
    if _is_column_numbers(names, body):
        names = [name and f"item {name}" for name in names]
    if len(names) > 1 and {len(row) for row in body} == {len(sheet.head[header])}:
        names += [""] * (len(sheet.head[header]) - len(names))  # its last columns have no names
    elif len(names) > 2 and {len(row) for row in body} == {len(names) + 1} and ColumnProfile(0, "", body).is_unique:
        names.insert(0, "")  # R leaves the column of row names out of the header
    return TableSample(names, True, first, body, sum(map(bool, rows[:header])), sheet.head[header + 1 : first])


def _named_header(rows: Rows, options: ReadingOptions) -> int | None:
    """Find the first row that holds the most of the columns that the options name."""
    wanted = [name for names in options.named_columns().values() for name in names if not name.isdecimal()]
    found = [
        (0 if _is_data(rows, index) else sum(bool(positions(row, name)) for name in wanted), len(row) > 1)
        for index, row in enumerate(rows[:_TITLE_ROWS])
    ]
    return found.index(max(found)) if max(found)[0] else None


def _is_data(rows: Rows, index: int) -> bool:
    """Whether a row below another as wide has numbers or dates just where the next has, as a line of sales does."""
    if not 0 < index < len(rows) - 1 or len(rows[index - 1]) != len(rows[index]):
        return False
    own, below = ([kind_of(cell) in ("name", "code", "blank") for cell in row] for row in rows[index : index + 2])
    return own == below and not all(own)


def _likeliest_header(sheet: Sheet, rows: Rows, first: int) -> tuple[int, int]:
    """Return the evidence for the likeliest header, and its row. A title may look like one too, but has fewer names."""
    uses, merits = Counter(cell for row in rows for cell in row), {}
    for index, row in [(index, row) for index, row in enumerate(rows[:_TITLE_ROWS]) if row]:
        body = _body(rows, index)
        # Spaces cannot mark a blank cell, so a table's rows are all as long as its header.
        evidence = (
            _NO_EVIDENCE
            if sheet.separator == " " and {len(each) for each in body} - {len(row)}
            else _header_evidence(row, body)
        )
        new_row = [cell for cell in row if kind_of(cell) in ("name", "blank")]
        if evidence > _MAYBE or (evidence and index == first):
            if index <= first or (
                len(body) > 1 and (evidence == _NAMES_ROLES or len(rows[first]) < len(row) or len(new_row) == len(row))
            ):
                merits[index] = evidence, sum(kind_of(cell) in ("name", "code") for cell in row), -index
        elif index >= first and (len(row) > 8 or sum(uses[cell] > 1 for cell in row if cell) > len(row) / 2):
            break  # the data has begun
    header = max(merits, key=merits.__getitem__, default=first)
    return merits.get(header, [_NO_EVIDENCE])[0], header


def _header_evidence(row: Sequence[str], body: Rows) -> int:
    """Grade the evidence that a row is the header of `body`, from `_NO_EVIDENCE` to `_NAMES_ROLES`."""
    columns = [ColumnProfile(index, name, body) for index, name in enumerate(row) if name]
    seen = Counter(cell for cells in body for cell in cells if cell)
    if len(row) >= max([3, *map(len, body)]) and len(set(row[1:])) == len(row) - 1:
        marks = {cell for cells in body for cell in cells[1:] if cell}
        if (
            given(marks)
            and are_booleans(marks)
            and not are_booleans(row[1:])
            and (len(body) > 1 or len(marks) < len(body[0]) - 2)
        ):
            return _NAMES_ROLES  # of a one-hot table
        if marks - {"0"} and all(
            column.value_counts.keys() <= {column.name, "0"} for column in columns if column.index
        ):
            return (
                _UNLIKE_THE_BODY if any(each.value_counts[each.name] < len(body) for each in columns) else _NO_EVIDENCE
            )  # cells name their item
    worded = [column for column in columns if kind_of(column.name) in ("name", "code")]
    if not words.named(row, words.NUMBERED_ITEM):
        worded = [column for column in worded if not kind_of(column.name) == column.kind == "code"]
    new = [column for column in worded if column.name not in seen or re.search(words.TOTAL, column.name)]
    flags = [column for column in columns if column.is_flag and column.name not in column.value_counts]
    if len(new) < 0.75 * len(worded) and len(flags) < max(len(row) / 2, 3):
        return _NO_EVIDENCE
    has_record, has_items = bool(words.named(row, words.RECORD)), bool(words.named(row, words.ITEM))
    is_series = sum(words.is_named(name, words.NUMBERED_ITEM) for name in row) > 1 and not any(
        words.is_named(cells[-1], words.NUMBERED_ITEM) for cells in body
    )
    if (has_items and (has_record or words.named(row, words.QUANTITY))) or is_series or _is_column_numbers(row, body):
        return _NAMES_ROLES
    if len(row) == 1:
        is_one_cell = all(len(cells) == 1 for cells in body) and bool(flags)
        return (
            _UNLIKE_THE_BODY
            if has_items or is_one_cell or words.is_named(row[0], words.LISTS)
            else _single_cell_evidence(row, body)
        )
    if row[0] and words.is_named(row[0], words.RECORD) and len(new) == len(worded) and body:
        return _UNLIKE_THE_BODY
    is_full = sum(len(cells) == len(row) for cells in body) >= 0.9 * len(body)
    if not body or sum(len(cells) > len(row) + 1 for cells in body) > len(body) / 10:
        return _NO_EVIDENCE
    typed = [column for column in new if not column.is_text and column.value_counts]
    if len(flags) >= len(row) - 1 and are_booleans(cell for column in flags for cell in column.value_counts):
        return _UNLIKE_THE_BODY if len(body) > 1 or len(typed) == len(row) else _NO_EVIDENCE
    if len(worded) < 0.5 * len(columns):
        return _NO_EVIDENCE
    if any(column.kind not in ("name", "code") for column in typed) and (is_full or len(new) == len(columns)):
        return _UNLIKE_THE_BODY
    # Good and Turing's chance that a row of data has only new values in these columns.
    chance = math.prod(
        (sum(seen[cell] == 1 for cell in each.value_counts) + 0.5) / (each.value_counts.total() + 1) for each in new
    )
    if len(new) < len(columns) or len(row) < max(map(len, body)) - 1:
        return _NO_EVIDENCE
    is_apart = sum(len(column.value_counts) for column in new) == len(seen) and any(column.repeats for column in new)
    if chance < 0.001:  # but ragged rows may begin with a basket of rare items
        return (
            _UNLIKE_THE_BODY
            if is_full or is_apart or set.intersection(*(set(cell.split()) for cell in row))
            else _MAYBE
        )
    return _MAYBE if is_full and is_apart and len(body) > 2 else _NO_EVIDENCE


def _single_cell_evidence(row: Sequence[str], body: Rows) -> int:
    """Grade the evidence that a row of one cell is a header.

    A capitalised phrase that never comes again, among items that all do, is as likely a title as a basket.
    """
    uses = Counter(part for cells in body for part in _items_in(cells))
    is_closed = (
        len(body) >= 10
        and row[0] not in uses
        and list(uses.values()).count(1) <= uses.total() / (10 if " " in row[0] else 100)
    )
    return _MAYBE if is_closed and not row[0][0].islower() and not _BETWEEN_ITEMS.search(row[0]) else _NO_EVIDENCE


def _below_title(sheet: Sheet, rows: Rows, *, by_wording: bool) -> int:
    """Find the first row after any comments, and after a phrase that is set off by a gap or unlike all that follows."""
    filled = [index for index, row in enumerate(rows) if row]
    lines = sheet.head_numbers or range(len(rows))
    gaps = [lines[below] > lines[above] + 1 for above, below in pairwise(filled)]
    first, parts_of = min(filled, default=0), [set(_items_in(rows[index])) for index in filled]
    for order, index in enumerate(filled[: min(_TITLE_ROWS, len(filled) - 1)]):
        row, below = rows[index], [rows[each] for each in filled[order + 1 :]]
        text = (sheet.separator or ",").join(filter(None, row))
        data = [(sheet.separator or ",").join(each) for each in dropwhile(lambda each: each[0].startswith("#"), below)]
        parts, items = parts_of[order], set[str]().union(*parts_of[order + 1 :])
        is_tight = _TIGHT_COMMENT.fullmatch(text if sheet.separator == " " else row[0]) and parts.isdisjoint(items)
        if (
            _COMMENT.match(text)
            or (is_tight and data and not any(map(_TIGHT_COMMENT.fullmatch, data)))
            or _is_row_count(text, sheet)
        ):
            first = filled[order + 1]
        elif not parts.isdisjoint(items) or (sum(map(bool, row)) > 2 and sheet.separator != " "):
            break
        elif (" " in text and gaps[order] and not all(gaps)) or (
            by_wording and _reads_like_a_title(text, len(parts), items, below, sheet)
        ):
            first = filled[order + 1]
    return first


def _items_in(row: Sequence[str]) -> list[str]:
    return [part for cell in row for each in _BETWEEN_ITEMS.split(cell) if (part := each.strip())]


def _is_row_count(text: str, sheet: Sheet) -> bool:
    """Whether a line is the number of lines below it, which courses often ask for on the first line."""
    if not isinstance(sheet, DelimitedSheet) or len(sheet.head) <= 5 or not text.isdecimal():
        return False
    return text == str(sheet.data.strip().count(b"\n"))


def _reads_like_a_title(text: str, parts: int, items: set[str], below: Rows, sheet: Sheet) -> bool:
    """Whether a line's wording sets it apart from the items below it."""
    if text == "0":  # pandas' name for a series
        return all(len(row) == 1 for row in below) and any(_BETWEEN_ITEMS.search(row[0]) for row in below)
    if parts > 1 and sheet.separator != " ":
        return False
    if all(word.isdecimal() for item in items for word in item.split()):
        return any(map(str.isalpha, text))
    in_lower_case = len(below) >= 5 and not any(item[0].isupper() for item in items)
    is_long = text.count(" ") > max(1, *(item.count(" ") for item in items)) + 1 and parts == 1
    return not text[0].islower() and bool((" " in text and (in_lower_case or is_long)) or _TITLE_WORD.search(text))


def _first_below(rows: Rows, header: int) -> int:
    """Find the first row of data: past any comments, units and rulers, unless the data has such rows too."""
    notes = list(takewhile(_may_be_a_note, rows[header + 1 :]))
    if not any(notes):
        return header + 1
    first = header + 1 + len(notes)
    data = [row for above, row in pairwise(rows[first - 1 :]) if row and above != rows[header]]
    texts = {cell for row in notes for cell in row if cell and not _RULER.fullmatch(cell)}
    is_data = not data or any(_may_be_a_note(row) or not texts.isdisjoint(row) for row in data)
    return header + 1 if is_data else first


def _may_be_a_note(row: Sequence[str]) -> bool:
    if not row or (len(row[0]) > 2 and _COMMENT.match(row[0])):
        return True
    are_units = all(not cell or _RULER.fullmatch(cell) or _UNIT.fullmatch(cell) for cell in row)
    return are_units and not all(len(cell) == 1 and cell.isalpha() for cell in row if cell)  # g and l may be items


def _is_column_numbers(row: Sequence[str], body: Rows) -> bool:
    """Whether the row is 0, 1, 2 and so on above names of items, as pandas heads a frame of lists."""
    numbers = list(row if row[0] else row[1:])
    is_count = len(numbers) > 1 and numbers in ([str(start + at) for at in range(len(numbers))] for start in (0, 1))
    return is_count and ColumnProfile(len(row) - len(numbers), "", body).is_text


def _body(rows: Rows, header: int) -> Rows:
    """Return the rows of data under a header, without repeats of the header or a last row of totals."""
    is_item_row = len(rows[header]) > 2 and sum(row[:1] == rows[header][:1] for row in rows) > rows.count(rows[header])
    body = [row for row in rows[_first_below(rows, header) :] if row and (is_item_row or row != rows[header])]
    ends_in_total = len(body) > 3 and re.search(words.ONLY_TOTAL, next(filter(None, body[-1])))
    return body[:-1] if ends_in_total else body  # it would blur what its columns hold
