from dataclasses import replace

import numpy as np
import pytest

from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.ease import fit_pair_rules
from mining.recommend.ratings import Ratings
from mining.recommend.tuning import Tuning

PLAIN = Tuning(reader_damping=0, ridge=5, ridge_per_reader=0, other_scale=1, popularity_damping=0, tail_scale=1)
BOOKS = 12


@pytest.fixture(scope="module")
def liked():
    return np.random.default_rng(1).random((300, BOOKS)) < np.linspace(0.6, 0.1, BOOKS)


def weights(liked, tuning):
    reader, book = np.nonzero(liked)
    features = Catalogue([Book(str(at), f"Title {at}") for at in range(BOOKS)]).features
    rules, _ = fit_pair_rules(Ratings(reader, book, np.full(len(book), 5, np.float32)), features, tuning)
    table = np.zeros((BOOKS, BOOKS))
    table[np.repeat(np.arange(BOOKS), np.diff(rules.starts)), rules.target] = rules.weight
    return table


def ridge_regressions(liked):
    """Each book regressed on the others, one at a time."""
    table = np.zeros((liked.shape[1],) * 2)
    for target in range(len(table)):
        others = np.delete(np.arange(len(table)), target)
        inputs = liked[:, others].astype(float)
        table[others, target] = np.linalg.solve(
            inputs.T @ inputs + 5 * np.eye(len(others)), inputs.T @ liked[:, target]
        )
    return table.clip(0)


def test_weights_are_those_of_separate_ridge_regressions(liked):
    assert weights(liked, PLAIN) == pytest.approx(ridge_regressions(liked), abs=1e-5)


def test_past_the_dense_books_a_pair_weighs_its_shrunk_confidence(liked):
    dense = np.sort(np.argsort(-liked.sum(axis=0), kind="stable")[:5])
    expected = (liked.T.astype(float) @ liked) / (liked.sum(axis=0)[:, None] + 5) * (1 - np.eye(BOOKS))
    expected[np.ix_(dense, dense)] = ridge_regressions(liked[:, dense])
    assert weights(liked, replace(PLAIN, dense_books=5)) == pytest.approx(expected, abs=1e-5)
