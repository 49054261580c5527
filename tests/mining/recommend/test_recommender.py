import random
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from mining import Recommender
from mining.recommend.frames import read_frames
from tests.errors import raises
from tests.evidence import Recount

MODES = ["mixed", "discover", "continue", "ranked"]


def histories(books, count=40):
    generator = random.Random(7)
    for _ in range(count):
        chosen = generator.sample(list(books.id), generator.choice([1, 2, 5, 30]))
        yield {book: generator.choice([1, 2, 3, 3.5, 4, 5, 5, None]) for book in chosen}


def titles(answer):
    return [item["book"]["title"] for item in answer["items"]]


def books_of(answer):
    return [item["book"] for item in answer["items"]]


@pytest.mark.parametrize("method", ["weighted", "confidence"])
@pytest.mark.parametrize("mode", MODES)
def test_every_reason_is_true(recommender, frames, method, mode):
    ratings, books = frames
    recount = Recount(ratings.itertuples(index=False))
    described = books.set_index("id")
    for given in histories(books):
        items = recommender.recommend(given, method=method, mode=mode, limit=25)["items"]
        assert [item["score"] for item in items] == sorted((item["score"] for item in items), reverse=True)
        for item in items:
            recount.check(item, given)
            for reason in item["because"]:
                for own in described.loc[[each["id"] for each in reason["antecedent"]]].itertuples():
                    assert reason["kind"] != "author" or own.authors[0] in item["book"]["authors"]
                    assert reason["kind"] != "series" or own.series == item["book"]["series"]


@pytest.mark.parametrize("method", ["weighted", "confidence"])
def test_mixed_has_two_books_an_author_and_series_in_order(recommender, frames, method):
    books = frames[1]
    for given in histories(books):
        offered = books_of(recommender.recommend(given, method=method, limit=40))
        assert len(offered) == 40
        assert max(Counter(author for book in offered for author in book["authors"]).values()) <= 2
        had = set(given)
        for book in offered:
            earlier = books[(books.series == book["series"]) & (books.series_no < (book["series_no"] or 0))]
            assert set(earlier.id) <= had
            had.add(book["id"])


def test_discover_has_only_new_authors(recommender, frames):
    books = frames[1].set_index("id")
    for given in histories(frames[1]):
        known = {author for id in given for author in books.authors[id]}
        offered = books_of(recommender.recommend(given, mode="discover", limit=30))
        assert len(offered) == 30
        assert not known & {author for book in offered for author in book["authors"]}


def test_continue_has_the_earliest_unread_book_of_each_liked_series(recommender, frames):
    books = frames[1]
    for given in histories(books):
        liked = books[books.id.isin([id for id, rating in given.items() if rating is None or rating >= 4])]
        unread = books[books.series.isin(liked.series.dropna()) & ~books.id.isin(given)]
        expected = unread.sort_values("series_no").groupby("series").id.first()
        offered = books_of(recommender.recommend(given, mode="continue", limit=100))
        assert sorted(book["id"] for book in offered) == sorted(expected)


def test_ranked_leaves_out_only_what_was_rated(recommender, frames):
    offered = books_of(recommender.recommend({"Gone Girl": 1, "The Snowman": 5}, mode="ranked", limit=1000))
    assert len({book["id"] for book in offered}) == len(frames[1]) - 2


def test_one_star_bars_an_author_unless_another_of_their_books_was_liked(recommender):
    def offers_flynn(ratings):
        return any(book["authors"] == ["Gillian Flynn"] for book in books_of(recommender.recommend(ratings, limit=999)))

    assert not offers_flynn({"Gone Girl": 1, "The Girl on the Train": 5})
    assert not offers_flynn({"Gone Girl": 1, "Dark Places": 3})
    assert offers_flynn({"Gone Girl": 2})
    assert offers_flynn({"Gone Girl": 1, "Dark Places": 4})


def test_fewer_stars_give_weaker_votes(recommender):
    def score(stars):
        return recommender.recommend({"Gone Girl": stars, "Roseanna": 5}, among="Dark Places", mode="ranked")["items"][
            0
        ]

    scores = [score(stars)["score"] for stars in (1, 2, 3, 4)]
    assert scores == sorted(set(scores))


