import pytest

from service.package_data import SAMPLES
from tests.service.conftest import ASYNC, PATIENT, until

ROUTE = "/loads/goodbooks"


def stalled_job(api, host):
    host.flowing.clear()
    response = api.send("POST", ROUTE, headers=ASYNC)
    assert (response.status_code, response.json["time_limit"]) == (202, None)
    path = f"/jobs/{response.json['id']}"
    progress = {"stage": "downloading", "done": 100, "total": len(host.body), "compiling": False}
    until(lambda: api.get(path)["progress"] == progress)
    return path


def test_the_sample_answers_until_the_one_job_is_done_and_a_failed_one_changes_nothing(host, sample_api):
    api, before = sample_api, sample_api.get("/recommendations")
    host.status = 404
    failed = api.send("POST", ROUTE, headers=PATIENT).json
    assert (failed["code"], failed["job"]["state"]) == ("download_failed", "failed")

    host.status = 200
    path = stalled_job(api, host)
    assert api.get("/recommendations") == before
    assert f"/jobs/{api.ok('POST', ROUTE, headers=ASYNC)['id']}" == path
    host.flowing.set()
    assert until(lambda: api.get(path)["result"])["ratings_added"] == 12
    answer = api.get("/recommendations")
    assert (answer["simulated"], "CC BY-SA 4.0" in answer["credit"], host.requests) == (False, True, 2)


@pytest.mark.slow
def test_a_cancelled_job_loads_nothing_and_makes_way_for_the_next(host, sample_api, home):
    path = stalled_job(sample_api, host)
    (partial,) = home.rglob("*.zip")
    assert sample_api.ok("POST", f"{path}/cancel")["state"] == "cancelled"
    assert not partial.exists()
    host.status = 404
    assert sample_api.send("POST", ROUTE, headers=PATIENT).json["code"] == "download_failed"
    assert sample_api.get("/books")["simulated"]


@pytest.mark.parametrize("files", [["books"], ["books", "ratings"]])
def test_it_is_not_mixed_with_a_users_own_files(host, on_sample, load, connect, files):
    paths = {"books": SAMPLES / "catalogue.csv", "ratings": SAMPLES / "ratings.csv"}
    load(**{name: paths[name] for name in files})
    assert connect().send("POST", ROUTE).json["code"] == "own_data_loaded"
    assert host.requests == 0


def test_only_one_admin_at_a_time_may_start_it_and_none_may_give_an_address(host, sample_api, command):
    def with_key(name, scope):
        return sample_api.with_key(command("keys", "create", name, "--scope", scope).stdout.strip())

    ann, bob, cy = with_key("ann", "admin"), with_key("bob", "admin"), with_key("cy", "write")
    assert (sample_api.send("POST", ROUTE).status_code, cy.send("POST", ROUTE).status_code) == (401, 403)
    assert ann.send("POST", ROUTE, query_string={"url": f"http://127.0.0.1:{host.server_port}/"}).status_code == 422
    host.flowing.clear()
    ann.ok("POST", ROUTE, headers=ASYNC)
    assert bob.send("POST", ROUTE, headers=ASYNC).json["code"] == "already_loading"
