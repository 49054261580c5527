import random

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import mining
from mining.offers.logistic import fit_logistic
from tests.errors import raises
from tests.mining.offers.conftest import dated, names
from tests.mining.offers.test_bought_together import check_reasons


def test_each_mode_offers_its_own_with_reasons_that_recount(shop, lines):
    baskets = list(lines.groupby("OrderNo").Product.agg(set))
    for customer, own in list(lines.groupby("Customer"))[::15]:
        again, new, mixed = (shop.for_customer(customer, mode=mode, limit=30) for mode in ("again", "new", "mixed"))
        assert set(names(again)) == set(own.Product) - {"Postage"}
        assert set(names(new)) == set(lines.Product) - set(own.Product) - {"Postage"}
        assert mixed["items"] == sorted(again["items"] + new["items"], key=lambda offer: -offer["score"])
        assert shop.for_customer(customer, limit=3)["items"] == mixed["items"][:3]
        for offer in new["items"]:
            check_reasons(offer, baskets, set(own.Product) - {"Postage"})
            assert all(reason.get("lift", 2) > 1 for reason in offer["because"])
        for offer in again["items"]:
            [reason], days = offer["because"], own.Date[own.Product == offer["item"]]
            assert (reason["count"], reason["ago"]) == (len(days), (lines.Date.max() - days.max()).days)
            assert reason["every"] == (pytest.approx(days.diff().dt.days.mean()) if len(days) > 1 else None)


def test_the_reason_in_words():
    lines = [f"{order},ann,2025-{day},tea" for order, day in enumerate(["01-01", "01-22", "02-12", "03-05"])]
    sales = "\n".join(["order,customer,date,item", *lines, "3,ann,2025-03-05,jam", "9,bob,2025-04-02,tea"])
    recommender = mining.ItemRecommender.fit(mining.read_baskets(sales.encode(), basket="order", item="item"))
    assert [offer["because"][0]["text"] for offer in recommender.for_customer("ann")["items"]] == [
        "bought 4 times, about every 3 weeks; last 4 weeks ago",
        "bought once, 4 weeks ago",
    ]


@pytest.mark.parametrize(("loyalty", "is_own_first"), [(0.9, True), (0, False)])
def test_the_blend_follows_the_data_set(loyalty, is_own_first):
    """Where customers keep to their own items those come first, and where they do not the best seller does."""
    generator, items = random.Random(3), [f"item {letter}" for letter in "abcdefghijklmnopqrst"]
    rows = [("ann", 1, ["item s"]), ("ann", 9, ["item s"])]
    for customer in range(300):
        own = generator.choice(items)
        for day in range(4):
            drawn = own if generator.random() < loyalty else generator.choices(items, [10] + [1] * 19)[0]
            rows.append((f"c{customer}", 3 * day, [drawn]))
    first = names(mining.ItemRecommender.fit(dated(rows)).for_customer("ann"))[0]
    assert first == ("item s" if is_own_first else "item a")


def test_an_unknown_customer_gets_the_best_sellers(shop):
    answer = shop.for_customer("nobody")
    assert (answer["items"], answer["unmatched"]) == (shop.recommend()["items"], ["nobody"])
    assert shop.for_customer("nobody", mode="again")["items"] == []


def test_without_customers_it_says_what_is_missing():
    with raises("no_customers", "customer and time"):
        mining.ItemRecommender.fit([["tea", "jam"]]).for_customer("ann")
    with raises("no_customers"):
        mining.audience([["tea", "jam"]], item="tea")


def test_the_regression_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    features, weights = generator.normal(size=(500, 3)), generator.uniform(0.5, 2, 500)
    outcomes = generator.random(500) < 1 / (1 + np.exp(-features @ [1, -2, 0]))
    peer = LogisticRegression(C=1 / 5, fit_intercept=False, tol=1e-9).fit(features, outcomes, weights)
    assert fit_logistic(features, outcomes, weights, np.zeros(3)) == pytest.approx(peer.coef_[0], abs=1e-4)


@pytest.mark.filterwarnings("error")
def test_numbers_are_found_as_the_file_writes_them_whatever_the_money():
    lines = [f"{order},{17850 + order % 2}.0,{order},{item}.0,1e300" for order in range(6) for item in (501, 502)]
    file = "\n".join(["order,customer,day,item,value", *lines]).encode()
    baskets = mining.read_baskets(file, basket="order", item="item", customer="customer", time="day", value="value")
    shop = mining.ItemRecommender.fit(baskets)
    assert shop.for_customer("17850.0") == shop.for_customer(17850)
    assert [0 < offer["score"] < 1 for offer in shop.for_customer("17850.0", mode="again")["items"]] == [True, True]
    assert shop.recommend("501.0")["unmatched"] == []
