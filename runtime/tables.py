"""Look-up tables that are built on first use, and kept in the cache for every later process."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from runtime import budget
from runtime.arrays import Ints
from runtime.jit import cache_folder

_LOOK_SECONDS = 0.05


def cached_table(name: str, build: Callable[[], Ints]) -> Ints:
    """The table, read-only. Its `name` must change whenever its content would.

    Of two processes that want it, one builds and the other waits. A crash leaves no half of a table.
    """
    path = _path_of(name)
    if (table := _loaded(path)) is not None:
        return table
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):  # a cache that is read-only costs time, not the answer
            path.parent.mkdir(parents=True, exist_ok=True)
            held.callback(_acquired(path.with_suffix(".lock")).release)
        if (table := _loaded(path)) is None:
            table = build()
            table.flags.writeable = False
            _save(table, path)
        return table


def is_cached(name: str) -> bool:
    return _path_of(name).is_file()


def _path_of(name: str) -> Path:
    return cache_folder() / "tables" / f"{name}.npy"


def _loaded(path: Path) -> Ints | None:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError):
        return None


def _acquired(path: Path) -> FileLock:
    lock = FileLock(path)
    while True:
        with contextlib.suppress(Timeout):
            lock.acquire(timeout=_LOOK_SECONDS)
            return lock
        budget.current().begin("waiting for another process to build a table")


def _save(table: Ints, path: Path) -> None:
    unfinished = path.with_suffix(".part")
    try:
        with unfinished.open("wb") as file:
            np.save(file, table)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError:
        with contextlib.suppress(OSError):
            unfinished.unlink()
