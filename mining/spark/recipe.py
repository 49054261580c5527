"""How to read the baskets: settled once, from the first rows, and then followed for each block on an executor."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from mining.baskets.data import Baskets
from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.asides import without_footer
from mining.baskets.reading.doubts import warn_of_sample
from mining.baskets.reading.heading import Heading, find_heading
from mining.baskets.reading.long import amounts_of, heads_its_lines
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.plan import Plan, list_columns, make_plan
from mining.baskets.reading.records import Values, by_name
from mining.baskets.reading.report import Report, ambiguous, listed
from mining.baskets.reading.rows import read_rows
from mining.baskets.reading.sources import has_separators, reshaped
from mining.baskets.reading.wide import read_wide
from mining.spark import pieces
from mining.spark.locations import File
from mining.spark.parts import Lines, Notes, Part
from mining.spark.pieces import Piece
from mining.tables import Sheet, Table, open_sheet
from mining.tables.cells import Coded, coded, is_list
from mining.tables.delimited import DelimitedSheet
from mining.tables.sheet import HEAD_ROWS
from mining.tables.typed import ArrowSheet
from runtime.errors import InvalidError, LockedroomError, quoted
from runtime.unpacking import ZIP_MAGIC

_SAMPLE_BYTES = 1 << 20
_SAMPLED_FILES = 200
_OTHER_FORMAT = re.compile(rb'\s*(\{\s*"|\[\s*[\[{\]"]|```)|(\s*%[^\n]*)*\s*@relation', re.IGNORECASE)


class _Texts(Values):
    """Leaves attributes as text: whether they are numbers or dates depends on all the blocks."""

    def attribute(self, name: str, column: Coded) -> pd.Series:
        return pd.Series(column.texts.take(column.codes).to_pandas())


@dataclass
class Recipe:
    options: ReadingOptions
    report: Report
    heading: Heading
    plan: Plan
    values: Values
    columns: list[str]  # as a typed table spells them, or the cells of a text's header
    separator: str | None  # of a text
    tabs_are_spaces: bool
    attributes: dict[str, bool]  # those that `where` may name, and whether they must first prove to be constant
    skips_columns: bool = False  # elsewhere, any cell tells an empty basket from an empty row
    roles: tuple[str | None, ...] = ()  # what a wide table's columns turned out to be

    @classmethod
    def of(cls, sample: Sheet, options: ReadingOptions, columns: Sequence[str] = ()) -> Self:
        if options.sheet is not None:
            raise InvalidError("sheet suits a workbook, and this is not one. Leave it out.", code="conflicting_options")
        report = Report(sample.format)
        sample = without_footer(sample, Report(""))  # its block counts it
        sheet = reshaped(sample, options, report)
        if sheet is not sample and not isinstance(sheet, DelimitedSheet):
            raise unsupported("A table that holds its lines as objects, or all of them in one row,")
        heading = find_heading(sheet, options)
        heading.report_to(report)
        try:
            plan = make_plan(sheet, heading, options, report)
        except InvalidError as error:
            error.facts["column_names"] = report.column_names
            raise
        if plan.layout == "rows" and heading.has_header and options.header is None and not sheet.has_names:
            report.guessed["header"] = "true"
        warn_of_sample(sheet, heading, plan, options, report)
        has_header_row = heading.has_header and not sheet.has_names
        header = sheet.head[heading.first - len(heading.under_header) - 1] if has_header_row else columns
        values = Values(sheet, options, report)
        recipe = cls(options, report, heading, plan, values, list(header), sheet.separator, sheet is not sample, {})
        recipe._try_on(sheet)
        return recipe

    @property
    def is_keyed(self) -> bool:
        return bool(self.plan.basket)

    @property
    def is_labelled(self) -> bool:
        return bool(self.plan.label) and self.plan.label != self.plan.item

    @cached_property
    def _takes_words_for_items(self) -> bool:
        """That guess holds only while no row has another separator. Numbers are parted by spaces regardless."""
        rows = self.heading.sample
        is_numeric = sum(all(map(str.isdecimal, row)) for row in rows) > len(rows) / 2
        return self.report.guessed.get("separator") == "space" and not is_numeric

    def read_piece(self, piece: Piece, block_bytes: int, *, described: bool) -> Iterator[tuple[Lines | Part, Notes]]:
        if self.separator is None:
            for table in pieces.table_blocks(piece, pieces.BLOCK_ROWS, self._needed(described)):
                yield self.read_table(table, piece.file.name, described=described)
            return
        for lines_above, text in pieces.text_blocks(piece, self.separator, block_bytes):
            try:
                if self._takes_words_for_items and has_separators(text):
                    raise ambiguous("separator", "Spaces part the items of the first rows only. Give separator.")
                report = Report("")
                block = DelimitedSheet(text.replace(b"\t", b" ") if self.tabs_are_spaces else text, self.separator)
                sheet = without_footer(block, report)
                found, notes = self._read(sheet, 0 if lines_above else self._first_row(sheet), report, described)
                if b"\\" in text:
                    notes.backslash_escapes.add(block.has_escapes)
                yield found, notes
            except LockedroomError as error:
                raise _placed(error, piece.file.name, lines_above) from error

    def read_table(self, table: pa.Table, name: str, *, described: bool) -> tuple[Lines | Part, Notes]:
        if absent := [column for column in self._needed(described) if column not in table.column_names]:
            raise InvalidError(f"{name}: It lacks the column {listed(absent)}.", code="missing_column")
        further = [each for each in table.column_names if each not in self.columns and not each.startswith("__index_")]
        if further and not self.skips_columns:
            raise InvalidError(
                f"{name}: It has the column {listed(further)}, which the first file lacks.", code="unlike_files"
            )
        cells = [
            table[each] if each in table.column_names else pa.nulls(len(table), pa.int8()) for each in self.columns
        ]
        try:
            return self._read(ArrowSheet(self.heading.names, cells, "parquet"), 1, Report(""), described)
        except LockedroomError as error:
            error.detail = re.sub(r"^Row \d+", "A row", error.detail)
            raise error.within(name) from error

    def _needed(self, described: bool) -> list[str]:
        if described or not self.skips_columns:
            return self.columns
        return [self.columns[at] for at in (*self.plan.basket, *self.plan.item, *self.plan.amount, *self.plan.label)]

    def _try_on(self, sample: Sheet) -> None:
        """Reading the sample finds the attributes and the remaining guesses, and most faults before Spark starts."""
        plan, names = self.plan, self.heading.names
        self.skips_columns = plan.layout == "long" or bool({*plan.item} & {*list_columns(sample)})
        if plan.layout != "long":
            trial = Report("")
            self.attributes = dict.fromkeys(self._baskets(sample, self.heading.first, trial).attributes, False)
            self.roles = _roles(trial)
            self.report.guessed |= trial.guessed
            return
        table = sample.table_from(self.heading.first, names)
        has_item = ~table.coded(plan.item[0]).blank()
        if len(plan.basket) == 1 and heads_its_lines(table.coded(plan.basket[0]), has_item, names[plan.basket[0]]):
            raise unsupported(f"A table that has {quoted(names[plan.basket[0]])} only on each basket's first line")
        named = plan.attribute + (plan.basket if len(plan.basket) > 1 else [])
        taken = {*plan.basket, *plan.item, *plan.amount, *plan.label}
        for index, name in enumerate(names):
            if index in named:
                self.attributes[name or f"column {index + 1}"] = False
            elif name and not (index in taken or is_list(table.cells[index]) or words.is_named(name, words.ITEM)):
                self.attributes.setdefault(name, True)

    def _first_row(self, sheet: Sheet) -> int:
        """Each file of a folder has the header of the first, if that has one, and may have a title."""
        if not self.heading.has_header:
            has_title = self.heading.first and find_heading(sheet, self.options).first == self.heading.first
            return self.heading.first if has_title else 0
        if self.columns in sheet.head[: self.heading.first + 20]:
            first, asides = sheet.head.index(self.columns) + 1, self.heading.under_header
            return first + len(asides) if sheet.head[first : first + len(asides)] == asides else first
        if any(map(any, sheet.head)):
            raise InvalidError(
                f"Its header ({listed(sheet.head[0])}) is not that of the first file ({listed(self.columns)}).",
                code="unlike_files",
            )
        return 0

    def _read(self, sheet: Sheet, first: int, report: Report, described: bool) -> tuple[Lines | Part, Notes]:
        if self.plan.layout == "long":
            lines = self._lines(sheet, sheet.table_from(first, self.heading.names), report, described)
            return lines, Notes(Counter(report.dropped))
        baskets = self._baskets(sheet, first, report)
        if len(baskets) and _roles(report) != self.roles:
            raise unsupported("A wide table in which a column has words in some rows and none in others")
        report.dropped.pop("unused_items", None)  # another block may use them
        notes, names = Notes(Counter(report.dropped)), pa.array(baskets.items, pa.string())
        attributes = {name: coded(pa.array(baskets.attributes.get(name, []))) for name in self.attributes if described}
        if not self.is_keyed:
            return Part(baskets.matrix(), names, attributes, [], notes), notes
        # Each basket gets a blank line too, so that an empty one is not lost.
        owners = np.concatenate([np.arange(len(baskets)), np.repeat(np.arange(len(baskets)), np.diff(baskets.starts))])
        members = np.concatenate([np.full(len(baskets), len(names), np.int32), baskets.members])
        items = Coded(members, pa.concat_arrays([names, pa.array([""])]))
        spread = {name: Coded(column.codes[owners], column.texts) for name, column in attributes.items()}
        ids = coded(baskets.ids)
        return Lines([Coded(ids.codes[owners], ids.texts)], items, None, None, spread), notes

    def _baskets(self, sheet: Sheet, first: int, report: Report) -> Baskets:
        heading, values = replace(self.heading, first=first), _Texts(sheet, self.options, report)
        if self.plan.layout == "rows":
            return read_rows(sheet, heading, self.plan, self.options, values, report, is_whole=False)
        return read_wide(sheet.table_from(first, heading.names), heading, self.plan, values, report)

    def _lines(self, sheet: Sheet, table: Table, report: Report, described: bool) -> Lines:
        plan, items = self.plan, table.coded(self.plan.item[0])
        values = Values(sheet, self.options, report)
        names = [name or f"column {index + 1}" for index, name in enumerate(table.names)]
        attributes = {index: table.cells[index] for index in map(names.index, self.attributes if described else ())}
        amounts = amounts_of(table, plan.amount[0], ~items.blank(), values, report) if plan.amount else None
        if self.options.returns == "net" and "decimal" in report.guessed:  # another block might guess otherwise
            raise InvalidError("An amount can be read in two ways. Give decimal.", code="invalid_amount")
        return Lines(
            [table.coded(index) for index in plan.basket],
            items,
            amounts,
            table.coded(plan.label[0]) if self.is_labelled else None,
            by_name(table.names, attributes),
        )


def recipe_for_files(files: Sequence[File], options: ReadingOptions) -> Recipe:
    """Only the first rows are read, which may take several small files."""
    with files[0].open() as stream:
        is_parquet = stream.read(4) == b"PAR1"
    if not is_parquet:
        return Recipe.of(_text_sample(files[:_SAMPLED_FILES], options), options)
    tables: list[pa.Table] = []
    for file in files:
        for piece in pieces.row_group_ranges(file, file.size << 20):
            tables += islice(pieces.table_blocks(piece, HEAD_ROWS), 1)
        if sum(map(len, tables)) >= HEAD_ROWS:
            break
    if not tables:
        raise InvalidError("The table has no rows.", code="empty_file")
    return recipe_for_table(pa.concat_tables([each for each in tables if each.schema == tables[0].schema]), options)


def recipe_for_table(sample: pa.Table, options: ReadingOptions, format: str = "parquet") -> Recipe:
    if repeated := [name for name, uses in Counter(sample.column_names).items() if uses > 1]:
        raise InvalidError(f"Two columns are named {listed(repeated)}. Rename or remove one.", code="ambiguous_column")
    names = [name.replace("__index_level_0__", "") for name in sample.column_names]
    return Recipe.of(ArrowSheet(names, sample.columns, format), options, sample.column_names)


def unsupported(what: str) -> InvalidError:
    return InvalidError(
        f"{what} cannot be read in pieces, as Spark needs. Save it as a plain table in Parquet or CSV, "
        "or read it on one machine.",
        code="unsupported_by_spark",
    )


def _text_sample(files: Sequence[File], options: ReadingOptions) -> Sheet:
    sample = b""
    for file in files:
        reading = pieces.chunks(Piece(file, 0, file.size, 0), _SAMPLE_BYTES)
        if not (text := next(reading)).strip():
            continue
        if text.startswith((ZIP_MAGIC, b"PAR1")) or _OTHER_FORMAT.match(text):
            raise unsupported(f"{file.name} is neither delimited text nor in a folder of Parquet files, so it")
        sheet = open_sheet(text, separator=options.separator)
        if not isinstance(sheet, DelimitedSheet):
            raise unsupported(f"{file.name} is {sheet.format}, which")
        if next(reading, b""):  # only now is the separator known, and with it where a row ends
            text = text[: pieces.scan(text, sheet.separator).last_row_end] or text
        sample += (b"\n" if sample and not sample.endswith(b"\n") else b"") + text
        if sample.count(b"\n") >= HEAD_ROWS or len(sample) > _SAMPLE_BYTES // 4:
            break
    return open_sheet(sample, separator=options.separator)


def _roles(report: Report) -> tuple[str | None, ...]:
    return report.guessed.get("attribute"), report.guessed.get("category")


def _placed(error: LockedroomError, name: str, lines_above: int) -> LockedroomError:
    error.detail = re.sub(r"(?<=[Ll]ine )\d+", lambda line: str(int(line[0]) + lines_above), error.detail, count=1)
    return error.within(name)
