"""Answers requests for offers from a fitted model: finds the names, scores, filters and explains."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.errors import InvalidError
from mining.offers import scoring
from mining.offers.answers import CustomerOptions, ItemOptions, Offer, Offers, Options
from mining.offers.finding import NameFinder
from mining.offers.model import OfferModel
from mining.offers.reasons import bought_again, explained
from mining.offers.scoring import Shortlist
from mining.tables.cells import normalize_text
from mining.top_n import best_of

_MOST_FEES_LISTED = 100


def no_customers() -> InvalidError:
    return InvalidError(
        "This data set does not say who bought each basket, and when. Read it with customer and time.",
        code="no_customers",
    )


def _as_whole_number(name: str) -> str:
    """A file may have 17850.0, which is read as 17850."""
    return re.sub(r"^(\d+)\.0$", r"\1", name)


class Offering:
    """Makes offers from one model. Any number of threads may ask at once."""

    def __init__(self, model: OfferModel) -> None:
        self.model = model
        self._is_product = ~model.stats.is_fee
        self._fees = np.flatnonzero(model.stats.is_fee)

    def for_items(self, names: Sequence[str], options: ItemOptions) -> Offers:
        """What goes with these items. If none is known, the likeliest are the best sellers."""
        unmatched: list[str] = []
        basket = self.numbers(names, unmatched)
        eligible = self.eligible(options, unmatched)
        return self._answer(self.with_basket(basket, eligible, options), eligible, unmatched)

    def for_customer(self, name: str, options: CustomerOptions) -> Offers:
        """What this customer buys next. One who is unknown gets the best sellers, which are all new to them."""
        self.check_customers()
        customer = self._customers.get(text := normalize_text(name), self._customers.get(_as_whole_number(text)))
        unmatched = [name] if customer is None else []
        eligible = self.eligible(options, unmatched)
        if customer is not None:
            return self._answer(self.next_for(customer, eligible, options), eligible, unmatched)
        best_sellers = self.with_basket(np.zeros(0, int), eligible, ItemOptions(limit=options.limit))
        return self._answer([] if options.mode == "again" else best_sellers, eligible, unmatched)

    def with_basket(
        self, basket: Ints, eligible: Flags, options: ItemOptions, shortlist: Shortlist | None = None
    ) -> list[Offer]:
        model = self.model
        if options.mode == "likely":
            rules, scores = model.likely, scoring.likely_with(basket, model.likely, model.stats, shortlist)
        else:
            rules, scores = model.distinctive, scoring.distinctive_of(basket, model.distinctive, shortlist)
        return explained(model, rules, scores, scores.best(eligible, options.limit))

    def next_for(
        self, customer: int, eligible: Flags, options: CustomerOptions, shortlist: Shortlist | None = None
    ) -> list[Offer]:
        model, rows = self.model, scoring.rows_of(self.model.habits, customer)
        offers = []
        if options.mode != "new":
            best = best_of(model.habits.chance[rows] * eligible[model.habits.item[rows]], options.limit)
            offers += [bought_again(model, rows.start + row) for row in best.tolist()]
        if options.mode != "again":
            scores = scoring.new_to(customer, model, shortlist)
            new = scores.best(eligible, options.limit)
            least = offers[-1]["score"] if len(offers) == options.limit else 0
            offers += explained(model, model.likely, scores, new[scores.total[new] > least], only_telling=True)
        return sorted(offers, key=lambda offer: -offer["score"])[: options.limit]

    def chances(self, customer: int) -> Floats:
        """For every item, the chance that it is in the customer's next basket."""
        habits, chances = self.model.habits, scoring.new_to(customer, self.model).total
        rows = scoring.rows_of(habits, customer)
        chances[habits.item[rows]] = habits.chance[rows]
        return chances

    def check_customers(self) -> None:
        if not self.model.labels.customers:
            raise no_customers()

    def eligible(self, options: Options, unmatched: list[str]) -> Flags:
        """Flag the items that may be offered. A fee is one only on request, even if it is `among` those in stock."""
        eligible = np.full(len(self._is_product), options.among is None)
        if options.among:
            eligible[self.numbers(options.among, unmatched)] = True
        if options.exclude:
            eligible[self.numbers(options.exclude, unmatched)] = False
        return eligible if options.include_fees else eligible & self._is_product

    def numbers(self, names: Iterable[str], unmatched: list[str]) -> Ints:
        """The items with these names or codes, each once. Case matters only where it tells two apart."""
        found = {name: self._items.get(name) for name in names}
        for name in [name for name, number in found.items() if number is None]:
            text = normalize_text(name)
            found[name] = self._items.get(
                text, self._items_in_any_case.get(text.casefold(), self._items.get(_as_whole_number(text)))
            )
        unmatched += [name for name, number in found.items() if number is None]
        return np.array([number for number in dict.fromkeys(found.values()) if number is not None], np.int64)

    def fees_left_out(self, eligible: Flags) -> list[str]:
        return [self.model.labels.items[fee] for fee in self._fees[~eligible[self._fees]][:_MOST_FEES_LISTED].tolist()]

    def _answer(self, offers: list[Offer], eligible: Flags, unmatched: list[str]) -> Offers:
        return {"items": offers, "unmatched": unmatched, "fees": self.fees_left_out(eligible)}

    @cached_property
    def finder(self) -> NameFinder:
        return NameFinder(self.model)

    @cached_property
    def _items(self) -> dict[str, int]:
        labels = self.model.labels
        return {text: number for texts in (labels.codes or (), labels.items) for number, text in enumerate(texts)}

    @cached_property
    def _items_in_any_case(self) -> dict[str, int]:
        """Of several that differ only in case, the most sold."""
        by_sales = sorted(self._items.items(), key=lambda entry: self.model.stats.baskets.item(entry[1]))
        return {text.casefold(): number for text, number in by_sales}

    @cached_property
    def _customers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.model.labels.customers)}
