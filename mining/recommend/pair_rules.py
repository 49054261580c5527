"""Fits the rules of `method=weighted`: a weight for each rule "who read this book liked that one".

Each offered book is regressed on the most read books of all genres. Pseudo-readers act as a prior that ties together
an author's books, and a series. A pair outside the regression gets a shrunk confidence.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.jit import kernel, step
from mining.recommend.catalogue import BookFeatures, Catalogue
from mining.recommend.indexes import NONE, in_same_group, starts_of
from mining.recommend.model import PairRules
from mining.recommend.ratings import Ratings, on_curve
from mining.recommend.regression import Problem, regress
from mining.recommend.tuning import Tuning
from mining.top_n import keep_if_among_best


class _SparseRows(NamedTuple):
    """A sparse matrix of ratings by rows. Each entry has its strength, and whether it is a like."""

    starts: Ints
    members: Ints
    strength: Floats
    liked: Flags


class _WeightOptions(NamedTuple):
    """The fields of `Tuning` that the kernels need, as floats."""

    tail_scale: float
    other_scale: float
    unoffered_scale: float
    same_year_bonus: float
    year_span: float
    confidence_shrink: float
    min_readers: float


class _Weights(NamedTuple):
    """A regression's weights. Those from book `b` are the rows `starts[b]:starts[b + 1]`."""

    starts: Ints
    target: Ints
    weight: Floats


class _Books(NamedTuple):
    """What the choice of rules must know of each book."""

    offered: Flags
    regressed: Flags
    energy: Floats  # its entry on the Gram matrix's diagonal
    damping: Floats
    likes: Ints
    quota: Ints  # of rules from it
    author: Ints
    series: Ints
    year: Ints


class _Targets(NamedTuple):
    """Room for the figures of one book's rules, by their target, and for the `best` of those targets."""

    overlap: Floats
    together: Ints
    weight: Floats
    alone: Floats
    merit: Floats
    best: Ints

    @classmethod
    def empty(cls, books: int, kept: int) -> "_Targets":
        overlap, weight, alone, merit = np.zeros((4, books), np.float32)
        return cls(overlap, np.zeros(books, np.int32), weight, alone, merit, np.zeros(kept, np.int32))


def fit_pair_rules(ratings: Ratings, catalogue: Catalogue, tuning: Tuning) -> tuple[PairRules, Flags]:
    """Fit the rules, which lead from any book to offered ones. Also returns which books were in the regression."""
    books, features, offered = len(catalogue), catalogue.features, catalogue.offered
    ratings = ratings.where(np.bincount(ratings.book)[ratings.book] >= tuning.min_readers)
    strength = _strengths(ratings, features, offered, tuning)
    rows = ratings.matrix(np.arange(1, len(strength) + 1, dtype=np.int32), books)
    by_reader, by_book = (_sparse_rows(each, strength, ratings.liked()) for each in (rows, rows.T.tocsr()))
    readers = np.diff(by_book.starts)
    likes = np.bincount(ratings.book[ratings.liked()], minlength=books)
    energy = np.bincount(ratings.book, strength**2, books).astype(np.float64)
    ridge = tuning.ridge + tuning.ridge_per_reader * energy

    regressed = np.zeros(books, bool)
    regressed[np.argsort(-readers, kind="stable")[: min(tuning.dense_books, np.count_nonzero(readers))]] = True
    weights, alone = _regressions(by_reader, by_book, np.flatnonzero(regressed), ridge, catalogue, tuning)

    usual_likes = likes[regressed & offered].mean() if (regressed & offered).any() else 0
    damping = ((likes + 1) / (usual_likes + 1)) ** -tuning.popularity_damping
    quota = np.where(offered, tuning.rules_per_book, tuning.rules_per_unoffered_book).clip(max=books) * (readers > 0)
    traits = features.author, features.series, features.year
    known = _Books(offered, regressed, energy + ridge, damping, likes, quota, *traits)
    options = _WeightOptions(*(float(getattr(tuning, name)) for name in _WeightOptions._fields))
    rules = PairRules.empty(books, quota.sum())
    _choose_rules(
        by_reader, by_book, weights, alone, known, options, _Targets.empty(books, quota.max(initial=0)), rules
    )
    return rules.trimmed(), regressed


def _strengths(ratings: Ratings, features: BookFeatures, offered: Flags, tuning: Tuning) -> Floats:
    """Each rating's value in the user-item matrix. It is damped for avid readers, and for many books by one author."""
    author = features.author[ratings.book]
    fan = ratings.reader.astype(np.int64) << 32 | np.where(
        author == NONE, len(features.books_by.starts) + ratings.book, author
    )
    _, group, sizes = np.unique(fan, return_inverse=True, return_counts=True)
    strength = on_curve(ratings.stars, tuning.fit_curve) * (sizes**-tuning.fit_author_damping)[group]
    appetite = strength * np.where(offered, 1, tuning.unoffered_appetite)[ratings.book]
    totals = np.maximum(np.bincount(ratings.reader, appetite), 1)
    return np.asarray(strength * ((totals / 10) ** -tuning.reader_damping)[ratings.reader], np.float32)


def _sparse_rows(numbered: sparse.csr_array, strength: Floats, liked: Flags) -> _SparseRows:
    rows = numbered.data - 1
    return _SparseRows(numbered.indptr.astype(np.int64), numbered.indices.astype(np.int32), strength[rows], liked[rows])


