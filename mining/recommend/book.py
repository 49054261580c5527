"""A book's metadata, and the scale of ratings."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NotRequired, Self

from typing_extensions import TypedDict

from mining.recommend import names
from mining.recommend.languages import title_language
from mining.recommend.omnibuses import is_omnibus
from mining.recommend.retitled import other_english_titles

LOWEST_RATING = 1
HIGHEST_RATING = 5
LIKED_FROM = 4
MAX_TEXT_LENGTH = 2000


class BookFields(TypedDict):
    """A book as answers show it."""

    id: str
    title: str
    authors: list[str]
    year: int | None
    series: str | None
    series_no: int | float | None
    subgenre: str | None
    language: str | None
    isbn: str | None
    tags: list[str]
    offered: bool
    description: NotRequired[str]
    url: NotRequired[str]


@dataclass(frozen=True)
class Book:
    """A book's metadata. One novel may have several editions, which share a `work`."""

    id: str
    title: str
    authors: tuple[str, ...] = ()
    year: int | None = None
    series: str | None = None
    series_no: float | None = None
    subgenre: str | None = None
    language: str | None = None
    isbn: str | None = None
    goodreads_id: str | None = None
    tags: tuple[str, ...] = ()  # the most telling first
    offered: bool = True  # if not, it is only evidence of a reader's taste
    description: str | None = None
    url: str | None = None
    other_titles: tuple[str, ...] = ()  # such as its title in the original language

    @classmethod
    def from_json(cls, values: Iterable[Any]) -> Self:
        """Make a book from its fields in order, as JSON gives them back: with lists for tuples."""
        return cls(*(tuple(value) if isinstance(value, list) else value for value in values))  # type: ignore[arg-type]

    @cached_property
    def title_key(self) -> str:
        return names.title_key(self.title)

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        """Its `other_titles`, and any further English one that the novel is known to have had."""
        return *self.other_titles, *other_english_titles(self.surnames[0] if self.authors else "", self.title_key)

    @property
    def title_keys(self) -> set[str]:
        """The keys of all its titles."""
        return {self.title_key, *map(names.title_key, self.aliases)}

    @property
    def title_language(self) -> str | None:
        return title_language(self.title, self.language)

    @cached_property
    def work(self) -> str:
        """A key that the editions of one title share: the normalised title and first author."""
        author = f"{names.initial(self.authors[0])} {names.surname(self.authors[0])}" if self.authors else ""
        return f"{self.title_key}|{author}"

    @property
    def oeuvre(self) -> str:
        """A key that all books of one first author share. A book without an author shares it only by its title."""
        return self.work.rpartition("|")[2] or self.work

    @property
    def series_names(self) -> list[str]:
        """The name of its series, and the names that its titles give it."""
        if not self.series:
            return []
        places = map(names.series_place, (self.title, *self.other_titles))
        return [self.series, *(place.name for place in places if place)]

    @cached_property
    def surnames(self) -> tuple[str, ...]:
        return tuple(map(names.surname, self.authors))

    @cached_property
    def is_omnibus(self) -> bool:
        return is_omnibus(self.title, self.authors, self.series_no)

    def fields(self) -> BookFields:
        """The book as answers show it."""
        shown: BookFields = {
            "id": self.id,
            "title": self.title,
            "authors": list(self.authors),
            "year": self.year,
            "series": self.series,
            "series_no": plain_number(self.series_no),
            "subgenre": self.subgenre,
            "language": self.language,
            "isbn": self.isbn,
            "tags": list(self.tags),
            "offered": self.offered,
        }
        if self.description:
            shown["description"] = self.description
        if self.url:
            shown["url"] = self.url
        return shown


def plain_number(number: float | None) -> int | float | None:
    """Format a number for JSON: 4 rather than 4.0, and None for NaN."""
    if number is None or number != number:
        return None
    return int(number) if number == int(number) else number


def subgenre_key(name: str) -> str:
    return " ".join(name.casefold().replace("-", " ").replace("_", " ").split())
