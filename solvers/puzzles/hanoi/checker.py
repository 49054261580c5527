"""Replays a solution by the plain rules."""

from collections.abc import Sequence


def leads_to(start: Sequence[Sequence[int]], moves: Sequence[tuple[int, int]], goal: Sequence[Sequence[int]]) -> bool:
    pegs = {number: list(discs) for number, discs in enumerate(start, 1)}
    for source, target in moves:
        if not pegs[source] or (pegs[target] and pegs[target][-1] < pegs[source][-1]):
            return False
        pegs[target].append(pegs[source].pop())
    return list(pegs.values()) == [list(discs) for discs in goal]
