"""The routes that change the catalogue.

They join the blueprint of `books`, since flask-openapi documents a path from one blueprint only.
"""

from typing import Any

from flask import Response
from pydantic import Field, model_validator

from lockedroom.errors import InvalidError, quoted
from mining.recommend import names
from mining.recommend.answers import Text
from mining.recommend.book import BookFields
from mining.recommend.cells import book_of
from service.api.book_models import Name
from service.api.books import BookDetails, routes
from service.api.openapi import returns
from service.api.routing import Input, checked, context, json_response, needs_scope
from service.books import rating


class NewBook(Input):
    id: str | None = Field(None, description="If given, the same as in the path.")
    title: Text = Field(examples=["The Hollow Man"])
    authors: list[Text] = Field(default_factory=list, max_length=50, examples=[["John Dickson Carr"]])
    year: int | None = Field(None, gt=-10_000, lt=10_000, strict=True)
    series: Text | None = Field(None, description="By default, the series that the title names.")
    series_no: float | None = Field(None, ge=0, le=100_000, strict=True)
    subgenre: Text | None = Field(None, description="By default, that of the author's books in the sample.")
    language: Text | None = None
    isbn: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_figures(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Drop the members that are derived, so that what GET returned can be edited and sent back."""
        derived = BookDetails.__annotations__.keys() - BookFields.__annotations__.keys()
        return {name: value for name, value in values.items() if name not in derived}


class NewBookPath(Input):
    id: Name = Field(description="The book's id.")


@routes.put("/books/<path:id>", responses=returns(BookFields, statuses=(200, 201)))
@needs_scope("admin")
@checked
def put_book(path: NewBookPath, body: NewBook) -> Response:
    """Add a book, or rewrite one
    Its ratings stay with it. A new book can be recommended at once, through its author, series and sub-genre.
    """
    if body.id not in (None, path.id):
        raise InvalidError(f"id: {quoted(body.id)} is not the id in the path. Leave it out.", code="invalid_field")
    if body.isbn and not names.isbn13(body.isbn):
        raise InvalidError(f"isbn: {quoted(body.isbn)} is not a valid ISBN. Check its digits.", code="invalid_field")
    book, is_new = rating.put_book(context().library, book_of({**body.model_dump(), "id": path.id}))
    return json_response(book.fields(), 201 if is_new else 200)
