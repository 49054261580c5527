import gzip

import pandas as pd
import pytest

from service.books.goodbooks import read_goodbooks
from service.progress import no_progress
from tests.service.books.small_goodbooks import archive, small_files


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


def test_a_folder_of_plain_or_packed_files(load, tmp_path):
    for name, content in small_files().items():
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
    books = read_goodbooks(tmp_path, 1 << 30, no_progress).books
    assert [book.id for book in books] == [str(id) for id in range(1, 10_001)]
    assert {int(book.id) for book in books if book.offered} == set(pd.read_csv(folder / "crime_books.csv.gz").book_id)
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
