import json

import pytest

from service.books import rating
from service.store.tables import metadata
from service.store.usage import ROW_BYTES
from tests.errors import raises
from tests.service.conftest import ASYNC, PATIENT
from tests.service.stores import sql

PUSH = {"ratings": [{"reader": f"fan-{n}", "book": book, "rating": 5} for n in range(20) for book in "18"]}
SHELVED = ["bo/shelves/2", "gone/shelves/2", "fan-1/shelves/8"]
EXPORT = "Title,Author,My Rating,Exclusive Shelf\nThe Big Sleep,Raymond Chandler,4,read\nSenere,Åse Ås,5,read\n"


def figures(api):
    paths = ("/books?sort=popular", "/books/1/similar", "/recommendations?liked=1&method=confidence&mode=ranked")
    return [api.get(path) for path in paths]


def listed(command):
    return {each["name"]: each for each in json.loads(command("owners", "list", "--json").stdout)["items"]}


def test_only_shared_ratings_enter_the_model_and_its_figures(api, new_key, command):
    ann, bob = api.with_key(new_key("ann")), api.with_key(new_key("bob", "read"))
    before = figures(bob)
    ann.ok("POST", "/ratings", json=PUSH)
    ann.ok("POST", "/readers/me/imports", data=EXPORT)
    ann.rate("gone", "2", 1)
    ann.ok("DELETE", "/readers/gone")
    assert not api.context.library.is_stale()
    api.with_key(new_key("local")).rate("passing", "2", 1)
    api.with_key(new_key("local")).ok("DELETE", "/readers/passing")
    api.context.library.refit()
    assert figures(bob) == before
    assert "1" not in ann.ids("/readers/me/recommendations?mode=ranked")

    assert "now shared" in command("owners", "share", "ann").stdout
    assert (bob.ids("/books?sort=popular")[:2], bob.ids("/books/1/similar")[0]) == (["1", "8"], "8")
    assert {name: each["shared"] for name, each in listed(command).items()} == {"local": 1, "ann": 1, "bob": 0}
    ann.rate("me", "3", 5)
    assert api.context.library.is_stale()
    command("owners", "unshare", "ann")
    assert figures(bob) == before


def test_shelves_are_their_owners_own(api, new_key, command, store):
    ann, bob = api.with_key(new_key("ann")), api.with_key(new_key("bob"))
    ann.ok("PUT", "/readers/me/shelves/1", json={"shelf": "hidden"})
    for method, path in (("GET", "shelves"), ("GET", "ratings?format=csv"), ("DELETE", "shelves/1")):
        assert bob.send(method, f"/readers/me/{path}").json["code"] == "reader_not_found"
    assert ["1" in each.ids("/readers/me/recommendations?mode=ranked") for each in (ann, bob)] == [False, True]
    assert ann.send("DELETE", "/books/1").json["code"] == "insufficient_scope"
    command("owners", "delete", "ann")
    assert sql(store, "SELECT * FROM shelves") == []


def test_a_wrong_name_changes_nothing(new_key, command):
    new_key("annika")
    for verb in ("share", "unshare", "delete"):
        result = command("owners", verb, "Anika")
        assert (result.exit_code, "Did you mean 'annika'?" in result.stderr) == (1, True)
        assert command("owners", verb, "").exit_code == 1
    assert [command("owners", verb, "local").exit_code for verb in ("share", "unshare", "delete")] == [0, 1, 1]
    assert command("owners", "share", "annika").exit_code == 0
    assert list(listed(command)) == ["local", "annika"]
    assert "annika" in command("owners", "list").stdout


def test_readers_ratings_shelves_and_waiting_rows_count_as_storage(api, new_key, store):
    ann, admin = api.with_key(new_key("ann")), api.with_key(new_key("local", "admin"))

    def check(client, owner):
        own = f"reader_key IN (SELECT key FROM readers WHERE owner = '{owner}')"
        rows = sql(store, f"SELECT name FROM readers WHERE entered AND owner = '{owner}'")
        rows += sql(store, f"SELECT '' FROM ratings WHERE load_key = 0 AND {own}")
        rows += sql(store, f"SELECT '' FROM shelves WHERE {own}")
        rows += sql(store, f"SELECT title, authors, isbns, goodreads_id FROM waiting_ratings WHERE {own}")
        size = sum(ROW_BYTES + len("".join(filter(None, row)).encode()) for row in rows)
        assert client.get("/me")["storage_bytes"] == size > 0

    for client, owner in ((ann, "ann"), (admin, "local")):
        for method, path, request in [
            ("PUT", "/readers/reader-1/ratings/1", {"json": {"rating": 2}}),
            *(("PUT", f"/readers/{path}", {"json": {"shelf": "want"}}) for path in SHELVED),
            ("POST", "/ratings", {"json": PUSH}),
            ("POST", "/readers/Åse/imports", {"data": "Title,Exclusive Shelf\nRoseanna,to-read\nEmma,to-read\n"}),
            ("POST", "/readers/Åse/imports", {"data": EXPORT}),
            ("POST", "/readers/gone/imports", {"data": EXPORT}),
        ] * 2 + [("DELETE", f"/readers/{path}", {}) for path in ("gone", "fan-1/ratings/8", "reader-1", SHELVED[0])]:
            client.ok(method, path, **request)
            check(client, owner)
    for path in ("reader-2", "reader-5/ratings/7"):
        admin.ok("DELETE", f"/readers/{path}")
    admin.ok("PUT", "/books/late", json={"title": "Senere", "authors": ["Åse Ås"]})
    assert ann.ratings("Åse")["Senere"] == 5
    check(ann, "ann")
    check(admin, "local")


