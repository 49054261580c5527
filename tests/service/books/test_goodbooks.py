import gzip
import io
import re
import shutil

import pandas as pd
import pytest

from service.books.first_use import load_sample_if_empty
from service.books.goodbooks import CREDIT, read_goodbooks
from service.books.library import Library, opened_library
from service.books.sample import sample_books
from service.progress import no_progress
from tests.promises.stored import KEPT
from tests.service.books.small_goodbooks import archive, small_files
from tests.service.books.test_reader_import import imported
from tests.service.stores import sql


@pytest.mark.parametrize("ids", ["book_id,goodreads_book_id", "id,book_id"], ids=["current", "first edition"])
def test_the_download_offers_the_crime_novels_with_their_subgenres(host, command, connect, ids):
    host.body = archive(small_files(ids), "goodbooks-10k/")
    result = command("load", "--goodbooks")
    assert "Downloading: 100%" in result.stderr
    assert "CC BY-SA 4.0" in result.stdout
    api = connect()
    assert "Zygmunt Zając" in api.get("/books")["credit"]
    books = [api.get(f"/books/{id}") for id in range(1, 7)]
    assert [book["subgenre"] for book in books[:4]] == ["spy", "police procedural", "detective", "thriller"]
    assert [(book["offered"], book["ratings"]) for book in books] == [(True, 2)] * 4 + [(False, 2)] * 2


def test_a_folder_of_packed_files_as_a_data_frame_saves_them(load, tmp_path):
    files = small_files()
    files["book_tags.csv"] = re.sub(r"\d+", r"\g<0>.0", files["book_tags.csv"])
    for name, content in files.items():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    assert load(goodbooks=tmp_path)["ratings_added"] == 12


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ({"missing": 500}, "broke off"),
        ({"status": 404}, "404"),
        ({"body": b"<html>Sign in</html>"}, "damaged"),
        ({"body": archive(small_files()).replace(b"Dragon", b"Drag0n")}, "damaged"),
        ({"body": archive({"books.csv": "x"})}, "lacks tags.csv"),
    ],
    ids=["cut off", "not found", "a web page", "a flipped byte", "another archive"],
)
def test_a_broken_download_loads_nothing(host, sample_api, load, fault, says):
    vars(host).update({"body": archive(small_files()), **fault})
    before = sample_api.get("/books")
    assert says in load("--goodbooks")
    assert sample_api.get("/books") == before


def test_the_real_shelves_give_the_published_crime_novels(shared_data, tmp_path):
    folder = shared_data / "books"
    for name in ("books", "tags", "book_tags"):
        (tmp_path / f"{name}.csv.gz").symlink_to(folder / f"goodbooks_{name}.csv.gz")
    (tmp_path / "ratings.csv").write_text(small_files()["ratings.csv"])
    load_input = read_goodbooks(tmp_path, 1 << 30, no_progress)
    books, added = load_input.books[:10_000], load_input.books[10_000:]
    assert [book.id for book in books] == [str(id) for id in range(1, 10_001)]
    crime = set(pd.read_csv(folder / "crime_books.csv.gz", dtype=str).book_id)
    assert load_input.notes[0].startswith("1,320 of the 10,000")
    assert {book.id for book in books + added if book.offered} == crime | set(load_input.successors.values())
    assert not {book.work for book in added} & {book.work for book in books}
    found = {novel.title: load_input.successors[novel.id] for novel in sample_books()}
    assert [found[title] for title in ("The Name of the Rose", "The Bat", "The Thirty-Nine Steps")] == [
        "424",
        "2431",
        "6167",
    ]
    assert found["A Matter of Honour"].isdigit()
    assert found["The Shape of Water"].startswith("sample-")
    assert (books[15].series, books[15].isbn) == ("Millennium", "9780307269751")


def test_loading_it_again_keeps_what_users_did(load, connect, tmp_path):
    (path := tmp_path / "goodbooks.zip").write_bytes(archive(small_files()))
    load(goodbooks=path)
    api = connect()
    api.ok("PUT", "/books/1", json={"title": "Mine Now"})
    api.ok("DELETE", "/readers/2")
    api.ok("DELETE", "/readers/1/ratings/2")
    api.context.library.refit()
    before = api.get("/books"), api.ratings("1")
    for options in ((), ("--replace",)):
        assert load(*options, goodbooks=path)["books_added"] == 0
        assert (api.get("/books"), api.ratings("1")) == before


@pytest.fixture
def with_rebecca(tmp_path):
    """An archive that has one of the sample's novels, and does not shelve it as crime."""
    files = small_files()
    files["books.csv"] = files["books.csv"].replace('"Dragon Story",D Writer', "Rebecca,Daphne du Maurier")
    (path := tmp_path / "goodbooks.zip").write_bytes(archive(files))
    return path


