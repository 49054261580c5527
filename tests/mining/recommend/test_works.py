import numpy as np
import pytest

from mining.recommend import names
from mining.recommend.catalogue import Catalogue
from mining.recommend.cells import book_of
from mining.recommend.titles import TitleIndex


def catalogue_of(*rows):
    """Each row is `title|authors|year|language|original_title|offered`, or the beginning of that."""
    fields = ("title", "authors", "year", "language", "original_title", "offered")
    return Catalogue(
        [book_of({"id": id, **dict(zip(fields, row.split("|"), strict=False))}) for id, row in enumerate(rows)]
    )


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("The Bat (Harry Hole, #1)|Jo Nesbo", "Flaggermusmannen (Harry Hole, #1)|Jo Nesbø", True),
        ("The Bat (Harry Hole, #1)|Jo Nesbø|2012|eng", "Flaggermusmannen (Harry Hole, #1)|Jo Nesbø|1997|nor", True),
        ("Cockroaches (Harry Hole, #2)|Jo Nesbø|1998", "Kakerlakkene (Harry Hole, #2)|Jo Nesbø|1998", True),
        ("The Absent One (Department Q, #2)|J. Adler-Olsen", "Fasandræberne (Afdeling Q, #2)|J. Adler-Olsen", True),
        ("The Son|Jo Nesbø|2014|eng|Sønnen", "Sønnen|Jo Nesbø|2014|nor", True),
        ("The Son|Jo Nesbø|2014|eng|Sønnen", "Der Sohn|Jo Nesbø|2014|ger|Sønnen", True),
        (
            "Afraid of the Dark|Sidney Sheldon|2004|eng|The Sands of Time",
            "The Sands of Time|Sidney Sheldon|1988",
            False,
        ),
        ("Dumb Witness (Poirot, #17)|A. Christie|1937", "Death on the Nile (Poirot, #17)|A. Christie|1937", False),
        ("Ölümle Randevu (Poirot, #17)|A. Christie|1938", "Death on the Nile (Poirot, #17)|A. Christie|1937", False),
        ("Sharpe's Eagle (Sharpe, #1)|B. Cornwell", "Sharpe's Tiger (Sharpe, #1)|B. Cornwell", False),
        ("A Study in Scarlet (Holmes, #1)|A. C. Doyle", "Das Seidenhaus (Holmes, #1)|Anthony Horowitz", False),
    ],
)
def test_editions_and_translations_are_one_work(one, other, same):
    first, second = catalogue_of(one, other).features.work
    assert (first == second) == same


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Faceless Killers (Kurt Wallander, #1)|H. Mankell", "Firewall (Wallander, #8)|H. Mankell", True),
        ("Knots (Inspector Rebus, #1)|Ian Rankin", "Hide and Seek (John Rebus, #2)|Ian Rankin", True),
        ("Styles (Hercule Poirot, #1)|A. Christie", "Poirot Investiga (Hércules Poirot, #3)|A. Christie", True),
        ("The Absent One (Department Q, #2)|J. Olsen", "Flaskepost fra P (Afdeling Q, #3)|J. Olsen", True),
        ("The Girl (Millennium, #1)|Stieg Larsson", "The Web (Millennium, #4)|David Lagercrantz", True),
        ("Private (Private, #1)|James Patterson", "Invitation Only (Private, #1)|Kate Brian", False),
        ("Deal Breaker (Myron Bolitar, #1)|H. Coben|1995", "Seconds Away (Mickey Bolitar, #2)|H. Coben|2012", False),
        ("Lost Light (Harry Bosch, #9)|M. Connelly", "Blood Work (Harry Bosch Universe, #8)|M. Connelly", False),
        ("Sharpe's Eagle (Sharpe, #1)|B. Cornwell|1981", "Sharpe's Tiger (Richard Sharpe, #1)|B. Cornwell|1997", False),
    ],
)
def test_a_series_may_have_several_names_and_a_name_several_series(one, other, same):
    both = catalogue_of(one, other)
    for catalogue in both, catalogue_of(one).edited({1: both.books[1]}):
        first, second = catalogue.features.series
        assert (first == second) == same
        assert catalogue.series.named(catalogue.series.id_of(second)) == [second]
        assert second in catalogue.series.named(both.books[1].series)


