"""Tags, dislikes, and liked authors and series."""

import numpy as np
import pandas as pd
import pytest

from mining import Recommender
from mining.recommend.catalogue import Catalogue
from mining.recommend.titles import TitleIndex
from service.books.sample import sample_books
from tests.errors import raises
from tests.mining.recommend.test_recommender import books_of, histories, titles

NORDIC = ["The Snowman", "Faceless Killers", "Jar City"]


def tag_weights(answer):
    return {
        item["book"]["id"]: reason["weight"]
        for item in answer["items"]
        for reason in item["because"]
        if reason["kind"] == "tag"
    }


def test_tags_and_years_filter(recommender, frames):
    books = frames[1]
    wanted = books[books.tags.map({"spy", "Cold War"}.issubset) & books.year.between(1960, 1974)]
    answer = recommender.recommend(tag=["Espionage", "cold war"], year_from=1960, year_to=1974, mode="ranked", limit=99)
    assert sorted(book["id"] for book in books_of(answer)) == sorted(wanted.id) != []
    with raises("unknown_tag", "Did you mean 'spy'"):
        recommender.recommend(tag="spyy")


def test_a_tag_reason_names_tags_that_the_book_shares_with_liked_ones(recommender, frames):
    tags, seen = frames[1].set_index("id").tags, 0
    for given in histories(frames[1]):
        for item in recommender.recommend(given)["items"]:
            for reason in (each for each in item["because"] if each["kind"] == "tag"):
                assert reason["tags"] and reason["antecedent"]
                for own in reason["antecedent"]:
                    assert set(reason["tags"]) <= set(tags[own["id"]]) & set(item["book"]["tags"])
                    assert (own["rating"] or 5) >= 4
                seen += 1
    assert seen > 50


def test_the_weight_of_tags_fades_as_a_shelf_of_one_kind_grows(recommender, frames):
    books = frames[1]
    classics = list(books[books.tags.map(lambda tags: "golden age" in tags)].id)

    def weight(liked):
        return tag_weights(recommender.recommend(liked, among=classics[:1], mode="ranked")).get(classics[0], 0)

    assert len(classics) >= 30
    assert weight(classics[1:]) < weight(classics[1::10]) / 10


