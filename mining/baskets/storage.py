"""Keeps a data set in a folder: a JSON header, and Parquet files of its records, items and attributes."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from lockedroom.errors import MalformedError, NotFoundError, UnavailableError
from mining.baskets.data import Baskets

FORMAT_VERSION = 1

_HEADER, _RECORDS, _ITEMS, _ATTRIBUTES = "dataset.json", "records.parquet", "items.parquet", "attributes.parquet"
_DROPPED_CELLS, _LEDGER = "dropped_cells.parquet", "ledger_{}.parquet"


def save(baskets: Baskets, folder: Path | str) -> None:
    """Write a data set into a folder. The header is written last, so a folder that has one is whole."""
    folder = Path(folder)
    records = {"id": baskets.ids, "items": pa.LargeListArray.from_arrays(baskets.starts, baskets.members)}
    for name, numbers in ("amounts", baskets.amounts), ("values", baskets.values):
        if numbers is not None:
            records[name] = pa.LargeListArray.from_arrays(baskets.starts, numbers)
    # A level may have any name, so the header holds those.
    items = {"name": baskets.items} | {f"level {at}": groups for at, groups in enumerate(baskets.hierarchy.values())}
    if baskets.codes is not None:
        items["code"] = baskets.codes
    header = {
        "format_version": FORMAT_VERSION,
        "levels": list(baskets.hierarchy),
        "attributes": list(baskets.attributes.columns),
        "has_dropped_cells": baskets.dropped_cells is not None,
        "ledger": list(baskets.ledger),
        "reading": dict(baskets.reading),
        "warnings": list(baskets.warnings),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _HEADER).unlink(missing_ok=True)
        _write(pa.table(records), folder / _RECORDS)
        _write(pa.table({name: pa.array(texts, pa.string()) for name, texts in items.items()}), folder / _ITEMS)
        if header["attributes"]:
            _write(pa.Table.from_pandas(baskets.attributes, preserve_index=False), folder / _ATTRIBUTES)
        if baskets.dropped_cells is not None:
            _write(pa.Table.from_pandas(baskets.dropped_cells, preserve_index=False), folder / _DROPPED_CELLS)
        for name, table in baskets.ledger.items():
            _write(table, folder / _LEDGER.format(name), use_dictionary=name != "lines")
        unfinished = folder / f"{_HEADER}.part"
        _write_and_sync(json.dumps(header).encode(), unfinished)
        unfinished.replace(folder / _HEADER)
    except OSError as error:
        cause = error.strerror or error
        raise UnavailableError(f"The data set cannot be saved: {cause}.", code="storage_unavailable") from error


def load(folder: Path | str) -> Baskets:
    folder = Path(folder)
    if not (folder / _HEADER).is_file():
        raise NotFoundError(f"There is no data set in {folder}.")
    try:
        header = json.loads((folder / _HEADER).read_bytes())
        if header["format_version"] <= FORMAT_VERSION:
            return _read_folder(folder, header)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise MalformedError(
            f"The data set in {folder} is damaged ({error}). Read its file again.", code="damaged_dataset"
        ) from error
    raise MalformedError(
        f"The data set in {folder} was saved by a newer Lockedroom (format {header['format_version']}). Upgrade.",
        code="newer_format",
    )


def _read_folder(folder: Path, header: dict[str, Any]) -> Baskets:
    records = {name: column.combine_chunks() for name, column in _columns(_read(folder / _RECORDS)).items()}
    items = _read(folder / _ITEMS).to_pydict()
    # Kernels are compiled for arrays that can be written to, which Arrow's cannot.
    return Baskets(
        starts=np.array(records["items"].offsets),
        members=np.array(records["items"].values),
        items=items["name"],
        ids=records["id"],
        amounts=np.array(records["amounts"].values) if "amounts" in records else None,
        values=np.array(records["values"].values) if "values" in records else None,
        dropped_cells=_read(folder / _DROPPED_CELLS).to_pandas(use_threads=False)
        if header.get("has_dropped_cells")
        else None,
        codes=items.get("code"),
        attributes=_read(folder / _ATTRIBUTES).to_pandas(use_threads=False) if header["attributes"] else pd.DataFrame(),
        hierarchy={level: items[f"level {at}"] for at, level in enumerate(header["levels"])},
        reading=header["reading"],
        warnings=header["warnings"],
        ledger={name: _read(folder / _LEDGER.format(name)) for name in header.get("ledger", ())},
    )


def _columns(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _read(path: Path) -> pa.Table:
    with parquet.ParquetFile(path, pre_buffer=False, page_checksum_verification=True) as file:
        return file.read(use_threads=False)


def _write(table: pa.Table, path: Path, *, use_dictionary: bool = True) -> None:
    written = pa.BufferOutputStream()
    parquet.write_table(table, written, use_dictionary=use_dictionary, write_page_checksum=True, write_statistics=False)
    _write_and_sync(memoryview(written.getvalue()), path)


def _write_and_sync(data: bytes | memoryview, path: Path) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
