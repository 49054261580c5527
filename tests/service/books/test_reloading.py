"""A load keeps what users did to the books, readers and ratings of earlier loads."""

import pytest

from service.store import loads, waiting
from service.store.tables import metadata
from tests.service.stores import sql

BOOKS = [("1", "The Big Sleep", "Raymond Chandler"), ("2", "Roseanna", "Maj Sjöwall"), ("3", "Gone Girl", "G Flynn")]
RATINGS = [("ann", 0, 5), ("ann", 1, 4), ("ann", 2, 3), ("zebedee", 0, 2), ("zebedee", 1, 5), ("cy", 0, 4)]
RETITLED = {"title": "Quite Another Name", "authors": ["Someone Else"]}


def files(layout, books=BOOKS, ratings=RATINGS, year=1939):
    """The options of `load`. A layout has the columns of the catalogue, if there is one, and those of the ratings."""

    def table(header, rows):
        return "\n".join([header, *(",".join(str(row[name]) for name in header.split(",")) for row in rows)]) + "\n"

    described = [{"id": id, "book_id": id, "title": title, "author": by, "year": year} for id, title, by in books]
    rated = [described[book] | {"reader": reader, "rating": stars} for reader, book, stars in ratings]
    catalogue = {"books": table(f"{layout[0]},year", described)} if layout[0] else {}
    return catalogue | {"ratings": table(f"reader,{layout[1]},rating", rated)}


WITH_IDS = ("id,title,author", "book_id")
WITHOUT_IDS = ("title,author", "title,author")
LAYOUTS = [WITH_IDS, WITHOUT_IDS, ("id,title,author", "title"), (None, "title,author"), (None, "book_id,title,author")]


def edit(api, id, **changes):
    api.ok("PUT", f"/books/{id}", json=api.get(f"/books/{id}") | changes)


def seen(api):
    api.context.library.refit()
    return api.get("/books"), api.ratings("ann"), api.send("GET", "/readers/zebedee/ratings").status_code


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_the_same_files_undo_nothing_and_newer_ones_bring_their_changes(layout, load, connect, store):
    load(**files(layout))
    api = connect()
    sleep, roseanna, gone = map(api.id_of, ("The Big Sleep", "Roseanna", "Gone Girl"))
    edit(api, sleep, **RETITLED)
    api.ok("DELETE", "/readers/zebedee")
    api.ok("DELETE", f"/readers/ann/ratings/{roseanna}")
    api.rate("ann", gone, 1)
    before = seen(api)
    assert before[1:] == ({RETITLED["title"]: 5, "Gone Girl": 1}, 404)

    assert load(**files(layout))["changed"] is False
    for options, given in (((), {"ratings": files(layout)["ratings"]}), (("--replace",), files(layout))):
        assert load(*options, **given)["ratings_skipped"] == 0
        assert seen(api) == before
    assert "zebedee" not in repr([sql(store, f"SELECT * FROM {table}") for table in metadata.tables])

    newer = [*RATINGS, ("ann", 0, 2), ("ann", 1, 1), ("ann", 2, 5), ("ann", 3, 4), ("zebedee", 3, 5), ("di", 0, 5)]
    report = load(**files(layout, [*BOOKS, ("4", "Nemesis", "Jo Nesbø")], newer, year=1940))
    assert (report["books_added"], report["ratings_added"], report["ratings_updated"]) == (1, 2, 1)
    assert seen(api)[1:] == ({RETITLED["title"]: 2, "Gone Girl": 1, "Nemesis": 4}, 404)
    book = api.get(f"/books/{sleep}")
    assert (book["authors"], book["ratings"], book["year"]) == (["Someone Else"], 3, layout[0] and 1940)


def test_undelete_lets_deleted_readers_and_ratings_in(load, connect):
    load(**files(WITH_IDS))
    api = connect()
    before = seen(api)
    api.ok("DELETE", "/readers/zebedee")
    api.ok("DELETE", "/readers/ann/ratings/2")
    assert sum("--undelete" in note for note in load("--replace", **files(WITH_IDS))["notes"]) == 2
    assert load("--undelete", **files(WITH_IDS))["ratings_added"] == 3
    assert seen(api) == before
    load("--replace", **files(WITH_IDS))
    assert seen(api) == before


def test_a_field_follows_the_file_again_once_its_edit_is_undone(load, connect):
    load(**files(WITH_IDS))
    api = connect()
    edit(api, "1", year=2000, language="en")
    for year in (2000, 1950):
        load(**files(WITH_IDS, year=year))
        assert api.get("/books/1")["year"] == 2000
    edit(api, "1", year=1950)
    load("--replace", **files(WITH_IDS, year=1960))
    assert [api.get("/books/1")[name] for name in ("year", "language")] == [1960, "en"]


