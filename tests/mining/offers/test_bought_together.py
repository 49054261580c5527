import random
from collections import Counter

import numpy as np
import pytest

import mining
from mining.offers.item_rules import RuleFitter
from mining.offers.model import Weighing
from mining.offers.names import Names
from mining.offers.purchases import Purchases
from mining.top_n import best_of
from tests.errors import raises
from tests.mining.offers.conftest import dated, names


def check_reasons(offer, baskets, given):
    """Count every reason again, from a list of sets."""

    def holding(*items):
        return sum(basket.issuperset(items) for basket in baskets)

    weights = [reason["weight"] for reason in offer["because"]]
    assert weights == sorted(weights, reverse=True) and weights[-1] > 0
    assert sum(weights) + offer["other_weight"] == pytest.approx(offer["score"])
    for reason in offer["because"]:
        antecedent = reason.get("antecedent", [])
        assert set(antecedent) <= set(given)
        assert reason["count"] == holding(*antecedent, offer["item"])
        assert reason["support"] == pytest.approx(reason["count"] / len(baskets))
        if antecedent:
            assert reason["count"] >= 2
            assert reason["confidence"] == pytest.approx(reason["count"] / holding(*antecedent))
            assert reason["lift"] == pytest.approx(reason["confidence"] * len(baskets) / holding(offer["item"]))


@pytest.mark.parametrize("mode", ["likely", "distinctive"])
def test_reasons_add_up_and_recount(shop, lines, mode):
    baskets, generator = list(lines.groupby("OrderNo").Product.agg(set)), random.Random(1)
    for size in 0, 1, 1, 2, 3, 8:
        given = generator.sample(sorted(set(lines.Product)), size)
        offers = shop.recommend(given, mode=mode)["items"]
        assert bool(offers) == (bool(given) or mode == "likely")
        assert [each["score"] for each in offers] == sorted((each["score"] for each in offers), reverse=True)
        for offer in offers:
            assert offer["item"] not in given
            assert mode == "likely" or all(reason["lift"] > 1 for reason in offer["because"])
            check_reasons(offer, baskets, given)


def test_a_rule_weighs_its_baskets_by_size_and_age():
    generator = random.Random(2)
    rows = [("ann", day, generator.sample("abcdefghijkl", generator.randint(1, 11))) for day in range(1, 62)]
    baskets = dated(rows)
    rules = RuleFitter(Purchases.of(baskets), Names.of(baskets)).likely(Weighing(half_life=0.25, shrink=2))
    weights = [5 / max(len(items), 5) * (0.1 + 0.9 * 0.5 ** ((61 - day) / 15)) for _, day, items in rows]

    def weight_of(*wanted):
        return sum(weight for weight, row in zip(weights, rows, strict=True) if set(wanted) <= set(row[2]))

    found = {
        baskets.items[to]: weight for to, weight in zip(rules.target, rules.weight[: rules.starts[1]], strict=False)
    }
    assert found == pytest.approx({other: weight_of("a", other) / (weight_of("a") + 2) for other in "bcdefghijkl"})


def test_giant_baskets_do_not_drown_the_rest():
    giant = ["cup", "hose", *(f"thing {number}" for number in range(200))]
    assert names(mining.ItemRecommender.fit([giant] * 12 + [["cup", "saucer"]] * 4).recommend("cup"))[0] == "saucer"


def test_recent_baskets_count_for_more():
    rows = [("ann", day, ["cup", "mug"]) for day in range(8)] + [
        ("bob", 300 + day, ["cup", "tray"]) for day in range(5)
    ]
    assert names(mining.ItemRecommender.fit(dated(rows)).recommend("cup")) == ["tray", "mug"]


def test_what_everyone_buys_is_likeliest_but_not_distinctive():
    baskets = [["milk", "tea"]] * 60 + [["milk", "nappies"]] * 6 + [["milk", "nappies", "wipes"]] * 4 + [["nappies"]]
    recommender = mining.ItemRecommender.fit(baskets)
    assert names(recommender.recommend("nappies"))[:2] == ["milk", "wipes"]
    assert names(recommender.recommend("nappies", mode="distinctive")) == ["wipes"]


