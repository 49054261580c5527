"""The routes that change the catalogue.

They join the blueprint of `books`, since flask-openapi documents a path from one blueprint only.
"""

from dataclasses import replace
from typing import Annotated, Any

from flask import Response
from pydantic import Field, field_validator, model_validator

from lockedroom.errors import InvalidError, quoted
from mining.recommend import names
from mining.recommend.answers import Text
from mining.recommend.book import BookFields
from mining.recommend.cells import MAX_DESCRIPTION_LENGTH, book_of, is_web_address
from mining.recommend.tag_cells import MAX_TAG_LENGTH, MAX_TAGS
from service.api.book_models import BookPath, Name
from service.api.books import BookDetails, routes
from service.api.openapi import returns
from service.api.routing import Input, checked, context, json_response, needs_scope, no_content
from service.books import editing

_KEPT_IF_ABSENT = {"tags", "offered", "description", "url"}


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
    tags: list[Annotated[str, Field(min_length=1, max_length=MAX_TAG_LENGTH)]] = Field(
        default_factory=list, max_length=MAX_TAGS, description="The most telling first.", examples=[["locked room"]]
    )
    offered: bool = Field(True, strict=True, description="If false, it is only evidence of a reader's taste.")
    description: str | None = Field(None, max_length=MAX_DESCRIPTION_LENGTH)
    url: Text | None = Field(None, description="An http or https address.")

    @field_validator("url")
    @classmethod
    def _is_safe_as_a_link(cls, url: str | None) -> str | None:
        if url and not is_web_address(url):
            raise ValueError("Give an address that begins with http:// or https://")
        return url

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
    Its ratings stay with it. A new book can be recommended at once, through its author, series and tags.
    If `tags`, `offered`, `description` or `url` is left out, a stored book keeps its own.
    """
    if body.id not in (None, path.id):
        raise InvalidError(f"id: {quoted(body.id)} is not the id in the path. Leave it out.", code="invalid_field")
    if body.isbn and not names.isbn13(body.isbn):
        raise InvalidError(f"isbn: {quoted(body.isbn)} is not a valid ISBN. Check its digits.", code="invalid_field")
    book, absent = book_of({**body.model_dump(), "id": path.id}), _KEPT_IF_ABSENT - body.model_fields_set
    if not body.tags and "tags" not in absent:
        book = replace(book, tags=())  # not even its sub-genre's
    book, is_new = editing.put_book(context().library, book, absent, body.tags)
    return json_response(book.fields(), 201 if is_new else 200)


@routes.delete("/books/<path:id>", responses={204: None})
@needs_scope("admin")
@checked
def delete_book(path: BookPath) -> Response:
    """Delete a book that no one has rated
    It leaves every reader's shelves, and no later load brings it back. A rated book gives 409.
    """
    editing.delete_book(context().library, path.id)
    return no_content()
