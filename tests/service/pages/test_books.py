import json
import re

import pytest

from service.package_data import SAMPLES
from tests.service.pages.conftest import HOSTILE, error_beside, fits_a_phone, run_curl_line
from tests.service.pages.shelves import (
    books_in,
    drop_export,
    id_of,
    items,
    open_rated,
    open_shelf,
    settle,
    shelves_of,
    stars_of,
)

STALL_CHANGES = """() => {
    const send = fetch;
    fetch = (url, options) => (options.method === "PUT" ? new Promise(() => {}) : send(url, options));
}"""


def test_a_rating_by_keyboard_changes_the_lists_and_each_says_why(page, expect, tmp_path):
    open_shelf(page, expect, "ann o'hara")
    expect(page.locator("#provenance")).to_contain_text("simulated")
    page.get_by_role("searchbox").press_sequentially("the snowm")
    expect(page.locator("#found li")).to_have_count(1)
    for key in ["Tab"] * 6 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#shelf")).to_contain_text("The Snowman")
    expect(page.locator("#found [aria-pressed=true]")).to_be_focused()
    assert json.loads(run_curl_line(page, tmp_path))["rating"] == 5

    first = page.request.get("/api/v1/readers/ann o'hara/recommendations?mode=continue").json()["items"][0]
    rule = next(reason for reason in first["because"] if reason["kind"] == "rule")
    says = "{confidence:.0%} of the readers who liked The Snowman also liked this: {count} readers, {lift:.0f} times"
    expect(page.get_by_role("region", name="Continue a series").locator(".why")).to_contain_text(says.format(**rule))
    expect(page.get_by_role("region", name="Continue a series")).to_contain_text("The Bat")
    assert fits_a_phone(page)

    page.locator("#shelf").get_by_role("link", name="The Snowman").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The Snowman")
    expect(page.get_by_role("region", name="Its readers also liked")).to_contain_text("Nemesis")
    page.get_by_role("button", name="5 stars").click()
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    assert page.request.get("/api/v1/readers/ann o'hara/ratings").json()["items"] == []


def test_an_export_fills_the_shelf_and_a_wrong_file_is_named_beside_its_field(page, expect):
    open_shelf(page, expect, "bob")
    page.refusals = {422}
    page.locator("[name=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,2\n"})
    expect(error_beside(page, "file")).to_contain_text("'a', 'b'")
    page.locator("[name=file]").set_input_files(SAMPLES / "goodreads_export.csv")
    expect(page.locator("#imported")).to_contain_text("5 of 7 books")
    expect(page.locator("#shelf li")).to_have_count(5)
    page.get_by_role("textbox", name="Reader").fill("a/b")
    page.keyboard.press("Enter")
    expect(error_beside(page, "name")).to_contain_text("no slash")
    page.get_by_role("textbox", name="Reader").fill("..")
    page.keyboard.press("Enter")
    expect(error_beside(page, "name")).to_contain_text("folders")


def test_a_title_stays_text(page, expect):
    page.request.put("/api/v1/books/odd%3Fid", data={"title": f"Zzyzx {HOSTILE}", "authors": [HOSTILE]})
    page.goto("/books")
    page.get_by_role("searchbox").fill("zzyzx")
    page.locator("#found .title").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Zzyzx {HOSTILE}")
    expect(page).to_have_title(re.compile("^Zzyzx <img"))
    page.locator("#lead").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)


def test_changes_to_a_slow_shelf_are_all_made_and_in_their_order(page, expect):
    open_shelf(page, expect, "cy")
    held = []
    page.route("**/imports", lambda route: held.append(route))
    page.locator("[name=file]").set_input_files(SAMPLES / "goodreads_export.csv")
    stars = page.locator("#advice .stars").first
    book = stars.get_attribute("data-book")
    stars.get_by_role("button", name="1 star").click()
    stars.get_by_role("button", name="3 stars").click()
    held[0].continue_()
    expect(page.locator("#imported")).to_contain_text("5 of 7 books")
    expect(page.locator(f"#shelf [data-book='{book}'] .is-lit")).to_have_count(3)
    stored = page.request.get("/api/v1/readers/cy/ratings").json()["items"]
    assert [each["rating"] for each in stored if each["book"]["id"] == book] == [3]
    expect(page.locator("#shelf li")).to_have_count(len(stored))


