"""An edit changes the indexes in memory, and must leave them as a fresh start would."""

import random
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest

from mining.recommend.answers import Options
from mining.recommend.catalogue import Catalogue
from mining.recommend.fitting import fit_model
from mining.recommend.pipeline import Pipeline
from mining.recommend.ratings import Ratings
from service.books import limits
from service.books.directory import AuthorDirectory, SeriesDirectory
from service.books.guide import BookGuide, Filters
from service.books.sample import sample_books
from service.store import books, revisions
from tests.mining.recommend.many_books import misspelt, recombined

SORTS = ("rating", "popular", "title", "author", "year", "newest")


def answers(pipeline, guide, asked):
    found = [guide.search("", Filters(), sort).tolist() for sort in SORTS]
    for book in asked:
        author = "".join(book.authors[:1]) or "no one"
        for text in (book.title, f"{book.title[:3]}x{book.title[3:]}", book.isbn or book.title[:9]):
            found += [pipeline.titles.find(text), guide.search(text, Filters(), None).tolist()]
        found += [guide.search("", Filters(name), None).tolist() for name in (author, author.split()[-1], author[:4])]
        series, directories = book.series or "none", (AuthorDirectory(guide), SeriesDirectory(guide))
        found += [guide.search("", Filters(series=name), None).tolist() for name in (series, series.split()[-1])]
        for each, name in product(directories, (author, series, series[:-2] + series[-1])):
            found.append(sorted(map(str, map(each.listed, each.search(name, "any")))))
        foreign = f"Anderer Titel ({book.series}, #{book.series_no})"
        found.append(pipeline.titles.find_translated(foreign, book.authors, book.year, only_foreign=False))
        found.append(pipeline.recommend([], [], Options(exclude_author=[author[:-1]], limit=1000)))
        for mode in ("mixed", "discover", "continue"):
            found.append(pipeline.recommend([(book.title, 5)], [], Options(mode=mode)))
    return found


def test_an_edited_catalogue_answers_as_a_new_one(monkeypatch):
    monkeypatch.setattr("mining.recommend.authors._MAX_BOOKS_PER_AUTHOR", 6)  # so that edits cross it
    draw, held = random.Random(5), recombined(sample_books()[:40], 90, seed=4)
    reader, book = np.nonzero(np.random.default_rng(5).random((60, len(held))) < 0.2)
    model = fit_model(Ratings(reader, book, (book * reader % 3 + 3).astype(np.float32)), Catalogue(held))
    pipeline = Pipeline(Catalogue(held), model)
    guide = BookGuide(pipeline)
    guide.prepare()
    first = pipeline, guide, held[:5]
    as_it_was = answers(*first)
    for _ in range(15):
        changes = {}
        for position in [*draw.sample(range(len(held)), 2), len(held)][: draw.randint(1, 3)]:
            one, other = draw.sample(held, 2)
            changes[position] = replace(
                one,
                id=held[position].id if position < len(held) else f"new{position}",
                title=draw.choice([one.title, misspelt(one.title, 2, draw), f"Box ({one.series}, #1-2)"]),
                authors=draw.choice([one.authors, (*other.authors, *one.authors), (), (f"Ann {other.title}",)]),
                series_no=draw.choice([one.series_no, other.series_no]),
                isbn=draw.choice([None, None, "9780306406157"]),
            )
        asked = [*changes.values(), *(held[at] for at in changes if at < len(held))]
        held = list((dict(enumerate(held)) | changes).values())
        pipeline = pipeline.edited(changes, pipeline.model)
        guide = guide.edited(pipeline, changes)
        fresh = Pipeline(Catalogue(held), model.extended(len(held)))
        assert answers(pipeline, guide, asked) == answers(fresh, BookGuide(fresh), asked)
    assert answers(*first) == as_it_was


def test_another_process_sees_edits_and_refits_without_reading_the_catalogue(api, connect, monkeypatch):
    other = connect()
    api.ok("PUT", "/books/3", json={"title": "The Glass Key", "subgenre": "noir"})
    api.ok("PUT", "/books/new", json={"title": "Red Harvest"})
    api.context.library.refit()
    api.ok("PUT", "/books/new", json={"title": "The Thin Man"})
    monkeypatch.delattr(books, "catalogue")
    for each in (api, other):
        found = [each.ids(f"/books?q={text}") for text in ("Glas+Key", "thin", "Maltese+Falcon", "Red+Harvest")]
        assert found == [["3"], ["new"], [], []]
    assert other.ids("/books?subgenre=noir") == ["3"]
    api.ok("PUT", "/books/3", json={"title": "The Glass Key"})
    assert other.send("GET", "/books?subgenre=noir").json["code"] == "unknown_subgenre"


def test_a_process_that_missed_many_edits_or_a_load_reads_the_catalogue_again(api, load, monkeypatch):
    monkeypatch.setattr(revisions, "_KEPT_EDITS", 2)
    for id in "xyz":
        api.ok("PUT", f"/books/{id}", json={"title": f"Quill {id}"})
    assert api.ids("/books?q=quill") == ["x", "y", "z"]
    load(books="id,title\nw,Quill w\n")
    api.ok("PUT", "/books/v", json={"title": "Quill v"})
    assert api.ids("/books?q=quill&sort=title") == ["v", "w", "x", "y", "z"]


EXPORT = "Title,Author,My Rating,Exclusive Shelf\n" + "".join(f"Title {n},An Author,5,read\n" for n in range(200))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        *(
            ("/recommendations", {"json": {field: [f"Name {n}" for n in range(200)]}})
            for field in ("liked", "exclude", "among", "exclude_author")
        ),
        ("/ratings", {"json": {"ratings": [{"reader": "ann", "book": "Roseanna" + "!" * n} for n in range(200)]}}),
        ("/readers/ann/imports", {"data": EXPORT}),
    ],
)
def test_a_request_whose_names_take_too_long_is_refused(api, monkeypatch, path, body):
    assert api.send("POST", path, **body).status_code == 200
    monkeypatch.setattr(limits, "thread_time", count(step=0.1).__next__)
    refusal = api.send("POST", path, **body)
    assert (refusal.status_code, refusal.json["code"]) == (413, "too_large")
    assert "5 s" in refusal.json["detail"]  # the limit on time, and not one on size
