"""`recommend_items`: what else belongs in a basket."""

from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import Field

from lockedroom import budget
from lockedroom.arrays import Floats, Ints
from lockedroom.computation import TimeLimit, computation
from lockedroom.errors import InvalidError
from lockedroom.jit import kernel, step
from mining import options
from mining.analyses import thresholds
from mining.analyses.frequent_itemsets import top_k_itemsets
from mining.baskets.selection import ExcludeItems, ItemName, Level, Where
from mining.itemsets.basket_index import BasketIndex, baskets_with
from mining.itemsets.listing import ItemsetListing
from mining.itemsets.naming import named_lists
from mining.itemsets.search import ItemsetQuery
from mining.itemsets.tree import ItemLists
from mining.miners.compiled import CompiledMiner
from mining.offers.answers import IncludeFees
from mining.offers.fitting import basket_scorer
from mining.results import Rows
from mining.rules.measures import MEASURES, RuleCounts
from mining.schemas import RecommendationsResult
from mining.selected_baskets import SelectedBaskets
from mining.top_n import best_of

_MAX_ANTECEDENTS = 2000
_Z = 2.5  # standard errors; more than the usual two, since the best of many rules is taken


@computation
def recommend_items(
    baskets: Any,
    *,
    basket: Annotated[list[ItemName], Field(max_length=10_000, description="The items so far, by name or code.")],
    limit: Annotated[int, Field(ge=1, le=100_000, description="How many items to return.")] = 10,
    min_support: options.MinSupport = None,
    min_count: options.MinCount = None,
    min_confidence: options.MinConfidence = 0,
    min_lift: options.MinLift = 1,
    max_length: Annotated[int, Field(ge=2, le=10, description="The most items in a rule.")] = 4,
    include_fees: IncludeFees = False,
    where: Where = None,
    exclude_items: ExcludeItems = None,
    level: Level = None,
    time_limit: TimeLimit = None,
) -> Annotated[Rows, RecommendationsResult]:
    """Recommend items for a basket, each with the best rule from a part of that basket.

    The score adds up the weighted rules from each item of the basket. If no rule applies, it returns the best sellers.

    >>> found = recommend_items([["cup", "saucer"]] * 3 + [["pad", "pen"]] * 2, basket=["cup"])
    >>> [(row["item"], row["antecedent"]) for row in found.rows()]
    [('saucer', ['cup'])]
    """
    selected = SelectedBaskets.of(baskets, where, exclude_items, level)
    least = thresholds.min_count_for(min_support, min_count, len(selected)) or selected.lowest_useful_count
    held, unmatched, warnings = selected.known(basket, "basket")
    antecedents, cut = _antecedents(selected, held, least, max_length - 1)
    if cut:
        warnings.append(f"Only the {_MAX_ANTECEDENTS:,} commonest parts of the basket were tried.")

    running = budget.current()
    running.begin("weighing rules")
    limits = float(least), min_confidence, min_lift or 0.0
    sureness, rule, both, left = _best_rules(selected.index, antecedents, limits, running.signals)
    running.check()
    scorer = basket_scorer(selected.baskets)
    eligible = include_fees | ~scorer.stats.is_fee
    eligible[held] = False
    score = scorer.scores(np.array(held, np.int64)) * (eligible & (sureness > 0))
    if not score.any():
        warnings.append("No rule applies to this basket, so these are the best sellers.")
        both, left = selected.item_counts.astype(np.float64), np.full(len(score), float(len(selected)))
        score, rule = eligible * both / max(len(selected), 1), np.full(len(score), -1)
    items = best_of(score, limit)

    counts = RuleCounts(both[items], left[items], selected.item_counts[items].astype(np.float64), len(selected))
    parts: list[list[str]] = [*named_lists(antecedents, selected.names).to_pylist(), []]
    columns = {
        "item": selected.names.take(items),
        "score": score[items],
        "antecedent": pa.array([parts[each] for each in rule[items]], pa.list_(pa.string())),
        "count": counts.both.astype(np.int32),
        **{name: MEASURES[name](counts) for name in ("support", "confidence", "lift")},
    }
    fees = [] if include_fees else selected.names.filter(scorer.stats.is_fee).to_pylist()
    figures = {"min_count": least, "unmatched": unmatched, "fees": fees, **selected.figures()}
    return Rows(pa.record_batch(columns), figures, warnings)


def _antecedents(selected: SelectedBaskets, held: list[int], min_count: int, max_length: int) -> tuple[ItemLists, bool]:
    """Return the commonest frequent subsets of the basket, shortest first among equals, and whether they were cut."""
    miner = CompiledMiner(selected.matrix[:, held])
    query = thresholds.raised_for(miner, ItemsetQuery(min_count, max_length=max_length), _MAX_ANTECEDENTS)
    first = top_k_itemsets(miner, query, _MAX_ANTECEDENTS, options.DEFAULT_MAX_ROWS)
    if first is None:
        raise InvalidError("basket: It has too many parts to try. Lower max_length.", code="invalid_field")
    listing = ItemsetListing(first[0])
    starts, columns = listing.lists(listing.nodes)
    return ItemLists(starts, np.array(held, np.int32)[columns]), first[0].size == _MAX_ANTECEDENTS


@kernel
def _best_rules(
    index: BasketIndex, antecedents: ItemLists, limits: tuple[float, float, float], signals: Ints
) -> tuple[Floats, Ints, Floats, Floats]:
    """Find each item's best rule. Return how sure it is, its antecedent's row, its count and its antecedent's."""
    min_count, min_confidence, min_lift = limits
    items, baskets = len(index.bits_at), len(index.starts) - 1
    score, rule, both, left = np.zeros(items), np.zeros(items, np.int64), np.zeros(items), np.zeros(items)
    tally = np.zeros(items, np.int32)
    for row in range(len(antecedents.starts) - 1):
        if budget.must_stop(signals):
            break
        holders = baskets_with(index, antecedents.items[antecedents.starts[row] : antecedents.starts[row + 1]])
        for holder in holders:
            for item in index.members[index.starts[holder] : index.starts[holder + 1]]:
                tally[item] += 1
        for item in range(items):
            count = int(tally[item])
            if count >= min_count and count / len(holders) >= min_confidence:
                lift = count * baskets / (len(holders) * (index.holder_starts[item + 1] - index.holder_starts[item]))
                if lift >= min_lift and _wilson_lower_bound(count, len(holders)) > score[item]:
                    score[item], rule[item] = _wilson_lower_bound(count, len(holders)), row
                    both[item], left[item] = count, len(holders)
            tally[item] = 0
    return score, rule, both, left


@step
def _wilson_lower_bound(both: int, left: int) -> float:
    """Return the lower end of Wilson's interval for the confidence `both / left`."""
    return float((both + _Z**2 / 2 - _Z * np.sqrt(both * (left - both) / left + _Z**2 / 4)) / (left + _Z**2))
