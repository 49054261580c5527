import random

import pytest

import mining
from mining.offers.finding import NameFinder
from mining.offers.fitting import fit_model

SOLD = {
    "Green tea": 5,
    "Tea": 1,
    "Teapot, red": 3,
    "Steamer": 9,
    "Crème brûlée": 2,
    "Postage": 12,
    "Poster": 4,
    "緑茶": 2,
}


@pytest.fixture(scope="module")
def finder():
    lines = [
        f'{order},{"Tess" if order else "Zoë"},{order},K{code}0,"{name}"'
        for order in range(12)
        for code, (name, count) in enumerate(SOLD.items())
        if order < count
    ]
    text = "\n".join(["order,customer,day,code,name", *lines]).encode()
    roles = {"basket": "order", "item": "code", "label": "name", "customer": "customer", "time": "day"}
    return NameFinder(fit_model(mining.read_baskets(text, **roles)))


@pytest.mark.parametrize(
    ("typed", "items", "customers"),
    [
        ("te", ["Green tea", "Teapot, red", "Tea"], ["Tess"]),
        (" TEA ", ["Tea", "Green tea", "Teapot, red"], []),
        ("red-tea", ["Teapot, red"], []),
        ("creme BRU", ["Crème brûlée"], []),
        ("zoe", [], ["Zoë"]),
        ("k30", ["Steamer"], []),
        ("post", ["Poster", "Postage"], []),
        ("pot", ["Teapot, red"], []),
        ("茶", ["緑茶"], []),
        (".*", [], []),
        ("tea coffee", [], []),
    ],
)
def test_names_are_found_by_their_words(finder, typed, items, customers):
    found = finder.find(typed, 10)
    assert [each["item"] for each in found["items"]] == items
    assert [each["customer"] for each in found["customers"]] == customers


def test_a_whole_name_is_not_crowded_out(finder):
    assert finder.find("tea", 1)["items"] == [{"item": "Tea", "code": "K10", "count": 1, "exact": True}]


def test_nothing_typed_gives_the_most_sold():
    chance = random.Random(0)
    baskets = [chance.sample("abcdefgh", chance.randint(2, 4)) for _ in range(60)]
    counts = sorted((sum(item in basket for basket in baskets) for item in "abcdefgh"), reverse=True)
    found = NameFinder(fit_model(mining.read_baskets(baskets))).find("", 3)
    assert ([each["count"] for each in found["items"]], found["customers"]) == (counts[:3], [])
