"""PUT and DELETE of a book."""

import numpy as np
import pytest

from mining.recommend.catalogue import Catalogue
from mining.recommend.fitting import fit_model
from mining.recommend.ratings import Ratings
from service.books import rating
from service.books.library import Library
from service.books.sample import sample_books
from service.package_data import SAMPLES
from tests.service.books.test_shelves import shelve, shelved
from tests.service.stores import sql

FACTS = {"tags": ["spy", "signed"], "offered": False, "description": "One.\nTwo.", "url": "https://example.org/1"}
BOOKS = "id,title,author,tags\n" + "".join(f"{id},Title {id},Author {id},legal\n" for id in "abcdefg")
# Fans of b and c, and fans of e and f. No one has rated a, d or g.
RATINGS = "reader,book id,rating\n" + "".join(
    f"{pair}{fan},{id},5\n" for pair, fans in (("bc", 12), ("ef", 9)) for fan in range(fans) for id in pair
)


def facts(api, id):
    return {name: api.get(f"/books/{id}").get(name) for name in FACTS}


def answers(api):
    """Each rated book's figures, and what either method offers for it. Scores may move with the catalogue's tags."""
    paths = [f"/recommendations?limit=1&method={method}&liked=" for method in ("weighted", "confidence")]
    return [(api.get(f"/books/{id}"), [api.ids(path + id) for path in paths]) for id in "bcef"]


@pytest.fixture
def shop(load, connect):
    load(books=BOOKS, ratings=RATINGS)
    return connect()


def test_facts_stay_unless_they_are_given(api):
    api.ok("PUT", "/books/1", json={"title": "One", **FACTS})
    api.ok("PUT", "/books/1", json={"title": "As 0.1.0 sends it", "subgenre": "private eye"})
    assert facts(api, 1) == FACTS
    blank = {"tags": [], "offered": True, "description": None, "url": None}
    api.ok("PUT", "/books/1", json={"title": "One", "subgenre": "spy", **blank})
    assert facts(api, 1) == blank
    assert api.ok("PUT", "/books/new", json={"title": "New", "subgenre": "spy"})["tags"] == ["spy"]


def test_what_was_got_can_be_sent_back(api, store):
    api.ok("PUT", "/books/new", json={"title": "New", **FACTS})
    sql(store, """UPDATE books SET tags = '["sweden"]' WHERE id = '2'""")  # without the tag that this one implies
    api.ok("PUT", "/books/2", json={name: value for name, value in api.get("/books/2").items() if name != "tags"})
    for id in ("1", "2", "new"):
        got = api.get(f"/books/{id}")
        api.ok("PUT", f"/books/{id}", json=got)
        assert api.get(f"/books/{id}") == got
    assert sql(store, "SELECT id FROM books WHERE edited IS NOT NULL") == []


def test_a_wrong_fact_is_refused_by_name(api):
    faults = {
        "url": ["javascript:alert(1)", "//example.org", "ftp://example.org", "https://", "none"],
        "tags": ["spy", [""], ["x" * 101], ["spy"] * 51, None],
        "offered": ["no"],
        "description": ["x" * 10_001],
    }
    for name, values in faults.items():
        for value in values:
            problem = api.send("PUT", "/books/1", json={"title": "One", name: value}).json
            assert (problem["status"], problem["detail"].startswith(name)) == (422, True), value


@pytest.mark.parametrize("options", [(), ("--replace",)])
def test_edited_facts_outlast_loads(shop, load, options):
    shop.ok("PUT", "/books/a", json=shop.get("/books/a") | FACTS)
    shop.ok("PUT", "/books/b", json={"title": "Title b", "authors": ["Author b"], "year": 1999})
    load(*options, books=BOOKS.replace("legal", "cosy"), ratings=RATINGS)
    assert (facts(shop, "a"), facts(shop, "b")["tags"]) == (FACTS, ["cosy"])


def test_a_book_that_was_edited_in_the_first_release_gets_tags_and_keeps_later_edits(shop, load, store):
    sql(store, """UPDATE books SET edited = '["title", "authors"]', tags = '[]' WHERE id IN ('a', 'b')""")
    shop.ok("PUT", "/books/b", json={"title": "Title b", "authors": ["Author b"], **FACTS})
    load(books=BOOKS)
    assert (facts(shop, "a")["tags"], facts(shop, "b")) == (["legal"], FACTS)