def test_the_sample_gives_way_to_the_readers_own_shelf(page, expect):
    open_shelf(page, expect, "di")
    title = page.locator("#shelf-title")
    page.get_by_role("button", name="Try a sample").click()
    page.get_by_role("button", name="Back to your own shelf").click()
    expect(title).to_contain_text("“di”")
    page.get_by_role("button", name="Try a sample").click()
    expect(title).to_contain_text("sample")
    page.locator("[name=file]").set_input_files(SAMPLES / "goodreads_export.csv")
    expect(page.locator("#imported")).to_contain_text("5 of 7 books")
    assert len(page.request.get("/api/v1/readers/di/ratings").json()["items"]) == 5


def test_the_report_lists_what_matched_counts_a_book_once_and_goes_with_a_refused_file(page, expect):
    page.request.put("/api/v1/books/march", data={"title": "Little Women", "offered": False})
    open_shelf(page, expect, "twice")
    rows = ["Gone Girl,5,read", "Gone Girl,2,read", "Qqq Www,3,read", "Qqq Www,3,read", "The Firm,0,to-read"]
    drop_export(page, "\n".join(["Title,My Rating,Exclusive Shelf", *rows, "Little Women,4,read"]))
    report = page.locator("#imported")
    expect(report).to_contain_text("2 of 4 books in your export are now on the shelf.")
    expect(report).to_contain_text("That is 1 in the guide, and 1 of other genres")
    assert report.locator("details").all_text_contents() == [
        "1 matched in the guideGone Girl 2 stars",
        "1 matched as evidenceLittle Women 4 stars",
        "1 not in the catalogueQqq Www",
        "1 under “Want to read”The Firm",
    ]
    page.get_by_role("radio", name="Want to read").check()
    assert books_in(page.locator("#shelf")) == [id_of(page, "The Firm")]

    page.refusals = {422}
    drop_export(page, "a,b\n1,2\n")
    expect(error_beside(page, "file")).to_be_visible()
    assert report.text_content() == ""


@pytest.mark.parametrize("is_slow", [False, True], ids=["stored", "still on its way"])
def test_back_shows_a_rating_made_on_the_books_page(page, expect, is_slow):
    name = f"back-{is_slow}"
    open_rated(page, expect, name, ["Gone Girl"])
    book = books_in(page.locator("#advice"))[0]
    page.evaluate("addEventListener('pageshow', (event) => (window.wasCached = event.persisted))")
    page.locator("#advice .title").first.click()
    if is_slow:
        page.wait_for_url("**/book?*")
        page.evaluate(STALL_CHANGES)
    page.locator("#details").get_by_label("4 stars").click()
    if not is_slow:
        expect(page.locator("#details .is-lit")).to_have_count(4)
    page.evaluate("history.back()")
    expect(page.locator(f"#shelf [data-book='{book}'] .is-lit")).to_have_count(4)
    expect(page.locator(f"#advice [data-book='{book}']")).to_have_count(0)
    assert page.evaluate("wasCached")


def test_another_tab_follows_a_rating(page, expect):
    open_rated(page, expect, "tabs", ["Gone Girl"])
    other = page.context.new_page()
    other.goto(f"/book?id={id_of(page, 'The Firm')}")
    other.locator("#details").get_by_label("4 stars").click()
    expect(page.locator("#shelf")).to_contain_text("The Firm")