def test_an_owner_at_the_limit_can_only_change_and_delete(api, new_key):
    api.with_key(new_key("ann")).ok("POST", "/ratings", json=PUSH)
    ann = api.with_key(new_key("ann", "write", "--max-storage-bytes", "1kB"))
    before = ann.get("/me"), ann.get("/readers")
    for refused in (
        ann.send("PUT", "/readers/fan-1/ratings/2", json={"rating": 3}),
        ann.send("POST", "/ratings", json={"ratings": [{"reader": "new", "book": "1"}]}),
        ann.send("POST", "/readers/fan-1/imports", data=EXPORT),
        ann.send("POST", "/datasets", data="tea,jam\n", headers=ASYNC),
    ):
        assert (refused.status_code, refused.json["code"]) == (413, "storage_full")
    ann.rate("fan-1", "1", 2)
    assert (ann.get("/me"), ann.get("/readers")) == before
    ann.ok("DELETE", "/readers/fan-0/ratings/1")
    for number in range(18):
        ann.ok("DELETE", f"/readers/fan-{number}")
    ann.rate("new", "1", 5)


@pytest.mark.slow
def test_deleting_an_owner_leaves_nothing_of_theirs_and_keeps_the_service_closed(api, new_key, command, store):
    before = figures(api)
    zoe = api.with_key(new_key("zoë"))
    zoe.ok("POST", "/ratings", json=PUSH)
    zoe.ok("POST", "/readers/me/imports", data=EXPORT)
    id = zoe.ok("POST", "/datasets", data="tea,jam\ntea\n", headers=PATIENT)["id"]
    zoe.ok("POST", f"/datasets/{id}/itemsets", json={"min_count": 1}, headers=PATIENT)
    api.context.jobs.stop()
    zoe.ok("POST", "/datasets", data="tea,jam\n", headers=ASYNC)
    command("owners", "share", "zoë")

    assert "readers: 21, ratings: 41, data sets: 1, jobs: 3" in command("owners", "delete", "zoë").stdout
    assert [each.send("GET", "/books").status_code for each in (api, zoe)] == [401, 401]
    assert "locked" in command("keys", "list").stderr
    with raises("not_found", match="deleted"):  # a request that was let in just before
        rating.rate(api.context.library, "zoë", "me", "1", 5, max_bytes=10**6)
    everything = repr([sql(store, f"SELECT * FROM {table}") for table in metadata.tables])
    assert [word for word in ("zoë", "fan-", "Senere", id) if word in everything] == []
    assert [*store["home"].glob("jobs/*"), *store["home"].glob("datasets/*")] == []
    successor = api.with_key(new_key("zoë"))
    assert (figures(successor), successor.get("/me")["storage_bytes"]) == (before, 0)
    assert listed(command)["zoë"]["shared"] is False


def test_a_restore_brings_back_no_sharing_and_no_key_that_was_withdrawn(api, new_key, command, tmp_path):
    owners = {name: api.with_key(new_key(name)) for name in ("kept", "unshared", "deleted")}
    for (name, owner), book in zip(owners.items(), "123", strict=True):
        owner.rate("me", book, 5)
        command("owners", "share", name)
    command("backup", tmp_path / "backup.zip")
    command("owners", "unshare", "unshared")
    command("owners", "delete", "deleted")
    before = figures(owners["kept"])
    assert "'deleted', 'unshared'" in command("restore", "--no-backup", tmp_path / "backup.zip").stderr
    assert figures(owners["kept"]) == before
    assert [name for name, each in listed(command).items() if each["shared"]] == ["local", "kept"]
    assert owners["deleted"].send("GET", "/me").status_code == 401
