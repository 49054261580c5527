import itertools
import json
from pathlib import Path

import pytest

from mining.tables import open_sheet
from service.books.exports import read_export
from service.package_data import SAMPLES

FAULTS = Path(__file__).parents[2] / "faults"
LIKED, NOT_LIKED, IGNORED, WANTED, HIDDEN = (None, True), (None, False), None, "want", "hidden"
HEADERS = {
    "goodreads": "Title,Exclusive Shelf,My Rating,Date Read",
    "storygraph": "Title,Read Status,Star Rating,Last Date Read",
    "librarything": "Title,Collections,Rating,Date Read,Primary Author",
    "bookwyrm": "title,shelf,rating,finish_date,stopped_date,author_text",
    "openreads": "title,status,rating,deleted",
}


def imported(api, data, query=""):
    return api.ok("POST", f"/readers/ann/imports{query}", data=data)


def stored(api):
    items = api.get("/readers/ann/ratings?limit=100")["items"]
    return {each["book"]["title"].partition(" (")[0]: (each["rating"], each["liked"]) for each in items}


@pytest.mark.parametrize(
    ("source", "row", "verdict"),
    [
        ("goodreads", "read,0,", LIKED),
        ("goodreads", "to-read,5,", WANTED),
        ("goodreads", "to-read,1,", (1, False)),
        ("goodreads", "to-read,0,2020/01/02", WANTED),
        ("goodreads", "wishlist,0,", WANTED),
        ("goodreads", "not-interested,0,", HIDDEN),
        ("goodreads", "don't-want-to-read,0,", HIDDEN),
        ("goodreads", "to-read,5,2020/01/02", (5, True)),
        ("goodreads", "currently-reading,5,", NOT_LIKED),
        ("goodreads", "currently-reading,5,2020/01/02", (5, True)),
        ("goodreads", "wont-finish,2,", (2, False)),
        ("goodreads", "favourites,5,", (5, True)),
        ("goodreads", "favourites,0,", NOT_LIKED),
        ("goodreads", "read-2023,0,", NOT_LIKED),
        ("goodreads", "read-in-2028,0,", NOT_LIKED),
        ("storygraph", ",,", IGNORED),
        ("storygraph", "did-not-finish,4.5,2020/01/02", NOT_LIKED),
        ("storygraph", "paused,,", NOT_LIKED),
        ("librarything", "Your library,,", NOT_LIKED),
        ("librarything", "Your library,4,", (4, True)),
        ("librarything", "Your library,,[2020-01-02]", LIKED),
        ("librarything", '"Favorites, Read but unowned",,', LIKED),
        ("librarything", '"Your library, To read",,', WANTED),
        ("librarything", "Wishlist,,", WANTED),
        ("librarything", '"Wishlist, Read but unowned",,', LIKED),
        ("storygraph", "to-read,,", WANTED),
        ("bookwyrm", "to-read,,,", WANTED),
        ("openreads", "planned,,true", IGNORED),
        ("bookwyrm", "read,4.50,,", (4.5, True)),
        ("bookwyrm", "reading,,,", NOT_LIKED),
        ("bookwyrm", "crime-9,,2020-01-02,", LIKED),
        ("bookwyrm", "crime-9,4,,2020-01-02", NOT_LIKED),
        ("bookwyrm", ",,,", IGNORED),
        ("openreads", "finished,3.5,false", (3.5, False)),
        ("openreads", "finished,0.0,false", LIKED),
        ("openreads", "finished,5.0,true", IGNORED),
        ("openreads", "planned,,false", WANTED),
        ("openreads", "in_progress,,false", NOT_LIKED),
        ("openreads", "abandoned,5.0,false", NOT_LIKED),
        ("openreads", "unknown,,false", IGNORED),
    ],
)
def test_a_book_is_liked_only_if_it_was_read(source, row, verdict):
    export = read_export(open_sheet(f"{HEADERS[source]}\nRoseanna,{row}\n".encode()), 10)
    assert export.source == source
    [row] = export.rows
    assert row.record.standing == ((None, verdict) if verdict in (WANTED, HIDDEN) else (verdict, None))


