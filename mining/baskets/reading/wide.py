"""Wide tables and matrices: a row for each record and a column for each item, holding truths or amounts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mining.baskets.building import from_runs, numbered_ids, starts_of
from mining.baskets.data import Baskets
from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.heading import Heading
from mining.baskets.reading.plan import Plan
from mining.baskets.reading.records import Records, Values, by_name, describe, not_a_number, records_of
from mining.baskets.reading.report import Report, listed
from mining.tables import Table
from mining.tables.cells import Coded, flags, tidied
from mining.tables.values import missing
from runtime import budget
from runtime.arrays import Flags, Floats, Ints
from runtime.errors import InvalidError

_TRUE, _FALSE = pa.array(sorted(words.TRUE)), pa.array(sorted(words.FALSE))
_MOST_TRUTHS = 16  # spellings of yes, no and missing in one column


@dataclass
class _Items:
    """Each item's name, the records that hold it, and their amounts unless those are all 1."""

    names: list[str] = field(default_factory=list)
    holders: list[Ints] = field(default_factory=list)
    amounts: list[Floats | None] = field(default_factory=list)

    def add(self, name: str, holders: Ints, amounts: Floats | None = None) -> None:
        self.names.append(name)
        self.holders.append(holders)
        self.amounts.append(amounts)

    def matrix(self, records: int) -> sparse.csc_array:
        starts = starts_of(np.array([len(holders) for holders in self.holders], np.int64))
        data = np.ones(starts[-1], bool if all(each is None for each in self.amounts) else np.float64)
        for start, amounts in zip(starts, self.amounts, strict=False):
            if amounts is not None:
                data[start : start + len(amounts)] = amounts
        holders = np.concatenate([np.zeros(0, np.int32), *self.holders])
        starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
        return sparse.csc_array((data, holders, starts), (records, len(self.names)))


def read_wide(table: Table, heading: Heading, plan: Plan, values: Values, report: Report) -> Baskets:
    budget.current().begin("reading the columns")
    names = table.names
    records = _records(table, plan, report)
    items = _Items()
    described = plan.attribute + (plan.basket if len(plan.basket) > 1 else [])
    wordy = []
    for index in plan.free(heading):
        budget.current().check()
        if table.is_padding(index):
            continue
        column = table.coded(index)
        amounts = _truths(column.texts)
        if amounts is None and _describes_the_record(names[index]):
            described.append(index)
        elif amounts is None and (amounts := _amounts(table, index, column, values)) is None:
            wordy.append(index)
        elif names[index] or np.any(amounts):
            cells = column.codes[records.lines]
            held = np.flatnonzero((amounts != 0)[cells])
            is_flag = np.isin(amounts, (0, 1)).all()
            items.add(
                tidied(names[index]) or f"column {index + 1}",
                records.codes[held],
                None if is_flag else amounts[cells[held]],
            )
            if not is_flag and (missing(column.texts).any() or (amounts < 0).any()):
                report.columns.setdefault("incomplete", []).append(items.names[-1])
    if wordy and not items.names and not plan.category:
        report.guessed["category"] = listed(names[index] for index in wordy)
        plan, wordy = replace(plan, category=wordy), []
    for index in plan.category:
        _add_categories(items, names[index], table.coded(index), records)
    if guessed := [names[index] for index in described + wordy if index not in plan.attribute + plan.basket]:
        report.guessed["attribute"] = listed(guessed)
    named = by_name(names, {index: table.cells[index] for index in sorted(described + wordy)})
    attributes = pd.DataFrame(describe(records, named, values, report))
    table.cells.clear()  # the text is the largest thing held, and is no longer needed
    budget.current().begin("sorting the baskets")
    return replace(from_matrix(items.matrix(len(records)), items.names, records.ids, report), attributes=attributes)


def from_matrix(matrix: sparse.sparray, names: Sequence[str], ids: pa.Array | None, report: Report) -> Baskets:
    """Zero is absent. A matrix of only zeros and ones has no amounts."""
    rows = sparse.csr_array(matrix, copy=True)
    if rows.dtype != bool:
        rows = rows.astype(np.float64, copy=False)
        if np.isinf(rows.data).any():
            raise InvalidError("An amount is infinite. Correct it.", code="invalid_amount")
        report.drop("returns", (rows.data < 0).sum())
        rows.data[~(rows.data > 0)] = 0
    rows.eliminate_zeros()
    amounts = None if np.all(rows.data == 1) else rows.data
    ids = numbered_ids(rows.shape[0]) if ids is None else ids
    baskets = from_runs(rows.indptr, rows.indices, names, record_ids=ids, amounts=amounts)
    uses = Counter(names)
    if repeated := [name for name, count in uses.items() if count > 1]:
        report.warn(f"Columns of one name were added together: {listed(repeated)}.")
    report.drop("repeats", rows.nnz - len(baskets.members))
    report.drop("unused_items", len(uses) - len(baskets.items))
    return baskets


def _records(table: Table, plan: Plan, report: Report) -> Records:
    records = records_of([table.coded(index) for index in plan.basket], len(table), report)
    if records.with_several_lines:
        report.warn(f"Records with several rows, which were added together: {records.with_several_lines:,}.")
    return records


def _describes_the_record(name: str) -> bool:
    return words.names_an_id(name) or words.is_named(name, [*words.TIME, *words.TOTAL])


def _truths(texts: pa.Array) -> Floats | None:
    if len(texts) > _MOST_TRUTHS:
        return None
    lowered = pc.utf8_lower(texts)
    true: Flags = flags(pc.is_in(lowered, _TRUE))
    return true.astype(np.float64) if np.all(true | flags(pc.is_in(lowered, _FALSE)) | missing(texts)) else None


def _amounts(table: Table, index: int, column: Coded, values: Values) -> Floats | None:
    """The amount that each distinct text stands for; None if the column holds words."""
    numbers = values.numbers(table.names[index], column.texts)
    if not numbers.wrong.any():
        return np.nan_to_num(numbers.values)
    wrong = numbers.wrong[column.codes]
    readable = ~np.isnan(numbers.values) | flags(
        pc.is_in(pc.utf8_lower(column.texts), pa.concat_arrays([_TRUE, _FALSE]))
    )
    if (~readable[column.codes] & wrong).sum() >= readable[column.codes].sum():
        return None
    if (unreadable := wrong & ~readable[column.codes]).any():
        wrong = unreadable
    way_out = f"give attribute={table.names[index]}"
    raise not_a_number(table.names[index], column, wrong, table.place(int(wrong.argmax())), way_out)


def _add_categories(items: _Items, name: str, column: Coded, records: Records) -> None:
    cells = column.codes[records.lines]
    order = np.argsort(cells, kind="stable")
    groups = np.split(records.codes[order], np.searchsorted(cells[order], np.arange(1, len(column.texts))))
    for value, holders in zip(column.texts.to_pylist(), groups, strict=False):
        if value not in ("", "?"):
            items.add(f"{tidied(name)}={value}", holders)
