"""Tunes glibc's allocator, so that a server's memory follows what it holds now, and not what it once did."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def give_freed_memory_back() -> None:
    """Before any thread starts, or it gets a heap of its own, and keeps there the room of a body or a model."""
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(_M_ARENA_MAX, 1)
        tune(_M_MMAP_THRESHOLD, 4 << 20)
        tune(_M_TRIM_THRESHOLD, 8 << 20)
