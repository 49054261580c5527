"""Weka's ARFF, dense or sparse. A missing value stays `?`."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.tables.cells import cells_at, flags, list_array, sizes_of
from mining.tables.splitting import blocks_of
from mining.tables.typed import ArrowSheet
from runtime import budget
from runtime.errors import MalformedError, quoted
from runtime.unpacking import check_unpacked_size

ARFF_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*@(?:relation|attribute)\s", re.IGNORECASE)

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_DATA = re.compile(rb"(?:^|[\r\n])[ \t]*@data\b[^\r\n]*", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)", re.IGNORECASE)
_CELL = re.compile(rf"""(?:{_QUOTED}|\\['"]|[^,%])+""")
_BEFORE_COMMENT = re.compile(rf"""(?:{_QUOTED}|\\['"]|[^%])*""")
_SPARSE_CELL = r"^\s*(?P<position>\d{1,9})\s+(?P<value>.+)$"
_ABSENT = {"0", "f", "false", "n", "no"}


class ArffSheet(ArrowSheet):
    """`nominal` lists the columns whose values were declared."""

    def __init__(self, utf8: bytes, max_bytes: int) -> None:
        marker = _DATA.search(utf8)
        if marker is None:
            raise _malformed("The ARFF file has no @data line, so it seems to be cut off.")
        declared = _declarations(utf8[: marker.start()].decode())
        self.nominal = [index for index, (_, kind) in enumerate(declared) if kind.startswith("{")]
        omitted = [_omitted_value(kind) for _, kind in declared]
        columns: list[list[pa.Array]] = [[] for _ in declared]
        done = 0
        for block in blocks_of(utf8, marker.end()):
            budget.current().check()
            lines = pc.utf8_trim_whitespace(
                pc.split_pattern(pa.array([block.replace(b"\r", b"\n")], pa.string()), "\n").values
            )
            lines = lines.filter(pc.match_substring_regex(lines, "^[^%]"))
            check_unpacked_size((done + len(lines)) * len(declared), max_bytes)
            if len(lines):
                for column, cells in zip(columns, _columns_of(lines, omitted, done), strict=True):
                    column.append(cells)
            done += len(lines)
        cells = [pa.chunked_array(column, pa.string()) for column in columns]
        super().__init__([name for name, _ in declared], cells, "arff", "data row")


def _declarations(header: str) -> list[tuple[str, str]]:
    declared = []
    for number, line in enumerate(header.splitlines(), 1):
        if line.strip().lower().startswith("@attribute"):
            match = _ATTRIBUTE.match(_uncommented(line))
            if match is None or match[2].lower() == "relational":
                raise _malformed(f"Line {number} does not declare a nominal, numeric, string or date attribute.")
            declared.append((_unquoted(match[1]), match[2]))
    return declared


def _omitted_value(kind: str) -> str:
    """What a sparse row means by leaving an attribute out: 0, or the first value unless that is absence itself."""
    if not kind.startswith("{"):
        return "0" if kind.lower() in ("numeric", "real", "integer") else "?"
    values = [_unquoted(cell) for cell in _CELL.findall(kind[1:-1])]
    return values[0] if len(values) > 1 and values[0].lower() not in _ABSENT else "?"


def _columns_of(lines: pa.Array, omitted: list[str], done: int) -> list[pa.Array]:
    if pc.any(pc.match_substring(lines, "%")).as_py():
        lines = pa.array(map(_uncommented, lines.to_pylist()), pa.string())
    is_sparse = pc.all(pc.starts_with(lines, "{")).as_py()
    lines = pc.utf8_trim(lines, "{} ") if is_sparse else lines
    if pc.any(pc.match_substring_regex(lines, "['\"]")).as_py():
        rows = list_array([_CELL.findall(line) for line in lines.to_pylist()])
    else:
        rows = pc.split_pattern(lines, "," if pc.any(pc.match_substring(lines, ",")).as_py() else "\t")
    if is_sparse:
        return _sparse_columns(rows, omitted, done)
    sizes = sizes_of(rows)
    if len(wrong := np.flatnonzero(sizes != len(omitted))):
        raise _malformed(
            f"Data row {done + wrong[0] + 1} has {sizes[wrong[0]]} values, but {len(omitted)} attributes are declared."
        )
    rows = pa.ListArray.from_arrays(rows.offsets, _all_unquoted(rows.values))
    return [cells_at(rows, position) for position in range(len(omitted))]


def _sparse_columns(rows: pa.ListArray, omitted: list[str], done: int) -> list[pa.Array]:
    filled = flags(pc.not_equal(rows.values, ""))
    owners = np.repeat(np.arange(len(rows)), sizes_of(rows))[filled]
    cells = rows.values.filter(filled)
    pairs = pc.extract_regex(cells, _SPARSE_CELL)
    positions = pc.struct_field(pairs, "position").cast(pa.int64()).fill_null(len(omitted)).to_numpy()
    if len(wrong := np.flatnonzero(positions >= len(omitted))):
        raise _malformed(
            f"Data row {done + owners[wrong[0]] + 1} has {quoted(cells[wrong[0]])}, "
            "which is not the number of an attribute and a value."
        )
    values = pa.concat_arrays([pa.array(omitted), _all_unquoted(pairs.field("value"))])
    columns = []
    order = np.argsort(positions, kind="stable")
    for position, given in enumerate(np.split(order, np.searchsorted(positions[order], range(1, len(omitted))))):
        chosen = np.full(len(rows), position)
        chosen[owners[given]] = len(omitted) + given
        columns.append(values.take(chosen))
    return columns


def _all_unquoted(cells: pa.Array) -> pa.Array:
    encoded = cells.dictionary_encode()
    return pa.array(map(_unquoted, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if re.fullmatch(_QUOTED, cell) else cell


def _uncommented(line: str) -> str:
    match = _BEFORE_COMMENT.match(line)
    return (match[0] if match else line).strip()


def _malformed(cause: str) -> MalformedError:
    return MalformedError(f"{cause} Correct it, or save the file again.", code="invalid_arff")
