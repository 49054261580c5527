"""Formats whose cells have types: xlsx, Parquet, JSON and JSON Lines. Each cell is read as text."""

import contextlib
import io
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mining.tables.cells import as_text, cell_text, column_array, is_collection, list_array, text_array
from mining.tables.sheet import BATCH_ROWS, HEAD_ROWS, RowSheet, Sheet, Table, table_of_rows
from runtime import budget
from runtime.errors import InvalidError, LockedroomError, MalformedError, quoted
from runtime.unpacking import check_unpacked_size

__all__ = [
    "ArrowSheet",
    "ListSheet",
    "cell_text",
    "json_records",
    "json_sheet",
    "parquet_sheet",
    "records_sheet",
    "workbook_sheet",
]

ARROW_JSON_FROM_BYTES = 1 << 20
_JSON_LINES_START = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")


def workbook_sheet(data: bytes, name: str | None = None) -> Sheet:
    """The worksheet of that name, or else the first visible one that holds a table."""
    import openpyxl  # slow to import, and seldom needed

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            if name is not None:
                return _rows_of(_worksheet_named(workbook.worksheets, name))
            visible = [worksheet for worksheet in workbook.worksheets if worksheet.sheet_state == "visible"]
            heads = {worksheet: _rows_of(worksheet, HEAD_ROWS).head for worksheet in visible}
            tables = [each for each in visible if sum(sum(map(bool, row)) > 1 for row in heads[each]) > 1]
            if not tables:
                return max(map(_rows_of, visible), key=lambda sheet: len(sheet.rows))
            sheet = _rows_of(tables[0])
            sheet.worksheets = [worksheet.title for worksheet in tables]
            return sheet
    except LockedroomError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise MalformedError(
            f"The workbook cannot be read ({error}). Save it again as xlsx or CSV.", code="unreadable_file"
        ) from error


def _worksheet_named(worksheets: Sequence[Any], name: str) -> Any:
    for worksheet in worksheets:
        if worksheet.title.strip().casefold() == name.strip().casefold():
            return worksheet
    titles = ", ".join(quoted(worksheet.title) for worksheet in worksheets)
    raise InvalidError(f"sheet: There is no worksheet {quoted(name)}. The choices are {titles}.", code="missing_sheet")


def _rows_of(worksheet: Any, at_most: int | None = None) -> RowSheet:
    """The rows that are not empty."""
    spending = budget.current()
    worksheet.reset_dimensions()  # some writers state a wrong size
    filled = {}
    for number, values in enumerate(worksheet.iter_rows(values_only=True), 1):
        spending.check()
        if any(row := [cell_text(value) for value in values]):
            filled[number] = row
        if len(filled) == at_most:
            break
    return RowSheet(list(filled.values()), list(filled), "row", "xlsx")


class ArrowSheet(Sheet):
    """A table that comes with its column names."""

    has_names = True

    def __init__(self, names: Sequence[str], columns: Sequence[pa.Array], format: str, unit: str = "row") -> None:
        if not columns:
            raise InvalidError("The table has no columns.", code="empty_file")
        self.head = [[name.strip() for name in names]]
        self.columns = [pa.chunked_array([each]) if isinstance(each, pa.Array) else each for each in columns]
        self.format = format
        self._unit = unit

    def table_from(self, first: int, names: list[str]) -> Table:
        return Table(names, list(self.columns), lambda row: f"{self._unit} {row + 1}")

    def rows_from(self, first: int) -> Iterator[pa.ListArray]:
        width = len(self.columns)
        for start in range(0, len(self.columns[0]), BATCH_ROWS):
            columns = [as_text(column.slice(start, BATCH_ROWS).combine_chunks()) for column in self.columns]
            cells = pa.concat_arrays(columns)
            row_by_row = np.arange(len(cells)).reshape(width, -1).T.ravel()
            yield pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width), cells.take(row_by_row))

    def preview(self) -> list[list[str]]:
        columns = [as_text(column.slice(0, HEAD_ROWS)).to_pylist() for column in self.columns]
        return self.head + [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def parquet_sheet(data: bytes, max_bytes: int) -> Sheet:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        # Parquet packs repeated values so well that only the number of cells tells their size.
        check_unpacked_size(file.metadata.num_rows * file.metadata.num_columns * 2, max_bytes)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=8192):
            size += batch.nbytes
            check_unpacked_size(size, max_bytes)
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        # pandas stores an index without a name under this one.
        names = [name.replace("__index_level_0__", "") for name in table.column_names]
        return ArrowSheet(names, table.columns, "parquet")
    except (pa.ArrowException, OSError) as error:
        raise MalformedError(f"The Parquet file cannot be read: {error}", code="unreadable_file") from error


