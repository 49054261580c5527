"""The banner's button, which downloads the real ratings: here, from a stand-in on loopback."""

import pytest

from tests.service.books.conftest import host  # noqa: F401
from tests.service.conftest import serving


@pytest.fixture
def address(on_sample, host):  # noqa: F811
    with serving() as (_, address, _):
        yield address


def test_a_download_fails_is_cancelled_and_then_outlasts_the_page(page, expect, host):  # noqa: F811
    banner = page.locator("#provenance")
    download = banner.get_by_role("button", name="Download the real ratings")
    page.goto("/books")
    expect(download).to_be_visible()
    assert host.requests == 0

    host.status = 404
    download.dblclick()
    expect(banner.get_by_role("alert")).to_contain_text("The real ratings were not loaded.")
    assert host.requests == 1

    host.status = 200
    host.flowing.clear()
    page.wait_for_timeout(500)  # or it would count as a part of the double press
    download.press("Enter")
    expect(banner.get_by_role("status")).to_contain_text("Downloading")
    banner.get_by_role("button", name="Cancel").click()
    expect(download).to_be_visible()
    expect(banner.get_by_role("alert")).to_have_count(0)

    download.press("Enter")
    expect(banner.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("link", name="Rankings").click()
    expect(page.locator("#ranking li").first).to_be_visible()
    expect(banner.get_by_role("progressbar")).to_be_visible()
    host.flowing.set()
    expect(banner).to_contain_text("Zygmunt Zając")
    expect(page.locator("#ranking .figures").first).to_contain_text("2 ratings")
    expect(download).to_be_hidden()

    page.evaluate("history.back()")
    expect(page.locator("#shelf")).to_be_visible()
    expect(banner).to_contain_text("Zygmunt Zając")


@pytest.mark.parametrize(("scope", "buttons"), [("write", 0), ("admin", 1)])
def test_with_keys_only_an_admin_is_offered_it(page, expect, command, scope, buttons):
    key = command("keys", "create", "ann", "--scope", scope).stdout.strip()
    page.add_init_script(f"localStorage.setItem('key', '{key}')")
    page.goto("/books")
    expect(page.locator("#provenance")).to_contain_text("simulated")
    assert page.get_by_role("button", name="Download").count() == buttons
