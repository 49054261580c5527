"""The routes of the catalogue: /books."""

from typing import Any

from flask import Response
from pydantic import Field, model_validator

from mining.recommend.answers import MAX_LIMIT, Mode, Options, Text, Year
from service.api.book_models import BookPath, RecommendationList, WithProvenance
from service.api.openapi import returns
from service.api.paging import Cursor, Paged, page
from service.api.routing import blueprint, checked, context, json_response
from service.books import recommendations
from service.books.guide import Entry, Filters, Offered, Sort
from service.books.library import Provenance

routes = blueprint("Books", "The catalogue.")


class OfferedSearch(Paged):
    """The query of a list that holds only what is offered, unless it is asked for more."""

    offered: Offered = Field("true", description="`false` lists what is never offered, and `any` lists all.")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_the_default(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Take a form's empty field as not given."""
        optional = ("offered", "sort", "year_from", "year_to")
        return {name: value for name, value in values.items() if value != "" or name not in optional}


class BookSearch(OfferedSearch):
    q: str = Field("", max_length=500, description="Words of a title, a series or an author; or an ISBN or an id.")
    author: str = Field("", max_length=500, description="A full name, a part of one or an author's id.")
    series: str = Field("", max_length=500, description="A series' name, a part of one or its id.")
    tag: list[Text] = Field(default_factory=list, description="Only books with all of these tags.")
    year_from: Year | None = Field(None, description="Only books of this year or later.")
    year_to: Year | None = Field(None, description="Only books of this year or earlier.")
    subgenre: list[Text] = Field(default_factory=list, description="Only books in one of these sub-genres.")
    sort: Sort | None = Field(
        None, description="`rating` ranks as a printed guide does, and is the default unless `q` is given."
    )


class BookList(WithProvenance):
    items: list[Entry]
    total: int = Field(description="The number of books on all pages.")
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
    author, series = query.author.strip(), query.series.strip()
    filters = Filters(author, series, query.tag, query.subgenre, query.year_from, query.year_to, query.offered)
    found = snapshot.guide.search(query.q.strip(), filters, query.sort).data
    listed = page(found, query.cursor, query.limit, snapshot.guide.entry)
    return json_response({**listed, "total": len(found), **snapshot.provenance})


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
