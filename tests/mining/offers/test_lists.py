"""`recommendation_lists`, `audience` and `evaluation`."""

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

import mining
from mining.offers import scoring
from mining.offers.contests import OURS, contests
from mining.offers.fitting import fit_model
from mining.offers.offering import Offering
from mining.offers.purchases import Purchases
from tests.errors import raises
from tests.mining.offers.conftest import dated


@pytest.mark.parametrize(("asked", "mode"), [("items", None), ("items", "distinctive"), ("customers", "new")])
def test_the_lists_hold_each_answer(shop, orders, lines, asked, mode):
    table = mining.recommendation_lists(orders, for_=asked, limit=3, mode=mode).to_frame()
    ask, everyone = (shop.recommend, lines.Product) if asked == "items" else (shop.for_customer, lines.Customer)
    expected = [
        (given, rank, offer["item"], offer["score"], offer["because"][0]["text"])
        for given in sorted(set(everyone) - {"Postage"})
        for rank, offer in enumerate(ask(given, limit=3, **({"mode": mode} if mode else {}))["items"], 1)
    ]
    assert list(table[["given", "rank", "item", "score", "reason"]].itertuples(index=False)) == expected


@pytest.mark.parametrize(
    "asked", [{}, {"mode": "distinctive"}, {"for_": "customers"}, {"for_": "customers", "mode": "new"}]
)
def test_a_shortlist_changes_no_offer(asked, monkeypatch):
    rng = np.random.default_rng(0)
    baskets = dated([(f"c{day % 30}", day, [f"i{n:.0f}" for n in rng.random(3) ** 2 * 90]) for day in range(700)])
    asked = {**asked, "limit": 20, "among": baskets.items[::2]}
    of_all = mining.recommendation_lists(baskets, **asked), mining.audience(baskets, item="i40")
    monkeypatch.setattr(scoring, "_MANY_ITEMS", 0)
    of_some = mining.recommendation_lists(baskets, **asked), mining.audience(baskets, item="i40")
    assert [list(each.rows()) for each in of_some] == [list(each.rows()) for each in of_all]


def test_an_items_chances_are_each_customers_own(orders, monkeypatch):
    monkeypatch.setattr(scoring, "_TASTE_ITEMS", 4)
    model = fit_model(orders)
    own = [Offering(model).chances(customer) for customer in range(len(model.labels.customers))]
    of_items = [scoring.chances_of(item, model)[0] for item in range(len(orders.items))]
    np.testing.assert_allclose(np.transpose(of_items), own, rtol=1e-5)


def test_the_lists_refuse_a_wrong_mode_and_too_many_rows(orders):
    with raises("invalid_field", "mode"):
        mining.recommendation_lists(orders, for_="items", mode="again")
    with raises("too_many_rows", "Lower limit"):
        mining.recommendation_lists(orders, max_rows=20)


def test_the_audience_is_ranked_by_each_customers_own_offer(shop, orders, lines):
    own = {each: shop.for_customer(each, among="Hand grinder")["items"][0]["score"] for each in set(lines.Customer)}
    rows = mining.audience(orders, item="Hand grinder", limit=7).rows()
    assert [(row["customer"], row["score"]) for row in rows] == sorted(own.items(), key=lambda x: (-x[1], x[0]))[:7]
    owners = set(lines.Customer[lines.Product == "Hand grinder"])
    new = mining.audience(orders, item="Hand grinder", mode="new", limit=1000).to_frame()
    assert set(new.customer) == set(own) - owners


def test_a_baseline_scores_as_scikit_learn_measures_it(orders, lines):
    lines = lines[lines.Product != "Postage"]
    visits = lines.groupby("Customer").OrderNo.agg(["nunique", "max"])
    is_last = lines.OrderNo.isin(visits["max"][visits["nunique"] >= 3])
    sales = lines.Product[~is_last].value_counts().sort_index()
    truth = [sales.index.isin(basket) for basket in lines[is_last].groupby("OrderNo").Product.agg(list)]
    expected = ndcg_score(truth, [sales - np.arange(len(sales)) / 100] * len(truth), k=10)
    rows = {(row["task"], row["method"]): row for row in mining.evaluation(orders).rows()}
    found = rows["next basket", "best sellers"]
    assert (found["cases"], found["ndcg"]) == (len(truth), pytest.approx(expected))
    assert found["our_lead"] == pytest.approx(rows["next basket", OURS]["ndcg"] - expected)
    assert {task for task, _ in rows} == {"bought together", "next basket", "new items"}


def test_too_few_baskets_cannot_be_measured():
    with raises("too_few_baskets"):
        mining.evaluation([["tea"], ["jam"]])


@pytest.mark.slow
def test_online_retail_reaches_its_targets(shared_data):
    baskets = mining.read_baskets(shared_data / "baskets/online_retail.csv.gz", label="Description")
    is_fee = np.array([not code[0].isdigit() for code in baskets.codes])
    found = {each.task: each for each in contests(baskets, Purchases.of(baskets), is_fee, 10_000)}
    together, basket = found["bought together"], found["next basket"]
    assert together.figures(together.scorers[OURS])[:, 0].mean() >= 0.27
    assert len(basket.cases) == 1998
    assert basket.figures(basket.scorers[OURS])[:, 0].mean() >= 0.31
