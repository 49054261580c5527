"""Explains offers: the terms of an item's score become its reasons, each with counts and a sentence."""

from operator import itemgetter

import numpy as np

from lockedroom.arrays import Ints
from mining.offers.answers import Offer, OfferReason
from mining.offers.model import ItemRules, OfferModel
from mining.offers.scoring import Scores

MAX_REASONS = 5

_weight = itemgetter("weight")
_SPANS = (("year", 365.25, 730), ("month", 30.44, 70), ("week", 7, 14), ("day", 1, 0))  # in days, and used from


def explained(
    model: OfferModel, rules: ItemRules, scores: Scores, places: Ints, *, only_telling: bool = False
) -> list[Offer]:
    """The offers of the items at these places in the scores, which came from the `rules` and from popularity.

    With `only_telling`, a rule from a fee, or with no lift, counts as the popularity that it comes down to.
    """
    place, items = np.full(len(scores.total), -1, np.int32), scores.items_at(places)
    place[places] = np.arange(len(places))
    votes, total, popular = scores.votes, scores.total[places], scores.popular[places]
    rows = np.flatnonzero((place[votes.target] >= 0) & (votes.weight > 0))
    source, at, count = votes.source[rows], place[votes.target[rows]], rules.together[votes.rule[rows]]
    weight = votes.weight[rows] / np.bincount(at, votes.weight[rows])[at] * (total - popular)[at]
    if only_telling:
        holders = model.stats.baskets
        is_idle = (count / holders[source] <= holders[items[at]] / model.labels.baskets) | model.stats.is_fee[source]
        popular, weight = popular + np.bincount(at, weight * is_idle, len(places)), weight * ~is_idle
    order = np.lexsort((-weight, at))
    ends = at[order].searchsorted(np.arange(len(places) + 1)).tolist()
    offers = []
    for rank, item in enumerate(items.tolist()):
        best = [row for row in order[ends[rank] : ends[rank + 1]][:MAX_REASONS].tolist() if weight.item(row) > 0]
        reasons = [_popular(model, item, popular.item(rank))] if popular.item(rank) else []
        reasons += [_rule(model, source.item(row), item, count.item(row), weight.item(row)) for row in best]
        offers.append(_offer(model, item, total.item(rank), sorted(reasons, key=_weight, reverse=True)[:MAX_REASONS]))
    return offers


def bought_again(model: OfferModel, row: int) -> Offer:
    """The offer of an item that a customer has bought before: this row of the model's habits."""
    habits, unit = model.habits, model.labels.unit
    count, chance, last = habits.baskets.item(row), habits.chance.item(row), habits.last.item(row)
    every, ago = (last - habits.first.item(row)) / (count - 1) if count > 1 else None, model.labels.end - last
    text = f"bought once, {_ago(ago, unit)}"
    if count > 1:
        rhythm = f", about every {_span(every, unit).removeprefix('1 ')}" if every and every >= 0.5 else ""
        text = f"bought {count:,} times{rhythm}; last {_ago(ago, unit)}"
    reason: OfferReason = {"kind": "again", "weight": chance, "text": text, "count": count, "every": every, "ago": ago}
    return _offer(model, habits.item.item(row), chance, [reason])


def main_reason(offer: Offer) -> dict[str, str | int]:
    """The cells that stand for an offer's reasons in a table."""
    first = offer["because"][0]
    return {"kind": first["kind"], "count": first["count"], "reason": first["text"]}


def _offer(model: OfferModel, item: int, score: float, because: list[OfferReason]) -> Offer:
    names, rest = model.labels.items, score - sum(map(_weight, because))
    return {
        "item": names[item],
        "code": (model.labels.codes or names)[item],
        "score": score,
        "because": because,
        "other_weight": rest if rest > score * 1e-9 else 0.0,
    }


def _rule(model: OfferModel, source: int, item: int, count: int, weight: float) -> OfferReason:
    name, baskets, holders = model.labels.items[source], model.labels.baskets, model.stats.baskets.item(source)
    lift = count / holders * baskets / model.stats.baskets.item(item)
    return {
        "kind": "rule",
        "weight": weight,
        "text": f"in {count:,} of the {holders:,} baskets with {name}, {lift:,.1f} times the usual",
        "count": count,
        "antecedent": [name],
        "support": count / baskets,
        "confidence": count / holders,
        "lift": lift,
    }


def _popular(model: OfferModel, item: int, weight: float) -> OfferReason:
    count, baskets = model.stats.baskets.item(item), model.labels.baskets
    text = f"in {count:,} of all {baskets:,} baskets"
    return {"kind": "popular", "weight": weight, "text": text, "count": count, "support": count / baskets}


def _ago(length: float, unit: str | None) -> str:
    if length < 0.5:
        return "today" if unit in ("date", "day") else f"this {unit or 'period'}"
    return f"{_span(length, unit)} ago"


def _span(length: float, unit: str | None) -> str:
    """A length of time in round words, such as `3 weeks`."""
    if unit in ("date", "day"):
        unit, days, _ = next(each for each in _SPANS if length >= each[2])
        length /= days
    count = max(round(length), 1)
    return f"{count:,} {unit or 'period'}{'s' * (count > 1)}"
