"""The want and hidden shelves, what an import puts on them, and the export of a reader's whole shelf."""

import csv
import io
import itertools

import pytest
from werkzeug.http import parse_options_header

from service.package_data import SAMPLES
from tests.service.books.test_reader_import import imported, stored

HEADER = "Title,Author,My Rating,Exclusive Shelf\n"
HOSTILE = [
    "=cmd|' /C calc'!A0",
    "+44 Scotland Street",
    "-30-",
    "@home",
    "'Salem's Lot",
    "''=twice",
    'Say "when", then; stop',
    "Fish &amp; <b>Chips</b>",
    "Ärger in Łódź, 東京",
    "null",
    "007",
    "=" + "long " * 399 + "tail",
]


def shelve(api, book, shelf, reader="ann"):
    return api.ok("PUT", f"/readers/{reader}/shelves/{book}", json={"shelf": shelf})


def shelved(api, reader="ann"):
    return {each["book"]["title"]: each["shelf"] for each in api.get(f"/readers/{reader}/shelves")["items"]}


def exported(api, reader="ann"):
    return api.send("GET", f"/readers/{reader}/ratings?format=csv").data


def rows_of(export):
    return list(csv.DictReader(io.StringIO(export.decode("utf-8-sig"), newline="")))


def test_a_book_is_put_on_a_shelf_moved_and_taken_off(api):
    assert api.send("GET", "/readers/ann/shelves").json["code"] == "reader_not_found"
    assert shelve(api, 3, "want")["book"]["id"] == "3"
    for book, shelf in ((1, "want"), (2, "want"), (2, "hidden")):
        assert shelve(api, book, shelf)["shelf"] == shelf
    assert (api.get("/readers")["items"], api.ratings("ann")) == ([{"name": "ann"}], {})
    assert [api.ids(f"/readers/ann/shelves?shelf={shelf}") for shelf in ("want", "hidden")] == [["1", "3"], ["2"]]
    cursor = api.get("/readers/ann/shelves?limit=2")["next"]
    assert api.ids(f"/readers/ann/shelves?cursor={cursor}") == ["3"]
    assert not api.context.library.is_stale()  # shelves are no part of the model
    api.ok("DELETE", "/readers/ann/shelves/3")
    assert api.send("DELETE", "/readers/ann/shelves/3").json["code"] == "not_shelved"
    assert api.send("PUT", "/readers/ann/shelves/3", json={"shelf": "read"}).status_code == 422
    assert api.send("PUT", "/readers/ann/shelves/99", json={"shelf": "want"}).json["code"] == "book_not_found"
    api.ok("DELETE", "/readers/ann")
    api.rate("ann", 5, 4)
    assert shelved(api) == {}


def test_a_rating_takes_a_book_off_the_want_shelf_only(api):
    for book, shelf in ((1, "want"), (2, "want"), (3, "hidden"), (4, "want")):
        shelve(api, book, shelf)
    shelve(api, 1, "want", "bo")
    api.rate("ann", 1, 5)
    api.ok("POST", "/ratings", json={"ratings": [{"reader": "ann", "book": book} for book in "23"]})
    assert (api.ids("/readers/ann/shelves"), api.ids("/readers/bo/shelves")) == (["3", "4"], ["1"])


def test_a_hidden_book_is_never_offered_and_a_wanted_one_is(api):
    for reader, options in enumerate(["mode=mixed", "mode=ranked", "mode=discover", "method=confidence"]):
        path = f"/readers/{reader}/recommendations?{options}"
        api.rate(reader, 1, 5)
        first, second, *_ = api.ids(path)
        shelve(api, first, "hidden", reader)
        shelve(api, second, "want", reader)
        assert (first in api.ids(path), second in api.ids(path)) == (False, True)


def test_shelved_books_outlast_loads(sample_api, load):
    shelve(sample_api, sample_api.id_of("Roseanna"), "want")
    shelve(sample_api, sample_api.id_of("Gone Girl"), "hidden")
    before = shelved(sample_api)
    load(books=SAMPLES / "catalogue.csv", ratings=SAMPLES / "ratings.csv")
    assert shelved(sample_api) == before
    assert sample_api.get("/readers/ann/shelves?shelf=want")["items"][0]["book"]["id"].isdigit()
    load("--replace", books="id,title\n" + "".join(f"{id},Other {id}\n" for id in range(9)))
    assert shelved(sample_api) == before


def test_an_import_fills_the_want_shelf_and_undoes_nothing(api):
    api.rate("ann", api.id_of("Roseanna"), 5)
    shelve(api, api.id_of("Big Sleep"), "hidden")
    titles = ["Roseanna", "The Big Sleep", "The Maltese Falcon", "Call for the Dead"]
    report = imported(api, HEADER + "".join(f"{title},,0,to-read\n" for title in titles))
    assert ([book["title"] for book in report["wanted"]], report["unread"]) == (titles[2:], titles)
    imported(api, HEADER + "Call for the Dead,,4,read\n")
    assert shelved(api) == {"The Big Sleep": "hidden", "The Maltese Falcon": "want"}
    assert api.ratings("ann") == {"Roseanna": 5, "Call for the Dead": 4}