def json_records(text: str) -> list[Any]:
    """The members of a JSON list (bare, or the only list in an object), or the values of JSON Lines."""
    try:
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return _json_lines(text)
    except json.JSONDecodeError as error:
        raise MalformedError(
            f"The JSON breaks at line {error.lineno}, column {error.colno}: {error.msg}.", code="invalid_json"
        ) from error
    except (RecursionError, ValueError) as error:
        raise MalformedError("The JSON is nested too deeply, or holds too long a number.") from error
    if isinstance(document, dict):
        lists = [value for value in document.values() if isinstance(value, list)]
        wraps_records = len(lists) == 1 and all(isinstance(member, dict | list) for member in lists[0])
        return lists[0] if wraps_records else [document]
    return list(document)


def _rows_within(document: dict[Any, Any]) -> Sequence[Any]:
    """An object that is a whole table: records under their ids, or what pandas writes as `split` or by columns."""
    names, rows = document.get("columns"), document.get("data")
    if (
        isinstance(names, list)
        and isinstance(rows, list)
        and all(isinstance(row, list) and len(row) == len(names) for row in rows)
    ):
        return [dict(zip(map(cell_text, names), row, strict=True)) for row in rows]
    members = list(document.values())
    if len(members) < 2 or not all(isinstance(member, dict) for member in members):
        return [document]
    keys = members[0].keys()
    numbers_rows = all(str(key).isdecimal() for key in keys) and not all(str(key).isdecimal() for key in document)
    is_even = all(member.keys() == keys for member in members)
    if keys and numbers_rows and is_even:
        return [{name: column[key] for name, column in document.items()} for key in keys]
    if not is_even and all(isinstance(value, int | float) for member in members for value in member.values()):
        return [{"id": key, "items": member} for key, member in document.items()]  # as columns, mostly blanks
    return [{"id": key, **member} for key, member in document.items()]


def _json_lines(text: str) -> list[Any]:
    values = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                values.append(json.loads(line))
        except json.JSONDecodeError as error:
            error.lineno = number
            raise
    return values


def json_sheet(utf8: bytes) -> Sheet:
    if len(utf8) >= ARROW_JSON_FROM_BYTES and _JSON_LINES_START.match(utf8):
        from pyarrow import json as arrow_json

        # Arrow refuses a field of mixed types. The slower reader takes those, or names the broken line.
        with contextlib.suppress(pa.ArrowException):
            table = arrow_json.read_json(pa.BufferReader(utf8))
            if not any(pa.types.is_struct(field.type) for field in table.schema):
                return ArrowSheet(table.column_names, table.columns, "json", "record")
    return records_sheet(json_records(utf8.decode()), "json")


def records_sheet(records: Sequence[Any], format: str) -> Sheet:
    """A sheet of Python values: a dictionary or a list for each row."""
    if len(records) == 1 and isinstance(records[0], dict):
        records = _rows_within(records[0])
    if not records:
        raise InvalidError("The list is empty.", code="empty_file")
    if all(isinstance(record, dict) for record in records):
        names = list(dict.fromkeys(name for record in records for name in record))
        columns = [column_array([record.get(name) for record in records]) for name in names]
        return ArrowSheet(text_array(names).to_pylist(), columns, format, "record")
    if all(map(is_collection, records)):
        return ListSheet(list_array(records), format)
    raise MalformedError(
        "Give a list with an object for each row, or a list with a list for each row.", code="invalid_json"
    )


class ListSheet(Sheet):
    """Rows that are lists, of which an empty one is a row too."""

    def __init__(self, rows: pa.ListArray, format: str) -> None:
        self.lists = rows
        self._rows = pa.ListArray.from_arrays(rows.offsets, as_text(rows.values))
        self.head = [[cell.strip() for cell in row] for row in self._rows.slice(0, HEAD_ROWS).to_pylist()]
        self.format = format

    def table_from(self, first: int, names: list[str]) -> Table:
        return table_of_rows(names, self.rows_from(first), lambda row: f"record {first + row + 1}")

    def rows_from(self, first: int) -> Iterator[pa.ListArray]:
        yield self._rows.slice(first)
