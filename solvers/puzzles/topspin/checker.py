"""Replays a solution by the plain rules."""

from collections.abc import Sequence


def sorts(tokens: Sequence[int], k: int, moves: Sequence[int]) -> bool:
    ring = list(tokens)
    for token in moves:
        ring = _from(token, ring)
        ring[:k] = reversed(ring[:k])
    return _from(min(ring), ring) == sorted(tokens)


def _from(token: int, ring: list[int]) -> list[int]:
    place = ring.index(token)
    return ring[place:] + ring[:place]