def test_an_author_or_a_series_is_named_despite_a_typo():
    catalogue = catalogue_of("The Snowman (Harry Hole, #7)|Jo Nesbø", "Curtain (Hercule Poirot, #39)|Agatha Christie")
    series, authors = catalogue.series, catalogue.authors
    for name in "Hercule Poirot", "poirot", "hercule-poirot", "Hercule Poriot", "The Hercule Poirot Mysteries":
        assert list(map(series.name_of, series.named_with_typo(name))) == ["Hercule Poirot"]
    assert series.named_with_typo("Harry Bosch") == []
    assert [(authors.name_of(n), authors.id_of(n)) for n in authors.named_with_typo("Jo Nesbu")] == [
        ("Jo Nesbø", "jo-nesbo")
    ]


def test_a_title_means_the_offered_book_unless_the_author_says_otherwise():
    catalogue = catalogue_of(
        "Nemesis|Philip Roth|2010|||no", "Nemesis|Jo Nesbø|2002||Sorgenfri", "Undone|Karin Slaughter|2009||Nemesis"
    )
    titles = TitleIndex(catalogue, np.array([9, 1, 5]))
    asked = "Nemesis", "Nemessis", "Sorgenfri", "Nemesis by Roth", "Nemesis by Slaughter"
    assert [titles.find(text).position for text in asked] == [1, 1, 1, 0, 2]
    assert titles.find_record("Nemesis", ["Philip Roth"]).position == 0


def test_box_sets_are_told_from_single_books():
    sets = [
        "The Complete Sherlock Holmes",
        "Sherlock Holmes: The Complete Novels and Stories, Volume I",
        "Miss Marple: The Complete Short Stories",
        "Cold Fire / Hideaway / The Key to Midnight",
        "The Time Machine/The Invisible Man",
        "The Berlin Noir Trilogy",
        "Three Complete Novels",
        "Inspector Morse Boxset",
        "Kim Stone: Books 1-3",
        "The Assassin's Blade (Throne of Glass, #0.1-0.5)",
    ]
    singles = [
        "The Complete Steel",
        "An Incomplete Revenge",
        "The Bone Collector",
        "The Black Box",
        "The Adventures of Sherlock Holmes",
        "11/22/63",
        "The big sleep / Raymond Chandler.",
        "La chica del tren / The Girl on the Train",
        "The Blackhouse (Lewis Trilogy, #1)",
        "The Blackhouse: Book One of the Lewis Trilogy",
        "Murder on the Omnibus",
    ]
    books = catalogue_of(*(f"{title}|Raymond Chandler" for title in sets + singles)).books
    assert [book.title for book in books if book.is_omnibus] == sets


@pytest.mark.parametrize(
    "cell",
    [
        "Maj Sjöwall, Per Wahlöö, Lois Roth (Translator)",
        "Maj Sjöwall (Author), Lois Roth (translator, Introduction), Per Wahlöö (Goodreads Author)",
        "Sjöwall, Maj; Wahlöö, Per; Roth, Lois [Editor/Translator]",
        "Sjöwall, Maj, author.; Wahlöö, Per, author.; Roth, Lois, translator.",
        "Maj Sjöwall and Per Wahlöö, translated from the Swedish by Lois Roth and Joan Tate",
        "Maj Sjöwall & Per Wahlöö (Translated by Lois Roth)",
        "['Maj Sjöwall', 'Per Wahlöö', 'Tom Weiner (Narrator)']",
        ["Maj Sjöwall", "Per Wahlöö", "Lois Roth (Translator)"],
    ],
)
def test_whoever_has_another_role_is_not_an_author(cell):
    assert book_of({"id": 1, "title": "Roseanna", "authors": cell}).authors == ("Maj Sjöwall", "Per Wahlöö")


def test_an_anthology_keeps_its_editor_and_a_name_is_no_role():
    assert names.split_authors("Otto Penzler (Editor), Tom Weiner (Narrator)") == ("Otto Penzler",)
    assert names.split_authors("McBain, Ed.") == ("Ed. McBain",)
    assert names.split_authors("Reader, Ann; Piers Paul Read") == ("Ann Reader", "Piers Paul Read")
