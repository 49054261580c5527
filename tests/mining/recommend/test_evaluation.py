import numpy as np
import pytest

from benchmarks.book_data import crime_data, whole_shelf_data
from benchmarks.book_tastes import kept_to_kind, liked_crime_novels, other_genres, seeing
from mining.recommend.evaluation import hold_out, measure, standard_scorers
from mining.recommend.fitting import fit_model
from mining.recommend.ranking import Ranker
from mining.recommend.ratings import Ratings
from mining.top_n import ndcg


@pytest.fixture(scope="module")
def data(shared_data):
    return crime_data()


def test_ndcg_of_a_worked_example():
    assert ndcg(np.array([7, 1, 8]), np.array([1, 2])) == pytest.approx((1 / np.log2(3)) / (1 + 1 / np.log2(3)))


def test_our_split_is_the_published_one(data):
    everything = Ratings(*map(np.concatenate, zip(*data.test, strict=True)))
    hidden = hold_out(everything, data.readers, data.catalogue, 42).hidden
    assert sorted(hidden.pairs()) == sorted(data.test.hidden.pairs())


def test_popularity_scores_as_published_and_weighted_rules_reach_their_targets(data):
    scorers = standard_scorers(data.catalogue, fit_model(data.test.known, data.catalogue))
    figures = {name: measure(each, data.test, data.catalogue, data.complete).means() for name, each in scorers.items()}
    published = {"ndcg": 0.129, "recall": 0.191, "coverage": 0.02, "new_author_ndcg": 0.139}
    assert figures["popularity"] == pytest.approx(published, abs=0.003)
    assert figures["confidence"]["ndcg"] >= 0.36
    assert figures["weighted"]["ndcg"] >= 0.476
    assert figures["weighted"]["new_author_ndcg"] >= 0.240


@pytest.mark.slow
def test_whole_shelves_and_short_ones_reach_their_targets(shared_data):
    data = whole_shelf_data()
    model = fit_model(data.test.known, data.catalogue, only_weighted=True)

    def figures(model, part=None):
        scorer = standard_scorers(data.catalogue, model)["weighted"]
        return measure(seeing(scorer, part) if part else scorer, data.test, data.catalogue, data.complete).means()

    whole = figures(model)
    assert (whole["ndcg"] >= 0.5, whole["new_author_ndcg"] >= 0.27) == (True, True)
    assert figures(model, other_genres(data))["ndcg"] >= 0.22
    assert figures(model, liked_crime_novels(data, 3))["ndcg"] >= 0.32
    assert np.mean(list(kept_to_kind(Ranker(data.catalogue, model), data, seed=0).values())) >= 4.5
