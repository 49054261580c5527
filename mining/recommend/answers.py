"""The options of a recommendation request, and the shape of its answer."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, ConfigDict, Field, field_validator
from typing_extensions import TypedDict

from mining.recommend.book import MAX_TEXT_LENGTH, BookFields

MAX_LIMIT = 1000

Method = Literal["weighted", "confidence"]
Mode = Literal["mixed", "discover", "continue", "ranked"]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT_LENGTH)]
Year = Annotated[int, Field(gt=-10_000, lt=10_000)]
BookReference = Annotated[Text, Field(coerce_numbers_to_str=True, description="An id, an ISBN or a title.")]


class Options(BaseModel):
    """The options that every request for recommendations takes."""

    model_config = ConfigDict(extra="forbid")

    limit: int = Field(10, ge=1, le=MAX_LIMIT, description="How many books to return.")
    method: Method = Field(
        "weighted", description="`weighted` adds up fitted weights; `confidence` takes the best classic rule."
    )
    mode: Mode = Field(
        "mixed",
        description="`mixed`: at most two books an author, and a series in order. `discover`: only new authors. "
        "`continue`: the next book of each liked series. `ranked`: the model's own order.",
    )
    subgenre: list[Text] = Field(default_factory=list, description="Only books in one of these sub-genres.")
    tag: list[Text] = Field(default_factory=list, max_length=20, description="Only books with all of these tags.")
    year_from: Year | None = Field(None, description="Only books that were first published in this year or later.")
    year_to: Year | None = Field(None, description="Only books that were first published in this year or earlier.")
    language: list[Text] = Field(default_factory=list, description="Only books in one of these languages.")
    exclude: list[BookReference] = Field(default_factory=list, description="Books to leave out.")
    exclude_author: list[Text] = Field(default_factory=list, description="Full names or surnames to leave out.")
    among: list[BookReference] | None = Field(None, description="Only these books, such as those in stock.")

    @field_validator("subgenre", "tag", "language", "exclude", "exclude_author", "among", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | int) else value


class BookTitle(TypedDict):
    """A book's id and title."""

    id: str
    title: str


class RatedBook(BookTitle):
    """One of the reader's own books. `rating` is null if they gave it no stars."""

    rating: int | float | None


class Reason(TypedDict):
    """One part of a score. Only a `rule` has counts, and they count readers who liked the books."""

    kind: Literal["rule", "author", "series", "tag", "subgenre", "popular"]
    weight: float
    antecedent: list[RatedBook]
    count: NotRequired[int]
    support: NotRequired[float]
    confidence: NotRequired[float]
    lift: NotRequired[float]
    leads_to: NotRequired[BookTitle]
    tags: NotRequired[list[str]]


class Recommendation(TypedDict):
    """A suggested book. The weights in `because`, and `other_weight`, add up to its `score`."""

    book: BookFields
    score: float
    because: list[Reason]
    other_weight: float


class Matched(BookTitle):
    """The book that was understood, where it was not given by its id. With a `kind`, `title` is that one's name."""

    book: str
    kind: NotRequired[Literal["author", "series"]]


class Unmatched(TypedDict):
    """A name that fits no book or several, with the books that it may mean."""

    book: str
    reason: Literal["unknown", "ambiguous"]
    candidates: list[BookFields]


class Recommendations(TypedDict):
    """The recommended books, best first, and how the names in the request were understood."""

    items: list[Recommendation]
    matched: list[Matched]
    unmatched: list[Unmatched]
