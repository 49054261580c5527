from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import nnls

from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.pair_rules import fit_pair_rules
from mining.recommend.ratings import Ratings
from mining.recommend.tuning import Tuning

PLAIN = Tuning(
    reader_damping=0,
    ridge=5,
    ridge_per_reader=0,
    other_scale=1,
    unoffered_scale=1,
    popularity_damping=0,
    tail_scale=1,
    sweeps=60,
)
BOOKS = 12


@pytest.fixture(scope="module")
def liked():
    """Readers of two camps, so that an unconstrained regression would have negative weights."""
    random = np.random.default_rng(1)
    in_camp = np.arange(300)[:, None] % 2 == np.arange(BOOKS) % 2
    return random.random((300, BOOKS)) < np.linspace(0.8, 0.2, BOOKS) * np.where(in_camp, 1, 0.4)


def weights(liked, tuning, offered=BOOKS, column="weight"):
    reader, book = np.nonzero(liked)
    catalogue = Catalogue([Book(str(at), f"Title {at}", offered=at < offered) for at in range(BOOKS)])
    rules, _ = fit_pair_rules(Ratings(reader, book, np.full(len(book), 5, np.float32)), catalogue, tuning)
    table = np.zeros((BOOKS, BOOKS))
    table[np.repeat(np.arange(BOOKS), np.diff(rules.starts)), rules.target] = getattr(rules, column)
    return table


def regressions(liked, first_source=0, min_readers=3):
    """Each book regressed on the others by SciPy, one at a time. The ridge is rows of a diagonal matrix."""
    table, together = np.zeros((liked.shape[1],) * 2), liked.T.astype(int) @ liked
    for target in range(len(table)):
        sources = [at for at in range(first_source, len(table)) if at != target and together[at, target] >= min_readers]
        inputs = np.vstack((liked[:, sources], np.sqrt(5) * np.eye(len(sources))))
        table[sources, target] = nnls(inputs, np.append(liked[:, target], np.zeros(len(sources))))[0] if sources else 0
    return table


def test_weights_are_those_of_separate_regressions_with_no_negative_weight(liked):
    expected = regressions(liked)
    assert np.count_nonzero(expected == 0) > 2 * BOOKS
    assert weights(liked, PLAIN) == pytest.approx(expected, abs=1e-5)


def test_the_default_sweeps_come_close(liked):
    assert weights(liked, replace(PLAIN, sweeps=Tuning.sweeps)) == pytest.approx(regressions(liked), abs=0.005)


def test_a_pair_of_too_few_readers_takes_no_part(liked):
    expected = regressions(liked, min_readers=30)
    assert abs(expected - regressions(liked)).max() > 0.05
    assert weights(liked, replace(PLAIN, min_readers=30)) == pytest.approx(expected, abs=1e-5)


def test_books_that_are_not_offered_have_rules_with_two_weights_and_no_rule_leads_to_them(liked):
    is_offered = np.arange(BOOKS) < 5
    joint, alone = regressions(liked) * is_offered, regressions(liked, first_source=5) * is_offered
    alone[:5] = joint[:5]
    assert weights(liked, PLAIN, offered=5) == pytest.approx(joint, abs=1e-5)
    assert weights(liked, PLAIN, offered=5, column="alone") == pytest.approx(alone, abs=1e-5)


def test_past_the_dense_books_a_pair_weighs_its_shrunk_confidence(liked):
    dense = np.sort(np.argsort(-liked.sum(axis=0), kind="stable")[:5])
    expected = (liked.T.astype(float) @ liked) / (liked.sum(axis=0)[:, None] + 5) * (1 - np.eye(BOOKS))
    expected[np.ix_(dense, dense)] = regressions(liked[:, dense])
    assert weights(liked, replace(PLAIN, dense_books=5)) == pytest.approx(expected, abs=1e-5)
