"""The file of a fitted recommender: a zip of plain arrays and a JSON header, with no pickle."""

import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lockedroom.errors import InvalidError, MalformedError


def write_arrays(path: Path, header: Mapping[str, Any], parts: Mapping[str, Any]) -> None:
    """Write the file atomically. Each part is a named tuple of arrays, which are stored as `part.field`."""
    arrays = {f"{name}.{field}": array for name, part in parts.items() for field, array in part._asdict().items()}
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_arrays(path: Path, newest_format: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Read the header, whose `format` must not be a newer one, and the arrays by their names."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            # numpy reads only as much as an array's header asks for, and then the CRC is not checked.
            if damaged := zipfile.ZipFile(file).testzip():
                raise zipfile.BadZipFile(damaged)
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > newest_format:
                raise InvalidError(f"{path} is from a newer Lockedroom. Upgrade.", code="newer_format")
            return header, dict(arrays)
    except (FileNotFoundError, PermissionError, IsADirectoryError, InvalidError, MemoryError):
        raise
    except Exception as error:  # a damaged zip fails in many ways
        raise MalformedError(f"{path} is not a saved recommender, or is damaged.") from error
