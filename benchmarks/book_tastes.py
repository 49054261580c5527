"""Short shelves to ask with: part of a real reader's, or three books of one kind."""

import functools
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.book_data import BOOKS, BookData
from lockedroom.arrays import Flags, Ints
from mining.recommend.evaluation import Scorer
from mining.recommend.ranking import Ranker
from mining.recommend.ratings import is_liked
from mining.recommend.votes import History

# A kind is judged by readers' own shelves, whose names match these patterns, and not by our tags.
KINDS = {
    "cosy": "co[sz](y|ies)",
    "legal": "legal|courtroom",
    "hard-boiled": "hard-?boiled|^noir$",
    "Nordic noir": "nordic|scandi",
    "historical": "^historical",
    "spy": "^spy|^spies|espionage",
    "police procedural": "procedural",
    "psychological": "^psychological",
    "forensic": "forensic",
    "romantic suspense": "romantic-suspense",
}
LEAST_SHARE = 0.02  # of the book's count on the shelves mystery, crime, thriller and suspense
TRIPLES = 30
FIRST = 8

Part = Callable[[int, History], Ints]  # the rows of a reader's history that a scorer may see


def seeing(scorer: Scorer, part: Part) -> Scorer:
    """The scorer, given only a part of each history. All the reader's books are still left out of the ranking."""

    def score(reader: int, history: History) -> np.ndarray:
        rows = part(reader, history)
        return scorer(reader, History.of(history.book[rows], history.stars[rows]))

    return score


def other_genres(data: BookData) -> Part:
    return lambda _, history: np.flatnonzero(~data.crime[history.book])


def liked_crime_novels(data: BookData, count: int) -> Part:
    def part(reader: int, history: History) -> Ints:
        rows = np.flatnonzero(data.crime[history.book] & is_liked(history.stars))
        return np.random.default_rng(reader).permutation(rows)[:count]

    return part


@functools.cache
def _goodreads_ids_by_kind() -> dict[str, pd.Index]:
    shelves = pd.read_csv(BOOKS / "goodbooks_book_tags.csv.gz").merge(pd.read_csv(BOOKS / "goodbooks_tags.csv.gz"))
    names = pd.Series(shelves.tag_name.unique())

    def counts(pattern: str) -> pd.Series:
        matching = shelves[shelves.tag_name.isin(names[names.str.count(pattern) > 0])]
        return matching.groupby("goodreads_book_id")["count"].sum().rename(index=str)

    crime = counts("^(mystery|crime|thriller|suspense)$")
    shares = {kind: counts(pattern) / crime for kind, pattern in KINDS.items()}
    return {kind: share.index[share >= LEAST_SHARE] for kind, share in shares.items()}


def kept_to_kind(ranker: Ranker, data: BookData, seed: int) -> dict[str, float]:
    """For three liked books of a kind, by three authors: how many of the first 8 in `discover` are of that kind.

    A book that goodbooks lacks has no shelves, and counts as a miss.
    """
    random, ids = np.random.default_rng(seed), pd.Index([book.goodreads_id for book in data.catalogue.books])
    means = {}
    for kind, shelved in _goodreads_ids_by_kind().items():
        of_kind, hits = ids.isin(shelved), []
        for _ in range(TRIPLES):
            liked = History.of(_by_three_authors(of_kind & data.crime, data, random), np.full(3, np.nan))
            scores, eligible = ranker.score(liked, "weighted"), data.catalogue.offered.copy()
            hits.append(of_kind[ranker.choose(liked, scores, eligible, FIRST, "weighted", "discover")[0]].sum())
        means[kind] = float(np.mean(hits))
    return means


def _by_three_authors(among: Flags, data: BookData, random: np.random.Generator) -> Ints:
    books = random.permutation(np.flatnonzero(among))
    return books[np.sort(np.unique(data.catalogue.features.author[books], return_index=True)[1])[:3]]
