"""`association_rules` and its result."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field

from lockedroom.arrays import Floats, Ints
from lockedroom.computation import TimeLimit, computation
from lockedroom.errors import InvalidError, quoted
from lockedroom.threads import Threads
from mining import options
from mining.analyses import thresholds
from mining.analyses.applied_rules import AppliedRules, gathered
from mining.analyses.frequent_itemsets import itemset_query
from mining.analyses.new_baskets import as_analysed
from mining.analyses.rule_search import RuleSearch
from mining.baskets.selection import ExcludeItems, Level, Where
from mining.engines import open_miner
from mining.itemsets.basket_index import support_counts
from mining.itemsets.naming import as_frozensets, named_lists
from mining.results import Result
from mining.rules.application import suggestions
from mining.rules.generation import RuleArrays, RuleConstraints
from mining.rules.listing import RuleListing
from mining.rules.measures import MEASURES, Measure, RuleCounts, bonferroni, mlxtend_columns
from mining.schemas import RulesResult
from mining.selected_baskets import SelectedBaskets

Required = Annotated[options.Items, Field(description="Items that this side must all have.")]
Barred = Annotated[options.Items, Field(description="Items that this side must not have.")]
Sort = Annotated[Measure, Field(description="The measure that orders the rules, best first.")]


class Rules(Result):
    """Mined rules, ordered by the measure that was asked for (best first), then count (falling), then names."""

    def __init__(
        self,
        selected: SelectedBaskets,
        arrays: RuleArrays,
        sort: Measure,
        figures: Mapping[str, Any],
        warnings: Sequence[str] = (),
        threads: int | None = None,
    ) -> None:
        super().__init__({**figures, **selected.figures()}, warnings, threads)
        self.min_count = figures["min_count"]
        self._selected = selected
        self._arrays = arrays
        self._sort = sort

    def __len__(self) -> int:
        return len(self._arrays.itemset)

    def to_frame(self) -> pd.DataFrame:
        """Return mlxtend's columns, and the comparison's if there is one. `to_arrow()` has the API's."""
        listing, names = self._listing, self._selected.baskets.items
        consequents, which = listing.distinct_consequents(listing.rows)
        sides = {
            "antecedents": as_frozensets(listing.antecedents(listing.rows), names),
            "consequents": as_frozensets(consequents, names)[which],
        }
        columns = {**sides, **mlxtend_columns(listing.counts(listing.rows)), **self._compared(listing.rows)}
        return pd.DataFrame(columns, copy=False)

    @computation
    def apply(
        self,
        baskets: Any,
        *,
        limit: Annotated[int | None, Field(ge=1, description="The most items for a basket; None gives all.")] = 10,
        sort: Annotated[Measure | None, Field(description="What makes a rule best; by default, their order.")] = None,
        max_rows: options.MaxRows = options.DEFAULT_MAX_ROWS,
        threads: Threads = None,
        time_limit: TimeLimit = None,
    ) -> Result:
        """Suggest items for new baskets: those that a basket lacks, and to which a rule leads from what it holds.

        There is a row for each basket and item, with the best such rule, best first. Unknown items are ignored.

        >>> rules = association_rules([["tea", "milk"], ["tea", "milk", "jam"], ["tea"]], min_count=2)
        >>> [(row["basket"], row["item"], row["antecedent"]) for row in rules.apply([["rum"], ["milk"]]).rows()]
        [('2', 'tea', ['milk'])]
        """
        if (choice := self._selected.choice) is None:
            raise InvalidError(
                "Fuzzy rules hold to a degree, so they cannot be applied. Use association_rules.", code="fuzzy_rules"
            )
        new = SelectedBaskets.of(baskets, None, None, None).baskets
        held = as_analysed(new, choice)
        listing = self._listing if sort is None else RuleListing(self._arrays, len(self._selected), sort, threads)
        found = gathered(suggestions(held, *listing.sides(listing.rows), limit, threads), max_rows)
        found[:, 2] = listing.rows[found[:, 2]]
        warnings = [] if held.nnz else ["None of these baskets' items is among those that were mined."]
        return AppliedRules(new.ids, self._selected.names, found, self._batch_of, [*new.warnings, *warnings])

    def _batch(self, start: int, end: int) -> pa.RecordBatch:
        return self._batch_of(self._listing.rows[start:end])

    def _head(self, count: int) -> pa.RecordBatch:
        return self._batch_of(self._listing.first_rows(count))

    def _batch_of(self, rows: Ints) -> pa.RecordBatch:
        listing, names = self._listing, self._selected.names
        counts, count_type = listing.counts(rows), self._arrays.antecedent_count.dtype
        antecedents, consequents = listing.sides(rows)
        is_crisp = count_type.kind == "i"  # Fisher's test is for whole baskets, not for degrees
        columns: dict[str, Floats] = {
            name: measure(counts) for name, measure in MEASURES.items() if is_crisp or name != "p_value"
        }
        return pa.record_batch(
            {
                "antecedent": named_lists(antecedents, names),
                "consequent": named_lists(consequents, names),
                **columns,
                "count": counts.both.astype(count_type),
                **({"adjusted_p_value": bonferroni(columns["p_value"], self._arrays.tried)} if is_crisp else {}),
                "antecedent_count": counts.left.astype(count_type),
                "consequent_count": counts.right.astype(count_type),
                **self._compared(rows),
            }
        )

    def _compared(self, rows: Ints) -> dict[str, np.ndarray]:
        """Return the rules' count, support, confidence and lift in the compared baskets, if there are any."""
        listing, index = self._listing, self._selected.compared_index
        if index is None:
            return {}
        parts = listing.itemsets(rows), *listing.sides(rows)
        both, left, right = (support_counts(index, lists).astype(np.float64) for lists in parts)
        counts = RuleCounts(both, left, right, len(index.starts) - 1)
        shown: list[Measure] = ["support", "confidence", "lift"]
        return {"compare_count": both.astype(np.int32), **{f"compare_{name}": MEASURES[name](counts) for name in shown}}

    @cached_property
    def _listing(self) -> RuleListing:
        return RuleListing(self._arrays, len(self._selected), self._sort, self._threads)