def test_no_ratings_give_a_varied_list_of_liked_books(recommender):
    answer = recommender.recommend()
    assert len({book["authors"][0] for book in books_of(answer)}) == 10
    assert len({book["subgenre"] for book in books_of(answer)}) >= 4
    assert all("popular" in [reason["kind"] for reason in item["because"]] for item in answer["items"])


def test_filters_narrow_the_list(recommender):
    liked = ["Gone Girl"]
    assert {book["subgenre"] for book in books_of(recommender.recommend(liked, subgenre="Private-Eye"))} == {
        "private eye"
    }
    assert "Dark Places" in titles(recommender.recommend(liked, language="en-GB"))
    assert "Dark Places" not in titles(recommender.recommend(liked, exclude="dark places"))
    assert "Dark Places" not in titles(recommender.recommend(liked, read="dark places"))
    for name in ("gillian flynn", "Flynn, Gillian", "Flynn", "Gilian Flynn"):
        assert "Dark Places" not in titles(recommender.recommend(liked, exclude_author=name))
    assert titles(recommender.recommend(liked, among=["Roseanna", "Dark Places"])) == ["Dark Places", "Roseanna"]
    assert titles(recommender.recommend(liked, among=[])) == titles(recommender.recommend(liked, language="fr")) == []


@pytest.mark.parametrize("method", ["weighted", "confidence"])
def test_a_book_without_ratings_is_reached_and_leads_on(frames, method):
    ratings, books = frames
    new = [
        {"id": "a", "title": "Sequel", "authors": "A Successor", "series": "Martin Beck", "series_no": 1.5},
        {"id": "b", "title": "Standalone", "authors": "Gillian Flynn"},
        {"id": "c", "title": "Debut", "authors": "A Newcomer", "subgenre": "spy"},
    ]
    grown = Recommender.fit(ratings, pd.concat([books, pd.DataFrame(new)]))
    for liked, id, kind in [("Roseanna", "a", "series"), ("Gone Girl", "b", "author"), ("Ashenden", "c", "tag")]:
        best = grown.recommend(liked, among=["a", "b", "c"], method=method)["items"][0]
        assert (best["book"]["id"], best["because"][0]["kind"]) == (id, kind)
    assert grown.similar("b", method=method)["items"][0]["book"]["authors"] == ["Gillian Flynn"]
    assert {book["subgenre"] for book in books_of(grown.similar("c", method=method))} == {"spy"}


def test_other_editions_and_omnibuses_are_not_offered():
    names = ["One (S, #1)", "Two (S, #2)", "Three (S, #3)", "Box (S, #1-2)", "One: A Novel", "Other"]
    books = pd.DataFrame({"id": range(6), "title": names, "author": ["Ann Author"] * 5 + ["Bo Writer"]})
    fitted = Recommender.fit(
        pd.DataFrame([(r, b) for r in range(3) for b in range(6)], columns=["reader", "book"]), books
    )
    assert sorted(titles(fitted.recommend([0]))) == ["Other", "Three (S, #3)", "Two (S, #2)"]
    assert titles(fitted.recommend([3], mode="continue")) == ["Three (S, #3)"]


def test_the_next_book_of_a_liked_series_keeps_one_of_its_authors_places():
    books = pd.DataFrame({"id": range(4), "title": ["One (S, #1)", "Two (S, #2)", "Hit", "Smash"], "author": "A B"})
    fitted = Recommender.fit(
        pd.DataFrame([(r, b) for r in range(50) for b in (0, 2, 3)], columns=["reader", "book"]), books
    )
    assert titles(fitted.recommend([0], mode="ranked"))[-1] == "Two (S, #2)"
    assert titles(fitted.recommend(pd.Series({0: 5})))[1:] == ["Two (S, #2)"]


