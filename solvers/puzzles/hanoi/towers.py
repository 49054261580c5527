"""What is known without a search. A *position* is the peg of each disc, smallest first; a move is two pegs."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Move = tuple[int, int]


class Tower(NamedTuple):
    """The smallest discs go from one peg to another."""

    height: int
    source: int
    target: int


class Disc(NamedTuple):
    source: int
    target: int


Plan = list[Tower | Disc]


@functools.cache
def tower_length(height: int, pegs: int) -> int:
    """The fewest moves. For four pegs it is the Frame-Stewart number, which Bousch (2014) proved to be the least."""
    if pegs == 3 or height < 2:
        return (1 << height) - 1
    return _length_with_parked(height, _parked(height))


def length_of(plan: Plan, pegs: int) -> int:
    return sum(tower_length(part.height, pegs) if isinstance(part, Tower) else 1 for part in plan)


def moves_of(plan: Plan, pegs: int) -> Iterator[Move]:
    for part in plan:
        if isinstance(part, Tower):
            yield from _tower_moves(*part, frozenset(range(pegs)))
        else:
            yield part.source, part.target


def plan_for(start: Sequence[int], goal: Sequence[int], pegs: int) -> Plan:
    """The largest disc must not be home. It moves once or twice; with three pegs that is shortest (Hinz, 1992)."""
    source, target, smaller = start[-1], goal[-1], len(start) - 1
    if is_tower(start) and is_tower(goal):
        return [Tower(len(start), source, target)]
    plans = []
    for spare in set(range(pegs)) - {source, target}:
        once: Plan = [Disc(source, target)]
        twice: Plan = [Disc(source, spare), Tower(smaller, target, source), Disc(spare, target)]
        for middle, before, after in (once, spare, spare), (twice, target, source):
            scatter = [_reversed(part) for part in reversed(_gather(goal[:-1], after, pegs))]
            plans.append(_gather(start[:-1], before, pegs) + middle + scatter)
    return min(plans, key=lambda plan: length_of(plan, pegs))


def is_tower(position: Sequence[int]) -> bool:
    return len(set(position)) == 1


def _gather(position: Sequence[int], target: int, pegs: int) -> Plan:
    """All the discs onto one peg."""
    best: list[Plan] = [[] for _ in range(pegs)]  # by peg, for the discs so far
    for disc, source in enumerate(position):
        ways: list[list[Plan]] = [
            [
                [*best[spare], Disc(source, peg), Tower(disc, spare, peg)]
                for spare in range(pegs)
                if spare not in (source, peg)
            ]
            for peg in range(pegs)
        ]
        ways[source] = [best[source]]
        if is_tower(position[: disc + 1]):
            ways = [[[Tower(disc + 1, source, peg)] if peg != source else []] for peg in range(pegs)]
        best = [min(plans, key=lambda plan: length_of(plan, pegs)) for plans in ways]
    return best[target]


def _reversed(part: Tower | Disc) -> Tower | Disc:
    return part._replace(source=part.target, target=part.source)


def _length_with_parked(height: int, parked: int) -> int:
    return 2 * tower_length(parked, 4) + tower_length(height - parked, 3)


@functools.cache
def _parked(height: int) -> int:
    """How many of the smallest discs wait on one of four pegs while the others move."""
    return min(range(1, height), key=lambda parked: _length_with_parked(height, parked))


@functools.lru_cache(maxsize=256)
def _tower_moves(height: int, source: int, target: int, pegs: frozenset[int]) -> tuple[Move, ...]:
    if height < 2:
        return ((source, target),) * height
    spare = min(pegs - {source, target})
    parked = height - 1 if len(pegs) == 3 else _parked(height)
    middle = _tower_moves(height - parked, source, target, pegs - {spare})
    return _tower_moves(parked, source, spare, pegs) + middle + _tower_moves(parked, spare, target, pegs)