def test_only_a_book_without_ratings_is_deleted(shop):
    shop.rate("ann", "a", 3)
    for id in "ab":
        problem = shop.send("DELETE", f"/books/{id}").json
        assert (problem["status"], problem["code"]) == (409, "book_rated")
    shop.ok("DELETE", "/readers/ann/ratings/a")
    before = shop.get("/me")["storage_bytes"]
    shelve(shop, "a", "want")
    assert [shop.send(method, "/books/a").status_code for method in ("DELETE", "GET", "DELETE")] == [204, 404, 404]
    shop.ok("PUT", "/books/a", json={"title": "Title a"})
    assert (shelved(shop), shop.get("/me")["storage_bytes"]) == ({}, before)


def test_no_process_answers_from_shifted_positions(shop, connect):
    other, before = connect(), answers(shop)
    assert [offers for _, offers in before] == [[[id]] * 2 for id in "cbfe"]
    for id in "ad":
        shop.ok("DELETE", f"/books/{id}")
        shop.ok("PUT", f"/books/new-{id}", json={"title": "New"})
        assert answers(shop) == before
    assert answers(other) == answers(connect()) == before
    shop.context.library.refit()
    assert answers(shop) == answers(other) == before


def test_a_book_that_is_deleted_during_a_fit(shop, connect, monkeypatch):
    before, fit = answers(shop), Library.fit

    def interrupted(*arguments):
        shop.ok("DELETE", "/books/a")
        assert answers(shop) == before
        return fit(*arguments)

    shop.ok("PUT", "/books/new", json={"title": "New"})
    monkeypatch.setattr(Library, "fit", interrupted)
    shop.context.library.refit()
    assert answers(shop) == answers(connect()) == before


def test_a_rating_that_a_deletion_overtakes_is_not_stored(shop, store, monkeypatch):
    writing = rating.writing_ratings

    def overtaken(*arguments):
        shop.ok("DELETE", "/books/a")
        return writing(*arguments)

    monkeypatch.setattr(rating, "writing_ratings", overtaken)
    assert shop.send("PUT", "/readers/ann/ratings/a", json={"rating": 5}).status_code == 503
    assert sql(store, "SELECT * FROM ratings WHERE load_key = 0") == []


def test_a_deleted_book_stays_out_of_later_loads(shop, load):
    shop.ok("PUT", "/books/a", json={"title": "Renamed"})
    for id in "ad":
        shop.ok("DELETE", f"/books/{id}")
    report = load(books=BOOKS, ratings=RATINGS)
    assert (report["changed"], report["notes"][-1].startswith("2 books were deleted")) == (False, True)
    load("--replace", books=BOOKS.replace("Title d,Author d", "Emma,Jane Austen"), ratings=RATINGS + "bo,a,5\n")
    assert sorted(shop.ids("/books")) == list("bcdefg")
    load("--undelete", books=BOOKS)
    assert shop.get("/books/a")["title"] == "Title a"


def test_the_last_books_can_be_deleted(load, connect):
    load(books=SAMPLES / "catalogue.csv")
    api = connect()
    for id in api.ids("/books"):
        api.ok("DELETE", f"/books/{id}")
    assert api.ids("/books") == api.ids("/recommendations") == []


def test_a_model_without_some_books_has_the_rules_of_the_others():
    liked = np.random.default_rng(2).random((300, 12)) < 0.5
    reader, book = np.nonzero(liked)
    model = fit_model(Ratings(reader, book, np.full(len(book), 5, np.float32)), Catalogue(sample_books()[:12]))
    left = [1, 2, 3, 4, 6, 7, 8, 9, 10]
    smaller = model.of_books(np.isin(range(12), left))

    def listed(rules, books):
        sources = np.repeat(books, np.diff(rules.starts))
        others = getattr(rules, "antecedent", np.empty((len(sources), 0), int))
        return [
            ((source, books[target], *(books[at] for at in more if at >= 0)), count)
            for source, target, more, count in zip(sources, rules.target, others, rules.together, strict=True)
        ]

    for whole, part in ((model.pairs, smaller.pairs), (model.classic, smaller.classic)):
        expected = [rule for rule in listed(whole, range(12)) if set(rule[0]) <= set(left)]
        assert listed(part, left) == expected != []
    assert smaller.stats.likes.tolist() == liked.sum(axis=0)[left].tolist()