def test_every_series_can_be_continued_and_no_card_repeats(page, expect):
    series = [each["id"] for each in items(page, "/series?limit=9")]
    firsts = [page.request.get(f"/api/v1/series/{id}").json()["books"][0]["id"] for id in series]
    open_rated(page, expect, "nine", firsts)
    sequels = [each["book"]["id"] for each in items(page, "/readers/nine/recommendations?mode=continue&limit=99")]
    row = page.get_by_role("region", name="Continue a series")
    row.get_by_role("button", name=f"Show all {len(sequels)} series").click()
    assert books_in(row) == sequels and len(sequels) >= 9
    expect(row.locator("ol > li").nth(6)).to_be_focused()
    offered = books_in(page.locator("#advice"))
    assert len(offered) == len(set(offered)) == len(sequels) + 12


@pytest.mark.parametrize(
    "suffix", ["(Quorn Files, #2)", "(Quorn Files #2; Other (Big) Tales, #7)", "(Quorn Files, Book 2)"]
)
def test_a_series_is_printed_once(page, expect, suffix):
    page.request.put("/api/v1/books/quorn", data={"title": f"Xebec (Abridged) {suffix}", "authors": ["Al Quill"]})
    page.goto("/books")
    page.get_by_role("searchbox").fill("xebec")
    expect(page.locator("#found .title")).to_have_text("Xebec (Abridged)")
    expect(page.locator("#found .byline")).to_have_text("Al Quill · Quorn Files #2")


def test_a_book_is_wanted_or_hidden_and_that_can_be_undone(page, expect):
    open_rated(page, expect, "marks", ["Gone Girl"])
    wanted, hidden, *_ = books_in(advice := page.locator("#advice"))
    card = advice.locator(f"li:has([data-book='{hidden}'])")
    card.get_by_role("button", name="Not interested").click()
    expect(card).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(card).to_have_count(1)
    assert shelves_of(page, "marks") == {}

    card.get_by_role("button", name="Not interested").click()
    expect(card).to_have_count(0)
    advice.locator(f"li:has([data-book='{wanted}'])").get_by_role("button", name="Want to read").click()
    page.get_by_role("radio", name="Want to read 1").check()
    assert shelves_of(page, "marks") == {wanted: "want", hidden: "hidden"}
    assert books_in(page.locator("#shelf")) == [wanted]
    page.locator("#shelf").get_by_label("4 stars").click()
    expect(page.get_by_role("radio", name="Want to read 0")).to_be_checked()

    page.get_by_role("radio", name="Not interested 1").check()
    page.locator("#shelf").get_by_role("button", name="Not interested").click()
    expect(page.locator("#shelf .stars")).to_have_count(0)
    assert (shelves_of(page, "marks"), stars_of(page, "marks")[wanted]) == ({}, 4)


def test_a_reason_gives_the_stars_of_a_book_that_was_not_liked(page, expect):
    page.request.put(f"/api/v1/readers/lukewarm/ratings/{id_of(page, 'Gone Girl')}", data={"rating": 3})
    open_shelf(page, expect, "lukewarm")
    expect(page.locator("#advice .why").first).to_contain_text("You gave that book 3 stars, so it counts for less.")


@pytest.mark.parametrize("tag", ["spy", "Scotland"])
def test_suggestions_of_one_kind_or_place_have_an_address(page, expect, tag):
    open_rated(page, expect, "kinds", ["Gone Girl"])
    tagged = {book["id"] for book in items(page, f"/books?tag={tag}&limit=1000")}
    page.get_by_label("Suggest").select_option(tag)
    settle(page, expect)
    offered = books_in(page.locator("#advice"))
    assert offered and set(offered) <= tagged
    page.reload()
    expect(page.locator("#advice .stars")).to_have_count(len(offered))
    assert books_in(page.locator("#advice")) == offered
    expect(page.get_by_label("Suggest")).to_have_value(tag)


def test_a_long_shelf_comes_in_parts_and_can_be_looked_through(page, expect):
    open_rated(
        page, expect, "long", [book["id"] for book in items(page, "/books?limit=70&sort=title")] + ["The Snowman"]
    )
    expect(page.locator("#shelf li")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    assert sorted(books_in(page.locator("#shelf"))) == sorted(stars_of(page, "long"))
    page.get_by_label("Look through this list").fill("nesbo SNOW")
    expect(page.locator("#shelf .title")).to_have_text(["The Snowman"])
