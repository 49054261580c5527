"""Finds where a sheet's data begins, and whether a header stands above it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from mining.baskets.conditions import suggestions
from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.asides import Rows, first_below, is_comment
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.report import Report, ambiguous
from mining.tables import Sheet
from mining.tables.columns import bare_name
from mining.tables.typed import ListSheet
from runtime.errors import InvalidError, quoted

_TITLE_ROWS, _TITLE_CELLS = 20, 8
_LISTED_COLUMNS = 100
_NO_SIGN, _NAMES_ONE_ROLE, _UNLIKE_THE_BODY, _NAMES_ROLES = range(4)


@dataclass
class Heading:
    """`first` is the first row of data, and `sample` holds the rows from there, less their trailing blanks."""

    names: list[str]
    has_header: bool
    first: int
    sample: Rows
    title_rows: int = 0
    under_header: Rows = ()  # the rows between the header and the data, as the sheet has them

    def report_to(self, report: Report) -> None:
        report.column_names = list(self.names[:_LISTED_COLUMNS])
        report.drop("title_rows", self.title_rows)
        report.drop("unit_rows", sum(map(any, self.under_header)))

    def cells(self, index: int) -> list[str]:
        return _column(self.sample, index)

    def repeats(self, index: int) -> bool:
        cells = [cell for cell in self.cells(index) if cell]
        return len(set(cells)) < len(cells)

    @cached_property
    def overflows(self) -> bool:
        """Whether rows longer than the header are common, rather than a slip."""
        return sum(len(row) > len(self.names) for row in self.sample) > len(self.sample) / 3

    def position(self, name: str, option: str) -> int:
        found = _positions(self.names, name)
        if len(found) > 1:
            raise ambiguous(option, f"{option}: Two columns are named {quoted(name)}. Rename one, or give its number.")
        if not found and name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        if not found:
            hint = suggestions(name, self.names) if self.has_header else "There is no header, so give its number."
            raise InvalidError(f"{option}: There is no column {quoted(name)}. {hint}", code="missing_column")
        return found[0]


def find_heading(sheet: Sheet, options: ReadingOptions) -> Heading:
    rows = [_without_trailing_blanks(row) for row in sheet.preview()]
    if sheet.has_names:
        return Heading(sheet.head[0], options.header is not False, 1, [row for row in rows[1:] if row])
    if isinstance(sheet, ListSheet) and options.header is None and options.layout in (None, "rows"):
        header = _named_header(rows[:1], options)
    else:
        header = None if options.header is False else _header(sheet, rows, options)
    if header is None:
        first = 0 if options.header is False or isinstance(sheet, ListSheet) else _below_title(sheet, rows)
        filled = [row for row in rows[first:] if row]
        names = [f"column {number + 1}" for number in range(max(map(len, filled), default=1))]
        return Heading(names, False, first, filled, sum(map(bool, rows[:first])))
    names, sample = list(rows[header]), _body(rows, header)
    if not names:
        raise InvalidError("The file is empty.", code="empty_file")
    if _counts_columns(names, sample) and not any(options.named_columns().values()):
        names = [name and f"item {name}" for name in names]
    if len(names) > 2 and {len(row) for row in sample} == {len(names) + 1} and _is_an_id(_column(sample, 0)):
        names.insert(0, "")  # R leaves the column of row names out of the header
    first = first_below(rows, header)
    return Heading(names, True, first, sample, sum(map(bool, rows[:header])), sheet.head[header + 1 : first])


def _header(sheet: Sheet, rows: Rows, options: ReadingOptions) -> int | None:
    if (header := _named_header(rows, options)) is not None:
        return header
    candidates, widest = [], 0
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        filled = sum(map(bool, row))
        heads_lists = filled == widest == 1 and words.is_named(row[0], words.LISTS)
        if filled > widest or heads_lists or (filled == widest == 2 and _follows_a_gap(sheet, rows, index)):
            candidates.append(index)
        widest = max(widest, filled)
        if widest > 2:
            break  # most titles are narrow
    candidates = sorted({*candidates, *_below_wide_titles(sheet, rows, options)})
    if sheet.separator == " ":  # spaces cannot mark a blank cell, so a table's rows are all as long as its header
        candidates = [index for index in candidates if {len(row) for row in _body(rows, index)} == {len(rows[index])}]
    signs = {index: _sign_of_header(rows[index], _body(rows, index), options) for index in candidates}
    # A title, or a row that groups the columns, may look like a header too. It has fewer names.
    merits = {index: (sign, sign > _NAMES_ONE_ROLE and _count_names(rows[index])) for index, sign in signs.items()}
    header = max(merits, key=lambda index: merits[index], default=None)
    if header is not None and signs[header] != _NO_SIGN:
        return header
    if not any(rows):
        return None
    header = _below_title(sheet, rows)
    if options.layout in ("long", "wide"):
        header = next((index for index in candidates if index >= header and len(rows[index]) > 1), header)
        row, body = rows[header], _body(rows, header)
        is_data = _recurring(row, body) > len(row) / 2 or any(words.is_value(cell) for cell in row)
        return header if options.header or not is_data else None
    return header if options.header else None


def _below_wide_titles(sheet: Sheet, rows: Rows, options: ReadingOptions) -> list[int]:
    """Further rows that may be the header. The rows above might be baskets, so this takes a clear sign."""
    filled = [index for index, row in enumerate(rows[:_TITLE_ROWS]) if row]
    if not filled or (sum(map(bool, rows[filled[0]])) > _TITLE_CELLS and not rows[filled[0]][0].startswith("#")):
        return []
    found, widest = [_below_title(sheet, rows)], 0
    uses = Counter(cell for row in rows for cell in row)
    for order, (above, index) in enumerate(pairwise(filled), 1):
        if not is_comment(rows, above, sheet.separator) and all(uses[cell] > 1 for cell in rows[above] if cell):
            break  # the data has begun
        row, widest = rows[index], max(widest, _count_names(rows[above]))
        if _count_names(row) == sum(map(bool, row)) and len(body := _body(rows, index)) >= min(order + 1, 3):
            needed = _UNLIKE_THE_BODY if _count_names(row) > widest else _NAMES_ROLES
            if not _recurring(row, body) and _sign_of_header(row, body, options) >= needed:
                return [*found, index]
    return found


def _count_names(row: Sequence[str]) -> int:
    return sum(not words.is_value(cell) for cell in words.given(row))


def _named_header(rows: Rows, options: ReadingOptions) -> int | None:
    """The first row that holds the most of the columns that the options name."""
    wanted = [name for names in options.named_columns().values() for name in names if not name.isdecimal()]
    found = [(sum(bool(_positions(row, name)) for name in wanted), len(row) > 1) for row in rows[:_TITLE_ROWS]]
    return found.index(max(found)) if found and max(found)[0] else None


def _sign_of_header(row: Sequence[str], body: Rows, options: ReadingOptions) -> int:
    names = [name for name in row if name and not words.is_value(name)]
    recurring = _recurring(names, body)
    if recurring > len(names) / 4:
        return _NO_SIGN
    has_record = bool(words.named(row, words.RECORD)) and len(row) > 1
    has_items = bool(words.named(row, words.ITEM))
    numbered = [name for name in row if words.is_named(name, words.NUMBERED_ITEM)]
    has_words = any(not words.is_value(cell) for cells in body for cell in cells)
    is_series = len(numbered) > 1 and not any(words.is_named(cells[-1], words.NUMBERED_ITEM) for cells in body)
    has_quantities = bool(words.named(row, words.AMOUNT[:1]))
    if (has_items and (has_record or has_quantities)) or is_series or _counts_columns(row, body):
        return _NAMES_ROLES
    fits = bool(body) and sum(len(cells) > len(row) + 1 for cells in body) <= len(body) / 10
    if fits and len(row) > 1 and options.layout != "rows" and not recurring and _is_unlike(row, body, has_record):
        return _UNLIKE_THE_BODY
    is_lone_name = len(row) == 1 and (has_items or words.is_named(row[0].removesuffix("s"), words.BASKET))
    has_key = has_record and bool(row[0]) and words.is_named(row[0], words.RECORD) and has_words
    return _NAMES_ONE_ROLE if is_lone_name or (has_key and not recurring) else _NO_SIGN


def _is_unlike(row: Sequence[str], body: Rows, has_record: bool) -> bool:
    """Whether names stand above numbers, dates or truths, or product codes above truths."""
    columns = [_column(body, index) for index in range(len(row))]
    everything = [cell for column in columns for cell in column]
    if all(len(cell) <= 1 and not cell.isdecimal() for cell in everything) and not words.are_truths(everything):
        return False  # items that are letters, some of which also stand for yes or no
    if not any(map(words.is_value, row)) and any(map(words.are_values, columns)):
        is_even = sum(len(cells) == len(row) for cells in body) >= 0.9 * len(body)
        return is_even or all(map(words.are_values, filter(any, columns[1:]))) or has_record
    if all(map(words.are_truths, columns[1:])) and any(map(words.given, columns[1:])):
        return not words.are_truths(row[1:]) and len(body) > 1
    is_full = all(len(cells) == len(row) for cells in body)
    return has_record and (is_full or bool(row[0])) and all(map(words.are_values, filter(any, columns[1:])))


def _below_title(sheet: Sheet, rows: Rows) -> int:
    """The first row after a title, which is a comment, words above rows of numbers, or a phrase set off by a gap."""
    uses = Counter(cell for row in rows for cell in row)
    filled = [index for index, row in enumerate(rows) if row]
    numeric = [all(part.isdecimal() for cell in rows[index] for part in cell.split()) for index in filled]
    wordy = numeric.count(False)
    are_narrow = sheet.separator == " " or all(len(rows[index]) <= 2 for index in filled[:wordy])
    if 0 < wordy < len(filled) / 2 and are_narrow and not any(numeric[:wordy]):
        return filled[wordy]
    first = filled[0] if filled else 0
    for order, index in enumerate(filled[:-1]):
        row, following = rows[index], filled[order + 1]
        is_aside = is_comment(rows, index, sheet.separator)
        is_phrase = len(row) <= 2 and " " in row[0] and all(uses[cell] == 1 for cell in row if cell)
        if not (is_aside or is_phrase):
            break
        if is_aside or (_follows_a_gap(sheet, rows, following) and not _has_gaps_throughout(sheet, rows, filled)):
            first = following
    return first


def _follows_a_gap(sheet: Sheet, rows: Rows, index: int) -> bool:
    numbers = sheet.head_numbers
    return index > 0 and (not rows[index - 1] or (bool(numbers) and numbers[index] > numbers[index - 1] + 1))


def _has_gaps_throughout(sheet: Sheet, rows: Rows, filled: list[int]) -> bool:
    return all(_follows_a_gap(sheet, rows, index) for index in filled[1:])


def _recurring(names: Sequence[str], body: Rows) -> int:
    cells = {cell for row in body for cell in row} - words.TOTALS  # which head a row and a column
    return sum(name in cells for name in names if name)


def _counts_columns(row: Sequence[str], body: Rows) -> bool:
    """Whether the row is 0, 1, 2 and so on above names of items, as pandas heads a frame of lists."""
    numbers = list(row if row[0] else row[1:])
    is_count = numbers in ([str(start + index) for index in range(len(numbers))] for start in (0, 1))
    cells = [cell for cells in body for cell in cells[len(row) - len(numbers) :]]
    return is_count and len(numbers) > 1 and any(cells) and not words.are_values(cells)


def _is_an_id(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) > 1


def _positions(names: Sequence[str], name: str) -> list[int]:
    exact = [index for index, each in enumerate(names) if each == name.strip()]
    return exact or [index for index, each in enumerate(names) if bare_name(each) == bare_name(name)]


def _body(rows: Rows, header: int) -> Rows:
    return [row for row in rows[first_below(rows, header) :] if row and row != rows[header]]


def _column(rows: Rows, index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def _without_trailing_blanks(row: list[str]) -> list[str]:
    return row[: next((index for index in range(len(row), 0, -1) if row[index - 1]), 0)]