def _regressions(
    by_reader: _SparseRows, by_book: _SparseRows, dense: Ints, ridge: Floats, catalogue: Catalogue, tuning: Tuning
) -> list[_Weights]:
    """Regress the offered books among the `dense` ones: on all of those, and on the ones that are not offered alone."""
    books, features, offered = len(catalogue), catalogue.features, catalogue.offered[dense]
    targets = np.flatnonzero(offered)
    problem = Problem(np.empty((len(dense),) * 2, np.float32), targets, np.empty((len(targets), len(dense)), bool))
    room = _Targets.empty(books, 0)
    _fill_problem(problem, by_reader, by_book, dense, tuning.min_readers, room.overlap, room.together)
    author, series, place = features.author[dense], features.series[dense], features.place[dense]
    by_distance = tuning.series_prior * tuning.series_decay ** np.arange(place.max(initial=0) + 1.0)
    _add_pseudo_readers(problem.gram, author, series, place, float(tuning.author_prior), by_distance)
    problem.gram[np.diag_indices(len(dense))] += ridge[dense]
    found = []
    for sources in np.ones(len(dense), bool), ~offered:
        weights = regress(problem, sources, tuning.sweeps).tocoo()
        found.append(_Weights(starts_of(dense[weights.row], books), dense[targets][weights.col], weights.data))
    return found


@kernel
def _fill_problem(
    problem: Problem,
    by_reader: _SparseRows,
    by_book: _SparseRows,
    dense: Ints,
    min_readers: int,
    overlap: Floats,
    together: Ints,
) -> None:
    """Write the inner products of the `dense` books, and allow a weight where enough readers liked both books."""
    target = 0
    for row, book in enumerate(dense):
        _count_cooccurrences(by_reader, by_book, book, overlap, together)
        for column, other in enumerate(dense):
            problem.gram[row, column] = overlap[other]
        if target < len(problem.targets) and problem.targets[target] == row:
            for column, other in enumerate(dense):
                problem.allowed[target, column] = (together[other] >= min_readers) & (other != book)
            target += 1


@kernel
def _add_pseudo_readers(
    gram: Floats, author: Ints, series: Ints, place: Ints, by_author: float, by_distance: Floats
) -> None:
    """Add to the Gram matrix as if some readers had liked all of an author's books, or neighbours in a series."""
    for row in range(len(gram)):
        for column in range(len(gram)):
            if in_same_group(author, row, column):
                gram[row, column] += by_author
            if in_same_group(series, row, column) and place[row] != NONE and place[column] != NONE:
                gram[row, column] += by_distance[abs(place[row] - place[column])]


@kernel
def _choose_rules(
    by_reader: _SparseRows,
    by_book: _SparseRows,
    weights: _Weights,
    alone: _Weights,
    books: _Books,
    options: _WeightOptions,
    targets: _Targets,
    rules: PairRules,
) -> None:
    """Keep each book's best rules."""
    for book, quota in enumerate(books.quota):
        found = 0
        _count_cooccurrences(by_reader, by_book, book, targets.overlap, targets.together)
        _spread(weights, book, targets.weight)
        _spread(weights if books.offered[book] else alone, book, targets.alone)
        for target in range(len(books.quota) if quota else 0):
            if targets.together[target] >= options.min_readers and books.offered[target] and target != book:
                _weigh(books, options, book, target, targets)
                found = keep_if_among_best(targets.best[:quota], found, target, targets.merit)
        rules.starts[book + 1] = rules.starts[book] + found
        for rank in range(found):
            rule, target = rules.starts[book] + rank, targets.best[rank]
            rules.target[rule], rules.together[rule] = target, targets.together[target]
            rules.weight[rule], rules.alone[rule] = targets.weight[target], targets.alone[target]


@step
def _count_cooccurrences(
    by_reader: _SparseRows, by_book: _SparseRows, book: int, overlap: Floats, together: Ints
) -> None:
    """Work out, for one book with every other, their inner product and the readers who liked both."""
    for other in range(len(overlap)):
        overlap[other] = together[other] = 0
    for entry in range(by_book.starts[book], by_book.starts[book + 1]):
        reader, strength, liked = by_book.members[entry], by_book.strength[entry], by_book.liked[entry]
        for other in range(by_reader.starts[reader], by_reader.starts[reader + 1]):
            overlap[by_reader.members[other]] += strength * by_reader.strength[other]
            together[by_reader.members[other]] += liked & by_reader.liked[other]


@step
def _spread(weights: _Weights, book: int, by_target: Floats) -> None:
    for target in range(len(by_target)):
        by_target[target] = 0
    for row in range(weights.starts[book], weights.starts[book + 1]):
        by_target[weights.target[row]] = weights.weight[row]


@step
def _weigh(books: _Books, options: _WeightOptions, book: int, target: int, targets: _Targets) -> None:
    """Settle the weights and the merit of a rule, adjusted for its books' years and the target's popularity."""
    if not (books.regressed[book] and books.regressed[target]):
        plain = options.tail_scale * targets.overlap[target] / books.energy[book]
        targets.weight[target] = targets.alone[target] = plain * books.offered[book]
    scale = books.damping[target]
    if not (in_same_group(books.author, book, target) or in_same_group(books.series, book, target)):
        scale *= options.other_scale if books.offered[book] else options.unoffered_scale
        if books.year[book] and books.year[target]:
            years = abs(books.year[book] - books.year[target])
            scale *= 1 + options.same_year_bonus * np.exp(-years / options.year_span)
    targets.weight[target] *= scale
    targets.alone[target] *= scale
    # A rule that the regression has no use for may still serve a reader with one book.
    confidence = targets.together[target] / (books.likes[book] + options.confidence_shrink)
    targets.merit[target] = max(targets.weight[target], targets.alone[target]) + confidence / 10
