import csv
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from service.package_data import SAMPLES
from tests.service.pages.conftest import HOSTILE, drop, fits_a_phone, run_curl_line, unlabelled_controls

HEADER = ["order", "customer", "date", "product"]
BUYER = f"a/b?{HOSTILE}"


def orders(days, products=(HOSTILE, "tea")):
    return [[100 + day, ("ann", BUYER)[day % 2], f"2025-03-{day:02}", each] for day in days for each in products]


def enter(page, text):
    page.get_by_role("combobox", name="Type a product").fill(text)
    page.keyboard.press("Enter")


@pytest.fixture
def page(page):
    page.refusals = {503}  # while a model is fitted
    return page


@pytest.fixture
def offers(page):
    return page.locator("#offer-list > li > .name")


@pytest.fixture
def sample(page, expect, offers):
    page.goto("/baskets#sample")
    expect(offers).to_have_count(10)


def test_products_and_customers_get_the_offers_of_the_api(page, expect, sample, offers, tmp_path):
    def shows_the_answer_to(route, **query):
        expect(page.locator("#ask[aria-busy], #offers[aria-busy]")).to_have_count(0)
        address = urlsplit(page.locator("#curl code").text_content().removeprefix("curl ").strip("'"))
        assert (address.path.endswith(route), parse_qs(address.query)) == (True, query)
        items = json.loads(run_curl_line(page, tmp_path))["items"]
        expect(offers).to_have_text([offer["item"] for offer in items])
        reasons = [f"{reason['text']}.".lower() for offer in items for reason in offer["because"]]
        assert [text.lower() for text in page.locator("#offer-list ul li").all_text_contents()] == reasons

    expect(page.locator("#rules")).to_be_visible()
    expect(offers.first).to_be_in_viewport()
    enter(page, "paper")
    shows_the_answer_to("/recommendations", item=["Paper filters"], mode=["likely"])
    page.keyboard.type("250 fil")
    expect(page.locator("#names span")).to_have_text(["Kenya filter 250 g", "Ethiopia filter 250 g"])
    assert (unlabelled_controls(page), fits_a_phone(page)) == ([], True)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#names").get_by_role("option", selected=True)).to_contain_text("Ethiopia")
    page.keyboard.press("Enter")
    page.get_by_label("in particular").check()
    shows_the_answer_to("/recommendations", item=["Paper filters", "Ethiopia filter 250 g"], mode=["distinctive"])
    page.get_by_role("button", name="Paper filters: remove").click()
    shows_the_answer_to("/recommendations", item=["Ethiopia filter 250 g"], mode=["distinctive"])
    first = offers.first.text_content()
    offers.first.press("Enter")
    shows_the_answer_to("/recommendations", item=[first], mode=["distinctive"])
    expect(page.locator("#question")).to_be_focused()

    page.get_by_role("button", name="customer C128").click()
    expect(page.locator("#fees")).to_contain_text("Left out: Postage.")
    page.get_by_label("Bought before").check()
    page.get_by_label("Offer fees too").check()
    shows_the_answer_to("/customers/C128/recommendations", mode=["again"], include_fees=["true"])
    assert "Postage" in offers.all_text_contents()
    enter(page, "anchovies")
    expect(page.locator("#ask")).to_contain_text("Nothing in this data set")


def test_the_lists_the_audience_and_the_figures(page, expect, sample):
    def downloaded(button):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))

    sales = list(csv.DictReader((SAMPLES / "orders.csv").read_text().splitlines()))
    page.get_by_text("Download all the offers").click()
    assert {row["given"] for row in downloaded("every customer")} == {row["Customer"] for row in sales}
    assert {row["given"] for row in downloaded("every product")} == {row["Product"] for row in sales} - {"Postage"}
    page.get_by_text("How good are these offers?").click()
    expect(page.locator("#evaluation table")).to_have_count(3)
    expect(page.locator("#evaluation p").first).to_contain_text("the best simple method")
    page.get_by_text("Who should hear").click()
    customers = [row["customer"] for row in downloaded("Download the first")]
    expect(page.locator("#audience .name")).to_have_text(customers[:10])
    assert fits_a_phone(page)
    page.locator("#audience .name").first.click()
    expect(page.locator("#question")).to_contain_text(f"customer {customers[0]}")
    expect(page.locator("#audience table")).to_have_count(0)

    drop(page, [["tea", "jam"], ["tea", "jam", "ale"]])
    expect(page.locator("#no-customers")).to_be_visible()
    expect(page.locator("#offering :is(li, table, .name)")).to_have_count(0)


def test_a_data_set_grows_and_its_names_stay_text(page, expect, offers):
    page.goto("/baskets")
    drop(page, [HEADER, *orders(range(1, 15))], "weekly.csv")
    enter(page, "tea")
    expect(offers).to_have_text([HOSTILE])
    enter(page, BUYER)
    expect(page.locator("#offer-list ul li").first).to_contain_text("Bought 7 times")
    page.get_by_label("Bought before").check()

    page.get_by_text("Add next week").click()
    drop(page, [HEADER, *orders([13, 14]), *orders([15, 16, 17], ["tea", "jam"])], "<b>more.csv", "lines")
    expect(page.locator("#growth")).to_contain_text("With “<b>more.csv”, the offers now come from 17 baskets.")
    expect(page.locator("#growth")).to_contain_text("Lines added: 6. New baskets: 3. New items: 1.")
    expect(page.locator("#offer-list")).to_contain_text("Bought 9 times")
    expect(page.get_by_label("Bought before")).to_be_checked()
    enter(page, "jam")
    expect(page.locator("#offer-list")).to_contain_text("In 3 of the 3 baskets with jam")


def test_a_fit_shows_its_progress_or_its_failure_and_never_an_earlier_answer(page, expect, sample, offers):
    page.refusals |= {500}
    problem = {"status": 503, "code": "model_not_ready", "detail": "Not yet."}
    page.route("**/recommendations?*", lambda route: route.fulfill(status=problem["status"], json=problem))
    enter(page, "paper")
    expect(page.locator("#offers .progress")).to_contain_text("Learning what is bought together")
    expect(offers).to_have_count(0)
    problem |= {"status": 500, "code": "fit_failed", "detail": "The model could not be fitted."}
    expect(page.locator("#offers").get_by_role("alert")).to_have_text(problem["detail"])
    page.unroute("**/recommendations?*")
    page.get_by_label("in particular").check()
    expect(offers.first).to_be_visible()
    expect(page.locator(".error, #offers .progress")).to_have_count(0)
