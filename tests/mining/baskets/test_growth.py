"""A file that is read in parts gives the data set that it gives whole."""

import io
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lockedroom.errors import InvalidError
from mining.baskets import storage
from mining.baskets.reading import ledger, read_baskets
from mining.baskets.reading.growth.runs import seam
from service.package_data import SAMPLES
from tests.mining.baskets.conftest import contents, read

HEADER = "Invoice,Item,Quantity\n"
ORDERS = HEADER + "1,tea,2\n1,jam,1\n2,tea,1\n2,oil,4\n3,jam,1\n3,oil,1\n"
SHOPS = "Store,Product,Sales\nNorth,tea,5\nNorth,jam,2\nSouth,tea,7\nSouth,oil,1\n"


def grown(first, *later, **options):
    baskets = read(first, **options)
    for part in later:
        baskets = read(part, extends=baskets)
    return baskets


def as_first_released(baskets):
    return replace(baskets, ledger={}, reading={**baskets.reading, "habits": None})


def assert_same(got, whole):
    assert (got.items, got.codes, got.hierarchy) == (whole.items, whole.codes, whole.hierarchy)
    assert got.ids.to_pylist() == whole.ids.to_pylist()
    assert contents(got) == contents(whole)
    assert (got.values is None) == (whole.values is None)
    assert whole.values is None or np.allclose(got.values, whole.values)
    pd.testing.assert_frame_equal(got.attributes, whole.attributes)
    assert got.reading["columns"] == whole.reading["columns"]


def in_parts(header, lines, rng, least_overlap=0):
    """Cut the lines anywhere. A part begins some lines before the last one ended, or with the very first."""
    cuts = [*sorted(rng.sample(range(30, len(lines)), 3)), len(lines)]
    starts = [0, *(rng.choice([cut, cut, cut - rng.randint(least_overlap, 9), 0]) for cut in cuts[:-1])]
    return [header + "".join(lines[start:end]) for start, end in zip(starts, cuts, strict=True)]