@pytest.mark.parametrize(
    ("name", "verdicts", "unread"),
    [
        ("storygraph_blank_status.csv", {}, ["Gone Girl"]),
        ("export_to_read_shelf.csv", {"Gone Girl": (5, True), "Rebecca": NOT_LIKED}, ["The Firm"]),
        ("export_author_text.csv", {"Gone Girl": (5, True)}, []),
        ("export_rows_in_one_cell.csv", dict.fromkeys(["Gone Girl", "The Firm", "Rebecca"], (5, True)), []),
        ("lt_export.json", {"Gone Girl": (4.5, True)}, ["The Snowman"]),
        ("lt_stray_quotes.tsv", {"The Snowman": (2, False), "Gone Girl": (5, True), "In the Woods": (5, True)}, []),
    ],
)
def test_exports_as_people_have_them(sample_api, name, verdicts, unread):
    assert imported(sample_api, (FAULTS / name).read_bytes())["unread"] == unread
    assert stored(sample_api) == verdicts


def test_lines_that_excel_cut_at_semicolons(api):
    export = 'Title,Author,My Rating,My Review;\nRoseanna,,2,Slow; sure\n"The Big Sleep,""Chandler, R."",5,";\n'
    imported(api, export + "The Maltese Falcon,,4,;\n")
    assert api.ratings("ann") == {"Roseanna": 2, "The Big Sleep": 5, "The Maltese Falcon": 4}


@pytest.mark.parametrize("isbn", [{"0": "030758836X", "2": "9780307588364"}, ["030758836X"], "9780307588364"])
def test_the_json_of_librarything_has_isbns_and_entities(isbn):
    book = {"title": "Galdrab&oacute;k&#039;s", "primaryauthor": "Le Carré, John", "rating": 4, "isbn": isbn}
    [(record, *_)] = read_export(open_sheet(json.dumps({"101": book}).encode()), 10).rows
    assert record[:3] == ("Galdrabók's", ("John Le Carré",), ["9780307588364"])


@pytest.mark.parametrize("isbn", ["9,780,307,588,364", "9.780.307.588.364", "9\u00a0780\u00a0307\u00a0588\u00a0364"])
def test_an_isbn_that_a_spreadsheet_wrote_as_a_number(isbn):
    export = f'Title,My Rating,ISBN13,ISBNs\nGone Girl,5,"{isbn}","0306406152,978-0-8044-2957-3"\n'
    [(record, *_)] = read_export(open_sheet(export.encode()), 10).rows
    assert record.isbns == ["9780307588364", "9780306406157", "9780804429573"]


