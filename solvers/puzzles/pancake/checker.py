"""Replays a solution by the plain rules."""

from collections.abc import Sequence


def sorts(stack: Sequence[int], flips: Sequence[int]) -> bool:
    pile = list(stack)
    for count in flips:
        if not 2 <= count <= len(pile):
            return False
        pile[:count] = reversed(pile[:count])
    return pile == sorted(stack)