def test_one_basket_makes_no_rule():
    offers = mining.ItemRecommender.fit([["cup", "saucer"]] * 2 + [["cup", "secret"]]).recommend("cup")["items"]
    assert {offer["item"]: offer["because"][0]["kind"] for offer in offers} == {"saucer": "rule", "secret": "popular"}


def test_fees_are_left_out_and_named_unless_they_are_asked_for(shop, orders):
    answer, overruled = (shop.recommend("Shortbread", include_fees=each) for each in (False, True))
    assert ("Postage" in names(answer), answer["fees"]) == (False, ["Postage"])
    assert ("Postage" in names(overruled), overruled["fees"]) == (True, [])
    found = mining.recommend_items(orders, basket=["Shortbread"])
    assert ("Postage" in [row["item"] for row in found.rows()], found.summary()["fees"]) == (False, ["Postage"])


def test_names_codes_stock_and_exclusions():
    sales = b"order,code,name\n" + b"".join(b"%d,A1,Cup\n%d,B2,Saucer\n%d,c3,Tray\n" % (n, n, n) for n in range(3))
    recommender = mining.ItemRecommender.fit(mining.read_baskets(sales, basket="order", item="code", label="name"))
    for name in "Cup", "A1", " a1", "CUP":
        assert [(each["item"], each["code"]) for each in recommender.recommend(name)["items"]] == [
            ("Saucer", "B2"),
            ("Tray", "c3"),
        ]
    answer = recommender.recommend(["Cup", "Jug"], among=["C3", "A1", "Z9"])
    assert (names(answer), answer["unmatched"]) == (["Tray"], ["Jug", "Z9"])
    assert names(recommender.recommend("Cup", exclude="Tray")) == ["Saucer"]
    assert names(recommender.recommend("Cup", among=[])) == []
    with raises("invalid_field", "mode"):
        recommender.recommend("Cup", mode="again")


def test_recommend_items_ranks_as_the_model_does(shop, orders):
    basket = ["Paper filters", "Earl Grey 100 g"]
    rows = mining.recommend_items(orders, basket=basket, min_lift=0).rows()
    assert [(row["item"], row["score"]) for row in rows] == [
        (offer["item"], pytest.approx(offer["score"])) for offer in shop.recommend(basket)["items"]
    ]


def test_a_saved_recommender_answers_alike(shop, tmp_path):
    shop.save(tmp_path / "model")
    loaded = mining.ItemRecommender.load(tmp_path / "model")
    assert loaded.recommend("Gift box") == shop.recommend("Gift box")
    assert loaded.for_customer("C101") == shop.for_customer("C101")
    with raises("malformed", "no recommender of books"):
        mining.Recommender.load(tmp_path / "model")


@pytest.mark.parametrize("baskets", [[["tea"]], [[], ["tea"]], [["tea", "jam"]], [[]]])
def test_the_smallest_data_sets(baskets):
    recommender = mining.ItemRecommender.fit(baskets)
    assert names(recommender.recommend("tea")) == [item for item in baskets[-1] if item != "tea"]


def test_the_best_scores_are_those_of_a_stable_sort():
    generator = np.random.default_rng(0)
    for limit in 1, 5, 40:
        scores = generator.integers(-1, 5, 30).astype(float)
        assert list(best_of(scores, limit)) == [
            at for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0
        ]


def test_a_giant_basket_counts_as_any_other():
    rng, items = random.Random(0), [f"item {number}" for number in range(6000)]
    baskets = [set(items[::2] + items[1000:]), *({*rng.sample(items[:12] + items[-4:], 3)} for _ in range(60))]
    recommender = mining.ItemRecommender.fit([sorted(basket) for basket in baskets])
    for given in items[:12] + items[-4:]:
        offers = recommender.recommend(given, limit=16)["items"]
        ruled = {each["item"] for each in offers if any(reason["kind"] == "rule" for reason in each["because"])}
        partners = [item for basket in baskets if given in basket for item in basket - {given}]
        assert ruled == {item for item, count in Counter(partners).items() if count > 1}
        for offer in offers:
            check_reasons(offer, baskets, [given])
