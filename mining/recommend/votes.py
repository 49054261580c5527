"""Scoring. Each book that a reader rated votes for other books, and a book's score is made of its votes.

The same votes are given as the reasons, so an explanation cannot drift from the ranking.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.jit import kernel, step
from mining.recommend.book import LIKED_FROM
from mining.recommend.catalogue import BookFeatures
from mining.recommend.indexes import NONE, Groups, in_same_group, span
from mining.recommend.model import ClassicRules, PairRules
from mining.recommend.tuning import Tuning

# The kinds of vote. A PAIR or CLASSIC vote comes from a rule with counts.
PAIR, CLASSIC, AUTHOR, SERIES = range(4)

DISLIKED_UP_TO = 2  # stars
_DISLIKE_SHRINK = 4  # the other books on a shelf with which a disliked one has half of its vote
_FAVOURITE_TAGS = 2  # the books that a liked author or series counts as, since it says more of a kind than one does
_SERIES_REACH = 100  # books; a vote from further along a series has decayed to almost nothing

VOTE = np.dtype(
    [("target", np.int32), ("kind", np.int32), ("voter", np.int32), ("rule", np.int32), ("weight", np.float64)]
)
Votes = NDArray[np.void]


class Voters(NamedTuple):
    """A reader's rated books. A vote's `voter` is a row here."""

    book: Ints
    liked: Floats  # how much of a liked book it counts as
    for_related: Floats  # the strength of its votes for the same author or series
    for_others: Floats
    for_tags: Floats  # all liked books by one author have 1 between them


class ContentWeights(NamedTuple):
    """The weights of content-based votes, which go to the same author or series. They come from `Tuning`."""

    author: float
    series: float
    decay: float
    rare_pair_scale: float


class Blend(NamedTuple):
    """The shares, in a rule's vote, of its weight `alone` and of its confidence, which is shrunk by some readers."""

    alone: float
    confidence: float
    shrink: float


class History(NamedTuple):
    """One reader's books. `read` holds the rated ones, and any that they read without rating."""

    book: Ints
    stars: Floats
    read: Ints
    share: Floats  # 1, or less for one of several books that stand for an author or a series

    @classmethod
    def of(cls, book: Ints, stars: Floats) -> "History":
        """The history of a reader who has rated these books, and read no others."""
        book = book.astype(np.int32)
        return cls(book, stars.astype(np.float64), book, np.ones(len(book)))


class Scores(NamedTuple):
    """Each book's `total`, and what it is made of."""

    total: Floats
    voters: Voters
    rules: Votes
    content: Votes
    taste: Floats  # by tag
    tags: Floats
    subgenre: Floats
    popular: Floats


def voters_of(history: History, features: BookFeatures, curves: Floats, tuning: Tuning) -> Voters:
    """Work out how strongly each rated book votes. Many books by one author vote less each.

    `curves` holds the strength of one to five stars: first for the same author or series, then for other books.
    """
    size, is_disliked = len(history.book), history.stars <= DISLIKED_UP_TO
    voters = Voters(history.book, *np.empty((4, size)))
    by_author = np.zeros(len(features.books_by.starts))
    dampings = float(tuning.kin_damping), float(tuning.other_damping)
    # To have read a book says something of a taste, but on a short shelf the dislike says more.
    others = size - np.count_nonzero(is_disliked)
    share = np.where(is_disliked, others / (others + _DISLIKE_SHRINK), 1) * history.share
    _weigh_voters(voters, history.stars, share, features.author, by_author, curves, *dampings)
    voters.for_tags[history.share < 1] *= _FAVOURITE_TAGS
    return voters


@kernel
def _weigh_voters(
    voters: Voters,
    stars: Floats,
    share: Floats,
    author: Ints,
    by_author: Floats,
    curves: Floats,
    kin_damping: float,
    other_damping: float,
) -> None:
    for row, book in enumerate(voters.book):
        by_author[author[book]] += share[row] * ((author[book] != NONE) & (stars[row] != 1))
    for row, book in enumerate(voters.book):
        rating = 5.0 if math.isnan(stars[row]) else stars[row]
        same_author = max(by_author[author[book]], 1.0)
        voters.liked[row] = share[row] * (rating >= LIKED_FROM)
        voters.for_tags[row] = voters.liked[row] / same_author
        voters.for_related[row] = share[row] * _on_curve(curves[0], rating) * same_author**-kin_damping
        voters.for_others[row] = share[row] * _on_curve(curves[1], rating) * same_author**-other_damping


@step
def _on_curve(curve: Floats, rating: float) -> float:
    whole = min(int(rating), 4)
    return float(curve[whole - 1] + (rating - whole) * (curve[whole] - curve[whole - 1]))


@step
def _cast(votes: Votes, size: int, target: int, kind: int, voter: int, rule: int, weight: float) -> int:
    """Append a vote if it has any weight, and return the new number of votes."""
    vote = votes[size]
    vote["target"], vote["kind"], vote["voter"], vote["rule"], vote["weight"] = (target, kind, voter, rule, weight)
    return size + (weight > 0)


@step
def _capacity(starts: Ints, books: Ints) -> int:
    """The size of an array for the votes of these books' rules, with a spare for one that is written but not kept."""
    capacity = 1
    for book in books:
        capacity += starts[book + 1] - starts[book]
    return capacity


