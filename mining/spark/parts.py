"""What the executors hold: lines that wait to meet the rest of their basket, and parts, which are whole baskets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mining.baskets.building import count_codes
from mining.baskets.reading.long import without_returns
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.records import records_of
from mining.baskets.reading.report import Report
from mining.baskets.reading.vocabulary import NULLS
from mining.tables.cells import Coded
from runtime.arrays import Floats, Ints

PREVIEWED = 5


class Lines(NamedTuple):
    """One item a line. Outside a long table, a line with a blank item stands for an empty basket."""

    keys: list[Coded]
    items: Coded
    amounts: Floats | None
    labels: Coded | None
    attributes: dict[str, Coded]

    def take(self, rows: Ints) -> "Lines":
        return Lines(
            [_taken(key, rows) for key in self.keys],
            _taken(self.items, rows),
            None if self.amounts is None else self.amounts[rows],
            self.labels and _taken(self.labels, rows),
            {name: _taken(column, rows) for name, column in self.attributes.items()},
        )


@dataclass
class Notes:
    """What was seen while reading, in a form that can be summed."""

    dropped: Counter[str] = field(default_factory=Counter)
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)  # lines, by item and label
    attributes: Counter[str] = field(default_factory=Counter)  # the baskets that have a value
    varying: Counter[str] = field(default_factory=Counter)  # and those that have more than one
    with_several_lines: int = 0
    backslash_escapes: set[bool] = field(default_factory=set)  # by the blocks that have a backslash

    def add(self, other: "Notes") -> None:
        self.dropped.update(other.dropped)
        self.labels.update(other.labels)
        self.attributes.update(other.attributes)
        self.varying.update(other.varying)
        self.with_several_lines += other.with_several_lines
        self.backslash_escapes |= other.backslash_escapes


class Part(NamedTuple):
    """Baskets by the part's own items, as the file spells them. No other part has a line of these baskets."""

    matrix: sparse.csr_array
    names: pa.Array
    attributes: dict[str, Coded]
    first_ids: list[str]
    notes: Notes


@dataclass
class Inventory:
    """All that the driver learns of the baskets. Its size follows the items, and not the baskets."""

    baskets: int = 0
    longest: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    notes: Notes = field(default_factory=Notes)
    preview: list[tuple[str, list[str]]] = field(default_factory=list)

    @classmethod
    def of(cls, part: Part) -> Self:
        matrix = part.matrix
        counts = dict(zip(part.names.to_pylist(), count_codes(matrix.indices, len(part.names)).tolist(), strict=True))
        rows = np.split(matrix.indices, matrix.indptr[1 : PREVIEWED + 1])[:-1]
        ids = part.first_ids or [""] * len(rows)
        preview = [(id, part.names.take(row).to_pylist()) for id, row in zip(ids, rows, strict=True)]
        return cls(matrix.shape[0], int(np.diff(matrix.indptr).max(initial=0)), Counter(counts), part.notes, preview)

    def add(self, other: "Inventory") -> Self:
        self.baskets += other.baskets
        self.longest = max(self.longest, other.longest)
        self.counts.update(other.counts)
        self.notes.add(other.notes)
        self.preview = (self.preview + other.preview)[:PREVIEWED]
        return self


def by_bucket(lines: Lines, buckets: int) -> Iterator[tuple[int, Lines]]:
    """All lines of a basket go to one bucket. Those that name none go by their item, so as not to crowd one."""
    hashes = np.zeros(len(lines.items.codes), np.uint64)
    for key in lines.keys:
        hashes = hashes * np.uint64(1_000_003) + _hashes(key)
    if (unnamed := np.logical_or.reduce([key.blank() for key in lines.keys])).any():
        hashes[unnamed] = _hashes(lines.items)[unnamed]
    for bucket, rows in grouped((hashes % np.uint64(buckets)).astype(np.int64), buckets):
        yield bucket, lines.take(rows)


def grouped(groups: Ints, size: int) -> Iterator[tuple[int, Ints]]:
    """Each group that occurs, with its places in rising order."""
    order = np.argsort(groups.astype(np.min_scalar_type(size)), kind="stable")
    ends = np.cumsum(count_codes(groups, size))
    return ((group, places) for group, places in enumerate(np.split(order, ends[:-1])) if len(places))


def part_of(batches: Sequence[Lines], notes: Notes, options: ReadingOptions, *, is_long: bool) -> Part:
    """The baskets of one bucket, whose lines come in the order of the files."""
    first, report = batches[0], Report("")
    keys = [_joined(columns) for columns in zip(*(batch.keys for batch in batches), strict=True)]
    items = _joined([batch.items for batch in batches])
    has_item = ~items.blank()
    kept = has_item if is_long else np.ones(len(has_item), bool)
    report.drop("blank_items", len(kept) - kept.sum())
    if first.amounts is not None:
        amounts = np.concatenate([batch.amounts for batch in batches if batch.amounts is not None])
        if np.any(kept & (amounts < 0)):
            kept = without_returns(keys, items, amounts, kept, options, report)
    records = records_of(keys, len(kept), report, kept)
    filled = has_item[records.lines]
    owners, members = records.codes[filled], items.codes[records.lines][filled]
    matrix = sparse.coo_array((np.ones(len(owners), bool), (owners, members)), (len(records), len(items.texts))).tocsr()
    report.drop("repeats", len(members) - matrix.nnz)
    notes.dropped.update(report.dropped)
    if first.labels:
        labels = _joined([batch.labels for batch in batches if batch.labels])
        uses = pd.DataFrame({"item": members, "label": labels.codes[records.lines]}).value_counts()
        codes, texts = items.texts.to_pylist(), labels.texts.to_pylist()
        notes.labels.update(
            {(codes[item], texts[label]): int(n) for (item, label), n in uses.items() if texts[label] not in NULLS}
        )
    attributes = {}
    for name in first.attributes:
        attributes[name], notes.varying[name] = records.first_values(_joined([b.attributes[name] for b in batches]))
        notes.attributes[name] = int((~attributes[name].blank()).sum())
        notes.with_several_lines = records.with_several_lines
    return Part(matrix, items.texts, attributes, records.ids[:PREVIEWED].to_pylist(), notes)


def _hashes(column: Coded) -> Ints:
    """The same in every process, as Python's own are not."""
    hashes: Ints = pd.util.hash_array(column.texts.to_numpy(zero_copy_only=False), categorize=False)
    return hashes[column.codes]


def _taken(column: Coded, rows: Ints) -> Coded:
    codes, used = pd.factorize(column.codes[rows])
    return Coded(codes.astype(np.int32), column.texts.take(used))


def _joined(columns: Sequence[Coded]) -> Coded:
    if len(columns) == 1:
        return columns[0]
    texts = pc.unique(pa.chunked_array([column.texts for column in columns]))
    numbers = pc.index_in(pa.concat_arrays([column.texts for column in columns]), texts).to_numpy()
    each = np.split(numbers, np.cumsum([len(column.texts) for column in columns])[:-1])
    return Coded(np.concatenate([own[column.codes] for own, column in zip(each, columns, strict=True)]), texts)
