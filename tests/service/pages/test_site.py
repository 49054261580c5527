import pytest

from service.web.pages import PAGES
from tests.service.pages.conftest import fits_a_phone, unlabelled_controls


def test_the_home_page_leads_everywhere_and_remembers_the_theme(page, expect):
    policy = page.goto("/").headers["content-security-policy"]
    assert ("default-src 'none'" in policy, "unsafe" in policy, fits_a_phone(page)) == (True, False, True)
    expect(page.get_by_role("link", name="Try a sample")).to_have_count(len(PAGES))
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


@pytest.mark.parametrize("name", PAGES)
def test_each_page_opens_with_its_sample_and_labels_its_controls(page, expect, name):
    page.refusals = {503} if name == "baskets" else set()  # while its model is fitted
    page.goto("/")
    page.get_by_role("link", name=f"Try a sample: {PAGES[name].title}").click()
    expect(page.locator("#curl code")).to_contain_text("/api/v1/")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.locator(".error")).to_have_count(0)
    assert (unlabelled_controls(page), fits_a_phone(page)) == ([], True)


def test_the_docs_page_runs_a_request(page, expect):
    page.goto("/docs")
    page.get_by_text("Recommend from a few liked books").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"because"')
