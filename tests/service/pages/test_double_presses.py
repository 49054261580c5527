"""A double press of a button that changes the shelf counts once, whatever has taken the button's place meanwhile."""

import pytest

from tests.service.pages.shelves import books_in, id_of, open_rated, settle, shelves_of, stars_of


@pytest.fixture
def context_options():
    return {"has_touch": True}


@pytest.fixture
def reader(page, expect, request):
    """The name of a reader whose shelf is open. The page's time stands still, so a busy machine splits no press."""
    page.add_init_script("Object.defineProperty(Event.prototype, 'timeStamp', {get: () => window.time ?? 0})")
    open_rated(page, expect, name := request.node.name[-60:].strip(), ["Gone Girl"])
    return name


def press_twice(page, expect, button, by, pause=250):
    """The page has its answers before the second press, which is `pause` milliseconds later by its clock."""
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    button.focus()
    for press in (0, 1):
        if by == "mouse":
            page.mouse.move(x, y)
            page.mouse.down(click_count=press + 1)
            page.mouse.up(click_count=press + 1)
        elif by == "touch":
            page.touchscreen.tap(x + 4 * press, y)
        elif by == "held key":
            page.keyboard.down("Enter")
        else:
            page.keyboard.press(by)
        page.evaluate(f"window.time = {pause}")
        settle(page, expect)


@pytest.mark.parametrize(
    ("by", "pause"), [("mouse", 250), ("mouse", 900), ("touch", 250), ("Enter", 250), ("Space", 900), ("held key", 900)]
)
def test_a_suggestions_star_rates_that_book_alone(page, expect, reader, by, pause):
    book = books_in(page.locator("#advice"))[0]
    press_twice(page, expect, page.locator("#advice").get_by_label("4 stars").first, by, pause)
    assert stars_of(page, reader) == {id_of(page, "Gone Girl"): 5, book: 4}


@pytest.mark.parametrize(("by", "pause"), [("mouse", 250), ("touch", 250), ("Enter", 250), ("held key", 900)])
def test_a_star_that_stays_is_not_taken_back(page, expect, reader, by, pause):
    press_twice(page, expect, page.locator("#shelf").get_by_label("3 stars"), by, pause)
    assert list(stars_of(page, reader).values()) == [3]


def test_a_later_press_takes_the_rating_back(page, expect, reader):
    press_twice(page, expect, page.locator("#shelf").get_by_label("3 stars"), "Enter", 900)
    assert stars_of(page, reader) == {}


@pytest.mark.parametrize(("label", "shelf"), [("Want to read", "want"), ("Not interested", "hidden")])
def test_the_other_buttons_mark_one_book(page, expect, reader, label, shelf):
    book = books_in(page.locator("#advice"))[0]
    press_twice(page, expect, page.locator("#advice").get_by_role("button", name=label).first, "touch")
    assert shelves_of(page, reader) == {book: shelf}
