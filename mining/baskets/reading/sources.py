"""Turns what the caller has (a path, bytes, a frame, lists) into a sheet."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lockedroom.errors import InvalidError
from mining.baskets.construction import numbered_ids
from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.options import ReadingOptions
from mining.tables import Sheet, open_sheet, read_file
from mining.tables.cells import (
    cell_text,
    column_array,
    is_collection,
    is_list,
    list_array,
    normalize_text,
    sizes_of,
    text_array,
)
from mining.tables.typed import ArrowSheet, ListSheet, records_sheet


def sheet_of(source: Any, max_bytes: int, options: ReadingOptions | None = None) -> Sheet:
    options = options or ReadingOptions()
    if isinstance(source, str | os.PathLike):
        source = read_file(Path(source), max_bytes)
    if isinstance(source, bytes | bytearray | memoryview):
        return open_sheet(bytes(source), max_bytes, options.separator, options.sheet, options.encoding)
    if isinstance(source, pd.DataFrame):
        return _frame_sheet(source)
    if isinstance(source, pa.Table):
        return ArrowSheet(source.column_names, source.columns, "frame")
    if isinstance(source, pd.Series) and not isinstance(source.index, pd.RangeIndex):
        return _frame_sheet(
            source.rename_axis(source.index.names if source.index.nlevels > 1 else "id").to_frame("items")
        )
    if isinstance(source, Mapping):
        return records_sheet([dict(source)], "lists", max_bytes)
    if isinstance(source, Iterable) and not hasattr(source, "read"):
        rows = list(source)
        if all(map(is_collection, rows)) or all(isinstance(row, dict) for row in rows):
            return records_sheet(rows, "lists", max_bytes)
    raise InvalidError(
        f"A {type(source).__name__} of this kind cannot be read. Give a path, bytes, a DataFrame, a sparse matrix, "
        "or a list with a list of items for each basket.",
        code="unreadable_source",
    )


def flatten_sheet(sheet: Sheet, options: ReadingOptions) -> Sheet:
    """Turn the nested shapes that JSON and Parquet allow into a plain table or plain rows."""
    if isinstance(sheet, ListSheet) and pa.types.is_struct(sheet.lists.type.value_type):
        sheet = ArrowSheet(["items"], [sheet.lists], sheet.format)
    if isinstance(sheet, ArrowSheet):
        if len(sheet.columns[0]) == 1 and all(map(is_list, sheet.columns)) and not _holds_objects(sheet):
            return _from_mapping(sheet, options)
        if nested := _holds_objects(sheet):
            nested = words.named(sheet.head[0], words.ITEM, nested) or nested
            return _unnested(sheet, max(nested, key=lambda index: sizes_of(sheet.columns[index]).sum()))
    return sheet


def _holds_objects(sheet: ArrowSheet) -> list[int]:
    """Return the columns whose cells are lists of objects."""
    columns = enumerate(sheet.columns)
    return [index for index, column in columns if is_list(column) and pa.types.is_struct(column.type.value_type)]


def _from_mapping(sheet: ArrowSheet, options: ReadingOptions) -> Sheet:
    """Read one object of lists as a table's columns, or else as each basket's items under its id."""
    names, lists = sheet.head[0], [column[0].values for column in sheet.columns]
    has_roles = words.named(names, words.RECORD) and words.named(names, words.ITEM)
    if (has_roles or options.layout or any(options.named_columns().values())) and len(set(map(len, lists))) == 1:
        return ArrowSheet(names, lists, sheet.format)
    items = list_array([members.to_pylist() for members in lists])
    return ArrowSheet(["id", "items"], [text_array(names), items], sheet.format)


def _unnested(sheet: ArrowSheet, nested: int) -> Sheet:
    """Turn orders that hold their lines as objects into a long table."""
    lists = sheet.columns[nested].combine_chunks()
    owners = np.repeat(np.arange(len(lists)), sizes_of(lists))
    lines = lists.flatten()
    outer = {
        name: column
        for name, column in zip(sheet.head[0], sheet.columns, strict=True)
        if not is_list(column) and not words.is_named(name, words.ITEM)
    }
    has_ids = "id" in outer or bool(words.named(list(outer), words.BASKET))
    if not words.named(list(outer), words.BASKET):
        outer["basket"] = outer.pop("id") if "id" in outer else numbered_ids(len(lists))
    inner = {field.name: pc.struct_field(lines, field.name) for field in lines.type}
    if not words.named(list(inner), words.ITEM):
        inner = {
            f"item {name}" if name.lower() in ("id", "name", "code") else name: cells for name, cells in inner.items()
        }
    outer = {name: column.take(owners) for name, column in outer.items() if name not in inner}
    table = ArrowSheet([*outer, *inner], [*outer.values(), *inner.values()], sheet.format, "line")
    table.has_made_up_ids = not has_ids
    return table


def _frame_sheet(frame: pd.DataFrame) -> Sheet:
    names = frame_names(frame)
    columns = [_arrow_column(column) for _, column in frame.items()]
    if not is_numbering(frame.index):
        for level, name in reversed(list(enumerate(frame.index.names))):
            if cell_text(name) not in names:
                names.insert(0, cell_text(name))
                columns.insert(0, _arrow_column(frame.index.get_level_values(level).to_series()))
    elif isinstance(frame.columns, pd.RangeIndex) or names == [str(number) for number in range(len(names))]:
        names = [f"column {number + 1}" for number in range(len(names))]
    return ArrowSheet(names, columns, "frame")


def frame_names(frame: pd.DataFrame) -> list[str]:
    """Return a frame's column names as text. Of a pivot table's (measure, item), only the item is kept."""
    return [normalize_text(cell_text(name[-1] if isinstance(name, tuple) else name)) for name in frame.columns]


def is_numbering(index: pd.Index) -> bool:
    """Whether an index only numbers the rows, and so holds no ids."""
    return index.nlevels == 1 and index.name is None and pd.api.types.is_integer_dtype(index)


def _arrow_column(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype != object:
        try:
            return pa.array(column)
        except (pa.ArrowException, TypeError):
            pass
    return column_array(column.astype(object).where(column.notna(), None).tolist())
