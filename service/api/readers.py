"""The routes of readers and their stored ratings and shelves: /readers and /ratings."""

import io
import re
from typing import Any, Literal

from flask import Response, send_file
from pydantic import BaseModel, Field, field_validator

from lockedroom.text import Encoding
from mining.recommend.answers import BookReference
from service.access import keyring
from service.api.book_models import BookPath, Name, ReaderPath, Stars
from service.api.openapi import FILE, file_body, reference, returns
from service.api.paging import Paged, keyed_page, page
from service.api.routing import (
    Input,
    blueprint,
    checked,
    context,
    json_response,
    key,
    no_content,
    owner,
    uploaded_file,
)
from service.books import limits, rating, reader_export, reader_import, shelving
from service.datasets.anonymisation import forget_deleted_readers
from service.store.shelves import Shelf

routes = blueprint("Readers", "Stored ratings and shelves. A reader is made by their first rating or shelved book.")


class RatingPath(BookPath, ReaderPath):
    pass


class NewStars(Input):
    rating: Stars = None


class ReadersRating(Input):
    reader: Name
    book: BookReference
    rating: Stars = None


class ManyRatings(Input):
    ratings: list[ReadersRating] = Field(fail_fast=True)

    @field_validator("ratings", mode="before")
    @classmethod
    def _counted_first(cls, ratings: Any) -> Any:
        """Refuse too many ratings before each is checked, which would take long."""
        if isinstance(ratings, list):
            limits.check_rating_count(context().settings, len(ratings))
        return ratings


class ReaderQuery(Paged):
    name: Name | None = Field(None, description="Only the reader of this name, if there is one; a loaded one too.")


class RatingQuery(Paged):
    format: Literal["json", "csv"] = Field(
        "json", description="`csv` is a download of all ratings, shelves and remembered rows, in Goodreads' layout."
    )


class NewShelf(Input):
    shelf: Shelf = Field(
        description="`want` to read it, or `hidden` if not interested. A hidden book is never offered."
    )


class ShelfQuery(Paged):
    shelf: Shelf | None = Field(None, description="Only the books on this shelf.")


class ImportQuery(Input):
    encoding: Encoding | None = Field(
        None, description="The text's encoding, such as `cp1250`. By default it is detected."
    )


class Reader(BaseModel):
    name: str


class ReaderList(BaseModel):
    items: list[Reader]
    next: str | None


class RatingList(BaseModel):
    items: list[rating.Rating]
    next: str | None


class ShelvedList(BaseModel):
    items: list[shelving.Shelved]
    next: str | None


class StoredRatings(BaseModel):
    ratings: int
    readers: int


@routes.get("/readers", responses=returns(ReaderList))
@checked
def list_readers(query: ReaderQuery) -> Response:
    """Your readers, oldest first
    Those who came only with a loaded file are left out.
    """
    found = rating.list_readers(context().library, owner(), query.name, query.from_key, query.limit + 1)
    return json_response(keyed_page(found, query.limit, lambda reader: {"name": reader.name}))


_RATING_FORMATS = {"application/json": {"schema": reference(RatingList)}, "text/csv": {"schema": FILE}}


@routes.get("/readers/<name>/ratings", responses={200: {"content": _RATING_FORMATS}})
@checked
def list_ratings(path: ReaderPath, query: RatingQuery) -> Response:
    """A reader's ratings, or their whole shelf as a file"""
    if query.format == "csv":
        data = reader_export.export_csv(context().library, owner(), path.name)
        file_name = "-".join([*re.findall(r"\w+", path.name), "books.csv"])
        return send_file(io.BytesIO(data), "text/csv", as_attachment=True, download_name=file_name, conditional=False)
    return json_response(page(rating.ratings_of(context().library, owner(), path.name), query.cursor, query.limit))


@routes.put("/readers/<name>/ratings/<path:id>", responses=returns(rating.Rating))
@checked
def put_rating(path: RatingPath, body: NewStars) -> Response:
    """Rate a book
    It changes the reader's next recommendations at once, and takes the book off their want shelf.
    """
    return json_response(rating.rate(context().library, owner(), path.name, path.id, body.rating, _max_bytes()))


@routes.delete("/readers/<name>/ratings/<path:id>", responses={204: None})
@checked
def delete_rating(path: RatingPath) -> Response:
    """Take a rating back"""
    rating.unrate(context().library, owner(), path.name, path.id)
    return no_content()


@routes.get("/readers/<name>/shelves", responses=returns(ShelvedList))
@checked
def list_shelved(path: ReaderPath, query: ShelfQuery) -> Response:
    """The books that a reader wants to read, or is not interested in"""
    shelved = shelving.shelves_of(context().library, owner(), path.name, query.shelf)
    return json_response(page(shelved, query.cursor, query.limit))


@routes.put("/readers/<name>/shelves/<path:id>", responses=returns(shelving.Shelved))
@checked
def put_shelved(path: RatingPath, body: NewShelf) -> Response:
    """Put a book on a shelf
    It leaves the other shelf, and keeps any rating.
    """
    return json_response(shelving.shelve(context().library, owner(), path.name, path.id, body.shelf, _max_bytes()))


@routes.delete("/readers/<name>/shelves/<path:id>", responses={204: None})
@checked
def delete_shelved(path: RatingPath) -> Response:
    """Take a book off its shelf"""
    shelving.unshelve(context().library, owner(), path.name, path.id)
    return no_content()


@routes.post("/readers/<name>/imports", responses=returns(reader_import.ImportReport), request_body=file_body("file"))
@checked
def import_ratings(path: ReaderPath, query: ImportQuery) -> Response:
    """Import a Goodreads, StoryGraph, LibraryThing, BookWyrm or Openreads export
    Our own export is read too. Books that are to be read go on the want shelf. A book that is not in the catalogue
    is remembered, and counts once it arrives.
    """
    data = uploaded_file()
    return json_response(
        reader_import.import_export(context().library, owner(), path.name, data, query.encoding, _max_bytes())
    )


@routes.delete("/readers/<name>", responses={204: None})
@checked
def delete_reader(path: ReaderPath) -> Response:
    """Delete a reader with all their ratings and shelves
    No later load brings them back.
    """
    rating.forget_reader(context().library, owner(), path.name)
    forget_deleted_readers(context().settings, context().database, owner())
    return no_content()


@routes.post("/ratings", responses=returns(StoredRatings))
@checked
def post_ratings(body: ManyRatings) -> Response:
    """Store many ratings, all or none"""
    new = [rating.NewRating(each.reader, each.book, each.rating) for each in body.ratings]
    ratings, readers = rating.rate_many(context().library, owner(), new, _max_bytes())
    return json_response({"ratings": ratings, "readers": readers})


def _max_bytes() -> int | None:
    own = key()
    return None if own is None else keyring.limits_of(own, context().settings)["max_storage_bytes"]
