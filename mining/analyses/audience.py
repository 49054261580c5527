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
from mining.offers.offering import Offering
from mining.offers.reasons import main_reason
from mining.results import Rows
from mining.schemas import AudienceResult
from mining.selected_baskets import SelectedBaskets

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
    offering, running = Offering(fit_model(selected.baskets)), budget.current()
    offering.check_customers()
    labels, only, asked = offering.model.labels, np.arange(len(selected.names)) == number, CustomerOptions(mode=mode)
    running.begin("ranking customers", len(labels.customers))
    rows = []
    for customer, name in enumerate(labels.customers):
        for offer in offering.next_for(customer, only, asked):
            rows.append({"customer": name, "score": offer["score"], **main_reason(offer)})
        running.advance()
        running.check()
    table = pa.RecordBatch.from_pylist(rows, _COLUMNS).sort_by([("score", "descending"), ("customer", "ascending")])
    named = {"item": labels.items[number], "code": (labels.codes or labels.items)[number]}
    return Rows(table.slice(0, limit), {**named, "customers": len(rows), **selected.figures()})
