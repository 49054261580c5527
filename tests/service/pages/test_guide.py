"""The rankings, the search, and the pages of a book, an author and a series."""

import re

import pytest

from tests.service.pages.conftest import HOSTILE, PHONE, fits_a_phone, unlabelled_controls
from tests.service.pages.shelves import books_in, id_of, items, open_rated, settle


def ids(page, query):
    return [book["id"] for book in items(page, f"/books?{query}")]


def test_a_ranking_is_narrowed_sorted_and_paged_by_its_address(page, expect):
    ranking = page.locator("#ranking")

    def shows(query, first_rank):
        expected = ids(page, f"limit=25&{query}")
        expect(ranking.locator(".number")).to_have_text([str(first_rank + at) for at in range(len(expected))])
        expect(ranking.locator(".stars").first).to_have_attribute("data-book", expected[0])
        assert books_in(ranking) == expected

    page.goto("/books")
    page.get_by_role("link", name="Rankings").click()
    shows("", 1)
    page.get_by_role("region", name="Kind").get_by_role("link", name="Police procedural").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Police procedural")
    page.get_by_role("link", name="Oldest").click()
    shows(query := "tag=police procedural&sort=year", 1)
    page.get_by_role("link", name="Next").click()
    shows(f"{query}&cursor=25", 26)
    page.reload()
    shows(f"{query}&cursor=25", 26)

    page.get_by_label("Published from").fill("1990")
    page.get_by_role("spinbutton", name="until").fill("1999")
    page.keyboard.press("Enter")
    shows(f"{query}&year_from=1990&year_to=1999", 1)
    page.get_by_role("link", name="Remove Police procedural").click()
    shows("sort=year&year_from=1990&year_to=1999", 1)
    page.evaluate("history.go(-2)")
    shows(f"{query}&cursor=25", 26)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("pd james", r"P\. ?D\. James"),
        ("lecarre", "John le Carré"),
        ("agatha cristie", "Agatha Christie"),
        ("harry hole", "Harry Hole"),
    ],
)
def test_the_search_finds_authors_and_series(page, expect, words, name):
    page.goto("/authors")
    page.get_by_role("searchbox").fill(words)
    page.locator("#found-names .title").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(name))


@pytest.mark.parametrize(
    ("words", "tag"),
    [("the best spy novels", "Spy"), ("cozy", "Cosy"), ("hardboiled", "Hard-boiled"), ("set in Scotl", "Scotland")],
)
def test_the_search_leads_to_the_ranking_of_a_kind_or_a_place(page, expect, words, tag):
    page.goto("/authors")
    page.get_by_role("searchbox").fill(words)
    page.locator("#found-names .title").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(tag)
    expect(page.locator("#ranking .stars").first).to_be_visible()
    assert books_in(page.locator("#ranking")) == ids(page, f"tag={tag}&sort=rating&limit=25")


def test_a_tag_shows_a_count_only_where_its_ranking_has_that_many(page, expect):
    spy = page.get_by_role("region", name="Kind").locator("li", has_text="Spy")
    page.goto("/rankings")
    expect(spy).to_have_text(f"Spy {len(ids(page, 'tag=spy&limit=1000'))}")
    page.goto("/rankings?year_to=1950")
    expect(spy).to_have_text("Spy")


def test_an_authors_page_suggests_nothing_that_was_read(page, expect):
    alike = items(page, "/recommendations?liked=author:Jo Nesbø&mode=discover&limit=7")
    alike = [each["book"]["id"] for each in alike]
    open_rated(page, expect, "well-read", alike[:2])
    page.goto("/author?id=jo-nesbo")
    expect(page.locator("#onward .stars")).to_have_count(5)
    assert books_in(page.locator("#onward")) == alike[2:]


@pytest.mark.parametrize(("target", "goal"), [("books", "#advice"), ("author?id=agatha-christie", "#onward")])
def test_a_phone_has_a_link_down_to_the_suggestions(page, expect, target, goal):
    page.set_viewport_size(PHONE)
    page.goto(f"/{target}")
    first, link = page.locator(f"{goal} .title").first, page.locator(f"a[href='{goal}']")
    expect(first).to_be_visible()
    expect(first).not_to_be_in_viewport()
    assert link.bounding_box()["x"] >= 0
    link.click()
    expect(first).to_be_in_viewport()


def test_a_book_with_no_readers_claims_none(page, expect):
    page.request.put("/api/v1/books/fresh", data={"title": "Fresh Snow", "tags": ["Nordic noir"]})
    page.goto("/book?id=fresh")
    expect(page.locator("#chapters h2")).to_have_text(["Books like it"])


