"""Regresses each book on the others, with a ridge and no negative weight (SLIM; Ning and Karypis, 2011).

Weights that cannot be negative are few, and each can be given as a reason.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.jit import kernel

_TARGETS_AT_ONCE = 256  # so that their weights take little room before the zeros are dropped


class Problem(NamedTuple):
    """The regression of some books, the `targets`, on all. Books are numbered as the rows of `gram`."""

    gram: Floats  # the inner products of the books' columns of ratings, with the ridge on its diagonal
    targets: Ints
    allowed: Flags  # a row for each target: the books that may have a weight for it


def regress(problem: Problem, sources: Flags, sweeps: int) -> sparse.csr_array:
    """The weights from the `sources` alone: a row for each book, and a column for each of the targets."""
    gram, targets, allowed = problem
    diagonal, blocks = gram.diagonal().copy(), [sparse.csr_array((0, len(gram)), dtype=np.float32)]
    for start in range(0, len(targets) if sources.any() else 0, _TARGETS_AT_ONCE):
        part = slice(start, start + _TARGETS_AT_ONCE)
        unexplained = gram[targets[part]]
        weights = np.zeros_like(unexplained)
        _descend(gram, diagonal, allowed[part] & sources, unexplained, weights, sweeps)
        blocks.append(sparse.csr_array(weights))
    by_source = sparse.vstack(blocks).T.tocsr()
    by_source.resize(len(gram), len(targets))
    return by_source


@kernel
def _descend(gram: Floats, diagonal: Floats, allowed: Flags, unexplained: Floats, weights: Floats, sweeps: int) -> None:
    """Fit each row of `weights` by coordinate descent. `unexplained` is each source's inner product with the residual.

    A step costs a pass over all books, so a sweep takes only the steps that gain enough, and the next asks for half.
    """
    for target in range(len(weights)):
        residual, weight, least_gain = unexplained[target], weights[target], 0.0
        for source in range(len(gram)):
            least_gain = max(least_gain, allowed[target, source] * residual[source] ** 2 / diagonal[source])
        for _ in range(sweeps):
            least_gain /= 2
            for source in range(len(gram)):
                change = max(residual[source] / diagonal[source], -weight[source])
                if allowed[target, source] * change**2 * diagonal[source] > least_gain:
                    weight[source] += change
                    for other in range(len(gram)):
                        residual[other] -= change * gram[source, other]
