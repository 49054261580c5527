"""The routes of the catalogue: /books."""

from typing import Any

from flask import Response
from pydantic import Field, model_validator

from mining.recommend.answers import MAX_LIMIT, Mode, Options, Text
from service.api.book_models import BookPath, RecommendationList, WithProvenance
from service.api.openapi import returns
from service.api.paging import Cursor, Paged, page
from service.api.routing import blueprint, checked, context, json_response
from service.books import recommendations
from service.books.guide import Entry, Sort
from service.books.library import Provenance

routes = blueprint("Books", "The catalogue.")


class BookSearch(Paged):
    q: str = Field("", max_length=500, description="Words of a title, a series or an author; or an ISBN or an id.")
    author: str = Field("", max_length=500, description="A full name or a part of one.")
    subgenre: list[Text] = Field(default_factory=list, description="Only books in one of these sub-genres.")
    sort: Sort | None = Field(
        None, description="`rating` ranks as a printed guide does, and is the default unless `q` is given."
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_sort_is_the_default(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {**values, "sort": values.get("sort") or None}


class BookList(WithProvenance):
    items: list[Entry]
    next: str | None


class BookDetails(Entry, Provenance):
    """A book with its figures, and the ratings that those rest on."""


class SimilarOptions(Options):
    mode: Mode = Field("ranked", description=Options.model_fields["mode"].description)
    cursor: Cursor = ""


class SimilarList(RecommendationList):
    next: str | None


@routes.get("/books", responses=returns(BookList))
@checked
def list_books(query: BookSearch) -> Response:
    """Search and rank the catalogue"""
    snapshot = context().library.current()
    found = snapshot.guide.search(query.q.strip(), query.author.strip(), query.subgenre, query.sort).data
    return json_response({**page(found, query.cursor, query.limit, snapshot.guide.entry), **snapshot.provenance})


@routes.get("/books/<path:id>", responses=returns(BookDetails))
@checked
def get_book(path: BookPath) -> Response:
    """One book, with its figures"""
    snapshot = context().library.current()
    return json_response({**snapshot.guide.entry(snapshot.position(path.id)), **snapshot.provenance})


@routes.get("/books/<path:id>/similar", responses=returns(SimilarList))
@checked
def similar_books(path: BookPath, query: SimilarOptions) -> Response:
    """What the readers of this book liked"""
    through_next = min(int(query.cursor or 0) + query.limit + 1, MAX_LIMIT)
    advice = recommendations.like_book(context().library, path.id, query.model_copy(update={"limit": through_next}))
    return json_response({**advice, **page(advice["items"], query.cursor, query.limit)})
