import pytest

from mining.recommend import names
from mining.recommend.cells import book_of


@pytest.mark.parametrize(
    ("title", "series", "number", "omnibus"),
    [
        ("The Snowman (Harry Hole, #7)", "Harry Hole", 7, False),
        ("Red Sparrow (Red Sparrow Trilogy #1)", "Red Sparrow Trilogy", 1, False),
        ("The Drop (Harry Bosch, #17; Harry Bosch Universe, #21)", "Harry Bosch", 17, False),
        ("Second Son (Jack Reacher, #15.5)", "Jack Reacher", 15.5, False),
        ("Still Life (Gamache Book 1)", "Gamache", 1, False),
        ("Tears of the Giraffe (No. 1 Ladies' Detective Agency, #2)", "No. 1 Ladies' Detective Agency", 2, False),
        ("Blue Shoes (The No. 1 Ladies' Detective Agency #7)", "The No. 1 Ladies' Detective Agency", 7, False),
        ("The Millennium Trilogy (Millennium, #1-3)", "Millennium", None, True),
        ("Nancy Drew: #1-64", "Nancy Drew", None, True),
        ("The Firm (Penguin Readers, Level 5)", None, None, False),
        ("Private: #1 Suspect", None, None, False),
    ],
)
def test_the_series_is_read_from_the_title(title, series, number, omnibus):
    book = book_of({"id": 1, "title": title})
    assert (book.series, book.series_no, book.is_omnibus) == (series, number, omnibus)


@pytest.mark.parametrize(
    ("cell", "inverted", "people"),
    [
        ("Stieg Larsson, Reg Keeland", False, ("Stieg Larsson", "Reg Keeland")),
        ("Maj Sjöwall & Per Wahlöö", False, ("Maj Sjöwall", "Per Wahlöö")),
        ("Christie, Agatha", False, ("Agatha Christie",)),
        ("James, P. D.", False, ("P. D. James",)),
        ("Doyle, Arthur Conan; le Carré, John", True, ("Arthur Conan Doyle", "John le Carré")),
        ("Kurt Vonnegut, Jr.", False, ("Kurt Vonnegut Jr.",)),
        ("Hergé, Michael Turner", False, ("Hergé", "Michael Turner")),
        ("['Mara Quill']", False, ("Mara Quill",)),
        ("""['Ivo Brandt', "Lena O'Hara", 'Quill, Mara']""", False, ("Ivo Brandt", "Lena O'Hara", "Mara Quill")),
        ("['Ivo Brandt' 'Lena Sorrel']", False, ("Ivo Brandt", "Lena Sorrel")),
        ('["Jo Nesb\\u00f8","Don Bartlett"]', False, ("Jo Nesbø", "Don Bartlett")),
        ("[Ivo Brandt, Lena Sorrel]", False, ("Ivo Brandt", "Lena Sorrel")),
        ("[]", False, ()),
        ("William F., Jr. Buckley", False, ("William F. Buckley Jr.",)),
        ("John, Ph.D. Gray", False, ("John Gray Ph.D.",)),
        ("Arthur Conan, Sir Doyle", False, ("Arthur Conan Doyle",)),
        ("Scott, Sir Walter", True, ("Sir Walter Scott",)),
        ("Agatha Christie, Sir Hugh Walpole", False, ("Agatha Christie", "Sir Hugh Walpole")),
        ("Robert Kapilow, Dr. Seuss", False, ("Robert Kapilow", "Dr. Seuss")),
        ("Peter  May", False, ("Peter May",)),
    ],
)
def test_authors_are_split_and_put_in_order(cell, inverted, people):
    assert names.split_authors(cell, inverted=inverted) == people


def test_accents_are_composed():
    assert book_of({"id": 1, "title": "Roseanna", "authors": "Maj Sjo\u0308wall"}).authors == ("Maj Sjöwall",)


@pytest.mark.parametrize("written", ["0306406152", "306406152", "978-0-306-40615-7", '="0306406152"', "[0306406152]"])
def test_every_spelling_of_an_isbn_is_one(written):
    assert names.isbn13(written) == "9780306406157"


@pytest.mark.parametrize("written", ["0306406153", "9780306406158", "9.78030640616e+12", "", "2666"])
def test_a_wrong_isbn_is_none(written):
    assert names.isbn13(written) is None