@kernel
def weighted_votes(voters: Voters, rules: PairRules, likes: Ints, author: Ints, series: Ints, blend: Blend) -> Votes:
    """Cast the votes of `method=weighted`: a blend of each rule's two fitted weights and its confidence."""
    votes = np.empty(_capacity(rules.starts, voters.book), VOTE)
    size = 0
    for voter, book in enumerate(voters.book):
        per_reader = blend.confidence * voters.liked[voter] / (likes[book] + blend.shrink)
        for rule in range(rules.starts[book], rules.starts[book + 1]):
            target = rules.target[rule]
            is_related = in_same_group(series, book, target) | in_same_group(author, book, target)
            weight = rules.weight[rule] + blend.alone * (rules.alone[rule] - rules.weight[rule])
            weight *= voters.for_related[voter] if is_related else voters.for_others[voter]
            size = _cast(votes, size, target, PAIR, voter, rule, weight + per_reader * rules.together[rule])
    return votes[:size]


@kernel
def confidence_votes(voters: Voters, pairs: PairRules, classic: ClassicRules, likes: Ints, shrink: float) -> Votes:
    """Cast the votes of `method=confidence`: the shrunk confidence of each rule whose antecedent the reader liked."""
    votes = np.empty(_capacity(pairs.starts, voters.book) + _capacity(classic.starts, voters.book), VOTE)
    liked = np.zeros(len(likes) + 1, np.bool_)
    liked[-1] = True  # the filler of short antecedents
    for voter, book in enumerate(voters.book):
        liked[book] = voters.liked[voter] > 0
    size = 0
    for voter, book in enumerate(voters.book):
        if not liked[book]:
            continue
        for rule in range(pairs.starts[book], pairs.starts[book + 1]):
            weight = pairs.together[rule] / (likes[book] + shrink)
            size = _cast(votes, size, pairs.target[rule], PAIR, voter, rule, weight)
        for rule in range(classic.starts[book], classic.starts[book + 1]):
            applies = True
            for column in range(1, classic.antecedent.shape[1]):
                applies &= liked[classic.antecedent[rule, column]]
            if applies:
                weight = classic.together[rule] / (classic.antecedent_likes[rule] + shrink)
                size = _cast(votes, size, classic.target[rule], CLASSIC, voter, rule, weight)
    return votes[:size]


@kernel
def content_votes(
    voters: Voters, rules: PairRules, regressed: Flags, features: BookFeatures, weights: ContentWeights
) -> Votes:
    """Cast votes for books of the same author or series, where the regression gave the pair no rule."""
    by_author, in_series, place = features.books_by, features.books_in, features.place
    capacity = 1
    for book in voters.book:
        own, near = span(by_author, features.author[book]), _neighbours(in_series, features.series[book], place[book])
        capacity += own.stop - own.start + near.stop - near.start
    votes = np.empty(capacity, VOTE)
    ruled_from = np.zeros(len(regressed), np.int32)  # the last voter with a rule for each book, counted from 1
    size = 0
    for voter, book in enumerate(voters.book):
        for rule in range(rules.starts[book], rules.starts[book + 1]):
            ruled_from[rules.target[rule]] = voter + 1
        own, near = span(by_author, features.author[book]), _neighbours(in_series, features.series[book], place[book])
        for kind, books, part in ((AUTHOR, by_author.members, own), (SERIES, in_series.members, near)):
            for entry in range(part.start, part.stop):
                target = books[entry]
                if kind == AUTHOR:
                    weight = weights.author / np.sqrt(own.stop - own.start)
                else:
                    weight = weights.series * weights.decay ** abs(place[book] - place[target])
                if regressed[book] and regressed[target]:
                    weight *= 0 if ruled_from[target] == voter + 1 else weights.rare_pair_scale
                weight *= voters.for_related[voter] * (target != book)
                size = _cast(votes, size, target, kind, voter, NONE, weight)
    return votes[:size]


@step
def _neighbours(books_in: Groups, series: int, place: int) -> slice:
    """The slice of `books_in` that holds the books near this place in a series."""
    whole = span(books_in, series)
    own = whole.start + place
    return slice(max(whole.start, own - _SERIES_REACH), min(whole.stop, own + _SERIES_REACH + 1))


def subgenre_shares(voters: Voters, subgenre: Ints, subgenres: int) -> Floats:
    """The share of the reader's liked books in each sub-genre. The last entry, for books with none, is 0."""
    liked = subgenre[voters.book[voters.liked > 0]]
    known = liked[liked != NONE]
    return np.asarray(np.bincount(known, np.full(len(known), 1 / (len(liked) or 1)), subgenres + 1), np.float64)


@kernel
def add_votes(votes: Votes, scores: Floats) -> None:
    for vote in votes:
        scores[vote["target"]] += vote["weight"]


@kernel
def keep_best_vote(votes: Votes, scores: Floats) -> None:
    for vote in votes:
        scores[vote["target"]] = max(scores[vote["target"]], vote["weight"])


def top_votes(scores: Scores, targets: Ints, count: int) -> Votes:
    """A row for each target, with its `count` largest votes. Short rows end in votes of no weight."""
    row_of = np.full(len(scores.total), NONE, np.int32)
    row_of[targets] = np.arange(len(targets))
    best = np.zeros((len(targets), count), VOTE)
    _keep_largest(scores.rules, row_of, best)
    _keep_largest(scores.content, row_of, best)
    return best


@kernel
def _keep_largest(votes: Votes, row_of: Ints, best: Votes) -> None:
    """Insert each vote into its target's row of `best`, which is sorted by falling weight, if it belongs there."""
    for vote in votes:
        row = row_of[vote["target"]]
        if row != NONE and vote["weight"] > best[row, -1]["weight"]:
            column = best.shape[1] - 1
            while column and vote["weight"] > best[row, column - 1]["weight"]:
                best[row, column] = best[row, column - 1]
                column -= 1
            best[row, column] = vote
