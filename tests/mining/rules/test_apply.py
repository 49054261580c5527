"""`Rules.apply`, against a plain loop over the rules' rows."""

import random

import pandas as pd
import pytest

from mining import InvalidError, TooLargeError, association_rules, fuzzy_rules, read_baskets


def random_baskets(count, seed, items="abcdefgh"):
    chance = random.Random(seed)
    return [[item for item in items if chance.random() < 0.45] for _ in range(count)]


def by_brute_force(rules, baskets, limit):
    rows, expected = rules.rows(len(rules)), []
    for number, basket in enumerate(baskets, 1):
        best = {}
        for rule in rows:
            if set(rule["antecedent"]) <= set(basket):
                for item in rule["consequent"]:
                    if item not in basket:
                        best.setdefault(item, rule)
        ranked = enumerate(list(best.items())[:limit], 1)
        expected += [{"basket": str(number), "rank": rank, "item": item, **rule} for rank, (item, rule) in ranked]
    return expected


def suggested(rules, baskets, **options):
    return [(row["basket"], row["item"]) for row in rules.apply(baskets, **options).rows()]


@pytest.mark.parametrize("limit", [1, 3, None])
@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 3},
        {"min_count": 3, "max_consequent_length": 3, "min_confidence": 0.3},
        {"top_k": 15, "sort": "confidence"},
        {"min_count": 3, "kind": "closed", "remove_redundant": True, "sort": "p_value"},
        {"min_count": 5, "engine": "mlxtend", "exclude_items": ["a"]},
    ],
)
def test_each_basket_gets_the_best_rule_for_each_item_that_it_lacks(options, limit):
    rules, new = association_rules(random_baskets(60, 0), **options), random_baskets(70, 1, "abcdefgxy")
    expected = by_brute_force(rules, new, limit)
    assert expected
    assert rules.apply(new, limit=limit).to_arrow().to_pylist() == expected


def test_many_baskets_keep_their_order_and_ranks(monkeypatch):
    monkeypatch.setattr("mining.export.BATCH_ROWS", 1001)
    rules, new = association_rules(random_baskets(60, 0), top_k=12), random_baskets(9000, 2)
    assert rules.apply(new, limit=2).to_arrow().to_pylist() == by_brute_force(rules, new, 2)


def test_another_measure_may_choose_the_best_rule():
    old, new = random_baskets(60, 0), random_baskets(20, 1)
    by_confidence = association_rules(old, min_count=3, sort="confidence")
    applied = association_rules(old, min_count=3).apply(new, sort="confidence")
    assert applied.to_arrow().to_pylist() == by_brute_force(by_confidence, new, 10)


def lines(text, **options):
    return read_baskets(f"order,code,name\n{text}".encode(), basket="order", item="code", **options)


def test_items_are_known_by_name_or_by_code():
    old = "1,T1,Tea\n1,M1,Milk\n2,T1,Tea\n2,M1,Milk\n"
    labelled, coded = (association_rules(lines(old, **each), min_count=2) for each in ({"label": "name"}, {}))
    renamed = lines("7,T1,Black tea\n8,X9,Tea\n", label="name")
    assert suggested(labelled, [["Tea"], ["M1"], ["Tea", "M1"]]) == [("1", "Milk"), ("2", "Tea")]
    assert suggested(labelled, renamed) == [("7", "Milk")]
    assert suggested(coded, renamed) == [("7", "M1")]


GROUPS = pd.DataFrame({"item": ["assam", "sencha", "oat", "soya"], "kind": ["tea", "tea", "milk", "milk"]})
GROUPED = read_baskets([["assam", "oat"], ["sencha", "oat"], ["assam", "soya"], []], hierarchy=GROUPS)


def test_new_baskets_are_taken_to_the_level_that_was_mined():
    rules = association_rules(GROUPED, min_count=2, level="kind")
    assert suggested(rules, [["sencha"], ["milk"], ["assam", "soya"]]) == [("1", "milk"), ("2", "tea")]
    new_tea = read_baskets([["oolong"]], hierarchy=pd.DataFrame({"item": ["oolong"], "kind": ["tea"]}))
    assert suggested(rules, new_tea) == [("1", "milk")]
    without_sencha = association_rules(GROUPED, min_count=2, level="kind", exclude_items=["sencha"])
    assert suggested(without_sencha, [["sencha"], ["assam"]]) == [("2", "milk")]


def test_across_levels_a_basket_holds_its_items_groups():
    rules = association_rules(GROUPED, min_count=2, across_levels=True)
    expected = by_brute_force(rules, [["sencha", "kind=tea"], ["soya", "kind=milk"]], 10)
    assert {row["item"] for row in expected} == {"kind=milk", "oat", "kind=tea", "assam"}
    assert rules.apply([["sencha"], ["soya"]]).rows() == expected


def test_with_nothing_to_suggest_the_result_is_empty(tmp_path):
    old = random_baskets(60, 0)
    unknown = association_rules(old, min_count=3).apply([["x"], []])
    assert len(unknown) == 0
    assert unknown.warnings[-1].startswith("None of these baskets' items")
    association_rules(old, min_count=60).apply(old).save(tmp_path / "none.csv")
    assert list(pd.read_csv(tmp_path / "none.csv"))[:4] == ["basket", "rank", "item", "antecedent"]


def test_what_cannot_be_done_is_refused():
    old = random_baskets(60, 0)
    with pytest.raises(InvalidError, match="limit"):
        association_rules(old, min_count=3).apply(old, limit=0)
    with pytest.raises(TooLargeError, match="Lower limit"):
        association_rules(old, min_count=3).apply(old, max_rows=5)
    people = read_baskets(pd.DataFrame({"id": [1, 2], "age": [20, 70], "items": [["cola"], ["tea"]]}))
    with pytest.raises(InvalidError, match="Fuzzy"):
        fuzzy_rules(people, min_count=1).apply(old)