def test_confidence_finds_the_best_rule_of_any_length():
    generator = np.random.default_rng(3)
    liked = generator.random((1500, 9)) < 0.35
    liked[:, 8] = liked[:, 0] & liked[:, 1] & liked[:, 2] | (generator.random(1500) < 0.03)
    rows = [(reader, book, None) for reader, book in zip(*np.nonzero(liked), strict=True)]
    fitted, recount = Recommender.fit(pd.DataFrame(rows, columns=["reader", "book", "rating"])), Recount(rows)
    lengths = set()
    for given in (["0"], ["0", "1"], ["0", "1", "2"], ["0", "1", "2", "5", "6"], ["3", "4", "8"]):
        antecedents = [each for size in (1, 2, 3) for each in combinations(given, size)]
        for item in fitted.recommend(given, method="confidence", mode="ranked")["items"]:
            counts = [(each, recount.liking([*each, item["book"]["id"]])) for each in antecedents]
            best = max(count / (recount.liking(each) + 20) for each, count in counts if count >= 5 or len(each) == 1)
            assert item["score"] == item["because"][0]["weight"] == pytest.approx(best)
            lengths.add(len(item["because"][0]["antecedent"]))
    assert lengths == {1, 2, 3}


@pytest.mark.parametrize(
    "rated",
    [
        {"User-ID": ["a", "a", "b"], "ISBN": ["0306406152", "080442957X", "9780306406157"], "Stars": ["4,5", "1", ""]},
        {"userId": [7, 7, 8], "movieId": [1.0, 2.0, 1.0], "rating": [4.5, 1, None], "timestamp": 964982703},
        {
            "Member": ["a", "a", "b"],
            "Title": "Nemesis",
            "Author": ["Nesbo", "Christie", "Nesbo"],
            "Score": [4.5, 1, None],
        },
    ],
)
def test_frames_have_the_columns_that_a_load_knows(rated):
    books = {
        "Book Id": [1, 2],
        "Book-Title": "Nemesis",
        "Book-Author": ["Nesbø, Jo", "Christie, Agatha"],
        "Published": ["2002-09-01", "1971"],
        "ISBN": ["0306406152", "080442957X"],
    }
    catalogue, ratings, _ = read_frames(pd.DataFrame(rated), pd.DataFrame(books))
    assert [(book.authors, book.year) for book in catalogue.books] == [
        (("Jo Nesbø",), 2002),
        (("Agatha Christie",), 1971),
    ]
    np.testing.assert_equal(tuple(ratings), ([0, 0, 1], [0, 1, 0], [4.5, 1, np.nan]))


def test_a_saved_recommender_answers_the_same(recommender, tmp_path):
    recommender.save(tmp_path / "model")
    loaded = Recommender.load(tmp_path / "model")
    for method in ("weighted", "confidence"):
        assert loaded.recommend(["Gone Girl", "Roseanna"], method=method) == recommender.recommend(
            ["Gone Girl", "Roseanna"], method=method
        )
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-50])
    with raises("malformed"):
        Recommender.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("call", "code", "names"),
    [
        (lambda fitted: fitted.recommend({"Gone Girl": 6}), "invalid", "from 1 to 5"),
        (lambda fitted: fitted.recommend(limit=0), "invalid_field", "limit"),
        (lambda fitted: fitted.recommend(colour="red"), "invalid_field", "colour"),
        (lambda fitted: fitted.recommend(subgenre="spies"), "unknown_subgenre", "private eye, psychological, spy"),
        (lambda fitted: fitted.fit(pd.DataFrame({"reader": [1]})), "missing_column", "named book"),
        (lambda fitted: fitted.fit(pd.DataFrame({"reader": [1], "book": [1], "rating": [9]})), "invalid", "Row 0"),
        (lambda fitted: fitted.fit(pd.DataFrame({"reader": [1, None], "book": [1, 2]})), "invalid", "Row 1"),
        (
            lambda fitted: fitted.fit(pd.DataFrame({"reader": 1, "book": [1, 2, 3], "Note": [1, 2, 5]})),
            "ambiguous_column",
            "Note",
        ),
    ],
)
def test_wrong_arguments_are_named(recommender, call, code, names):
    with raises(code, match=names):
        call(recommender)
