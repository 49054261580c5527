"""One basket a row: its items in the row's cells, in a list, or together in one cell."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mining.baskets.building import count_codes, from_pairs, from_runs, starts_of
from mining.baskets.data import Baskets
from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.asides import without_comments
from mining.baskets.reading.heading import Heading
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.plan import Plan, list_columns, separator_within
from mining.baskets.reading.records import Values, by_name, describe, records_of
from mining.baskets.reading.report import Report
from mining.tables import Sheet
from mining.tables.cells import as_text, cells_at, coded, flags, sizes_of
from mining.tables.delimited import DelimitedSheet
from mining.tables.typed import ArrowSheet, ListSheet
from runtime import budget
from runtime.arrays import Flags, Ints
from runtime.errors import quoted

Batch = tuple[pa.ListArray, dict[int, pa.Array]]  # the items of some rows, and their other columns


def read_rows(
    sheet: Sheet,
    heading: Heading,
    plan: Plan,
    options: ReadingOptions,
    values: Values,
    report: Report,
    *,
    is_whole: bool = True,
) -> Baskets:
    """For a sheet that is only a part of the data, `whole_names` is left to the caller."""
    budget.current().begin("reading the baskets")
    others: dict[int, list[pa.Array]] = {index: [] for index in plan.basket + plan.attribute}
    lists = _ItemLists(None if isinstance(sheet, ListSheet) else _filler(heading))
    mark = _item_separator(sheet, heading, plan, options, report)
    for items, cells in _batches(sheet, heading, plan, report):
        budget.current().check()
        lists.add(_split(items, mark) if mark else items)
        for index, column in others.items():
            column.append(cells[index])
    sizes, item_codes, names = lists.finished()
    report.drop("fillers", lists.fillers)
    count = len(item_codes)
    names = whole_names(names) if is_whole else names

    budget.current().begin("sorting the baskets")
    columns = {index: pa.chunked_array(column, pa.string()) for index, column in others.items()}
    if not columns:
        baskets = from_runs(starts_of(sizes), item_codes, names)
    else:
        records = records_of([coded(columns[index]) for index in plan.basket], len(sizes), report)
        kept = np.zeros(len(sizes), bool)
        kept[records.lines] = True
        item_codes = item_codes[np.repeat(kept, sizes)]
        count = len(item_codes)
        baskets = from_pairs(np.repeat(records.codes, sizes[kept]), records.ids, item_codes, names)
        described = plan.attribute + (plan.basket if len(plan.basket) > 1 else [])
        named = by_name(heading.names, {index: columns[index] for index in described})
        baskets = replace(baskets, attributes=pd.DataFrame(describe(records, named, values, report)))
    report.drop("repeats", count - len(baskets.members))
    return baskets


def whole_names(names: list[str]) -> list[str]:
    """pandas writes a column with gaps as 7.0."""
    whole = [name.removesuffix(".0") for name in names]
    return whole if all(name.isdecimal() for name, given in zip(whole, names, strict=True) if given) else names


class _ItemLists:
    """Gathers rows of cells as numbers, so that only one batch is ever held as text."""

    def __init__(self, filler: str | None) -> None:
        self.fillers = 0
        self._filler = filler
        self._sizes: list[Ints] = [np.zeros(0, np.int32)]
        self._batches: list[pa.DictionaryArray] = []

    def add(self, rows: pa.ListArray) -> None:
        codes, texts = coded(rows.flatten())
        filled = flags(pc.not_equal(texts, ""))[codes]
        if self._filler:
            fills = flags(pc.equal(texts, self._filler))[codes]
            self.fillers += int(fills.sum())
            filled &= ~fills
        self._sizes.append(_sizes_within(rows, filled).astype(np.int32))
        self._batches.append(pa.DictionaryArray.from_arrays(codes[filled].astype(_narrowest(texts)), texts))

    def finished(self) -> tuple[Ints, Ints, list[str]]:
        """Each row's size, the numbers of all their items, and the items' names."""
        names = pa.chunked_array([batch.dictionary for batch in self._batches], pa.string()).combine_chunks()
        encoded = names.dictionary_encode()
        numbers = encoded.indices.to_numpy()
        item_codes = np.empty(sum(map(len, self._batches)), _narrowest(encoded.dictionary))
        end = len(item_codes)
        while self._batches:
            batch = self._batches.pop()
            numbers, own = np.split(numbers, [len(numbers) - len(batch.dictionary)])
            item_codes[end - len(batch) : end] = own[batch.indices.to_numpy()]
            end -= len(batch)
        return np.concatenate(self._sizes), item_codes, encoded.dictionary.to_pylist()


def _filler(heading: Heading) -> str | None:
    """The NULL or NA with which databases and R make all rows equally long. An item would not end one twice."""
    rows = heading.sample
    doubled = {row[-1] for row in rows if len(row) > 2 and row[-1] == row[-2] and not words.given(row[-1:])}
    if len(doubled) != 1 or len(set(map(len, rows))) > 1:
        return None
    return doubled.pop()


def _narrowest(names: pa.Array) -> type[np.uint16 | np.int32]:
    return np.uint16 if len(names) <= 1 << 16 else np.int32


def _batches(sheet: Sheet, heading: Heading, plan: Plan, report: Report) -> Iterator[Batch]:
    others = plan.basket + plan.attribute
    if isinstance(sheet, ArrowSheet) and plan.item and plan.item[0] in list_columns(sheet):
        lists = sheet.columns[plan.item[0]].combine_chunks()
        items = pa.ListArray.from_arrays(starts_of(sizes_of(lists)), as_text(lists.flatten()))
        yield items, {index: as_text(sheet.columns[index].combine_chunks()) for index in others}
        return
    for rows in sheet.rows_from(heading.first):
        if not isinstance(sheet, ListSheet):
            rows = _without_padding(rows, heading)
        if isinstance(sheet, DelimitedSheet):
            rows = without_comments(rows, sheet, heading.sample, report)
        if not others and not plan.item:
            yield rows, {}
            continue
        sizes = sizes_of(rows)
        positions = np.arange(sizes.sum()) - np.repeat(starts_of(sizes)[:-1], sizes)
        holds_item = ~np.isin(positions, others)
        if plan.item:
            is_last = plan.item[0] == len(heading.names) - 1
            holds_item = positions >= plan.item[0] if is_last else positions == plan.item[0]
        items = pa.ListArray.from_arrays(starts_of(_sizes_within(rows, holds_item)), rows.flatten().filter(holds_item))
        yield items, {index: cells_at(rows, index) for index in others}


def _without_padding(rows: pa.ListArray, heading: Heading) -> pa.ListArray:
    """Less the empty rows and the repeats of the header. Only a row that begins like one is looked at."""
    first = pc.utf8_trim_whitespace(cells_at(rows, 0))
    kept = np.ones(len(rows), bool)
    suspects = np.flatnonzero(flags(pc.equal(first, "")))
    blank = rows.take(suspects)
    kept[suspects] = _sizes_within(blank, flags(pc.not_equal(pc.utf8_trim_whitespace(blank.flatten()), ""))) > 0
    if heading.has_header:
        suspects = np.flatnonzero(flags(pc.equal(first, heading.names[0])))
        for position, name in enumerate(heading.names):
            if len(suspects):
                cells = pc.utf8_trim_whitespace(cells_at(rows.take(suspects), position))
                suspects = suspects[flags(pc.equal(cells, name))]
        kept[suspects] = False
    return rows if kept.all() else rows.filter(kept)


def _sizes_within(rows: pa.ListArray, chosen: Flags) -> Ints:
    """How many of each row's cells are chosen."""
    sizes = sizes_of(rows)
    owners = np.searchsorted(starts_of(sizes), np.flatnonzero(~chosen), "right") - 1
    return sizes - count_codes(owners, len(rows))