@pytest.mark.parametrize("shelf", [NORDIC, NORDIC[:1]])
def test_a_new_book_is_offered_to_readers_of_its_kind_and_to_no_others(frames, shelf):
    new = {"id": "new", "title": "Thaw", "authors": ["A Newcomer"], "year": 2026, "tags": ["scandi noir"]}
    grown = Recommender.fit(frames[0], pd.concat([frames[1], pd.DataFrame([new])]))
    assert "new" in tag_weights(grown.recommend(shelf, mode="discover", limit=60 // len(shelf)))
    assert "Thaw" not in titles(grown.recommend(["The Big Sleep", "The Maltese Falcon"], limit=100))


@pytest.mark.parametrize("stars", [1, 2])
@pytest.mark.parametrize("book", ["Gone Girl", "The Snowman", "The Big Sleep"])
def test_few_stars_lead_away_from_where_five_lead(recommender, book, stars):
    loved, loathed = (set(titles(recommender.recommend({book: each}))) for each in (5, stars))
    assert len(loathed) == 10
    assert len(loved & loathed) <= 1


@pytest.mark.parametrize("name", ["Agatha Christie", "agatha cristie", "christie", "author:agatha-christie"])
def test_an_author_can_be_liked(recommender, name):
    answer = recommender.recommend(name)
    assert answer["matched"] == [{"book": name, "id": "agatha-christie", "title": "Agatha Christie", "kind": "author"}]
    assert sum("golden age" in book["tags"] for book in books_of(answer)) >= 7
    assert sum(book["authors"] == ["Agatha Christie"] for book in books_of(answer)) == 2
    others = books_of(recommender.recommend(name, mode="discover"))
    assert len(others) == 10 and all(book["authors"] != ["Agatha Christie"] for book in others)


@pytest.mark.parametrize("name", ["Martin Beck", "series:martin beck", "Series: Martin Bek"])
def test_a_series_can_be_liked_and_is_offered_from_its_start(recommender, name):
    answer = recommender.recommend(name, mode="continue")
    assert [(each["kind"], each["title"]) for each in answer["matched"]] == [("series", "Martin Beck")]
    assert titles(answer) == ["Roseanna"]


def test_no_book_is_its_own_reason(recommender):
    for item in recommender.recommend("Agatha Christie", mode="ranked", limit=30)["items"]:
        assert all(own["id"] != item["book"]["id"] for reason in item["because"] for own in reason["antecedent"])


def test_a_book_that_stands_for_an_author_is_explained_by_tags_that_their_other_books_have():
    tags = ["locked room; spy", "spy", *["spy"] * 12, *["legal"] * 6]
    books = pd.DataFrame({"id": range(20), "title": list("ABCDEFGHIJKLMNOPQRST"), "tags": tags})
    books["authors"] = ["Ann Lee"] * 2 + [None] * 18
    recommender = Recommender.fit(pd.DataFrame({"reader": [1], "book": [19]}), books)
    [item] = recommender.recommend("Ann Lee", among=[0], mode="ranked")["items"]
    [reason] = (each for each in item["because"] if each["kind"] == "tag")
    assert (reason["tags"], [own["id"] for own in reason["antecedent"]]) == (["spy"], ["1"])


def test_similar_titles_are_sought_only_for_a_name_that_fits_nothing(recommender, monkeypatch):
    sought = []
    monkeypatch.setattr(TitleIndex, "_resembling", lambda _, title: sought.append(title) or [])
    recommender.recommend(["Agatha Christie", "Martin Beck", "Nothing Like It"])
    assert sought == ["Nothing Like It"]


def test_an_author_can_be_disliked(recommender):
    offered = books_of(recommender.recommend({"author:Christie": 1, "Whose Body?": 5}, limit=300))
    assert "Dorothy L. Sayers" in offered[0]["authors"] + offered[1]["authors"] + offered[2]["authors"]
    assert all(book["authors"] != ["Agatha Christie"] for book in offered)


def test_a_title_comes_before_a_name_and_a_shared_surname_is_not_guessed():
    books = pd.DataFrame(
        [("1", "Laura", "Vera Caspary", None), ("2", "Fog", "Ann Laura", "Laura"), ("3", "Sleet", "Bo Caspary", None)],
        columns=["id", "title", "authors", "series"],
    )
    recommender = Recommender.fit(pd.DataFrame({"reader": [1], "book": ["1"]}), books)
    answer = recommender.recommend(["Laura", "author:Laura", "series:Laura", "Caspary", "author:Nobody"])
    assert [(each.get("kind"), each["id"]) for each in answer["matched"]] == [
        (None, "1"),
        ("author", "ann-laura"),
        ("series", "laura"),
    ]
    assert [(each["reason"], {book["id"] for book in each["candidates"]}) for each in answer["unmatched"]] == [
        ("ambiguous", {"1", "3"}),
        ("unknown", set()),
    ]
    assert recommender.recommend({"Ann Laura": 5})["matched"] == []


def test_of_two_editions_the_english_one_is_offered_unless_a_filter_rules_it_out():
    editions = [("1", "Flaggermusmannen", 1, "nor"), ("2", "The Bat", 1, "eng"), ("3", "Cockroaches", 2, "eng")]
    books = pd.DataFrame(editions, columns=["id", "title", "series_no", "language"])
    ratings = pd.DataFrame({"reader": [1, 2, 3] * 2, "book": ["1"] * 3 + ["3"] * 3})
    recommender = Recommender.fit(ratings, books.assign(authors="Jo Nesbø", series="Harry Hole"))
    assert titles(recommender.recommend("Cockroaches")) == ["The Bat"]
    assert titles(recommender.recommend("Cockroaches", language="no")) == ["Flaggermusmannen"]
    assert titles(recommender.recommend("The Bat")) == ["Cockroaches"]


@pytest.mark.parametrize(
    ("other", "title"),
    [("Ten Little Indians", "And Then There Were None"), ("Miss Smilla's Feeling for Snow", "Smilla's Sense of Snow")],
)
def test_a_novel_is_found_by_its_other_english_title(other, title):
    catalogue = Catalogue(sample_books())
    assert catalogue.books[TitleIndex(catalogue, np.zeros(len(catalogue), int)).find(other).position].title == title


def test_a_companion_is_ranked_but_not_suggested():
    ratings = pd.DataFrame(
        {"reader": [1, 2, 3] * 3, "book": np.repeat(["Laura", "A Companion to Laura", "Bedelia"], 3)}
    )
    recommender = Recommender.fit(ratings)
    assert titles(recommender.recommend("Laura")) == ["Bedelia"]
    assert len(titles(recommender.similar("Laura"))) == 2