def test_the_sample_novels_stay_until_a_catalogue_replaces_goodbooks(sample_api, load, with_rebecca, store):
    api = sample_api
    api.rate("ann", api.id_of("Rebecca"), 5)
    camilleri = api.get("/books?q=Camilleri")["items"]
    for options in ((), (), ("--replace",)):
        assert load(*options, goodbooks=with_rebecca)["books_removed"] == 0
        assert api.ids("/books?q=Camilleri&sort=year") == sorted(book["id"] for book in camilleri)
        [rebecca] = api.get("/books?q=Rebecca+Maurier&offered=any")["items"]
        assert (rebecca["id"], rebecca["offered"], rebecca["subgenre"]) == ("6", True, "psychological")
        assert (rebecca["ratings"], api.ratings("ann")) == (3, {"Rebecca": 5})
    load("--replace", books="id,title\nx,Mine", ratings="reader,book\nbob,x")
    assert sql(store, "SELECT title FROM books ORDER BY title") == [("Mine",), ("Rebecca",)]


def test_the_catalogue_is_the_same_with_or_without_the_sample_first(
    command, use, stores, load, with_rebecca, store, tmp_path
):
    def catalogue():
        load(goodbooks=with_rebecca)
        with opened_library() as library:
            return set(library.current().pipeline.catalogue.books)

    direct = catalogue()
    use(other := stores.empty(tmp_path / "other"))
    command("recommend", "Rebecca")
    assert catalogue() == direct
    assert len(direct) == 6 + 422
    stores.drop(other)


def test_an_untagged_sample_gets_its_tags_and_keeps_its_edits(on_sample, store, connect):
    sql(store, "UPDATE books SET tags = '[]'")
    sql(store, """UPDATE books SET title = 'Mine', edited = '["title", "year"]' WHERE id = 'sample-1'""")
    api = connect()
    books = [api.get(f"/books/{novel.id}") for novel in sample_books()[:2]]
    assert [book["tags"] for book in books] == [list(novel.tags) for novel in sample_books()[:2]]
    assert books[0]["title"] == "Mine"


def test_the_sample_of_a_released_store_gets_all_its_tags(use, tmp_path):
    store = use({"home": shutil.copytree(KEPT / "0003/home", tmp_path / "home"), "database_url": None})
    novel = sample_books()[0]
    row = f"""'{novel.id}', 'sample', '{novel.title}', '["{novel.authors[0]}"]', '{novel.subgenre}'"""
    sql(store, f"INSERT INTO books (id, origin, title, authors, subgenre) VALUES ({row})")
    with opened_library() as library:
        load_sample_if_empty(library)
        assert library.current().pipeline.catalogue.books[-1] == novel


def test_until_a_load_is_fitted_readers_go_on_rating_and_no_import_is_half_matched(
    sample_api, load, with_rebecca, monkeypatch
):
    api, rebecca = sample_api, sample_api.id_of("Rebecca")
    export = "Title,Author,My Rating\nSpy Story,A Writer,4\n"
    with monkeypatch.context() as unfitted:
        unfitted.setattr(Library, "refit", lambda _: None)
        load(goodbooks=with_rebecca)
    api.rate("ann", rebecca, 5)
    api.ok("PUT", f"/readers/ann/shelves/{rebecca}", json={"shelf": "hidden"})
    refused = api.send("POST", "/readers/ann/imports", data={"file": (io.BytesIO(export.encode()), "export.csv")})
    assert (refused.status_code, refused.json.get("code")) == (503, "loading")
    api.context.library.refit()
    imported(api, export)
    assert (api.ratings("ann"), api.ids("/readers/ann/shelves")) == ({"Rebecca": 5, "Spy Story": 4}, ["6"])


def test_until_a_load_is_fitted_an_id_that_it_gave_to_another_novel_is_refused(api, load, with_rebecca, monkeypatch):
    api.get("/books/1")
    monkeypatch.setattr(Library, "refit", lambda _: None)
    load(goodbooks=with_rebecca)
    assert api.send("PUT", "/readers/ann/ratings/1", json={"rating": 5}).status_code == 503


def test_the_crime_novels_of_an_old_store_get_the_rest_and_stay_as_users_left_them(load, connect, store, tmp_path):
    files = small_files()
    files["ratings.csv"] += "3,5,5\n4,1,5\n4,6,5\n5,1,3\n"
    (path := tmp_path / "goodbooks.zip").write_bytes(archive(files))
    crime_ratings = "".join(line for line in files["ratings.csv"].splitlines(True) if line.split(",")[1] not in "56")
    load(books="".join(files["books.csv"].splitlines(True)[:5]), ratings=crime_ratings)
    for statement in (
        "UPDATE loads SET untracked = '', credit = 'Cut down to its crime novels.'",
        """UPDATE books SET title = 'Mine', authors = '["Me"]', edited = '["title", "authors"]' WHERE id = '1'""",
        "DELETE FROM ratings WHERE reader_key = 3 OR reader_key = 2 AND book_key = 2",
        "DELETE FROM readers WHERE name = '4'",
        "UPDATE readers SET entered = true WHERE name = '2'",
    ):
        sql(store, statement)
    assert load(goodbooks=path)["ratings_added"] == 5
    api = connect()
    assert (api.send("GET", "/readers/4/ratings").status_code, len(api.ratings("2"))) == (404, 5)
    assert (api.ratings("5"), api.get("/books/1")["tags"][0]) == ({"Mine": 3}, "spy")
    assert api.get("/books")["credit"] == CREDIT
