"""Reads a data set from the file, frame or lists that the user has."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mining.baskets.building import starts_of
from mining.baskets.data import Baskets
from mining.baskets.reading.asides import without_footer
from mining.baskets.reading.doubts import warn_of_items, warn_of_sample
from mining.baskets.reading.heading import find_heading
from mining.baskets.reading.joining import with_attributes, with_hierarchy
from mining.baskets.reading.long import read_long
from mining.baskets.reading.options import Layout, ReadingOptions, Returns
from mining.baskets.reading.plan import make_plan
from mining.baskets.reading.records import Values
from mining.baskets.reading.report import Report, ambiguous, listed
from mining.baskets.reading.rows import read_rows
from mining.baskets.reading.sources import frame_names, is_numbering, reshaped, sheet_of
from mining.baskets.reading.wide import from_matrix, read_wide
from mining.tables import DEFAULT_MAX_BYTES
from mining.tables.cells import text_array
from runtime import budget
from runtime.errors import InvalidError, LockedroomError, validated


def read_baskets(
    source: Any,
    *,
    layout: Layout | None = None,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    amount: str | None = None,
    label: str | None = None,
    attribute: str | Sequence[str] | None = None,
    category: str | Sequence[str] | None = None,
    returns: Returns = "drop",
    hierarchy: Any = None,
    attributes: Any = None,
    sheet: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    item_separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    max_bytes: int = DEFAULT_MAX_BYTES,
) -> Baskets:
    """Read a path, bytes, a DataFrame, a sparse matrix, or a list of items for each basket.

    `ReadingOptions` describes the options; those left out are guessed, and the result's `warnings` say how.
    `hierarchy` (each item's groups) and `attributes` (of each record) are further tables: paths, bytes or frames.
    """
    arguments = locals()
    options = validated(ReadingOptions, {name: arguments[name] for name in ReadingOptions.model_fields})
    budget.current().begin("reading the file")
    if sparse.issparse(source) or isinstance(source, np.ndarray) or _is_one_hot(source, options):
        baskets, report = _read_matrix(source, options, max_bytes)
    else:
        baskets, report = _read_sheet(source, options, max_bytes)
    if not len(baskets) or (not baskets.items and report.format != "lists"):
        raise InvalidError(
            " ".join(["No basket with an item was found.", *report.attached_to(baskets).warnings]), code="empty_file"
        )
    if report.layout != "wide" and len(baskets) > 2 and np.diff(baskets.starts).max() <= 1:
        option = "basket" if report.layout == "long" else "separator and item_separator"
        report.warn(f"No basket has more than one item. If that is wrong, look at {option}.")
    warn_of_items(baskets.items, report)
    if hierarchy is not None:
        with _reading("hierarchy"):
            baskets = with_hierarchy(baskets, sheet_of(hierarchy, max_bytes), report)
    if attributes is not None:
        with _reading("attributes"):
            table = sheet_of(attributes, max_bytes)
            baskets = with_attributes(baskets, table, Values(table, options, report), report)
    report.columns["attributes"] = list(baskets.attributes.columns)
    return report.attached_to(baskets)


def _read_sheet(source: Any, options: ReadingOptions, max_bytes: int) -> tuple[Baskets, Report]:
    sheet = sheet_of(source, max_bytes, options.separator, options.sheet)
    report = Report(sheet.format)
    if options.sheet is not None and sheet.format != "xlsx":
        raise InvalidError("sheet suits a workbook, and this is not one. Leave it out.", code="conflicting_options")
    if len(sheet.worksheets) > 1:
        report.guessed["sheet"] = listed(sheet.worksheets[:1])
        report.warn(f"Worksheets that were not read: {listed(sheet.worksheets[1:])}.")
    sheet = reshaped(without_footer(sheet, report), options, report)
    heading = find_heading(sheet, options)
    heading.report_to(report)
    if heading.has_header and not heading.sample and len(sheet.head) <= heading.first and not sheet.has_names:
        raise InvalidError("The file has a header, and no rows below it.", code="empty_file")
    try:
        plan = make_plan(sheet, heading, options, report)
    except InvalidError as error:
        error.facts["column_names"] = report.column_names
        raise
    warn_of_sample(sheet, heading, plan, options, report)
    values = Values(sheet, options, report)
    if plan.layout == "rows":
        if heading.has_header and options.header is None and not sheet.has_names:
            report.guessed["header"] = "true"
        return read_rows(sheet, heading, plan, options, values, report), report
    budget.current().begin("reading the rows")
    table = sheet.table_from(heading.first, heading.names)
    if plan.layout == "long":
        return read_long(table, plan, options, values, report), report
    return read_wide(table, heading, plan, values, report), report


def _is_one_hot(source: Any, options: ReadingOptions) -> bool:
    """Whether a frame holds only truths or sparse amounts. It may have far too many cells to visit each."""
    if not isinstance(source, pd.DataFrame) or source.empty or any(options.named_columns().values()):
        return False
    is_flat = options.layout in (None, "wide") and source.index.nlevels == 1 and source.index.is_unique
    return is_flat and (all(map(_is_sparse, source.dtypes)) or all(kind == np.dtype(bool) for kind in source.dtypes))


def _is_sparse(kind: Any) -> bool:
    return isinstance(kind, pd.SparseDtype) and kind.subtype.kind in "biuf" and not kind.fill_value > 0


def _read_matrix(source: Any, options: ReadingOptions, max_bytes: int) -> tuple[Baskets, Report]:
    if isinstance(source, np.ndarray):
        is_numeric = source.ndim == 2 and source.dtype.kind in "biuf"
        if not is_numeric or options.layout in ("rows", "long") or any(options.named_columns().values()):
            return _read_sheet(source.tolist(), options, max_bytes)
        if options.layout is None and not np.isin(source, (0, 1)).all():
            raise ambiguous("layout", "Give layout=wide if the array holds amounts, or layout=rows if it holds items.")
    elif options.layout not in (None, "wide") or any(options.named_columns().values()) or source.ndim != 2:
        raise InvalidError(
            "A matrix is records by items. Leave out layout and the options that name columns.",
            code="conflicting_options",
        )
    if not isinstance(source, pd.DataFrame):
        report = Report("matrix", "wide")
        return from_matrix(source, [str(column) for column in range(source.shape[1])], None, report), report
    report = Report("frame", "wide")
    matrix = _sparse_matrix(source) if _is_sparse(source.dtypes.iloc[0]) else source.to_numpy()
    ids = None if is_numbering(source.index) else text_array(source.index.tolist())
    return from_matrix(matrix, frame_names(source), ids, report), report


def _sparse_matrix(frame: pd.DataFrame) -> sparse.csc_array:
    columns = [column.array for _, column in frame.items()]
    starts = starts_of(np.array([column.npoints for column in columns]))
    holders = np.concatenate([column.sp_index.indices for column in columns])
    return sparse.csc_array((np.concatenate([column.sp_values for column in columns]), holders, starts), frame.shape)


@contextlib.contextmanager
def _reading(part: str) -> Iterator[None]:
    """Say in which of the three files an error lies."""
    budget.current().begin(f"reading the {part}")
    try:
        yield
    except LockedroomError as error:
        raise type(error)(f"{part}: {error.detail}", code=error.code, **error.facts) from error
