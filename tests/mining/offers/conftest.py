import pandas as pd
import pytest

import mining
from service.package_data import SAMPLES


@pytest.fixture(scope="session")
def lines():
    return pd.read_csv(SAMPLES / "orders.csv", parse_dates=["Date"])


@pytest.fixture(scope="session")
def orders():
    return mining.read_baskets(SAMPLES / "orders.csv")


@pytest.fixture(scope="session")
def shop(orders):
    return mining.ItemRecommender.fit(orders)


def names(answer):
    return [offer["item"] for offer in answer["items"]]


def dated(rows):
    """A data set of (customer, day, items)."""
    frame = pd.DataFrame([(order, *row) for order, row in enumerate(rows)], columns=["order", "who", "day", "item"])
    return mining.read_baskets(frame.explode("item"), basket="order", item="item", customer="who", time="day")
