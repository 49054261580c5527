"""Offline evaluation: hide some liked books, fit to the rest, and measure how well a ranking finds them."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from mining.recommend import reranking
from mining.recommend.catalogue import Catalogue
from mining.recommend.indexes import NONE
from mining.recommend.model import Model
from mining.recommend.ranking import Ranker
from mining.recommend.ratings import Ratings
from mining.recommend.votes import History
from mining.top_n import TOP, ndcg

Scorer = Callable[[int, History], Floats]  # from a reader and their history to a score for each book


class Split(NamedTuple):
    """A holdout split: the `known` ratings are the training set, and the `hidden` ones the test set."""

    known: Ratings
    hidden: Ratings


@dataclass(frozen=True)
class RankingMetrics:
    """A method's metrics at 10. The arrays have one entry a reader, so that methods can be compared in pairs."""

    ndcg: Floats
    recall: Floats
    new_author_ndcg: Floats  # NaN for a reader with no hidden book by a new author
    coverage: float

    def means(self) -> dict[str, float | None]:
        new_author = self.new_author_ndcg[~np.isnan(self.new_author_ndcg)]
        return {
            "ndcg": float(self.ndcg.mean()),
            "recall": float(self.recall.mean()),
            "coverage": self.coverage,
            "new_author_ndcg": float(new_author.mean()) if len(new_author) else None,
        }


def hold_out(
    ratings: Ratings,
    reader_names: Sequence[str],
    catalogue: Catalogue,
    seed: int,
    *,
    among: Flags | None = None,
    round_up: int = 0,
) -> Split:
    """Hide `(n + round_up) // 5` of the `n` liked, offered books of each reader (or of those flagged in `among`).

    They are the first by the SHA-256 of `seed:reader:book`, so a split does not depend on the order of rows.
    """
    may_hide = ratings.liked() & catalogue.offered[ratings.book]
    rows = np.flatnonzero(may_hide if among is None else may_hide & among[ratings.reader])
    readers = ratings.reader[rows]
    digests = [
        hashlib.sha256(f"{seed}:{reader_names[reader]}:{catalogue.books[book].id}".encode()).hexdigest()
        for reader, book in zip(readers.tolist(), ratings.book[rows].tolist(), strict=True)
    ]
    order = np.lexsort((np.array(digests, "S64"), readers))
    rows, readers = rows[order], readers[order]
    place = np.arange(len(rows)) - np.searchsorted(readers, readers)
    hidden = np.zeros(len(ratings.book), bool)
    hidden[rows[place < (np.bincount(readers)[readers] + round_up) // 5]] = True
    return Split(ratings.where(~hidden), ratings.where(hidden))


def standard_scorers(catalogue: Catalogue, model: Model) -> dict[str, Scorer]:
    """The scorers of our two methods, and of the popularity baseline."""
    ranker = Ranker(catalogue, model)
    likes = model.stats.likes.astype(np.float64)
    return {
        "weighted": lambda _, history: ranker.score(history, "weighted").total,
        "confidence": lambda _, history: ranker.score(history, "confidence").total,
        "popularity": lambda _, history: likes,
    }


def measure(scorer: Scorer, split: Split, catalogue: Catalogue, among: Flags | None = None) -> RankingMetrics:
    """Measure a scorer on each reader with hidden books (or those flagged in `among`), over all unrated books."""
    features = catalogue.features
    offered = np.zeros(len(catalogue), bool)
    rows = []
    for reader, history, hidden in _cases(split, among):
        scores = np.asarray(scorer(reader, history), np.float64)
        eligible = catalogue.offered.copy()
        eligible[history.read] = False
        top = reranking.top_n(eligible, scores, features, TOP, 0, history.book[:0])
        offered[top] = True
        known = history.read[catalogue.offered[history.read]]
        eligible &= ~(_shared(features.author, known) | _shared(features.series, known))
        top_new = reranking.top_n(eligible, scores, features, TOP, 0, history.book[:0])
        recall = np.isin(hidden, top).mean()
        rows.append((ndcg(top, hidden), recall, ndcg(top_new, hidden[eligible[hidden]])))
    overall, recalls, new_author = np.array(rows).reshape(-1, 3).T
    return RankingMetrics(overall, recalls, new_author, float(offered[catalogue.offered].mean()))


def _cases(split: Split, among: Flags | None = None) -> Iterator[tuple[int, History, Ints]]:
    """Each tested reader, with their known history and hidden books."""
    known, hidden = (part.where(np.argsort(part.reader, kind="stable")) for part in split)
    for reader in np.unique(hidden.reader).tolist():
        if among is None or among[reader]:
            own, unseen = (slice(*np.searchsorted(part.reader, (reader, reader + 1))) for part in (known, hidden))
            yield reader, History.of(known.book[own], known.stars[own]), hidden.book[unseen]


def _shared(group: Ints, books: Ints) -> Flags:
    """The books that share a group with any of `books`."""
    touched = np.zeros(group.max() + 2, bool)
    touched[group[books]] = True
    touched[NONE] = False
    return touched[group]
