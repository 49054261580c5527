"""`Sheet`, a file whose header is not yet known, and `Table`, the cells below its header."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lockedroom.arrays import Flags, Ints
from lockedroom.errors import MalformedError
from lockedroom.unpacking import check_unpacked_size
from mining.tables.cells import CodedColumn, as_text, cells_at, coded, flags, is_list, sizes_of

DEFAULT_MAX_BYTES = 2 << 30
HEAD_ROWS = 1000
SAMPLE_CELLS = 200_000  # so many cells are enough to judge a wide table by
BATCH_ROWS = 20_000
CELL_BYTES = 16  # a cell's share of `max_bytes` in formats that omit blanks, where a small file can be a vast table


class Column(NamedTuple):
    """A dictionary-encoded column as Python texts: the trimmed cell of row `r` is `labels[codes[r]]`."""

    codes: Ints
    labels: list[str]

    def texts(self) -> list[str]:
        return [self.labels[code] for code in self.codes.tolist()]

    def blank(self) -> Flags:
        return np.array([not label for label in self.labels], dtype=bool)[self.codes]

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))


class Table:
    """Named columns of cells, without the empty rows and the repeats of the header."""

    def __init__(self, names: list[str], cells: list[pa.ChunkedArray], place: Callable[[int], str]) -> None:
        self.names = names
        self.cells = cells
        self._place = place
        self._kept: Ints | None = None
        if any(map(is_list, cells)):
            return  # an empty list is a value
        first = pc.utf8_trim_whitespace(as_text(cells[0]))
        padding = np.union1d(self._rows_equal_to(first, [""] * len(names)), self._rows_equal_to(first, names))
        if len(padding):
            kept = np.ones(len(self), bool)
            kept[padding] = False
            self._kept = np.flatnonzero(kept)
            mask = pa.array(kept)
            for index, column in enumerate(cells):  # one at a time, so that the table is never held twice
                cells[index] = column.filter(mask)

    def __len__(self) -> int:
        return len(self.cells[0])

    def coded(self, index: int) -> CodedColumn:
        return coded(self.cells[index])

    def is_padding(self, index: int) -> bool:
        """Whether the column has neither a name nor any text. A spreadsheet may be saved with thousands such."""
        cells = self.cells[index]
        return not self.names[index] and cells.type == pa.string() and not pc.max(cells).as_py()

    def column(self, index: int) -> Column:
        codes, texts = coded(self.cells[index], tidy=False)
        return Column(codes, texts.to_pylist())

    def place(self, row: int) -> str:
        """Where the row stands in the file, such as `line 12`."""
        return self._place(row if self._kept is None else int(self._kept[row]))

    def _rows_equal_to(self, first: pa.ChunkedArray, texts: list[str]) -> Ints:
        rows = np.flatnonzero(flags(pc.equal(first, texts[0])))
        for column, text in zip(self.cells[1:], texts[1:], strict=True):
            if len(rows):
                rows = rows[flags(pc.equal(pc.utf8_trim_whitespace(as_text(column.take(rows))), text))]
        return rows


class Sheet(ABC):
    """A parsed file whose header is not yet known. `head` holds its first rows, trimmed, to find the header in."""

    head: list[list[str]]
    head_numbers: Sequence[int] = ()  # the line or row of the file that each of them is
    format: str
    separator: str | None = None
    encoding: str | None = None  # of a text that is not UTF-8
    worksheets: Sequence[str] = ()  # of a workbook: the `sheet` option that was taken, then the other tables
    notes: Sequence[str] = ()  # sentences for the report, on how the file was taken
    max_bytes = DEFAULT_MAX_BYTES  # of its table, with the blanks that fill short rows
    has_made_up_ids = False  # it was made from orders without ids, which it numbers
    has_names = False  # the format itself names the columns, and `head` is only those names

    def table(self, header: int) -> Table:
        """The table whose header is `head[header]`."""
        return self.table_from(header + 1, self.head[header])

    @abstractmethod
    def table_from(self, first: int, names: list[str]) -> Table:
        """The table that begins with the row `head[first]`."""

    @abstractmethod
    def rows_from(self, first: int) -> Iterator[pa.ListArray]:
        """The rows from `head[first]` on, each as long as it is, in batches."""

    def preview(self) -> list[list[str]]:
        """Return the first rows, with data even where `head` holds only the columns' names."""
        return self.head


class RaggedSheet(Sheet):
    """A sheet of text rows of any lengths. `place` says where each stands in the file."""

    def __init__(self, rows: pa.ListArray, format: str, place: Callable[[int], str]) -> None:
        self.head = [[cell.strip() for cell in row] for row in rows.slice(0, HEAD_ROWS).to_pylist()]
        self.format, self._rows, self._place = format, rows, place

    def table_from(self, first: int, names: list[str]) -> Table:
        return table_of_rows(self, first, names, lambda row: self._place(first + row))

    def rows_from(self, first: int) -> Iterator[pa.ListArray]:
        yield self._rows.slice(first)


def table_of_rows(sheet: Sheet, first: int, names: list[str], place: Callable[[int], str]) -> Table:
    """Build a table from rows, padding short ones. Text beyond the last name is an error, except on a worksheet."""
    columns: list[list[pa.Array]] = [[] for _ in names]
    done = 0
    for rows in sheet.rows_from(first):
        check_unpacked_size((done + len(rows)) * len(names), sheet.max_bytes)
        sizes = sizes_of(rows)
        long = np.flatnonzero(sizes > len(names))
        beyond = pc.list_slice(rows.take(long), len(names))
        filled = flags(pc.not_equal(pc.utf8_trim_whitespace(beyond.flatten()), ""))
        if filled.any() and not sheet.worksheets:
            row = int(np.repeat(long, sizes_of(beyond))[filled][0])
            raise MalformedError(
                f"{place(done + row).capitalize()} has {sizes[row]} cells, but the header has {len(names)}. "
                "Put quotes around text that holds the separator.",
                code="ragged_table",
            )
        widest = int(sizes.max(initial=0))
        blanks = cells_at(rows, widest) if widest < len(names) else None
        for position, column in enumerate(columns):
            column.append(cells_at(rows, position) if position < widest else blanks)
        done += len(rows)
    return Table(names, [pa.chunked_array(column, pa.string()) for column in columns], place)
