import csv
from collections import Counter

from tests.service.datasets.test_offers import ORDERS, answered, upload


def test_names_are_found_with_counts_that_the_file_bears_out(api):
    lines = list(csv.DictReader(ORDERS.decode().splitlines()))
    route = f"/datasets/{upload(api, 'named', ORDERS)}/names"
    sold = Counter(line["Product"] for line in lines if "filter" in line["Product"])
    found = answered(api, f"{route}?q=FILT&limit=2").json
    assert [(each["item"], each["count"]) for each in found["items"]] == sold.most_common(2)
    bought = {line["Product"] for line in lines if line["Customer"] == "C128"}
    assert api.get(f"{route}?q=c128")["customers"] == [{"customer": "C128", "items": len(bought), "exact": True}]
    assert api.send("GET", f"{route}?q={'a' * 201}").status_code == 422
    assert api.send("GET", "/datasets/unknown/names").status_code == 404