def invoice_lines(rng):
    """Lines with repeats, returns, names that change and are shared, and dates that are mostly unclear."""
    lines = []
    for invoice in range(40):
        about = f"{(invoice + 24) // 2 % 28 + 1:02}/0{3 + (invoice >= 32)}/2011,{rng.choice(['17', '23', '42', ''])}"
        for place in range(rng.randint(3, 6)):
            code, quantity = rng.randrange(6 + invoice // 3), rng.choice([1, 1, 2, 3, 12, -1, 0]) if place else 20
            name = rng.choice([f"Cup {code}", f"Mug {code}", "Plate"])
            lines.append(f"{500 + invoice},B{code},{name},{quantity},{code + 1}.{place}5,{about},{invoice % 7}\n")
    return lines


@pytest.mark.parametrize("seed", range(12))
def test_invoice_lines_in_parts(seed):
    rng = random.Random(seed)
    header, lines = "Invoice,Code,Name,Quantity,Price,Date,Customer,Hour\n", invoice_lines(rng)
    options = {
        "item": "Code",
        "label": "Name",
        "hierarchy": "Code,Shelf\n" + "".join(f"B{code},shelf {code % 3}\n" for code in range(17)),
        "attributes": "Customer,Age\n17,30\n23,41\n42,19\n",
    }
    assert_same(grown(*in_parts(header, lines, rng), **options), read(header + "".join(lines), **options))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", ["rows", "rows with ids", "one-hot", "shops by week"])
def test_other_shapes_in_parts(shape, seed):
    rng, items = random.Random(seed), [f"whole {each}" for each in "abcdefghijkl"]
    baskets = [rng.sample(items, rng.randint(2, 5)) for _ in range(60)]
    header, line, options = {
        "rows": ("", lambda _, basket: ",".join(basket), {}),
        "rows with ids": ("Order,Items\n", lambda at, basket: f'T{at},"{", ".join(basket)}"', {}),
        "one-hot": (",".join(items) + "\n", lambda _, basket: ",".join(str(int(i in basket)) for i in items), {}),
        "shops by week": (
            "Store,Week,Product,Sales\n",
            lambda at, _: f"shop {at % 3},{at // 9},{items[at % 9 // 3]},{rng.randint(1, 2)}",
            {"basket": "Store"},
        ),
    }[shape]
    lines = [line(at, basket) + "\n" for at, basket in enumerate(baskets)]
    parts = in_parts(header, lines, rng, least_overlap=3)
    assert_same(grown(*parts, **options), read(header + "".join(lines), **options))


def test_the_seam_is_the_longest_end_that_is_a_beginning():
    rng = np.random.default_rng(0)
    for _ in range(200):
        old, new = (rng.integers(2, size=rng.integers(9)).astype(np.uint64) for _ in range(2))
        fitting = [n for n in range(min(len(old), len(new)) + 1) if list(old[len(old) - n :]) == list(new[:n])]
        assert seam(old, new) == max(fitting)


def test_stored_fingerprints_stay_valid():
    assert read(ORDERS).ledger["lines"]["print"][0].as_py() == 6357606405758633954
    assert ledger.of_numbers(np.array([0.1 * 3])) == ledger.of_numbers(np.array([0.3]))


def test_the_same_file_again_adds_nothing_and_says_so(invoices, tmp_path):
    storage.save(invoices, tmp_path)
    again = read_baskets(SAMPLES / "invoices.csv", extends=storage.load(tmp_path))
    assert_same(again, invoices)
    lines = len((SAMPLES / "invoices.csv").read_text().splitlines()) - 1
    assert again.reading["growth"] == {"baskets": 0, "items": 0, "lines": 0, "skipped_lines": lines, "corrected": 0}
    assert f"skipped: {lines:,}." in again.warnings[0]


def test_a_file_of_another_format_with_other_columns_first():
    old = read("Member,Date,Item\n7,25/03/2011,tea\n7,25/03/2011,jam\n8,03/04/2011,tea\n8,03/04/2011,oil\n")
    frame = pd.DataFrame({"ITEM": ["oil", "thé"], "date": pd.to_datetime(["2011-04-03"] * 2), "member": [8, 8]})
    for source in frame, frame.to_parquet(), frame.to_csv(sep=";", index=False).encode("utf-16"):
        assert contents(read(source, extends=old)) == [{"jam", "tea"}, {"oil", "tea", "thé"}]


@pytest.mark.parametrize(("first", "day"), [("25/03/2011", "2011-04-03"), ("02/25/2011", "2011-03-04")])
@pytest.mark.parametrize("is_recorded", [True, False])
def test_unclear_dates_are_read_as_the_old_ones_were(first, day, is_recorded):
    old = read(f"Invoice,Date,Item\n1,{first},tea\n1,{first},jam\n", attributes="Invoice,Paid\n1,12/31/2011\n")
    old = old if is_recorded else as_first_released(old)
    assert read("Invoice,Date,Item\n2,03/04/2011,tea\n", extends=old).attributes["Date"][1] == pd.Timestamp(day)


def test_unclear_numbers_are_read_as_the_old_ones_were():
    got = grown("Invoice;Item;Quantity\n1;tea;1,5\n1;jam;2\n", "Invoice\tItem\tQuantity\n2\ttea\t1.250\n")
    assert contents(got)[1] == {"tea": 1250}


def test_an_id_is_the_same_with_thousands_marks():
    assert len(grown(HEADER + "1024,tea,1\n1024,jam,1\n", HEADER + '"1,024",jam,1\n')) == 1


def test_a_basket_that_comes_again_is_corrected():
    corrected = grown(ORDERS, HEADER + "2,tea,1\n2,oil,3\n4,tea,1\n")
    assert (contents(corrected)[1], corrected.reading["growth"]["corrected"]) == ({"tea": 1, "oil": 3}, 1)
    assert contents(read(ORDERS, extends=corrected))[1] == {"tea": 1, "oil": 4}


@pytest.mark.parametrize(("returns", "left"), [("drop", {"tea": 1, "oil": 4}), ("net", {"oil": 3})])
def test_a_later_return(returns, left):
    later = HEADER + "2,oil,-1\n2,tea,-1\n9,tea,-1\n"
    got = grown(ORDERS, later, later, returns=returns)
    assert (len(got), contents(got)[1]) == (3, left)


def test_shops_sales_are_added_unless_the_file_is_the_same():
    next_week = "Store,Product,Sales\nNorth,tea,5\nNorth,jam,3\nEast,tea,1\n"
    got = grown(SHOPS, SHOPS, next_week, next_week)
    assert contents(got) == [{"tea": 10, "jam": 5}, {"tea": 7, "oil": 1}, {"tea": 1}]
    assert "no time tells them apart" in grown(SHOPS, next_week).warnings[-1]
    wide = "Store,tea,jam\nNorth,5,2\nSouth,7,3\n"
    assert contents(grown(wide, wide, "Store,jam,tea\nNorth,2,6\n")) == [{"tea": 11, "jam": 4}, {"tea": 7, "jam": 3}]


def test_equal_baskets_without_ids_are_two():
    got = grown([["tea", "jam"], ["oil"]], [["oil"], ["tea", "jam"], ["tea"]])
    assert got.ids.to_pylist() == ["1", "2", "3", "4", "5"]
    assert "equal by chance" in got.warnings[-1]
    assert contents(grown("whole milk,tea\noil,jam\n", "whole milk\n"))[-1] == {"whole milk"}
    assert len(grown(",tea,jam\n0,True,False\n1,True,True\n", ",tea,jam\n0,False,True\n")) == 3
    assert len(grown(sparse.csr_array(np.eye(3)), np.ones((2, 3)))) == 5


def test_orders_without_ids_are_not_joined_by_their_places():
    orders = [{"lines": [{"item": name, "quantity": 2}, {"item": "jam", "quantity": 1}]} for name in "abcd"]
    assert_same(grown(orders[:2], orders[2:]), read(orders))


def test_a_category_stays_one_though_it_had_no_value():
    old = read("colour,gift\nred,\nblue,\n", layout="wide", category=["colour", "gift"], header=True)
    assert contents(read("Gift,Colour\nyes,red\n", extends=old))[-1] == {"colour=red", "gift=yes"}


def test_receipt_numbers_that_start_again():
    days = [
        "".join(
            f"{receipt},2024-05-0{day},item {(receipt + day + n) % 7}\n" for receipt in range(1, 9) for n in range(3)
        )
        for day in (1, 2, 3)
    ]
    header = "Receipt,Date,Item\n"
    assert_same(grown(header + days[0] + days[1], header + days[1] + days[2]), read(header + "".join(days)))
    with pytest.raises(InvalidError, match="start again"):
        grown(header + days[0], header + days[1])


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        ("Invoice,Item\n4,tea\n", {}, "missing_column"),
        ("4,tea,1\n", {}, "missing_column"),
        (HEADER, {}, "empty_file"),
        (HEADER + "4,,1\n", {}, "empty_file"),
        (ORDERS, {"layout": "wide"}, "conflicting_options"),
        (ORDERS, {"item": "Invoice"}, "conflicting_options"),
        (ORDERS, {"item": "1"}, "conflicting_options"),
        (ORDERS, {"amount": "none"}, "conflicting_options"),
        (ORDERS, {"returns": "net"}, "conflicting_options"),
    ],
)
def test_refusals(text, options, code):
    with pytest.raises(InvalidError) as refusal:
        read(text, extends=read(ORDERS), **options)
    assert refusal.value.code == code


