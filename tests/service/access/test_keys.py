import json
import re

import pytest

from service.datasets.analyses import ANALYSES
from service.store.tables import metadata
from tests.service.conftest import ASYNC, PATIENT
from tests.service.stores import server_url, sql

STORES_NOTHING = {("POST", "/api/v1/recommendations"), ("POST", "/api/v1/games/x/position")}


def operations(api):
    return [
        (method, re.sub(r"<[^>]+>", "x", rule.rule))
        for rule in api.client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(("/api", "/metrics"))
    ]


def test_a_key_is_needed_from_its_making_and_useless_from_its_revoking(api, new_key, command):
    assert api.get("/me") == {"owner": "local", "key": None, "queued_jobs": 0, "storage_bytes": 0}
    key = new_key("ann", "read")
    for method, path in operations(api):
        response = api.client.open(path, method=method)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path
    for path in ("/", "/books", "/static/js/sign-in.js", "/docs", "/openapi.json", "/health/live", "/health/ready"):
        assert api.client.get(path).status_code == 200, path
    for wrong in (key[:-1], key.upper(), "", "ø"):
        assert api.with_key(wrong).send("GET", "/books").json["code"] == "invalid_key"
    assert api.with_key(key).get("/me")["key"]["scope"] == "read"

    assert command("keys", "revoke", "ann").exit_code == 0
    assert api.with_key(key).send("GET", "/books").json["code"] == "invalid_key"
    assert api.send("GET", "/books").json["code"] == "key_required"


def test_each_route_needs_its_scope(api, new_key):
    refused = {}
    for scope in ("read", "write", "admin"):
        client = api.with_key(new_key(scope, scope)).client
        answers = {each: client.open(each[1], method=each[0], query_string="unknown=1") for each in operations(api)}
        refused[scope] = {each for each, response in answers.items() if response.status_code in (401, 403)}
    assert refused["read"] == {each for each in operations(api) if each[0] != "GET"} - STORES_NOTHING
    assert refused["write"] == {
        ("PUT", "/api/v1/books/x"),
        ("DELETE", "/api/v1/books/x"),
        ("POST", "/api/v1/loads/goodbooks"),
    }
    assert not refused["admin"]


def test_keys_are_listed_and_stored_without_their_secrets(new_key, command, store):
    first, second = new_key("ann", "admin", "--max-storage-bytes", "1MB"), new_key("ann", "read", "--owner", "shop")
    listed = json.loads(command("keys", "list", "--json").stdout)["items"]
    shown = [(key["name"], key["owner"], key["scope"], key["max_storage_bytes"]) for key in listed]
    assert shown == [("ann", "ann", "admin", 10**6), ("ann", "shop", "read", 10 << 30)]
    everything = command("keys", "list").stdout + repr(
        [sql(store, f"SELECT * FROM {name}") for name in metadata.tables]
    )
    assert listed[0]["id"] in everything
    assert first[3:] not in everything

    assert listed[1]["id"] in command("keys", "revoke", "ann").stderr
    assert first[3:-1] not in command("keys", "revoke", first[:-1]).stderr
    command("keys", "revoke", second)
    assert listed[0]["id"] in command("keys", "revoke", "ann").stdout
    for wrong in ([""], ["a\nb"], ["ann", "--owner", ""], ["ann", "--max-storage-bytes", "much"]):
        assert command("keys", "create", *wrong, "--scope", "read").exit_code


def test_what_an_owner_made_does_not_exist_for_others_and_outlasts_their_key(api, new_key, command):
    ann, bob = api.with_key(new_key("ann")), api.with_key(new_key("bob", "admin"))
    ann.rate("me", "1", 5)
    id = ann.ok("POST", "/datasets", data="tea,jam\ntea\n", headers=PATIENT)["id"]
    assert [bob.get(path)["items"] for path in ("/readers", "/readers?name=reader-1", "/datasets", "/jobs")] == [[]] * 4
    for method, path in operations(api):
        if re.match("/api/v1/(jobs|datasets)/x", path):
            request = {"query_string": "format=png"} if path.endswith("/file") else {}
            body = ANALYSES[path.rpartition("/")[2]].example if path.rpartition("/")[2] in ANALYSES else None
            assert bob.client.open(path.replace("/x", f"/{id}"), method=method, json=body, **request).status_code == 404
    for method, path in (("GET", "/ratings"), ("DELETE", "/ratings/1"), ("DELETE", "")):
        assert bob.send(method, f"/readers/me{path}").status_code == 404
    assert "1" in bob.ids("/readers/me/recommendations?mode=ranked")
    bob.rate("me", "2", 5)
    shown = bob.ok("POST", "/datasets?from=ratings", headers=PATIENT)["result"]
    assert {each["id"].partition("/")[0] for each in shown["preview"]} == {"reader"}

    command("keys", "revoke", "ann")
    ann = api.with_key(new_key("laptop", "read", "--owner", "ann"))
    assert (ann.ids("/readers/me/ratings"), ann.ids("/datasets"), ann.ids("/jobs")) == (["1"], [id], [id])
    assert api.with_key(new_key("local", "read")).ids("/readers/reader-1/ratings")


def test_a_key_has_its_own_rate(api, new_key):
    slow, other = api.with_key(new_key("ann", "read", "--max-rate", "3")), api.with_key(new_key("ann", "read"))
    answers = [slow.send("GET", "/me") for _ in range(4)]
    assert [response.status_code for response in answers] == [200, 200, 200, 429]
    assert (answers[3].json["code"], 0 < int(answers[3].headers["Retry-After"]) <= 60) == ("rate_limited", True)
    assert other.get("/me")["key"]["max_rate"] == 6000


@pytest.mark.servers
def test_web_processes_share_the_count_and_do_without_redis(api, connect, new_key, unused_port):
    key = new_key("ann", "read", "--max-rate", "3")
    pair = [connect(redis_url=server_url("REDIS")).with_key(key) for _ in range(2)]
    assert [each.send("GET", "/me").status_code for each in pair * 2] == [200, 200, 200, 429]
    alone = connect(redis_url=f"redis://127.0.0.1:{unused_port}").with_key(key)
    assert [alone.send("GET", "/me").status_code for _ in range(4)] == [200, 200, 200, 429]


def test_a_key_has_its_own_queue_and_storage(api, new_key):
    api.context.jobs.stop()
    ann = api.with_key(new_key("ann", "write", "--max-queued-jobs", "2", "--max-storage-bytes", "10kB"))

    def upload(client, size):
        return client.send("POST", "/datasets", data=b"x" * size, headers=ASYNC)

    first = upload(ann, 6000).json["id"]
    assert (upload(ann, 6000).status_code, upload(ann, 6000).json["code"]) == (413, "storage_full")
    assert [upload(ann, 10).status_code for _ in range(2)] == [202, 429]
    assert upload(api.with_key(new_key("bob")), 20_000).status_code == 202
    assert (ann.get("/me")["queued_jobs"], 6010 < ann.get("/me")["storage_bytes"] < 7000) == (2, True)
    assert len(list(api.context.settings.home.glob("jobs/*"))) == 3
    ann.ok("POST", f"/jobs/{first}/cancel")
    assert upload(ann, 6000).status_code == 202
