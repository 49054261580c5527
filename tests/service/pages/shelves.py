"""What the tests of the guide's pages share."""

from urllib.parse import quote


def open_shelf(page, expect, name):
    page.goto("/books")
    expect(page.get_by_text("Well liked, to begin with")).to_be_visible()
    page.get_by_text("Whose shelf").click()
    page.get_by_role("textbox", name="Reader").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#shelf-title")).to_contain_text(name)
    settle(page, expect)


def open_rated(page, expect, name, titles):
    """Opens the shelf of a reader who gave these books five stars."""
    ratings = [{"reader": name, "book": title, "rating": 5} for title in titles]
    assert page.request.post("/api/v1/ratings", data={"ratings": ratings}).ok
    open_shelf(page, expect, name)


def settle(page, expect):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def items(page, route):
    return page.request.get(f"/api/v1{route}").json()["items"]


def id_of(page, title):
    return items(page, f"/books?q={quote(title)}&offered=any")[0]["id"]


def stars_of(page, name):
    return {each["book"]["id"]: each["rating"] for each in items(page, f"/readers/{name}/ratings?limit=1000")}


def shelves_of(page, name):
    return {each["book"]["id"]: each["shelf"] for each in items(page, f"/readers/{name}/shelves")}


def books_in(part):
    """The ids of the books that can be rated in a part of a page."""
    return part.locator(".stars").evaluate_all("(groups) => groups.map((group) => group.dataset.book)")


def drop_export(page, text):
    page.locator("[name=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()})
