"""Which web pages may ask for offers."""

import functools
import http.server
import shutil
import threading
from urllib.request import Request, urlopen

import pytest

from lockedroom.errors import InvalidError
from service.package_data import SAMPLES
from service.settings import read_settings
from tests.service.conftest import PATIENT, serving

SHOP = "https://shop.example"
ITEMS, CUSTOMER = "/datasets/shop/recommendations", "/datasets/shop/customers/a/b/recommendations"


def from_page(api, path, origin=SHOP, method="GET", **headers):
    """The status, and whether the page may read the answer."""
    response = api.send(method, path, headers={"Origin": origin, "Sec-Fetch-Site": "cross-site", **headers})
    return response.status_code, response.headers.get("Access-Control-Allow-Origin") == origin


def preflight(api, path, origin=SHOP, method="GET"):
    return from_page(api, path, origin, "OPTIONS", **{"Access-Control-Request-Method": method})


def test_origins_are_read_as_people_type_them(monkeypatch):
    monkeypatch.setenv(
        "LOCKEDROOM_ALLOWED_ORIGINS", "HTTPS://Shop.example:443/, http://[::1]:81,https://bücher.example,"
    )
    assert read_settings().allowed_origins == {SHOP, "http://[::1]:81", "https://xn--bcher-kva.example"}
    for wrong in ("*", "null", "shop.example", "https://*.example", f"{SHOP}/cart", f"{SHOP} {SHOP}"):
        with pytest.raises(InvalidError, match=r"LOCKEDROOM_ALLOWED_ORIGINS.*is no origin"):
            read_settings(allowed_origins=wrong)


def test_by_default_no_page_may_ask(sample_api):
    assert {from_page(sample_api, ITEMS), preflight(sample_api, ITEMS)} == {(403, False)}


def test_an_allowed_page_reaches_the_two_routes_and_nothing_else(on_sample, connect, new_key):
    api = connect(allowed_origins=SHOP)
    for path in (ITEMS, CUSTOMER):
        assert (preflight(api, path), from_page(api, path)) == ((204, True), (404, True))
        assert api.send("GET", path).headers["Vary"] == "Origin"
    assert from_page(api, ITEMS, Host="shop.example")[0] == from_page(api, ITEMS, Via="a proxy")[0] == 403
    others = (
        lambda api: from_page(api, ITEMS, f"{SHOP}.test"),
        lambda api: preflight(api, ITEMS, "null"),
        lambda api: from_page(api, ITEMS, method="POST"),
        lambda api: preflight(api, ITEMS, method="POST"),
        lambda api: from_page(api, "/datasets"),
        lambda api: preflight(api, "/recommendations"),
    )
    assert {ask(api) for ask in others} == {(403, False)}
    keyed = api.with_key(new_key("ann"))
    assert (preflight(api, ITEMS), from_page(api, ITEMS), from_page(keyed, ITEMS)) == (
        (204, True),
        (401, True),
        (404, True),
    )
    assert not any(ask(keyed)[1] for ask in others)


@pytest.mark.slow
def test_in_a_browser(on_sample, use, new_key, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    (tmp_path / "site").mkdir()
    site = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), site) as shop, playwright.sync_playwright() as driver:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        use({"allowed_origins": f"http://localhost:{shop.server_port}"})
        page = driver.chromium.launch(executable_path=chromium).new_page()
        with serving() as (_, address, _):

            def fetched(path, key=None):
                """The status and `Retry-After`, or None if the browser keeps the answer from the page."""
                script = """([url, headers]) => fetch(url, {headers})
                    .then((answer) => [answer.status, answer.headers.get("Retry-After")], () => null)"""
                return page.evaluate(
                    script, [f"{address}/api/v1{path}", {"Authorization": f"Bearer {key}"} if key else {}]
                )

            urlopen(
                Request(f"{address}/api/v1/datasets?name=shop", (SAMPLES / "orders.csv").read_bytes(), PATIENT)
            ).close()
            page.goto(f"http://localhost:{shop.server_port}/")
            while (first := fetched(ITEMS)) != [200, None]:
                assert first == [503, "5"]
            assert (fetched(CUSTOMER), fetched("/datasets")) == ([200, None], None)
            key, other = (new_key(name, "offers", "--owner", "local", "--max-rate", 2) for name in ("page", "other"))
            assert [fetched(ITEMS), fetched(ITEMS, key), fetched(CUSTOMER, key)] == [
                [401, None],
                [200, None],
                [403, None],
            ]
            status, seconds = fetched(ITEMS, key)
            assert (status, int(seconds) > 0) == (429, True)
            page.goto(f"http://127.0.0.1:{shop.server_port}/")
            assert fetched(ITEMS, other) is None
        shop.shutdown()
