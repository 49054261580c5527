"""Replays slides by the plain rules."""

from collections.abc import Iterable, Mapping


def reaches(
    edges: Iterable[tuple[str, str]],
    tokens: Mapping[str, str],
    goal: Mapping[str, str],
    moves: Iterable[Mapping[str, object]],
) -> bool:
    joined, standing = {frozenset(edge) for edge in edges}, dict(tokens)
    for move in moves:
        source, target = str(move["from"]), str(move["to"])
        if {source, target} not in joined or target in standing or standing.pop(source, None) != move["token"]:
            return False
        standing[target] = str(move["token"])
    return standing == goal