def test_options_that_agree_are_accepted():
    assert len(read("4,tea,1\n", extends=read(ORDERS), header=False, layout="long", item="item", amount="3")) == 4


def test_new_side_tables_overrule_the_old():
    old = read(ORDERS, hierarchy="Item,Shelf\ntea,drinks\njam,sweet\n", attributes="Invoice,Till\n1,A\n2,A\n3,B\n")
    tables = {"hierarchy": "Item,Shelf\njam,spreads\nrye,bread\n", "attributes": "Invoice,Till\n3,C\n4,C\n"}
    got = read(HEADER + "4,rye,1\n", extends=old, **tables)
    assert got.hierarchy == {"Shelf": ["spreads", None, "bread", "drinks"]}
    assert got.attributes["Till"].tolist() == ["A", "A", "C", "C"]


def test_a_data_set_of_the_first_release_grows():
    old = storage.load(*(Path(__file__).parents[2] / "promises/stores/0003/home/datasets").glob("*/*"))
    header, *lines = (SAMPLES / "invoices.csv").read_text().splitlines(keepends=True)
    later = pd.read_csv(io.StringIO(header + "".join(lines[-9:])), dtype=str)
    later.loc[9] = later.loc[8].to_dict() | {"InvoiceNo": "999999", "Description": "A NEW NAME", "Quantity": "2"}
    got = read(later, extends=old)
    assert (got.items, got.hierarchy, contents(got)[:-1]) == (old.items, old.hierarchy, contents(old))
    assert (got.ids[-1].as_py(), got.attributes.dtypes.to_dict()) == ("999999", old.attributes.dtypes.to_dict())
    assert any("keep their name" in warning for warning in got.warnings)


def test_summed_lines_of_the_first_release_are_not_counted_twice():
    whole = HEADER + "1,tea,2\n1,jam,1\n1,tea,3\n2,oil,1\n2,jam,1\n2,oil,1\n"
    old = as_first_released(read(whole))
    for again in (
        whole,
        HEADER + "1,jam,1\n1,tea,3\n2,oil,1\n2,jam,1\n",
        HEADER + "1,tea,3\n2,oil,1\n2,jam,1\n2,oil,1\n",
    ):
        got = read(again, extends=read(again, extends=old))
        assert (contents(got), got.reading["growth"]["lines"]) == (contents(old), 0)


@pytest.mark.parametrize(
    ("key", "lines", "old", "new"),
    [
        ("Invoice", "1a 2a 3a 1b 2b 3b 1c 2c 3c 1d 2d 3d", slice(6, None), slice(8)),
        ("Invoice", "1a 1b 2a 2b 2c 2a 2d 3a 3b", slice(4, None), slice(4)),
        ("Customer", "1a 1b 2a 2b 2c 2d 2a 3a 3b", slice(6), slice(3, None)),
        ("Customer", "1a 1b 2a 2b 2c 2d 2a 3a 3b", slice(3, None), slice(6)),
    ],
    ids=[
        "sorted by item, and leading up",
        "a repeated line, and leading up",
        "a repeated line of a customer",
        "the same, leading up",
    ],
)
def test_a_line_counts_as_often_as_the_whole_file_has_it(key, lines, old, new):
    def read(part, **options):
        rows = "".join(f"{basket},2025-01-0{basket},{item},2\n" for basket, item in lines.split()[part])
        return read_baskets(f"{key},Date,Item,Quantity\n{rows}".encode(), **options)

    roles = {"basket": key, "item": "Item", "amount": "Quantity"}
    assert read(new, extends=read(old, **roles)).amounts.sum() == 2 * len(lines.split())
