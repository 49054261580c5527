import json

import pandas as pd
import pytest

import mining
from service.package_data import SAMPLES

ORDERS, FILTERS = SAMPLES / "orders.csv", "Paper filters"


@pytest.fixture(scope="module")
def orders():
    return mining.read_baskets(ORDERS)


@pytest.fixture(scope="module")
def recommender(orders):
    return mining.ItemRecommender.fit(orders)


def test_offers_come_with_their_reasons(command, recommender, tmp_path):
    result = command("offers", ORDERS, FILTERS, "Rum", "--limit", 3, "-o", tmp_path / "offers.csv")
    expected = recommender.recommend(FILTERS, limit=3)["items"]
    assert result.stdout.startswith(f" 1. {expected[0]['item']}")
    assert all(reason["text"] in result.stdout for offer in expected for reason in offer["because"])
    assert "Not in the file: Rum." in result.stderr
    assert "Left out as fees: Postage." in result.stderr
    assert pd.read_csv(tmp_path / "offers.csv")["item"].tolist() == [offer["item"] for offer in expected]


def test_a_customers_offers_are_the_librarys(command, recommender):
    printed = command("offers", ORDERS, "--for-customer", "C151", "--mode", "again", "--json").stdout
    assert json.loads(printed) == recommender.for_customer("C151", mode="again")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["offers", "Paper filter"], FILTERS),
        (["offers", "--for-customer", "nobody"], "no customer 'nobody'"),
        (["offers", FILTERS, "--for-customer", "C151"], "not both"),
        (["offers", FILTERS, "--mode", "again"], "'likely' or 'distinctive'"),
        (["offers", "--item", "Shortbread"], "Put products after the FILE"),
        (["offers", "--customer", "C151"], "a customer after --for-customer"),
        (["offers", "--customer", "nobody"], "a customer after --for-customer"),
        (["audience"], "Name the PRODUCT"),
    ],
)
def test_a_mistake_is_named(command, arguments, message):
    result = command(arguments[0], ORDERS, *arguments[1:])
    assert result.exit_code
    assert message in result.stderr


def test_the_best_sellers_may_be_asked_for_with_the_columns_named(command, recommender):
    printed = command("offers", ORDERS, "--item", "Product", "--customer", "Customer", "--json").stdout
    assert json.loads(printed) == recommender.recommend([])


def test_lists_are_printed_and_written(command, orders, tmp_path):
    result = command("recommendation-lists", ORDERS, "--for", "customers", "--limit", 2, "-o", tmp_path / "all.parquet")
    expected = mining.recommendation_lists(orders, for_="customers", limit=2).to_frame()
    assert pd.read_parquet(tmp_path / "all.parquet").to_dict("records") == expected.to_dict("records")
    first = expected.iloc[0]
    assert result.stdout.startswith(f"{first['given']}\n   1. {first['item']}: {first['reason']}\n")


@pytest.mark.parametrize("named", [[FILTERS], ["--item", FILTERS], [FILTERS, "--item", "Product"]])
def test_the_audience_is_listed(command, orders, named):
    lines = command("audience", ORDERS, *named, "--limit", 3).stdout.splitlines()
    expected = mining.audience(orders, item=FILTERS, limit=3).rows()
    assert [line.split()[0] for line in lines[1:-1]] == [row["customer"] for row in expected]


def test_the_evaluation_shows_each_method(command, orders):
    lines = [line.split() for line in command("evaluation", ORDERS).stdout.splitlines() if line]
    for row in mining.evaluation(orders).rows():
        assert any(line[0] == f"{row['ndcg']:.3f}" and " ".join(line).endswith(row["method"]) for line in lines)