def test_an_export_that_mixes_two_encodings(api):
    export = "Title\tPrimary Author\tRating\tSubjects\nRoseanna\tSjöwall, Maj\t4\t".encode() + b"Su\xe8de\n"
    export += "Call for the Dead\tLe Carré, John\t2\t\n".encode("latin-1") + "Шерлок\tŁ, Á\t5\t\n".encode()
    assert [each["book"] for each in imported(api, export)["unmatched"]] == ["Шерлок"]
    assert api.ratings("ann") == {"Roseanna": 4, "Call for the Dead": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_an_export_in_one_encoding_is_not_mended(encoding):
    export = "TITLE\tAUTHOR (last, first)\tSTARS\nRoseanna\tSjöwall, Maj\t4\n".encode(encoding)
    assert read_export(open_sheet(export), 10).rows[0].record[:2] == ("Roseanna", ("Maj Sjöwall",))


def test_an_export_in_a_given_encoding(api):
    export = "Title,My Rating\nŁódź,5\n".encode("cp1250")
    assert imported(api, export, "?encoding=windows-1250")["unmatched"][0]["book"] == "Łódź"
    assert api.send("POST", "/readers/ann/imports?encoding=klingon", data=export).status_code == 422


@pytest.mark.parametrize("table", ["title,author,rating\nRoseanna,Maj Sjöwall,5\n", "name,My Rating\nRoseanna,5\n"])
def test_a_table_of_unknown_shape_is_refused_with_the_way_out(api, table):
    problem = api.send("POST", "/readers/ann/imports", data=table).json
    assert (problem["code"], "Title, Author, My Rating" in problem["detail"]) == ("unknown_export", True)
    assert api.send("GET", "/readers/ann/ratings").status_code == 404


@pytest.mark.parametrize("catalogue_first", [True, False])
def test_translations_keep_their_stars(load, connect, shared_data, catalogue_first):
    api, export = connect(), (FAULTS / "export_translated_titles.csv").read_bytes()
    steps = [lambda: load(books=shared_data / "books/crime_books.csv.gz"), lambda: imported(api, export)]
    for step in steps if catalogue_first else reversed(steps):
        step()
    stars = {"The Bat": 5, "The Leopard": 5, "A Conspiracy of Faith": 5, "The Stonecutter": 4}
    assert {title: stored(api)[title][0] for title in stars} == stars


def test_a_remembered_row_does_not_go_to_another_book_with_its_number(api, load):
    export = (
        'Title,Author,My Rating,Original Publication Year\n"Şeytan Dönemeci (Poirot, #29)",Agatha Christie,5,1948\n'
    )
    books = 'id,title,author,year,language\n20,"After the Funeral (Poirot, #29)",Agatha Christie,1953,eng\n'
    imported(api, export)
    load(books=books)
    assert stored(api) == {"After the Funeral": NOT_LIKED}


def test_a_remembered_row_that_a_later_import_matches_counts_and_is_exported_once(api, load):
    export = "Title,Author,My Rating,Exclusive Shelf\nThe Hollow Mann,John Dickson Carr,{},read\n"
    imported(api, export.format(5))
    load(books="id,title,author\nh,The Hollow Man,John Dickson Carr\n")
    assert api.ratings("ann") == {}
    imported(api, export.format(0))
    assert api.ratings("ann") == {"The Hollow Man": 5}
    assert api.send("GET", "/readers/ann/ratings?format=csv").text.count("Carr") == 1


def test_a_novel_is_not_mistaken_for_its_adaptation(api, load):
    load(books="id,title,author\nd,Dracula,Bram Stoker\nm,Dracula (Marvel Illustrated),Roy Thomas; Bram Stoker\n")
    imported(api, "Title,Author,My Rating\nDracula,Bram Stoker,5\n")
    assert api.ratings("ann") == {"Dracula": 5}


def test_the_command_says_what_matched_and_what_did_not(sample_api, command):
    export = SAMPLES / "goodreads_export.csv"
    printed = command("import", "ann", export).stdout
    assert "  5 of 5    Gone Girl, by Gillian Flynn" in printed
    assert "  Middlemarch, by George Eliot" in printed
    assert "7 books: 5 matched, 1 not in the catalogue, and 1 unread." in printed
    assert sample_api.ratings("ann")["Gone Girl"] == 5
    assert json.loads(command("import", "bo", export, "--json").stdout) == imported(sample_api, export.read_bytes())
    assert "no slash" in command("import", "a/b", export).stderr
    assert "is not an encoding" in command("import", "ann", export, "--encoding=klingon").stderr


def test_the_row_that_is_reported_is_the_one_stored(api):
    for rows in itertools.product(["5,read", "2,read", "0,read", "0,paused"], repeat=2):
        export = "Title,My Rating,Exclusive Shelf\n" + "".join(f"Roseanna,{row}\n" for row in rows)
        reported = [(each["rating"], each["liked"]) for each in imported(api, export)["matched"]]
        assert reported == [stored(api)["Roseanna"]]
        api.send("DELETE", "/readers/ann")


def test_the_command_explains_its_rows(sample_api, command, tmp_path):
    (export := tmp_path / "export.csv").write_text("title,author_text,shelf\nGone Girl,Gillian Flynn,half-read\n")
    printed = command("import", "ann", export).stdout
    assert "  set aside Gone Girl" in printed
    assert "The BookWyrm export has 1 book: 1 matched, 0 not in the catalogue, and 0 unread." in printed
    export.write_text("Title,My Rating\nGone Girl,5\nGone Girl,2\n")
    printed = command("import", "ann", export).stdout
    assert ("5 of 5" in printed, "2 of 5" in printed, "1 book in 2 rows: 1 matched" in printed) == (False, True, True)