def test_wanted_books_that_arrive_later(api, load):
    imported(
        api, HEADER + "Laidlaw,W. McIlvanney,0,to-read\nGreen for Danger,C. Brand,4,read\nFer,R. Stout,0,to-read\n"
    )
    imported(api, HEADER + "Green for Danger,C. Brand,0,to-read\nBrat Farrar,J. Tey,0,not-interested\n")
    load(books="id,title,author\n20,Laidlaw,William McIlvanney\n21,Green for Danger,Christianna Brand\n")
    api.ok("PUT", "/books/22", json={"title": "Brat Farrar", "authors": ["Josephine Tey"]})
    assert (shelved(api), api.ratings("ann")) == ({"Laidlaw": "want", "Brat Farrar": "hidden"}, {"Green for Danger": 4})


def test_the_report_counts_each_book_once(api):
    rows = [
        *("Roseanna,,0,to-read", "Roseanna,,4,read", '"Roseanna (Martin Beck, #1)",,0,read'),
        *("Emma,Jane Austen,3,read", "Emma (Penguin Classics),J. Austen,0,read", "Emma,Jane Austen,0,to-read"),
        *("The Big Sleep,,0,to-read", "Big Sleep,,0,to-read", "Ulysses,,0,to-read", "Ulysses,,0,to-read"),
        *('"Saga (Saga, #1)",B. Vaughan,5,read', '"Saga (Saga, #2)",B. Vaughan,5,read'),
    ]
    report = imported(api, HEADER + "\n".join(rows))
    counted = {name: len(report[name]) for name in ("matched", "unmatched", "unread", "wanted")}
    assert (report["rows"], report["books"]) == (12, 6)
    assert counted == {"matched": 1, "unmatched": 3, "unread": 2, "wanted": 1}
    assert (stored(api), shelved(api)) == ({"Roseanna": (4, True)}, {"The Big Sleep": "want"})


def test_books_of_other_genres_are_kept_as_evidence(api, command, tmp_path):
    api.ok("PUT", "/books/m", json={"title": "Middlemarch", "offered": False})
    export = tmp_path / "export.csv"
    export.write_text(HEADER + "Middlemarch,,5,read\nRoseanna,,4,read\nThe Big Sleep,,0,read")
    assert "3 books: 3 matched (2 in the guide, 1 as evidence)," in command("import", "ann", export).stdout
    assert api.ratings("ann")["Middlemarch"] == 5


def test_an_export_is_read_back_as_the_same_shelf(api):
    verdicts = ["5,read", "3.5,read", "0,read", "0,paused", None]
    for id, (verdict, shelf) in enumerate(itertools.product(verdicts, ["want", "hidden", None]), 100):
        api.ok("PUT", f"/books/{id}", json={"title": f"Twin {id}"})
        imported(api, f"{HEADER}Twin {id},,{verdict or ','}\n")
        api.ok("PUT", f"/books/{id}", json={"title": "Twin"})  # only its id tells it from the others
        if shelf:
            shelve(api, id, shelf)
    for id, title in enumerate(HOSTILE):
        api.ok("PUT", f"/books/={id}", json={"title": title, "authors": ["=A1", "Ann Lee", "Homer"]})
        api.rate("ann", f"={id}", 4.25)
    lacking = io.StringIO()
    csv.writer(lacking).writerows(
        (f"{title[:50]}\n2", "@Bo Ek; Di Fu; Sappho", *state, "0306406152;9780804429573")
        for title, state in zip(HOSTILE, itertools.cycle([(1.5, "read"), (0, "to-read"), (0, "dnf")]))
    )
    assert len(imported(api, HEADER.replace("\n", ",ISBNs\n") + lacking.getvalue())["unmatched"]) == 8

    export = exported(api)
    report = api.ok("POST", "/readers/bo/imports", data=export)
    assert (report["source"], report["books"]) == ("lockedroom", 14 + 2 * len(HOSTILE))
    for part in ("ratings", "shelves"):
        assert api.get(f"/readers/bo/{part}") == api.get(f"/readers/ann/{part}")
    assert exported(api, "bo") == export
    assert not [cell for row in rows_of(export) for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))]


def test_an_export_has_the_layout_of_goodreads(api):
    api.rate("ann", api.id_of("Roseanna"), 4.5)
    shelve(api, api.id_of("Big Sleep"), "want")
    export = exported(api)
    assert export.startswith(b"\xef\xbb\xbf")
    assert {row["Title"]: (row["Author"], row["My Rating"], row["Exclusive Shelf"]) for row in rows_of(export)} == {
        "Roseanna": ("Maj Sjöwall", "4.5", "read"),
        "The Big Sleep": ("Raymond Chandler", "0", "to-read"),
    }


def test_an_export_goes_to_a_catalogue_whose_ids_mean_other_books(api):
    api.rate("ann", roseanna := api.id_of("Roseanna"), 2)
    export = exported(api)
    api.ok("PUT", f"/books/{roseanna}", json={"title": "Laidlaw"})
    api.ok("PUT", "/books/new", json={"title": "Roseanna", "authors": ["Maj Sjöwall"]})
    api.ok("POST", "/readers/bo/imports", data=export)
    assert api.ratings("bo") == {"Roseanna": 2}


@pytest.mark.parametrize(("name", "file"), [("Åse", "Åse-books.csv"), ('a"; x="%7F\\.exe', "a-x-exe-books.csv")])
def test_the_download_is_named_after_its_reader(api, name, file):
    shelve(api, 1, "want", name)
    api.ok("DELETE", f"/readers/{name}/shelves/1")
    response = api.send("GET", f"/readers/{name}/ratings?format=csv")
    assert parse_options_header(response.headers["Content-Disposition"]) == ("attachment", {"filename": file})
    assert (response.content_type, response.cache_control.no_store) == ("text/csv; charset=utf-8", True)
    assert imported(api, response.data)["rows"] == 0
