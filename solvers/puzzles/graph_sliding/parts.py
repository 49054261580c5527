"""Splits a component into *parts*: with the blanks back where they are, a token can only have moved within its part.

With one blank the parts are the blocks, and Wilson (1974) says what each allows. With more, the tokens of a part can
be put in any order, unless the component is a cycle (Kornhauser, Miller and Spirakis, 1984).
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Literal, NamedTuple

from solvers.puzzles.graph_sliding.board import Board, Graph, blocks, tree_from, way, way_down, within
from solvers.puzzles.graph_sliding.loops import Loops, block_loops
from solvers.search.groups import is_odd

Case = Literal["no-blank", "fixed", "cycle", "tricky-six", "bipartite", "odd-cycle", "several-blanks"]

_JUNCTION = "junction"


class Part(NamedTuple):
    case: Case
    places: list[int]  # the vertices of its tokens; those of a cycle are in order
    block: list[int]  # with one blank: the vertex where it enters, and the places

    def arrangements(self, board: Board) -> int:
        tokens = board.on(self.places)
        if self.case in ("no-blank", "fixed"):
            return 1
        if self.case in ("cycle", "tricky-six"):
            return len(self._listed(board))
        orders = math.factorial(len(tokens)) // math.prod(map(math.factorial, Counter(tokens).values()))
        return orders // 2 if self._keeps_parity(tokens) else orders

    def allows(self, board: Board, wanted: list[int]) -> bool:
        """Whether its tokens can be put in this order."""
        tokens = board.on(self.places)
        if self.case in ("no-blank", "fixed"):
            return tokens == wanted
        if self.case in ("cycle", "tricky-six"):
            return tuple(wanted) in self._listed(board)
        if sorted(tokens) != sorted(wanted):
            return False
        return not (self._keeps_parity(tokens) and is_odd([wanted.index(token) for token in tokens]))

    def _keeps_parity(self, tokens: list[int]) -> bool:
        return self.case == "bipartite" and len(set(tokens)) == len(tokens)

    def _listed(self, board: Board) -> set[tuple[int, ...]]:
        tokens = board.on(self.places)
        if self.case == "cycle":
            return {(*tokens[turn:], *tokens[:turn]) for turn in range(len(tokens))}
        loops = Loops(entered(board, self), self.places)
        loops.add(block_loops(board.graph, self.block))
        return set(loops.group().enumerated(tokens))


def entered(board: Board, part: Part) -> Board:
    """A copy with the blank brought to the part's block, which moves none of the part's tokens."""
    board = board.copy()
    board.shift(way(board.graph, part.block[0], board.is_blank))
    return board


def parts_of(board: Board, component: list[int]) -> list[Part]:
    blanks = board.blanks(component)
    if not blanks:
        return [Part("no-blank", component, [])]
    if len(blanks) == 1:
        parts = [_block_part(board.graph, block) for block in blocks(board.graph, blanks[0])]
    elif all(len(board.graph[vertex]) == 2 for vertex in component):
        ring = blocks(board.graph, blanks[0])[0]
        parts = [Part("cycle", [vertex for vertex in ring if vertex not in blanks], [])]
    else:
        parts = [Part("several-blanks", places, []) for places in _orbits(board, component)]
    fixed = sorted(part.places[0] for part in parts if len(part.places) == 1)
    return [part for part in parts if len(part.places) > 1] + [Part("fixed", fixed, [])] * bool(fixed)


def _block_part(graph: Graph, block: list[int]) -> Part:
    graph = within(graph, block)
    parents = tree_from(graph, block[0])
    sides = {vertex: len(way_down(parents, vertex)) % 2 for vertex in block}
    case: Case = "odd-cycle"
    if all(len(graph[vertex]) <= 2 for vertex in block):
        case = "cycle"
    elif _is_tricky_six(graph, block):
        case = "tricky-six"
    elif all(sides[vertex] != sides[other] for vertex in block for other in graph[vertex]):
        case = "bipartite"
    return Part(case, block[1:], block)


def _is_tricky_six(graph: Graph, block: list[int]) -> bool:
    """Two vertices are joined by three paths, with one, two and two vertices on them."""
    if sorted(len(graph[vertex]) for vertex in block) != [2, 2, 2, 2, 2, 3, 3]:
        return False
    one, other = (vertex for vertex in block if len(graph[vertex]) == 3)
    return other not in graph[one] and len(set(graph[one]) & set(graph[other])) == 1


def _orbits(board: Board, component: list[int]) -> list[list[int]]:
    """The sets of tokens that can take each other's places.

    Follow one token, and see the others as alike. On its way over a bridge, all that counts is how many blanks are on
    each side. Within a block not even that does. These *passages* are joined wherever a token can go from one to the
    next; at a junction of three branches it can choose any that leaves a blank behind.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    graph, blanks = board.graph, len(board.blanks(component))
    branches = defaultdict[int, list[list[int]]](list)
    for block in blocks(graph, component[0]):
        for vertex in block:
            branches[vertex].append(block)

    def passage(vertex: int, block: list[int], blanks_ahead: int) -> Hashable:
        beyond_the_bridge = blanks_ahead if vertex == block[0] else blanks + 1 - blanks_ahead
        return block[0], block[1], beyond_the_bridge if len(block) == 2 else 0

    joined, passages = DisjointSet(), {}
    for vertex in component:
        for number, block in enumerate(branches[vertex]):
            ahead = tree_from(graph, block[vertex == block[0]], {vertex})
            room_behind = len(component) - 1 - len(ahead)
            for count in range(max(blanks - room_behind, 1), min(blanks, len(ahead)) + 1):
                joined.add(here := passage(vertex, block, count))
                if count < blanks:
                    there: Hashable = _JUNCTION, vertex
                    if len(branches[vertex]) == 2:
                        there = passage(vertex, branches[vertex][1 - number], blanks - count)
                    joined.add(there)
                    joined.merge(here, there)
            if not board.is_blank(vertex) and (count := len(board.blanks(ahead))):
                passages[vertex] = passage(vertex, block, count)
    orbits = defaultdict(list)
    for vertex in sorted(passages):
        orbits[joined[passages[vertex]]].append(vertex)
    return list(orbits.values())
