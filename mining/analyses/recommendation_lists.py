"""`recommendation_lists`: the offers for every item or every customer, as one table."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from lockedroom import budget
from lockedroom.computation import TimeLimit, computation
from lockedroom.errors import TooLargeError, validated
from mining import options
from mining.baskets.selection import ExcludeItems, Level, Where
from mining.offers.answers import CustomerOptions, IncludeFees, ItemOptions, Limit, Offer
from mining.offers.fitting import fit_model
from mining.offers.offering import Offering, no_customers
from mining.offers.purchases import has_customers
from mining.offers.reasons import main_reason
from mining.offers.scoring import shortlist_of
from mining.results import Rows
from mining.schemas import RecommendationListsResult
from mining.selected_baskets import SelectedBaskets

_ROWS_A_BATCH = 2000
_TEXT = pa.string()
_COLUMNS = pa.schema(
    {"given": _TEXT, "given_code": _TEXT, "rank": pa.int32(), "item": _TEXT, "code": _TEXT}
    | {"score": pa.float64(), "kind": _TEXT, "count": pa.int32(), "reason": _TEXT}
)


@computation
def recommendation_lists(
    baskets: Any,
    *,
    for_: Annotated[
        Literal["items", "customers"], Field(alias="for", description="Whether each item or each customer gets a list.")
    ] = "items",
    limit: Limit = 10,
    mode: Annotated[
        Literal["likely", "distinctive", "mixed", "again", "new"] | None,
        Field(description="For items, `likely` or `distinctive`. For customers, `mixed`, `again` or `new`."),
    ] = None,
    among: Annotated[options.Items, Field(description="Offer only these items, such as those in stock.")] = None,
    include_fees: IncludeFees = False,
    where: Where = None,
    exclude_items: ExcludeItems = None,
    level: Level = None,
    max_rows: options.MaxRows = options.DEFAULT_MAX_ROWS,
    time_limit: TimeLimit = None,
) -> Annotated[Rows, RecommendationListsResult]:
    """List the offers for every item, or for every customer, with a row for each offer and its main reason.

    >>> found = recommendation_lists([["cup", "saucer"]] * 3 + [["pad", "pen"]] * 2, for_="items", limit=1)
    >>> [(row["given"], row["item"]) for row in found.rows()]
    [('cup', 'saucer'), ('pad', 'pen'), ('pen', 'pad'), ('saucer', 'cup')]
    """
    asked = {"limit": limit, "among": among, "include_fees": include_fees} | ({"mode": mode} if mode else {})
    checked = validated(ItemOptions, asked) if for_ == "items" else validated(CustomerOptions, asked)
    selected = SelectedBaskets.of(baskets, where, exclude_items, level)
    if for_ == "customers" and not has_customers(selected.baskets):
        raise no_customers()
    offering, unmatched = Offering(fit_model(selected.baskets, with_customers=for_ == "customers")), list[str]()
    eligible, lists, rows = offering.eligible(checked, unmatched), 0, 0
    batches, each = [offer_rows([])], _lists(offering, eligible, checked)
    while some := list(islice(each, _ROWS_A_BATCH // limit)):
        batches.append(offer_rows(some))
        lists, rows = lists + sum(bool(offers) for *_, offers in some), rows + len(batches[-1])
        if rows > max_rows:
            raise TooLargeError(f"The lists have more than {max_rows:,} rows. Lower limit.", code="too_many_rows")
    table = pa.concat_batches(batches)
    warnings = [f"{len(unmatched):,} of the items in among are not among those analysed."] if unmatched else []
    return Rows(table, {"lists": lists, "fees": offering.fees_left_out(eligible), **selected.figures()}, warnings)


def _lists(
    offering: Offering, eligible: np.ndarray, asked: ItemOptions | CustomerOptions
) -> Iterator[tuple[str, str, list[Offer]]]:
    """The name, the code and the offers of each product that was sold, or of each customer."""
    labels, stats, running = offering.model.labels, offering.model.stats, budget.current()
    if isinstance(asked, ItemOptions):
        items = np.flatnonzero((stats.baskets > 0) & (asked.include_fees | ~stats.is_fee))
        shortlist = shortlist_of(stats.popularity, eligible, asked.limit)
        running.begin("listing offers", len(items))
        for item in items.tolist():
            offers = offering.with_basket(np.array([item]), eligible, asked, shortlist)
            yield labels.items[item], (labels.codes or labels.items)[item], offers
            running.advance()
            running.check()
    else:
        shortlist = shortlist_of(offering.model.novelty.of_item, eligible, asked.limit)
        running.begin("listing offers", len(labels.customers))
        for customer, name in sorted(enumerate(labels.customers), key=lambda entry: entry[1]):
            yield name, name, offering.next_for(customer, eligible, asked, shortlist)
            running.advance()
            running.check()


def offer_rows(lists: Iterable[tuple[str, str, list[Offer]]]) -> pa.RecordBatch:
    """A row for each offer in these lists, which each follow the name and code of an item or customer."""
    rows = [
        {"given": name, "given_code": code, "rank": rank, **offer, **main_reason(offer)}
        for name, code, offers in lists
        for rank, offer in enumerate(offers, 1)
    ]
    return pa.RecordBatch.from_pylist(rows, _COLUMNS)