def test_a_book_that_a_user_added_keeps_its_fields_and_gains_the_files(api, load):
    api.ok("PUT", "/books/20", json={"title": "Nemesis", "year": 2002})
    load(books="id,title,author,year\n20,Nemesis,Jo Nesbø,2008\n")
    assert [api.get("/books/20")[name] for name in ("year", "authors")] == [2002, ["Jo Nesbø"]]


def test_a_file_without_ids_may_take_over_a_new_title(load, connect):
    load(**files(WITHOUT_IDS))
    api = connect()
    edit(api, api.id_of("The Big Sleep"), **RETITLED)
    report = load(**files(WITHOUT_IDS, [("1", RETITLED["title"], "Someone Else"), *BOOKS[1:]]))
    assert (report["books_added"], report["ratings_added"], len(api.ids("/books"))) == (0, 0, 3)


def test_an_edited_book_yields_its_id_to_another_novel_and_gets_it_back(load, connect):
    load(**files(WITH_IDS))
    api = connect()
    edit(api, "1", **RETITLED)
    load(books="id,title,author\n1,Nemesis,Jo Nesbø\n")
    assert [api.get("/books/1")[name] for name in ("title", "ratings")] == ["Nemesis", 0]
    load(**files(WITH_IDS))
    assert [api.get("/books/1")[name] for name in ("title", "ratings")] == [RETITLED["title"], 3]
    assert len(api.ids("/books")) == 3


def test_a_rating_that_is_withdrawn_during_a_load_stays_gone(api, load, monkeypatch):
    def withdrawing_first(*arguments, stage=loads.stage_ratings):
        api.ok("DELETE", "/readers/reader-1/ratings/1")
        stage(*arguments)

    monkeypatch.setattr(loads, "stage_ratings", withdrawing_first)
    assert load(ratings="reader,book,rating\nreader-1,1,1\nnew,1,5\n")["changed"]
    assert "The Big Sleep" not in api.ratings("reader-1")


def test_a_waiting_row_does_not_bring_back_a_withdrawn_rating(api):
    api.ok("POST", "/readers/ann/imports", data="Title,Author,My Rating,Exclusive Shelf\nLate,A Writer,5,read\n")
    api.rate("ann", "1", 3)
    api.ok("DELETE", "/readers/ann/ratings/1")
    edit(api, "1", title="Late", authors=["A Writer"], series=None, series_no=None)
    assert api.ratings("ann") == {}


@pytest.mark.parametrize("by", ["edit", "load"])
def test_others_can_write_while_waiting_rows_are_looked_through(api, load, monkeypatch, by):
    export = "Title,Author,My Rating,Exclusive Shelf\nLate,A Writer,{},read\n"
    for name in ("ann", "bob", "cy"):
        api.ok("POST", f"/readers/{name}/imports", data=export.format(5))

    def writing_meanwhile(connection, every=waiting.every):
        yield from every(connection)
        api.ok("POST", "/readers/ann/imports", data=export.format(2))
        api.ok("DELETE", "/readers/bob")

    monkeypatch.setattr(waiting, "every", writing_meanwhile)
    if by == "edit":
        api.ok("PUT", "/books/late", json={"title": "Late", "authors": ["A Writer"]})
    else:
        load(books="id,title,author\nlate,Late,A Writer\n")
    assert (api.ratings("ann"), api.ratings("cy")) == ({"Late": 2}, {"Late": 5})
    assert api.send("GET", "/readers/bob/ratings").status_code == 404


def test_an_edited_sample_book_becomes_the_loaded_one(sample_api, load):
    api = sample_api
    edit(api, api.id_of("The Big Sleep"), title="Quite Another Name")
    load(**files(WITH_IDS))
    assert (api.get("/books/1")["title"], sorted(api.ids("/books"))) == ("Quite Another Name", ["1", "2", "3"])


def test_a_file_without_the_columns_keeps_what_is_offered_and_the_tags(load, connect):
    load(books="id,title,genre,offered,tags\n1,A,spy,no,signed\n2,B,spy,yes,", ratings="reader,book\nann,1")
    api = connect()

    def after(catalogue):
        load(books=catalogue)
        return [(book["offered"], book["tags"][0]) for book in map(api.get, ("/books/1", "/books/2"))]

    assert after("id,title,genre\n1,A,cosy\n2,B,cosy") == [(False, "signed"), (True, "cosy")]
    assert after("id,title,genre,offered\n1,A,cosy,yes\n2,B,cosy,yes") == [(True, "signed"), (True, "cosy")]
