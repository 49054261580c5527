from dataclasses import replace
from pathlib import Path

import pytest

from service.books.works import tidied
from tests.mining.recommend.test_works import catalogue_of

EXPORT = Path(__file__).parents[2] / "faults" / "export_translated_titles.csv"


def from_goodreads(*rows):
    return [replace(book, goodreads_id=book.id) for book in catalogue_of(*rows).books]


def test_the_other_books_show_who_is_no_author():
    rows = {
        "The Quiet|Eva Berg, Tom Turner|2001|eng|Tystnaden": 1,  # a translation
        "Roseanna|Maj Sjöwall, Per Wahlöö, Tom Turner|1965|eng|Kvinnan": 2,
        "Loud|Al Ames, Val Voice|2001": 1,  # named after two authors, and never first
        "Louder|Bo Burns, Val Voice|2002": 1,
        "The Old Clock|Cy Cole, Al Ames|1930": 1,  # long before his own books
        "The Hound|Di Dean, Ed Engraver|1902": 1,
        "Both|Bo Burns, Al Ames|2005": 2,
        "Fourth|Bo Burns, Max Partner|2006": 2,
        "Styles|Al Ames, Ροζίτα Σώκου|2003": 1,
    }
    books = from_goodreads(*rows)
    assert [book.authors for book in tidied(books)] == [
        book.authors[:kept] for book, kept in zip(books, rows.values(), strict=True)
    ]
    own = catalogue_of(*rows).books
    assert tidied(own) == own
    assert tidied(catalogue_of("Tattoo|Stieg Larsson, Reg Keeland").books)[0].authors == ("Stieg Larsson",)


def test_a_work_shows_its_english_title_and_a_users_edition_keeps_its_own():
    rows = {
        "Flaggermusmannen (Harry Hole, #1)|Jo Nesbø|1997|nor": "The Bat (Harry Hole, #1)",
        "The Redeemer (Harry Hole, #6)|Jo Nesbø|2005|dan|Frelseren": "The Redeemer (Harry Hole, #6)",
        "Prompepulver (Doktor Proktor, #1)|Jo Nesbø|2007|nor": "Prompepulver (Doktor Proktor, #1)",
        "The Absent One (Department Q, #2)|Jussi Adler-Olsen|2008|eng": "The Absent One (Department Q, #2)",
        "Flaskepost fra P (Afdeling Q, #3)|Jussi Adler-Olsen|2009|dan": "A Conspiracy of Faith (Department Q, #3)",
        "Der Knoten|Al Ames|1990|ger|The Knot": "The Knot",
        "The Rope|Al Ames|1991|eng": "The Rope",
        "The Noose|Al Ames|1992|eng": "The Noose",
    }
    works = tidied(from_goodreads(*rows))
    assert [book.title for book in works] == list(rows.values())
    assert (works[0].other_titles, works[4].series) == (("Flaggermusmannen (Harry Hole, #1)",), "Department Q")
    assert tidied(works) == works
    own = catalogue_of(*rows).books
    assert [(book.title, book.series) for book in tidied(own)] == [(book.title, book.series) for book in own]
    assert tidied(own)[0].other_titles == ("The Bat",)


def test_a_work_takes_the_series_that_the_sample_gives_it():
    [book] = tidied(from_goodreads("A Study in Scarlet|Arthur Conan Doyle|1887"))
    assert (book.series, book.series_no) == ("Sherlock Holmes", 1)


@pytest.mark.parametrize("offered", ["yes", "no"])
@pytest.mark.parametrize("english", ["", 'bat,"The Bat (Harry Hole, #1)",Jo Nesbø,1997,eng,yes\n'])
def test_an_import_rates_a_translated_work_and_no_edition_is_offered_again(load, connect, english, offered):
    load(
        books="id,title,author,year,language,offered\n"
        f'flagger,"Flaggermusmannen (Harry Hole, #1)",Jo Nesbø,1997,nor,{offered}\n{english}'
        'roach,"Cockroaches (Harry Hole, #2)",Jo Nesbø,1998,eng,yes\n'
    )
    api = connect()
    api.ok("POST", "/readers/ann/imports", data=EXPORT.read_bytes())
    assert list(api.ratings("ann").values()) == [5]
    assert api.ids("/readers/ann/recommendations") == ["roach"]
    assert api.ids("/books?sort=year&offered=any") == ["bat" if english else "flagger", "roach"]


def test_a_stored_book_keeps_its_ratings_when_a_load_gives_it_its_english_title(load, connect):
    row = '1,"Flaggermusmannen (Harry Hole, #1)",Jo Nesbø,1997'
    load(books=f"id,title,author,year\n{row}", ratings="reader,book,rating\nann,1,5")
    load(books=f"id,title,author,year,goodreads_book_id\n{row},77")
    [book] = connect().get("/books?sort=title")["items"]
    assert (book["id"], book["title"], book["ratings"]) == ("1", "The Bat (Harry Hole, #1)", 1)
