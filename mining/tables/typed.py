"""Formats whose cells have types: xlsx, Parquet, JSON and JSON Lines. Each cell is read as text."""

import contextlib
import io
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.tables.cells import as_text, cell_text, column_array, is_collection, is_list, list_array, text_array
from mining.tables.sheet import BATCH_ROWS, HEAD_ROWS, RowSheet, Sheet, Table, table_of_rows
from runtime import budget
from runtime.errors import InvalidError, LockedroomError, MalformedError, TooLargeError, quoted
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
_JSON_KEY = re.compile(rb'"([^"]*+)"\s*:')
_JSON_HEAD_BYTES = 1 << 15
# A workbook and JSON leave blank cells out, so a small file can be a vast table. Each cell counts as this much.
_CELL_BYTES = 16
_WORKSHEET_ROWS = 1 << 20  # the format's own limit
_PARQUET_BATCH_ROWS = 8192


def workbook_sheet(data: bytes, max_bytes: int, name: str | None = None) -> Sheet:
    """The worksheet of that name, or else the first visible one that holds a table."""
    import openpyxl  # slow to import, and seldom needed

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            rows_of = _WorksheetReader(max_bytes).rows_of
            if name is not None:
                return rows_of(_worksheet_named(workbook.worksheets, name))
            visible = [worksheet for worksheet in workbook.worksheets if worksheet.sheet_state == "visible"]
            heads = {worksheet: rows_of(worksheet, HEAD_ROWS).head for worksheet in visible}
            tables = [each for each in visible if sum(sum(map(bool, row)) > 1 for row in heads[each]) > 1]
            if not tables:
                return max(map(rows_of, visible), key=lambda sheet: len(sheet.rows))
            sheet = rows_of(tables[0])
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


class _WorksheetReader:
    """Counts the cells of all that it reads, with the blanks that openpyxl puts before a far cell or a far row."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._cells = 0

    def rows_of(self, worksheet: Any, at_most: int | None = None) -> RowSheet:
        """The rows that are not empty."""
        spending = budget.current()
        worksheet.reset_dimensions()  # some writers state a wrong size
        filled = {}
        for number, values in enumerate(worksheet.iter_rows(values_only=True), 1):
            spending.check()
            self._cells += len(values) or 1
            check_unpacked_size(_CELL_BYTES * self._cells, self._max_bytes)
            if number > _WORKSHEET_ROWS:
                raise TooLargeError(f"A worksheet may have {_WORKSHEET_ROWS:,} rows. Save it as CSV.")
            if any(row := ["" if value is None else cell_text(value) for value in values]):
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
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        check_unpacked_size(sum(group.total_byte_size for group in groups), max_bytes)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=_parquet_batch_rows(data, file.schema, max_bytes)):
            batch.validate(full=True)  # Arrow takes a file's word that its text is UTF-8
            size += sum(map(_spelled_out_bytes, batch.columns))
            check_unpacked_size(size, max_bytes)
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        # pandas stores an index without a name under this one.
        names = [name.replace("__index_level_0__", "") for name in table.column_names]
        return ArrowSheet(names, table.columns, "parquet")
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise MalformedError(f"The Parquet file cannot be read: {error}", code="unreadable_file") from error


def _parquet_batch_rows(data: bytes, schema: Any, max_bytes: int) -> int:
    """So few that they fit the limit, though each repeats the longest text that the file stores once."""
    from pyarrow import parquet

    paths = [column.path for column in schema if column.physical_type == "BYTE_ARRAY"]
    file = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths)
    widest = 1
    for group in range(file.num_row_groups):
        for batch in islice(file.iter_batches(1, [group]), 1):  # its one row comes with the whole dictionaries
            leaves = [column.values if is_list(column) else column for column in batch.columns]
            widest = max(widest, sum(pc.max(sizes).as_py() or 0 for sizes in filter(None, map(_entry_sizes, leaves))))
    return max(min(max_bytes // 8 // widest, _PARQUET_BATCH_ROWS), 1)


def _entry_sizes(column: pa.Array) -> pa.Array | None:
    """Of a dictionary's texts."""
    is_coded = pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type)
    return pc.binary_length(column.dictionary) if is_coded else None


def _spelled_out_bytes(column: pa.Array) -> int:
    sizes = _entry_sizes(column)
    return int(column.nbytes if sizes is None else pc.sum(sizes.take(column.indices), min_count=0).as_py())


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


def json_sheet(utf8: bytes, max_bytes: int) -> Sheet:
    if len(utf8) * _CELL_BYTES > max_bytes:  # a row costs far more to hold than to write
        check_unpacked_size(_CELL_BYTES * (utf8.count(b"[") + utf8.count(b"{")), max_bytes)
    if len(utf8) >= ARROW_JSON_FROM_BYTES and _JSON_LINES_START.match(utf8):
        table = _json_lines_by_arrow(utf8, max_bytes)
        if table is not None and not any(pa.types.is_struct(field.type) for field in table.schema):
            return ArrowSheet(table.column_names, table.columns, "json", "record")
    try:
        return records_sheet(json_records(utf8.decode()), "json", max_bytes)
    except RecursionError:  # what the parser could just hold is too deep to be written as a cell
        raise MalformedError("The JSON is nested too deeply.") from None


def _json_lines_by_arrow(utf8: bytes, max_bytes: int) -> pa.Table | None:
    """None for a field of mixed types, a broken line, or too many different keys. The slower reader takes those."""
    from pyarrow import json as arrow_json

    objects = utf8.count(b"{")

    def fits(text: bytes) -> bool:
        """Arrow would give every key a cell in every object."""
        return objects * len({key[1] for key in _JSON_KEY.finditer(text)}) <= max_bytes

    # Most files show all their keys at once, and then the rest need not be searched for more.
    if fits(head := utf8[: utf8.find(b"\n", _JSON_HEAD_BYTES) + 1 or None]):
        with contextlib.suppress(pa.ArrowException):
            schema = arrow_json.read_json(pa.BufferReader(head)).schema
            known = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
            return arrow_json.read_json(pa.BufferReader(utf8), parse_options=known)
    with contextlib.suppress(pa.ArrowException):
        return arrow_json.read_json(pa.BufferReader(utf8)) if fits(utf8) else None
    return None


def records_sheet(records: Sequence[Any], format: str, max_bytes: int) -> Sheet:
    """A sheet of Python values: a dictionary or a list for each row."""
    if len(records) == 1 and isinstance(records[0], dict):
        records = _rows_within(records[0])
    if not records:
        raise InvalidError("The list is empty.", code="empty_file")
    if all(isinstance(record, dict) for record in records):
        names = list(dict.fromkeys(name for record in records for name in record))
        check_unpacked_size(_CELL_BYTES * (len(names) * len(records) - sum(map(len, records))), max_bytes)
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
        return table_of_rows(self, first, names, lambda row: f"record {first + row + 1}")

    def rows_from(self, first: int) -> Iterator[pa.ListArray]:
        yield self._rows.slice(first)
