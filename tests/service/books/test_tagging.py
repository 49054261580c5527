"""Tags and sub-genres of a catalogue file, of the sample and of goodbooks' real shelves."""

import functools

import pandas as pd
import pytest

from mining.recommend.cells import book_of
from mining.recommend.frames import read_frames
from mining.recommend.shelf_shares import is_telling_shelf
from mining.recommend.shelves import tagged
from mining.recommend.tags import VOCABULARY, kind_of
from mining.tables import open_sheet
from service.books.catalogue_file import read_catalogue
from service.books.sample import sample_books
from service.books.subgenres import with_shelves


@functools.cache
def crime_with_shelves(folder):
    """goodbooks' crime novels, and each one's telling shelves."""
    crime = pd.read_csv(folder / "crime_books.csv.gz")
    names = pd.read_csv(folder / "goodbooks_tags.csv.gz", keep_default_na=False)
    counts = pd.read_csv(folder / "goodbooks_book_tags.csv.gz").merge(names[names.tag_name.map(is_telling_shelf)])
    shelves = {id: {} for id in crime.goodreads_book_id}
    for id, name, count in counts[["goodreads_book_id", "tag_name", "count"]].to_numpy().tolist():
        shelves.get(id, {})[name] = count
    cells = crime.rename(columns={"book_id": "id"})[["id", "title", "authors", "year"]]
    return [book_of(row) for row in cells.to_dict("records")], list(shelves.values())


def test_the_sample_is_tagged_in_the_vocabulary():
    for book in sample_books():
        assert set(book.tags) <= VOCABULARY.keys()
        assert "genre" in map(kind_of, book.tags)


def test_cells_that_a_catalogue_can_do_without_never_stop_its_load():
    many = ";".join(f"tag {number}" for number in range(400))
    text = f"title,description,url,tags,link,link\nA,{'x' * 20_000},/books/a,{many},1,2\n"
    (book,) = read_catalogue(open_sheet(text.encode()), {}, notes := [])
    assert (len(book.description), book.url, len(book.tags)) == (10_000, None, 50)
    assert len([note for note in notes if note.endswith(": 1.")]) == 3
    (book,) = read_catalogue(open_sheet(b"title,summary,summary\nA,b,c\n"), {}, [])
    assert book.description is None


def test_a_file_and_a_frame_give_the_same_tags(shared_data):
    frame = pd.read_csv(shared_data / "books" / "crime_books.csv.gz").head(200)
    loaded = read_catalogue(open_sheet(frame.to_csv(index=False).encode()), {}, [])
    fitted = read_frames(pd.DataFrame({"reader": ["ann"], "book": [9]}), frame)[0].books
    assert [book.tags for book in loaded] == [book.tags for book in fitted]
    assert {"thriller", "historical"} <= {tag for book in loaded for tag in book.tags} <= VOCABULARY.keys()


@pytest.mark.parametrize(
    ("kind", "precision", "recall"), [("genre", 0.85, 0.72), ("place", 0.87, 0.72), ("period", 0.82, 0.82)]
)
def test_real_shelves_agree_with_the_samples_labels(shared_data, kind, precision, recall):
    labelled = {book.work: book for book in sample_books()}
    both = [book for book in tagged(*crime_with_shelves(shared_data / "books")) if book.work in labelled]
    found, expected = (
        {(book.work, tag) for book in books for tag in book.tags if kind_of(tag) == kind}
        for books in (both, [labelled[book.work] for book in both])
    )
    assert len(both) > 200
    assert len(found & expected) / len(found) >= precision
    assert len(found & expected) / len(expected) >= recall


def test_well_known_novels_have_their_subgenres(shared_data):
    books = with_shelves(*crime_with_shelves(shared_data / "books"))
    subgenres = {book.title.partition(" (")[0].strip(): book.subgenre for book in books}
    expected = {
        "The Big Sleep": "private eye",
        "The Maltese Falcon": "private eye",
        "M is for Malice": "private eye",
        "Death on the Nile": "detective",
        "The Odessa File": "spy",
        "The Woman in Cabin 10": "psychological",
        "The Last Coyote": "police procedural",
        "The Runaway Jury": "thriller",
    }
    assert {title: subgenres[title] for title in expected} == expected