def _item_separator(sheet: Sheet, heading: Heading, plan: Plan, options: ReadingOptions, report: Report) -> str | None:
    """A separator is looked for only where no row has two cells of items."""
    if options.item_separator:
        return None if options.item_separator == "none" else options.item_separator
    if isinstance(sheet, ListSheet) or list_columns(sheet) or (plan.item and heading.overflows):
        return None
    others = plan.basket + plan.attribute
    columns = plan.item or [index for index in range(max(map(len, heading.sample), default=0)) if index not in others]
    if len(columns) != 1:
        return None
    cells = heading.cells(columns[0])
    mark = separator_within(cells, 0.2) or (" " if _are_spaced_codes(cells) else None)
    if mark:
        report.guessed["item_separator"] = quoted(mark)
    return mark


def _are_spaced_codes(cells: Iterable[str]) -> bool:
    rows = [cell.split() for cell in cells]
    return any(len(row) > 1 for row in rows) and all(part[-1].isdecimal() for row in rows for part in row)


def _split(rows: pa.ListArray, mark: str) -> pa.ListArray:
    """Also takes the brackets and quotes off a list that was written as `['a', 'b']` or `{a,b}`."""
    cells = pc.utf8_trim_whitespace(rows.flatten())
    bare = pc.replace_substring_regex(cells, r"(?s)^\[(.*)\]$|^\{(.*)\}$", r"\1\2")
    parts = pc.split_pattern(bare, mark)
    items = parts.flatten()
    if not bare.equals(cells):
        items = pc.replace_substring_regex(items, r"""^\s*(?:'(.*)'|"(.*)")\s*$""", r"\1\2")
    return pa.ListArray.from_arrays(starts_of(sizes_of(parts))[starts_of(sizes_of(rows))], items)
