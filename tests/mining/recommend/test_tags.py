"""The vocabulary, and the tags that shelves and catalogues' cells give."""

import pandas as pd
import pytest

from lockedroom.errors import InvalidError
from mining.recommend.book import Book
from mining.recommend.cells import MAX_DESCRIPTION_LENGTH, book_of
from mining.recommend.frames import read_frames
from mining.recommend.shelf_shares import is_telling_shelf
from mining.recommend.shelves import tagged
from mining.recommend.tags import VOCABULARY, kind_of, tag_name, with_implied

CRIME = {"to-read": 50_000, "mystery": 1000, "fiction": 1000, "crime": 1000}


def tags(shelves, **fields):
    return set(tagged([Book("1", "A Novel", **fields)], [shelves])[0].tags)


def book(**cells):
    return book_of({"id": "1", "title": "The Bat", **cells})


def in_frame(**columns):
    frame = pd.DataFrame(columns).assign(
        id=lambda frame: frame.index, title=lambda frame: frame.index.map("T{}".format)
    )
    return read_frames(pd.DataFrame({"reader": ["ann"], "book": [0]}), frame)[0].books


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Cozy Mysteries", "cosy"),
        ("legal-thriller", "legal"),
        ("SCANDINAVIAN", "Nordic noir"),
        ("Scandinavia", "Scandinavia"),
        ("thriller_spy", "spy"),
        ("espionage", "spy"),
        ("hardboiled", "hard-boiled"),
        ("set in Italy", "Italy"),
        ("WW2", "Second World War"),
        ("classic mystery", "whodunit"),
        ("true crime", "true crime"),
        (" Staff  Pick", "staff pick"),
    ],
)
def test_a_tag_is_found_under_its_other_names(text, name):
    assert tag_name(text) == name


def test_every_tag_means_itself_and_implies_only_tags_of_its_kind():
    for tag, kind in VOCABULARY.items():
        assert tag_name(tag.upper()) == tag
        assert {VOCABULARY[each] for each in with_implied([tag])} == {kind}


def test_a_count_is_a_whim_for_a_best_seller_and_real_for_a_rare_book():
    assert tags(CRIME | {"cozy-mystery": 4}) == set()
    assert "cosy" in tags({"mystery": 30, "fiction": 20, "crime": 10, "cozy-mystery": 4})


def test_the_shelves_that_are_not_telling_change_nothing():
    shelves = CRIME | {"owned": 9000, "espionage": 300, "london": 40}
    telling = {name: count for name, count in shelves.items() if is_telling_shelf(name)}
    assert len(telling) == 5
    assert tags(shelves) == tags(telling) == {"spy", "London", "England", "Britain"}


def test_an_authors_country_is_not_the_setting():
    assert tags(CRIME | {"botswana": 500, "british": 200, "scotland": 40}) == {"Africa"}


def test_a_period_is_when_the_story_is_set():
    assert "between the wars" in tags(CRIME, year=1934)
    written_then = CRIME | {"historical-fiction": 2000, "1930s": 100, "medieval": 200}
    assert tags(written_then, year=1934) == {"historical", "medieval"}


def test_noir_is_not_hard_boiled_in_scandinavia():
    assert tags(CRIME | {"noir": 100}) == {"hard-boiled"}
    assert tags(CRIME | {"noir": 100, "nordic-noir": 300}) == {"Nordic noir"}


def test_a_book_that_is_not_offered_gets_no_kind_of_crime():
    shelves = {"fiction": 900, "historical-fiction": 900, "military": 400, "psychological": 200, "france": 90}
    assert tags(shelves, offered=False) == {"historical", "France"}


def test_a_series_lends_what_most_of_its_books_have():
    books = [Book(str(n), f"Book {n}", series="Reel") for n in range(4)]
    shelves = [CRIME | {"forensics": 90, "paris": 90}, CRIME | {"forensics": 90}, CRIME | {"forensics": 90}, CRIME]
    assert [each.tags for each in tagged(books, shelves)] == [("forensic", "Paris", "France"), *[("forensic",)] * 3]


@pytest.mark.parametrize(
    "cell",
    [
        "Cozy; Staff pick; to-read; Venice",
        "cozy-mystery|staff pick|read-in-2016|venice|cosy",
        "['Cozy', 'Staff pick', 'Kindle', 'Venice']",
        ["Cozy", "Staff pick", "favorites", "", "Venice"],
    ],
)
def test_a_plain_list_keeps_the_users_own_tags(cell):
    found = book(tags=cell).tags
    assert found == in_frame(tags=[cell])[0].tags == ("cosy", "staff pick", "venice", "Italy")
    assert list(map(kind_of, found)) == ["genre", "theme", "place", "place"]


@pytest.mark.parametrize("cell", ["mystery:0.8|spy:0.5|fantasy:0.1", '{"mystery": 80, "spy": 50, "dan-brown": 70}'])
def test_weighted_shelves_give_only_the_vocabularys_tags(cell):
    assert in_frame(shelves=[cell])[0].tags == ("spy",)


@pytest.mark.parametrize(
    ("genre", "implied"),
    [("Cozy Mystery", ("cosy",)), ("FICTION / Thrillers / Legal", ("legal", "thriller")), ("Gardening", ())],
)
def test_a_book_without_tags_gets_those_of_its_genre(genre, implied):
    assert in_frame(genre=[genre])[0].tags == implied


def test_offered_is_read_as_people_type_it():
    typed = ["Yes", " NO", "true", "False", "1", "0", "", None]
    assert [each.offered for each in in_frame(offered=typed)] == [True, False] * 3 + [True, True]
    assert [each.offered for each in in_frame(offered=[True, False, None])] == [True, False, True]
    assert [each.offered for each in in_frame(offered=[1.0, 0.0, None])] == [True, False, True]
    assert book(offered=False).offered is False
    with pytest.raises(InvalidError, match=r"Row 1: .*soon"):
        in_frame(offered=["yes", "soon"])


def test_unrelated_columns_neither_hide_a_book_nor_link_it():
    (found,) = in_frame(available=["no"], in_stock=[0], image_url=["https://example.org/1.png"])
    assert (found.offered, found.url) == (True, None)


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,x", "//example.org", "https://", "a.org/b"])
def test_only_a_web_address_becomes_a_link(url):
    assert [each.url for each in in_frame(url=[url, "HTTPS://example.org/a"])] == [None, "HTTPS://example.org/a"]
    with pytest.raises(InvalidError, match="http or https"):
        book(url=url)


def test_a_description_keeps_its_paragraphs_up_to_its_limit():
    assert book(description=" One  line.\r\n\r\n" + "x" * 5000).description == "One line.\n" + "x" * 5000
    with pytest.raises(InvalidError, match="10,000"):
        book(description="x" * (MAX_DESCRIPTION_LENGTH + 1))


def test_an_original_title_is_kept_if_it_differs():
    assert book(original_title="Flaggermusmannen").other_titles == ("Flaggermusmannen",)
    assert book(title="The Bat (Harry Hole, #1)", original_title="The bat").other_titles == ()
