import pytest


def test_the_guide_prefers_many_good_ratings_to_one_perfect_one(load, connect):
    rows = ["one,a,5"] + [f"r{n},b,{5 if n % 4 else 4}" for n in range(60)] + [f"r{n},c,2" for n in range(60)]
    load(books="id,title\na,Lucky\nb,Loved\nc,Loathed\nd,Unread\n", ratings="\n".join(["reader,book,rating", *rows]))
    api = connect()
    assert api.ids("/books") == api.ids("/books?sort=rating") == ["b", "a", "c", "d"]
    overall = (5 + 60 * 4.75 + 120) / 121
    lucky = api.get("/books/a")
    assert (lucky["ratings"], lucky["mean_rating"]) == (1, 5)
    assert lucky["guide_rating"] == pytest.approx((5 + 25 * overall) / 26)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("q=big+sle", ["1"]),
        ("q=Malteze+Falcon", ["3"]),
        ("q=marlowe&sort=newest", ["2", "1"]),
        ("q=%25", []),
        ("author=sjowall", ["6"]),
        ("author=Christie,+Agatha&sort=year", ["4", "5"]),
        ("subgenre=spy&sort=author", ["8", "7"]),
        ("subgenre=private+eye&author=chand&sort=title", ["2", "1"]),
        ("q=&author=&subgenre=&sort=&cursor=&limit=2", ["3", "5"]),
    ],
)
def test_searching(api, query, ids):
    assert api.ids(f"/books?{query}") == ids


@pytest.mark.parametrize("path", ["/books?sort=title", "/books/1/similar?method=weighted"])
def test_pages_add_up_to_the_list(api, path):
    paged, cursor = [], ""
    while cursor is not None:
        page = api.get(f"{path}&limit=3&cursor={cursor}")
        paged += page["items"]
        cursor = page["next"]
    assert len(paged) > 6
    assert paged == api.get(path)["items"]


def test_a_new_book_is_found_and_recommended_at_once(api):
    book = {"title": "The High Window (Philip Marlowe, #3)", "authors": ["Raymond Chandler"], "year": 1942}
    assert api.send("PUT", "/books/new", json=book).status_code == 201
    stored = api.get("/books/new")
    assert (stored["series"], stored["series_no"], stored["subgenre"]) == ("Philip Marlowe", 3, "private eye")
    assert api.ids("/recommendations?liked=1&liked=2&mode=continue") == ["new"]
    assert set(api.ids("/books/new/similar?limit=2")) == {"1", "2"}


def test_an_edited_book_keeps_its_ratings(api):
    edited = api.get("/books/3") | {"title": "<b>The Maltese Falcon</b>'; --"}
    assert api.send("PUT", "/books/3", json=edited).status_code == 200
    assert api.get("/books/3") == edited
    assert api.ratings("reader-1")[edited["title"]] == 5


def test_a_loaded_id_may_hold_a_slash(load, connect):
    load(books="id,title\nF/12,Roseanna\nF/13,Other\n")
    api = connect()
    assert api.get("/books/F/12")["title"] == "Roseanna"
    assert api.ids("/books/F/12/similar") == ["F/13"]


def test_text_that_only_one_kind_of_database_holds_is_refused_by_both(api):
    for field in ("title", "series", "language"):
        response = api.send("PUT", "/books/odd", json={"title": "Odd", field: "a\0b"})
        assert (response.status_code, f"The {field} of book" in response.json["detail"]) == (422, True)
    assert api.send("GET", "/books/odd").status_code == 404
