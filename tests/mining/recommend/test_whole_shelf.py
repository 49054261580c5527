"""Books that are not offered count as evidence."""

import numpy as np
import pandas as pd
import pytest

from mining import Recommender
from tests.evidence import Recount
from tests.mining.recommend.test_recommender import MODES, books_of, histories, titles

NOVELS = ["Gaudy Night", "Dirty Money"]
OTHERS = ["Middlemarch", "Dune"]


@pytest.fixture(scope="module")
def two_camps():
    """Readers of Middlemarch like Gaudy Night, and the greater number, who read Dune, like Dirty Money."""
    shelves = [("Middlemarch", "Gaudy Night")] * 10 + [("Dune", "Dirty Money")] * 30 + [("Middlemarch",)] * 10
    ratings = pd.DataFrame(
        [(reader, book) for reader, own in enumerate(shelves) for book in own], columns=["reader", "book"]
    )
    books = pd.DataFrame({"id": NOVELS + OTHERS, "title": NOVELS + OTHERS, "offered": [True, True, False, False]})
    return Recommender.fit(ratings, books)


@pytest.fixture(scope="module")
def third_withheld(frames):
    ratings, books = frames
    return Recommender.fit(ratings, books.assign(offered=np.arange(len(books)) % 3 > 0)), set(books.id[::3])


@pytest.mark.parametrize("method", ["weighted", "confidence"])
def test_a_book_of_another_genre_leads_to_a_crime_novel(two_camps, method):
    assert titles(two_camps.recommend(method=method)) == ["Dirty Money", "Gaudy Night"]
    answer = two_camps.recommend("Middlemarch", method=method)
    reason = answer["items"][0]["because"][0]
    assert titles(answer) == ["Gaudy Night", "Dirty Money"]
    assert (reason["antecedent"][0]["title"], reason["count"], reason["confidence"]) == ("Middlemarch", 10, 0.5)


def test_it_is_not_offered_even_when_asked_for(two_camps):
    assert titles(two_camps.recommend("Gaudy Night", among=OTHERS, mode="ranked")) == []


@pytest.mark.parametrize("method", ["weighted", "confidence"])
@pytest.mark.parametrize("mode", MODES)
def test_reasons_add_up_and_recount(third_withheld, frames, method, mode):
    (recommender, withheld), recount = third_withheld, Recount(frames[0].itertuples(index=False))
    named = set()
    for given in histories(frames[1], 15):
        answer = recommender.recommend(given, method=method, mode=mode, limit=25)
        assert not withheld & {book["id"] for book in books_of(answer)}
        for item in answer["items"]:
            recount.check(item, given)
            named |= {own["id"] for reason in item["because"] for own in reason["antecedent"] if "count" in reason}
    assert named & withheld


def test_a_saved_recommender_keeps_both_weights(third_withheld, tmp_path):
    recommender, withheld = third_withheld
    recommender.save(tmp_path / "model")
    liked = sorted(withheld)[:5]
    assert Recommender.load(tmp_path / "model").recommend(liked) == recommender.recommend(liked)
