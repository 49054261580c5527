import pytest

BOOKS = """id,title,authors,year,language,tags,offered
bat,"Flaggermusmannen (Harry Hole, #1)",Jo Nesbø,1997,nor,Nordic noir,yes
snow,"The Snowman (Harry Hole, #7)",Jo Nesbo,2007,eng,Nordic noir,yes
box,"Harry Hole Box Set (Harry Hole, #1-7)",Jo Nesbø,2012,eng,Nordic noir,yes
q3,"Flaskepost fra P (Afdeling Q, #3)",Jussi Adler-Olsen,2009,dan,Nordic noir,yes
q2,"The Absent One (Department Q, #2)",Jussi Adler-Olsen,2008,eng,Nordic noir,yes
wall,"Firewall (Wallander, #8)",Henning Mankell,1998,eng,Nordic noir,yes
face,"Faceless Killers (Kurt Wallander, #1)",Henning Mankell,1991,eng,Nordic noir,yes
cover,"Cover Her Face (Adam Dalgliesh, #1)",P.D. James,1962,eng,,yes
spy,The Spy Who Came In from the Cold,John le Carré,1963,eng,spy|historical,yes
spy2,The Spy Who Came in from the Cold: A Novel,John Le Carre,1963,eng,spy,yes
nile,"Death on the Nile (Hercule Poirot, #17)",Agatha Christie,1937,eng,golden age,yes
none,And Then There Were None,Agatha Christie,1939,eng,golden age,yes
private,"Private (Private, #1)",James Patterson; Maxine Paetro,2010,eng,,yes
school,"Invitation Only (Private, #1)",Kate Brian,2006,eng,historical,no
"""
RATINGS = "reader,book,rating\n" + "".join(
    f"r{n},{book},5\n"
    for book, count in {"box": 9, "nile": 5, "spy2": 3, "spy": 1, "snow": 2}.items()
    for n in range(count)
)


@pytest.fixture
def api(load, connect):
    load(books=BOOKS, ratings=RATINGS)
    return connect()


def ids(books):
    return [book["id"] for book in books]


def test_a_name_is_found_as_people_type_it(api):
    james, carre = ("p-d-james", ["adam-dalgliesh"], {"cover"}), ("john-le-carre", [], {"spy2"})
    christie = "agatha-christie", ["hercule-poirot"], {"nile", "none"}
    typed = dict.fromkeys(("pd james", "P. D. James", "pdjames", "pd jam"), james)
    typed |= dict.fromkeys(("lecarre", "le carre", "john lecar", "Le Carré, John"), carre)
    typed |= dict.fromkeys(("agatha cristie", "cristie", "ag chr"), christie)
    for text, (author, series, books) in typed.items():
        assert api.ids(f"/authors?q={text}") == [author], text
        assert api.ids(f"/series?q={text}") == series, text
        assert set(api.ids(f"/books?q={text}")) == set(api.ids(f"/books?author={text}&sort=rating")) == books, text
    for text, author, series, books in [
        ("wallander", "henning-mankell", "kurt-wallander", ["face", "wall"]),
        ("walander", "henning-mankell", "kurt-wallander", ["face", "wall"]),
        ("department q", "jussi-adler-olsen", "department-q", ["q2", "q3"]),
        ("afdeling", "jussi-adler-olsen", "department-q", ["q2", "q3"]),
        ("poir", "agatha-christie", "hercule-poirot", ["nile"]),
    ]:
        assert (api.ids(f"/authors?q={text}"), api.ids(f"/series?q={text}")) == ([author], [series]), text
        assert api.ids(f"/books?series={text}&sort=year") == api.ids(f"/books?q={text}&sort=year") == books, text
    assert api.ids("/authors?q=james+pat") == ["james-patterson"]  # and not his co-author
    assert api.ids("/authors?q=zzz") == api.ids("/series?q=%25") == api.ids("/books?series=zzz") == []


def test_rankings_and_counts_hold_works_and_no_box_sets(api):
    ranking = api.get("/books?sort=popular&limit=3")
    assert (ids(ranking["items"]), ranking["total"]) == (["nile", "spy2", "snow"], 11)
    assert len(api.ids("/books?sort=title")) == 13
    assert "box" in api.ids("/books?q=harry+hole")
    assert api.ids("/books?q=spy&offered=any") == ["spy"]  # the edition that has this id
    tags = {tag["name"]: (tag["kind"], tag["books"]) for tag in api.get("/tags")["items"]}
    assert (tags["Nordic noir"], tags["spy"]) == (("genre", 6), ("genre", 1))
    assert {tag["name"] for tag in api.get("/tags?tag=historical")["items"]} == {"spy", "historical"}
    listed = [(each["name"], each["books"], each["ratings"]) for each in api.get("/authors?limit=3")["items"]]
    assert listed == [("Agatha Christie", 2, 5), ("John le Carré", 1, 4), ("Jo Nesbø", 2, 2)]


def test_filters(api):
    assert api.ids("/books?tag=nordic+noir&year_from=1998&year_to=2007&sort=year") == ["wall", "snow"]
    assert api.ids("/books?offered=false&year_from=&tag=") == ["school"]
    everything, works = api.ids("/books?offered=any"), api.ids("/books?offered=any&sort=rating")
    assert (len(everything), len(works), everything[:12]) == (14, 12, works)
    assert api.ids("/authors?offered=false") == ["kate-brian"]
    assert "kate-brian" not in api.ids("/authors?offered=")
    assert api.send("GET", "/books?offered=perhaps").status_code == 422


def test_an_author_or_a_series_opens_by_its_id_or_any_of_its_names(api):
    author = api.get("/authors/jo-nesbo")
    assert author == api.get("/authors/Jo Nesbø")
    assert ids(author["books"]) == ids(author["series"][0]["books"]) == ["bat", "snow"]
    series = api.get("/series/department-q")
    assert series == api.get("/series/Afdeling Q")
    assert (series["name"], series["authors"], ids(series["books"])) == (
        "Department Q",
        ["Jussi Adler-Olsen"],
        ["q2", "q3"],
    )
    for path, code in ("/authors/no-one", "author_not_found"), ("/series/a/b", "series_not_found"):
        assert api.send("GET", path).json["code"] == code


def test_two_authors_series_of_one_name_are_two(api):
    assert api.ids("/series?q=private&offered=any") == ["private", "private-kate-brian"]
    assert api.get("/series/Private")["authors"] == ["James Patterson", "Maxine Paetro"]
    assert ids(api.get(f"/series/{api.get('/books/school')['series_id']}")["books"]) == ["school"]


def test_a_book_that_borrows_a_hero_is_found_but_not_ranked(load, connect):
    load(
        books="id,title,author,year,series\n"
        + "".join(f"{id},The {id} of Sherlock Holmes,Arthur Doyle,1900,\n" for id in ("Case", "Memoirs", "Return"))
        + "exploits,The Exploits of Sherlock Holmes,Adrian Doyle,1954,\n"
        + "silk,The House of Silk,Anthony Horowitz,2011,Sherlock Holmes\n"
    )
    api = connect()
    assert api.ids("/books?sort=rating") == ["Case", "Memoirs", "Return", "silk"]
    assert api.ids("/books?q=exploits+of") == api.ids("/books?author=adrian") == ["exploits"]
    api.ok("PUT", "/books/Case", json={"title": "The Lost World", "authors": ["A. C. Doyle"]})
    assert "exploits" in api.ids("/books")
