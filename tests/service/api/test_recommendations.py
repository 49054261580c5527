import json
import shutil
import time

import numpy as np
import pandas as pd
import pytest

from tests.evidence import Recount
from tests.promises.stored import KEPT


@pytest.mark.parametrize(
    "path", ["/recommendations?liked=Gone+Girl", "/readers/ann/recommendations", "/books", "/books/sample-1"]
)
def test_answers_from_the_sample_say_so(sample_api, path):
    answer = sample_api.get(path)
    assert answer["simulated"] is True
    assert "lockedroom load --goodbooks" in answer["notice"]


def test_the_three_routes_agree(api):
    api.rate("ann", "1", None)
    api.rate("ann", "4", None)
    by_query = api.get("/recommendations?liked=1&liked=4&subgenre=detective")
    assert [item["book"]["id"] for item in by_query["items"]] == ["5"]
    assert api.get("/readers/ann/recommendations?subgenre=detective") == by_query
    plain_curl = {"content_type": "application/x-www-form-urlencoded"}
    body = '{"ratings": [{"book": 1}, {"book": "4"}], "subgenre": "detective"}'
    assert api.ok("POST", "/recommendations", data=body, **plain_curl) == by_query


def test_titles_that_were_understood_and_those_that_were_not_are_reported(sample_api):
    answer = sample_api.get("/recommendations?liked=the+snowmen&liked=Gone+Grill&liked=The+Hunter&limit=500")
    assert [(each["book"], each["title"]) for each in answer["matched"]] == [("the snowmen", "The Snowman")]
    typo, ambiguous = answer["unmatched"]
    assert (typo["reason"], typo["candidates"][0]["title"]) == ("unknown", "Gone Girl")
    assert (ambiguous["reason"], len(ambiguous["candidates"])) == ("ambiguous", 2)
    assert "The Hunter" not in [item["book"]["title"] for item in answer["items"]]


def test_a_new_rating_changes_the_next_answer(api):
    assert api.ids("/readers/ann/recommendations") == api.ids("/recommendations")
    api.rate("ann", "4", 5)
    assert api.ids("/readers/ann/recommendations")[0] == "5"
    api.rate("ann", "4", 1)
    assert "5" not in api.ids("/readers/ann/recommendations")
    api.ok("DELETE", "/readers/ann/ratings/4")
    assert api.ids("/readers/ann/recommendations") == api.ids("/recommendations")


def test_the_model_follows_the_ratings_by_itself(api, connect):
    api = connect(refit_delay=0.05)
    api.ok("POST", "/ratings", json={"ratings": [{"reader": n, "book": b} for n in range(40) for b in "36"]})
    deadline = time.monotonic() + 60
    while api.ids("/books/3/similar")[0] != "6" and time.monotonic() < deadline:
        time.sleep(0.05)
    assert api.get("/books/3/similar")["items"][0]["because"][0]["count"] == 40


def test_a_lost_or_damaged_model_is_fitted_again(api, connect, home):
    before = api.get("/books/1/similar")
    for damage in (lambda path: path.write_bytes(b"PK\3\4"), lambda path: path.unlink()):
        damage(*home.glob("models/*/[!.]*"))
        assert connect().get("/books/1/similar") == before


def test_reasons_on_the_real_ratings_can_be_recounted(shared_data, load, connect):
    path = shared_data / "books/crime_ratings.csv.gz"
    load(books=shared_data / "books/crime_books.csv.gz", ratings=path)
    api, ratings = connect(), pd.read_csv(path)
    recount = Recount(ratings.itertuples(index=False))
    kinds = set()
    for reader, own in list(ratings.groupby("user_id"))[::120]:
        for method in ("weighted", "confidence"):
            answer = api.get(f"/readers/{reader}/recommendations?method={method}")
            assert (answer["simulated"], len(answer["items"])) == (False, 10)
            for item in answer["items"]:
                recount.check(item, dict(zip(map(str, own.book_id), own.rating, strict=True)))
                kinds.update(reason["kind"] for reason in item["because"])
    assert kinds == {"rule", "author", "series", "tag", "subgenre", "popular"}


def rule_counts(api, path):
    return {reason.get("count") for item in api.get(path)["items"] for reason in item["because"]} - {None}


def test_the_setting_alone_says_how_rare_a_rule_may_be(load, connect):
    rows = [
        f"{books}{n},{book}" for books, fans in (("ab", 1), ("ac", 3), ("ad", 4)) for n in range(fans) for book in books
    ]
    load(books="id,title\na,Alpha\nb,Beta\nc,Gamma\nd,Delta\n", ratings="\n".join(["reader,book", *rows]))
    assert connect().send("GET", "/books/a/similar?min_readers=1").status_code == 422
    # A raised minimum holds at once, and a lowered one from its fit on.
    for minimum, before, after in [(4, {4}, {4}), (1, {4}, {1, 3, 4}), (3, {3, 4}, {3, 4})]:
        api = connect(min_readers=minimum)
        assert api.context.library.is_stale()
        assert rule_counts(api, "/books/a/similar") == before
        api.context.library.refit()
        assert not api.context.library.is_stale()
        assert rule_counts(api, "/books/a/similar") == rule_counts(api, "/recommendations?liked=a") == after


def test_the_rare_rules_of_a_released_model_are_not_served(connect, tmp_path):
    home = shutil.copytree(KEPT / "0003" / "home", tmp_path / "released")
    with np.load(*home.glob("models/*/model.npz")) as model:
        assert {1, 2} & set(model["pairs.together"].tolist())
    api = connect(home=home).with_key(json.loads((KEPT / "0003" / "said.json").read_text("utf-8"))["key"])
    counts = [count for id in api.ids("/books") for count in rule_counts(api, f"/books/{id}/similar")]
    assert not {1, 2} & set(counts)
