"""Long tables, such as invoice lines: each line names a basket and one item."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from mining.baskets.building import from_pairs
from mining.baskets.data import Baskets
from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.plan import Plan
from mining.baskets.reading.records import Records, Values, by_name, describe, not_a_number, records_of, whole_ids
from mining.baskets.reading.report import Report
from mining.tables import Table
from mining.tables.cells import Coded, is_list
from runtime import budget
from runtime.arrays import Flags, Floats, Ints
from runtime.errors import quoted


def read_long(table: Table, plan: Plan, options: ReadingOptions, values: Values, report: Report) -> Baskets:
    budget.current().begin("reading the items")
    items = table.coded(plan.item[0])
    kept = ~items.blank()
    report.drop("blank_items", len(kept) - kept.sum())
    keys = [table.coded(index) for index in plan.basket]
    if len(keys) == 1 and heads_its_lines(keys[0], kept, table.names[plan.basket[0]]):
        keys = [_filled_down(keys[0])]
        report.warn(f"Lines with nothing under {quoted(table.names[plan.basket[0]])} joined the basket above them.")
    amounts = amounts_of(table, plan.amount[0], kept, values, report) if plan.amount else None
    if amounts is not None and np.any(kept & (amounts < 0)):
        kept = without_returns(keys, items, amounts, kept, options, report)

    budget.current().begin("reading the baskets")
    records = records_of(keys, len(table), report, kept)
    item_codes = items.codes[records.lines]
    names = codes = whole_ids(items.texts).to_pylist()
    if labelled := bool(plan.label and plan.label != plan.item):
        names = _commonest_labels(item_codes, codes, table.coded(plan.label[0]), records)
    amounts = None if amounts is None else amounts[records.lines]
    baskets = from_pairs(
        records.codes, records.ids, item_codes, names, amounts=amounts, codes=codes if labelled else None
    )
    report.drop("repeats", len(item_codes) - len(baskets.members))
    return replace(baskets, attributes=_attributes(table, plan, records, values, report))


def heads_its_lines(key: Coded, has_item: Flags, name: str) -> bool:
    """Whether an order's number stands only on its first line, as in a report or under merged cells."""
    blank = key.blank()
    if not (blank & has_item).any() or blank[0] or not words.is_named(name, words.BASKET):
        return False
    return bool(len(blank) - blank.sum() == len(key.texts) - 1)


def _filled_down(key: Coded) -> Coded:
    above = np.maximum.accumulate(np.where(key.blank(), 0, np.arange(len(key.codes))))
    return Coded(key.codes[above], key.texts)


def amounts_of(table: Table, index: int, kept: Flags, values: Values, report: Report) -> Floats:
    name, column = table.names[index], table.coded(index)
    # A line that is left out, such as a total, has no say in how the numbers are written.
    used = kept.all() or np.bincount(column.codes[kept], minlength=len(column.texts)) > 0
    numbers = values.numbers(name, pc.if_else(used, column.texts, ""))
    if (wrong := numbers.wrong[column.codes] & kept).any():
        raise not_a_number(name, column, wrong, table.place(int(wrong.argmax())), "give another amount, or amount=none")
    if blank := int((np.isnan(numbers.values)[column.codes] & kept).sum()):
        report.warn(f"Lines with nothing under {quoted(name)}, kept with the amount 0: {blank:,}.")
    return np.nan_to_num(numbers.values)[column.codes]


def without_returns(
    keys: list[Coded], items: Coded, amounts: Floats, kept: Flags, options: ReadingOptions, report: Report
) -> Flags:
    """The lines that stay. With `net`, a return stays beside the purchase of its item, if it is the smaller."""
    records = Records.keyed(keys, np.ones(len(kept), bool))
    returned = kept & (amounts < 0)
    left = kept & ~returned
    if options.returns == "net":
        pairs, distinct = pd.factorize(records.codes.astype(np.int64) * len(items.texts) + items.codes)
        bought = np.bincount(pairs, amounts * left, len(distinct))
        taken_back = -np.bincount(pairs, amounts * returned, len(distinct))
        # 0.1 + 0.2 - 0.3 is a full return too.
        gone = (taken_back > 0) & (taken_back >= bought * (1 - 1e-12))
        report.drop("netted", (gone & (bought > 0)).sum())
        returned &= bought[pairs] == 0
        left = kept & ~gone[pairs]
    report.drop("returns", returned.sum())
    report.drop(
        "empty_baskets", _how_many(records.codes[kept], len(records)) - _how_many(records.codes[left], len(records))
    )
    return left


def _how_many(codes: Ints, size: int) -> int:
    occurs = np.zeros(size, bool)
    occurs[codes] = True
    return int(occurs.sum())


def _commonest_labels(item_codes: Ints, codes: list[str], labels: Coded, records: Records) -> list[str]:
    """Of labels that tie, the first in the alphabet. An item that has none keeps its code."""
    texts = labels.texts.to_pylist()
    pairs = item_codes, labels.codes[records.lines]
    uses = sparse.coo_array((np.ones(len(item_codes), np.int32), pairs), (len(codes), len(texts))).tocsr().tocoo()
    best: dict[int, tuple[int, str]] = {}
    for item, label, count in zip(uses.row.tolist(), uses.col.tolist(), uses.data.tolist(), strict=True):
        if texts[label] not in words.NULLS and (item not in best or (-count, texts[label]) < best[item]):
            best[item] = -count, texts[label]
    return [best[item][1] if item in best else code for item, code in enumerate(codes)]


def _attributes(table: Table, plan: Plan, records: Records, values: Values, report: Report) -> pd.DataFrame:
    named = plan.attribute + (plan.basket if len(plan.basket) > 1 else [])
    taken = {*plan.basket, *plan.item, *plan.amount, *plan.label}
    attributes: dict[str, pd.Series] = {}
    for index, name in enumerate(table.names):
        describes_items = words.is_named(name, words.ITEM)
        is_passed_over = index in taken or not name or name in attributes or is_list(table.cells[index])
        if index in named or not (is_passed_over or describes_items):
            budget.current().begin(f"reading the column {quoted(name)}")
            column = by_name(table.names, {index: table.cells[index]})
            attributes |= describe(records, column, values, report, if_constant=index not in named)
        elif not is_passed_over and not plan.label and words.is_named(name, words.LABEL):
            report.warn(f"Items are known by {quoted(table.names[plan.item[0]])}. Give label={name} to name them.")
    return pd.DataFrame(attributes)