@computation
def association_rules(
    baskets: Any,
    *,
    min_support: options.MinSupport = None,
    min_count: options.MinCount = None,
    top_k: options.TopK = None,
    min_confidence: options.MinConfidence = 0.5,
    min_lift: options.MinLift = None,
    max_p_value: Annotated[
        float | None, Field(gt=0, le=1, description="The most that Fisher's test may give, after its correction.")
    ] = None,
    remove_redundant: Annotated[
        bool, Field(description="Drop a rule if a part of its antecedent is at least as confident.")
    ] = False,
    kind: options.ItemsetKind = "frequent",
    max_length: options.MaxLength = None,
    max_consequent_length: options.MaxConsequentLength = 1,
    antecedent_includes: Required = None,
    antecedent_excludes: Barred = None,
    consequent_includes: Required = None,
    consequent_excludes: Barred = None,
    sort: Sort = "lift",
    where: Where = None,
    compare: options.Compare = None,
    exclude_items: ExcludeItems = None,
    level: Level = None,
    across_levels: options.AcrossLevels = False,
    engine: options.Engine = "lockedroom",
    max_rows: options.MaxRows = options.DEFAULT_MAX_ROWS,
    threads: Threads = None,
    time_limit: TimeLimit = None,
) -> Annotated[Rules, RulesResult]:
    """Find rules "baskets with these items have that one too".

    A rule's support is that of both sides together, and `kind` is about that itemset. With no threshold, one is chosen,
    and `warnings` says so.

    >>> rules = association_rules([["tea", "milk"], ["tea", "milk", "jam"], ["tea"]], min_count=2, min_confidence=1)
    >>> [(row["antecedent"], row["consequent"]) for row in rules.rows()]
    [(['milk'], ['tea'])]
    """
    opened = open_miner(engine, baskets, where, exclude_items, level, compare, across_levels=across_levels)
    with opened as (selected, miner):
        given = thresholds.min_count_for(min_support, min_count, len(selected))
        thresholds.check_top_k(top_k, max_rows)
        left = selected.numbers(antecedent_includes, "antecedent_includes")
        right = selected.numbers(consequent_includes, "consequent_includes")
        not_left = [*right, *selected.numbers(antecedent_excludes, "antecedent_excludes")]
        not_right = [*left, *selected.numbers(consequent_excludes, "consequent_excludes")]
        _refuse_contradictions(
            selected, {*left} & {*not_left} | {*right} & {*not_right}, len(right), max_consequent_length
        )
        search = RuleSearch(
            miner,
            selected,
            itemset_query(selected, given or 1, kind, max_length, left + right, threads),
            RuleConstraints(
                min_confidence, min_lift or 0, max_consequent_length, not_left, not_right, remove_redundant
            ),
            max_p_value,
        )

        warnings = []
        if given is None:
            rows = top_k or min(thresholds.DEFAULT_ROWS, max_rows)
            search, found = search.enough_for(rows, 1 if top_k else selected.lowest_useful_count, max_rows)
            if top_k is None:
                warnings.append(thresholds.chosen_threshold_warning(search.query.min_count, len(selected)))
            if search.query.max_length != max_length:
                warnings.append(
                    f"Too many itemsets tie at this count, so max_length={search.query.max_length} was chosen."
                )
        else:
            found = search.rules(max_rows)
        if found is None:
            raise search.too_many_rules(max_rows)

        figures = {
            "min_count": search.query.min_count,
            "min_confidence": min_confidence,
            "rules_tried": int(found.tried),
        }
        if top_k is not None:
            found, figures["cut_ties"] = RuleListing(found, len(selected), sort, threads).first(top_k)
            if figures["cut_ties"]:
                warnings.append(thresholds.cut_ties_warning(top_k, sort))
            if given is None and len(found.itemset) < top_k:
                warnings.append(f"Only {len(found.itemset):,} rules pass at the lowest count that could be tried.")
        return Rules(selected, found, sort, figures, warnings, threads)


def _refuse_contradictions(
    selected: SelectedBaskets, required_and_barred: set[int], required_right: int, longest: int
) -> None:
    for item in required_and_barred:
        raise InvalidError(
            f"{quoted(selected.baskets.items[item])} is required on a side that it cannot be on. Leave one demand out.",
            code="invalid_field",
        )
    if required_right > longest:
        raise InvalidError(
            f"consequent_includes has {required_right} items. Raise max_consequent_length to that.",
            code="invalid_field",
        )
