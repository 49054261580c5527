"""The options of a request for offers, and the shape of its answer."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, ConfigDict, Field, field_validator
from typing_extensions import TypedDict

MAX_LIMIT = 1000

Name = Annotated[str, Field(min_length=1, max_length=2000, coerce_numbers_to_str=True)]
Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT, description="How many items to offer.")]
IncludeFees = Annotated[bool, Field(description="Offer postage, discounts and adjustments too.")]
ItemMode = Annotated[
    Literal["likely", "distinctive"],
    Field(
        description="`likely`: what such a basket most likely holds too. `distinctive`: what goes with it above all."
    ),
]
CustomerMode = Annotated[
    Literal["mixed", "again", "new"],
    Field(description="`again`: only what the customer has bought before. `new`: only what they have not."),
]


class Options(BaseModel):
    """The options that every request for offers takes."""

    model_config = ConfigDict(extra="forbid")

    limit: Limit = 10
    among: list[Name] | None = Field(None, description="Only these items, such as those in stock, by name or code.")
    exclude: list[Name] = Field(default_factory=list, description="Items to leave out, by name or code.")
    include_fees: IncludeFees = False

    @field_validator("among", "exclude", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | int) else value


class ItemOptions(Options):
    mode: ItemMode = "likely"


class CustomerOptions(Options):
    mode: CustomerMode = "mixed"


class OfferReason(TypedDict):
    """One part of a score, with the sentence that says it.

    For a `rule`, `count` is the baskets that hold the antecedent and the offer; for `popular`, those that hold the
    offer; for `again`, the customer's own that do. `every` and `ago` are in days, or in the unit of a numeric time.
    """

    kind: Literal["rule", "popular", "again"]
    weight: float
    text: str
    count: int
    antecedent: NotRequired[list[str]]
    support: NotRequired[float]
    confidence: NotRequired[float]
    lift: NotRequired[float]
    every: NotRequired[float | None]
    ago: NotRequired[float]


class Offer(TypedDict):
    """An item to offer. The weights in `because`, and `other_weight`, add up to its `score`."""

    item: str
    code: str
    score: float
    because: list[OfferReason]
    other_weight: float


class Offers(TypedDict):
    """The offers, best first. `unmatched` lists the names that the data set lacks, and `fees` the items left out."""

    items: list[Offer]
    unmatched: list[str]
    fees: list[str]