def test_a_book_of_another_genre_is_found_and_rated_as_evidence(page, expect):
    page.request.put("/api/v1/books/whale", data={"title": "Moby-Dick", "offered": False})
    open_rated(page, expect, "ishmael", ["Gone Girl"])
    page.get_by_role("searchbox").fill("moby")
    expect(page.locator("#found")).to_contain_text("Never suggested")
    page.locator("#found").get_by_label("5 stars").click()
    expect(page.locator("#shelf")).to_contain_text("Moby-Dick")


def test_names_lead_from_a_book_to_its_series_and_author_with_what_was_read(page, expect):
    open_rated(page, expect, "hole", ["The Snowman", "The Bat"])
    page.locator("#shelf").get_by_role("link", name="The Snowman").click()
    in_order = page.get_by_role("region", name="Harry Hole, in order")
    expect(in_order.locator("[aria-current]")).to_contain_text("7The Snowman")
    for part in (in_order, page.get_by_role("region", name="Its readers also liked")):
        read = part.locator("ol > li").filter(has_text="You have read this: 5 stars")
        expect(read.get_by_role("link", name="The Bat")).to_have_count(1)

    in_order.get_by_role("link", name="Harry Hole").click()
    series = page.request.get("/api/v1/series/harry-hole").json()["books"]
    expect(page.locator("#progress")).to_have_text(
        f"You have read 2 of {len(series)}. Next for you is {series[1]['title']}."
    )
    assert page.url.endswith("/series?id=harry-hole")
    assert books_in(page.locator("#chapters")) == [book["id"] for book in series]

    expect(page.locator("#onward .why").first).to_contain_text(re.compile("|".join(book["title"] for book in series)))

    page.locator("#lead").get_by_role("link", name="Jo Nesbø").click()
    onward = page.get_by_role("region", name="If you like Jo Nesbø")
    expect(onward).to_be_visible()
    alike = items(page, "/recommendations?liked=author:Jo Nesbø&mode=discover&limit=20")
    assert books_in(onward) == [each["book"]["id"] for each in alike[:5]]
    assert sorted(books_in(page.locator("#chapters"))) == sorted(ids(page, "author=Jo Nesbø"))
    onward.locator(".why cite a").first.click()
    expect(page.locator("#lead .byline")).to_contain_text("Jo Nesbø")


def test_two_series_of_one_name_are_kept_apart(page, expect):
    for author in ("Una First", "Sid Second"):
        page.request.put(f"/api/v1/books/{author}", data={"title": f"{author}'s (Twins, #1)", "authors": [author]})
    page.goto("/book?id=Sid Second")
    expect(page.locator(".sequence li")).to_have_text(["1Sid Second's"])
    page.locator("#lead").get_by_role("link", name="Twins").click()
    expect(page.locator("#chapters .title")).to_have_text(["Sid Second's"])
    page.get_by_role("link", name="Best first").click()
    expect(page.locator("#ranking .title")).to_have_text(["Sid Second's"])
    expect(page.get_by_role("heading", level=1)).to_have_text("Twins")


def test_a_books_tags_and_description_stay_text_and_its_link_leads_out(page, expect):
    book = {"title": "Odd", "tags": [HOSTILE], "description": HOSTILE, "url": "https://shop.example/odd"}
    assert page.request.put("/api/v1/books/odd", data=book).ok
    page.goto("/book?id=odd")
    expect(page.locator(".description")).to_have_text(HOSTILE)
    expect(page.get_by_role("link", name="More at shop.example")).to_have_attribute("href", book["url"])
    page.locator("#details .tags a").click()
    expect(page.locator("#ranking .title")).to_have_text(["Odd"])


def test_only_a_web_address_becomes_a_link(page, expect):
    book = page.request.get(f"/api/v1/books/{id_of(page, 'Gone Girl')}").json()
    page.route(f"**/books/{book['id']}", lambda route: route.fulfill(json=book | {"url": "javascript:alert(1)"}))
    page.goto(f"/book?id={book['id']}")
    expect(page.locator("#details .stars")).to_be_visible()
    assert page.locator("a[href^=javascript]").count() == 0


@pytest.mark.parametrize(
    "target",
    [
        "rankings?tag=spy",
        "authors?page=2",
        "series",
        "author?id=agatha-christie",
        "series?id=Harry Hole",
        "book?id=sample-1",
    ],
)
def test_each_page_labels_its_controls_and_fits_a_phone(page, expect, target):
    page.goto(f"/{target}")
    expect(page.locator("#page .title").first).to_be_visible()
    settle(page, expect)
    assert (page.locator(".error").count(), unlabelled_controls(page), fits_a_phone(page)) == (0, [], True)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("author?id=qqq", "qqq"),
        ("author", "names no author"),
        ("book?id=qqq", "qqq"),
        ("rankings?year_to=x", "year_to"),
    ],
)
def test_a_wrong_address_is_explained(page, expect, target, message):
    page.refusals = {404, 422}
    page.goto(f"/{target}")
    expect(page.locator("#page .error")).to_contain_text(message)
