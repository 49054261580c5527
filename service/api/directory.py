"""The routes by which the catalogue is browsed: /tags, /authors and /series."""

from flask import Response
from pydantic import BaseModel, Field

from mining.recommend.answers import Text
from mining.recommend.tags import TagKind, kind_of
from service.api.book_models import WithProvenance
from service.api.books import OfferedSearch
from service.api.openapi import returns
from service.api.paging import Paged, page, page_of_all
from service.api.routing import Input, blueprint, checked, context, json_response
from service.books.directory import AuthorDirectory, Named, SeriesBooks, SeriesDirectory
from service.books.guide import Entry, Filters
from service.books.library import Provenance

routes = blueprint("Guide", "The catalogue's tags, authors and series.")


class TagSearch(Paged):
    tag: list[Text] = Field(default_factory=list, description="Count only among the books with all of these tags.")


class TagCount(BaseModel):
    name: str
    kind: TagKind
    books: int = Field(description="The number of offered works that have it.")


class TagList(BaseModel):
    items: list[TagCount]
    next: str | None


class NameSearch(OfferedSearch):
    q: str = Field("", max_length=500, description="The beginnings of words in the name of an author or a series.")


class NamePath(Input):
    id: str = Field(description="The id, such as `agatha-christie` or `harry-hole`, or the name as a book shows it.")


class ListedAuthor(Named):
    """An author, with the number of their works and of the ratings of those."""

    books: int
    ratings: int


class ListedSeries(ListedAuthor):
    """A series, with the number of its works and of the ratings of those."""

    authors: list[str]


class AuthorList(WithProvenance):
    items: list[ListedAuthor]
    next: str | None


class SeriesList(WithProvenance):
    items: list[ListedSeries]
    next: str | None


class AuthorDetails(Named, Provenance):
    """An author's series, and all their works by year."""

    series: list[SeriesBooks]
    books: list[Entry]


class SeriesDetails(SeriesBooks, Provenance):
    """A series with its authors, and its works in reading order."""

    authors: list[str]


@routes.get("/tags", responses=returns(TagList))
@checked
def list_tags(query: TagSearch) -> Response:
    """The tags, the commonest first
    The list comes whole unless a limit is given.
    """
    guide = context().library.current().guide
    counts = guide.catalogue.tags.counts(guide.ranked(guide.passing(Filters(tag=query.tag))))
    tags = sorted(counts, key=lambda tag: (-counts[tag], tag))
    return json_response(
        page_of_all(tags, query, lambda tag: {"name": tag, "kind": kind_of(tag), "books": counts[tag]})
    )


@routes.get("/authors", responses=returns(AuthorList))
@checked
def list_authors(query: NameSearch) -> Response:
    """Search the authors, the most read first"""
    return _listed(AuthorDirectory, query)


@routes.get("/authors/<path:id>", responses=returns(AuthorDetails))
@checked
def get_author(path: NamePath) -> Response:
    """One author, with their series and books in order"""
    return _opened(AuthorDirectory, path)


@routes.get("/series", responses=returns(SeriesList))
@checked
def list_series(query: NameSearch) -> Response:
    """Search the series, the most read first"""
    return _listed(SeriesDirectory, query)


@routes.get("/series/<path:id>", responses=returns(SeriesDetails))
@checked
def get_series(path: NamePath) -> Response:
    """One series, with its books in reading order"""
    return _opened(SeriesDirectory, path)


def _listed(kind: type[AuthorDirectory | SeriesDirectory], query: NameSearch) -> Response:
    snapshot = context().library.current()
    directory = kind(snapshot.guide)
    rows = directory.search(query.q.strip(), query.offered)
    shown = page(range(len(rows)), query.cursor, query.limit, lambda at: directory.listed(rows[at]))
    return json_response({**shown, **snapshot.provenance})


def _opened(kind: type[AuthorDirectory | SeriesDirectory], path: NamePath) -> Response:
    snapshot = context().library.current()
    return json_response({**kind(snapshot.guide).opened(path.id), **snapshot.provenance})
