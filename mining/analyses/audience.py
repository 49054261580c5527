"""`audience`: who should hear of an item."""

from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import Field

from lockedroom import budget
from lockedroom.computation import TimeLimit, computation
from mining.baskets.selection import ExcludeItems, ItemName, Level, Where
from mining.offers.answers import CustomerMode, CustomerOptions
from mining.offers.fitting import fit_model
from mining.offers.offering import Offering, no_customers
from mining.offers.purchases import has_customers
from mining.offers.reasons import main_reason
from mining.offers.scoring import chances_of, shortlist_of
from mining.results import Rows
from mining.schemas import AudienceResult
from mining.selected_baskets import SelectedBaskets
from mining.top_n import best_of

_COLUMNS = pa.schema(
    {"customer": pa.string(), "score": pa.float64(), "kind": pa.string(), "count": pa.int32(), "reason": pa.string()}
)


@computation
def audience(
    baskets: Any,
    *,
    item: Annotated[ItemName, Field(description="The item, by name or code.")],
    limit: Annotated[int, Field(ge=1, le=10_000_000, description="How many customers to return.")] = 100,
    mode: CustomerMode = "mixed",
    where: Where = None,
    exclude_items: ExcludeItems = None,
    level: Level = None,
    time_limit: TimeLimit = None,
) -> Annotated[Rows, AudienceResult]:
    """List the customers whose next basket is likeliest to hold an item, each with the main reason.

    >>> sales = b"order,customer,day,item\\n1,ann,1,tea\\n1,ann,1,jam\\n2,bob,2,jam\\n3,ann,8,tea\\n3,ann,8,ale\\n"
    >>> baskets = read_baskets(sales, basket="order", item="item", customer="customer", time="day")
    >>> [(row["customer"], row["reason"]) for row in audience(baskets, item="tea", mode="again").rows()]
    [('ann', 'bought 2 times, about every 7 days; last today')]
    """
    selected = SelectedBaskets.of(baskets, where, exclude_items, level)
    [number] = selected.numbers([item], "item")
    if not has_customers(selected.baskets):
        raise no_customers()
    model, running = fit_model(selected.baskets), budget.current()
    offering, labels, (chances, has_bought) = Offering(model), model.labels, chances_of(number, model)
    if mode != "mixed":
        chances *= has_bought == (mode == "again")
    by_name = np.array(sorted(range(len(chances)), key=labels.customers.__getitem__), int)
    only, asked = np.arange(len(selected.names)) == number, CustomerOptions(limit=1)
    best, shortlist, rows = by_name[best_of(chances[by_name], limit)], shortlist_of(model.novelty.of_item, only, 1), []
    running.begin("explaining the offers", len(best))
    for customer in best.tolist():
        [offer] = offering.next_for(customer, only, asked, shortlist)
        rows.append({"customer": labels.customers[customer], "score": offer["score"], **main_reason(offer)})
        running.advance()
        running.check()
    table = pa.RecordBatch.from_pylist(rows, _COLUMNS).sort_by([("score", "descending"), ("customer", "ascending")])
    named = {"item": labels.items[number], "code": (labels.codes or labels.items)[number]}
    return Rows(table, {**named, "customers": int(np.count_nonzero(chances)), **selected.figures()})
