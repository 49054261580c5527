"""The real command, over real sockets."""

import contextlib
import http.client
import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

from tests.service.conftest import ASYNC, SAMPLES, SCRIPT, serving


def fetched(url):
    with urlopen(url) as response:
        return json.load(response)


def answer_to_upload(port, headers):
    """The first status that a client hears, when it asks whether to send a large body."""
    head = f"POST /api/v1/datasets HTTP/1.1\r\n{headers}\r\nContent-Length: 900000000\r\nExpect: 100-continue"
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode())
        return int(connection.makefile("rb").readline().split()[1])


def dribble(connections):
    """Raises if the server has closed one."""
    for connection in 5 * connections:
        connection.sendall(b"x")
        time.sleep(0.005)


def test_an_empty_home_serves_the_sample_then_picks_up_a_load_and_stops_cleanly(home, load):
    with serving() as (process, address, example):
        answer = fetched(example)
        assert (answer["simulated"], answer["unmatched"], len(answer["items"])) == (True, [], 3)
        load(books=SAMPLES / "catalogue.csv", ratings=SAMPLES / "ratings.csv")
        answer = fetched(f"{address}/api/v1/recommendations?liked=4")
        assert (answer["simulated"], answer["items"][0]["book"]["id"]) == (False, "5")

        second = subprocess.run([SCRIPT, "serve", "--port", address.rpartition(":")[2]], capture_output=True, text=True)
        assert "--port" in second.stderr
        assert "Traceback" not in second.stderr
        process.terminate()
        assert process.wait(30) == 0


def test_what_the_server_itself_refuses_is_a_problem_document(on_sample, monkeypatch):
    monkeypatch.setenv("LOCKEDROOM_MAX_BODY_BYTES", "1MB")
    with serving() as (_, address, _):
        port = int(address.rpartition(":")[2])
        for request, status in [
            (b"POST /api/v1/ratings HTTP/1.1\r\nContent-Length: 99999999999\r\nExpect: 100-continue\r\n\r\n", 413),
            (b"POST /api/v1/ratings HTTP/1.1\r\nContent-Length: many\r\n\r\n", 400),
        ]:
            with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
                connection.sendall(request)
                head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
            assert b"application/problem+json" in head
            assert json.loads(body)["status"] == status

        eager = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        eager.request("POST", "/api/v1/ratings", b" " * 30_000_000)
        assert "1,000,000 bytes" in json.load(eager.getresponse())["detail"]


def test_a_large_body_that_would_be_refused_is_not_asked_for(on_sample, command, use):
    use({"threads": 2})

    def key(*options):
        return command("keys", "create", "ann", "--scope", *options).stdout.strip()

    with serving() as (_, address, _):
        port = int(address.rpartition(":")[2])
        assert [answer_to_upload(port, head) for head in ("Host: localhost", "Origin: null")] == [100, 403]
        small = key("write", "--max-storage-bytes", "1MB")
        for secret, status in {"none": 401, key("read"): 403, small: 413, key("write"): 100}.items():
            assert answer_to_upload(port, f"Authorization: Bearer {secret}") == status
        headers = {"Authorization": f"Bearer {small}", "Idempotency-Key": "sent", **ASYNC}
        urlopen(Request(f"{address}/api/v1/datasets", b"tea,jam", headers)).close()
        heads = [f"Authorization: Bearer {small}\r\nIdempotency-Key: {name}" for name in ("sent", "new")]
        assert [answer_to_upload(port, head) for head in heads] == [100, 413]

        eager = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        eager.request("POST", "/api/v1/datasets", b"GET / HTTP/1.1\r\n\r\n" * 1_000_000)
        assert json.load(eager.getresponse())["code"] == "key_required"

        # More strangers than threads go on sending after their refusal, and others are served meanwhile.
        with contextlib.ExitStack() as stack, ThreadPoolExecutor(1) as pool:
            strangers = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(3)]
            for stranger in strangers:
                stranger.sendall(b"POST /api/v1/datasets HTTP/1.1\r\nContent-Length: 900000000\r\n\r\n")
            dribble(strangers)
            answer = pool.submit(fetched, f"{address}/health/live")
            while not answer.done():
                dribble(strangers)
            dribble(strangers)
            assert answer.result() == {"status": "ok"}


def test_clients_that_stall_or_leave_hold_up_no_other(on_sample):
    with serving() as (_, address, _), contextlib.ExitStack() as stack:
        port = int(address.rpartition(":")[2])
        large = b"GET /docs/swagger/js/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
        for request in (large * 20, b"GET /health/li", b"POST /api/v1/ratings HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"):
            stack.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(request)
            with socket.create_connection(("127.0.0.1", port)) as leaving:
                leaving.sendall(request)

        def ask_often(_):
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                for path in ["/health/live", "/openapi.json", "/docs/swagger/js/swagger-ui-bundle.js"] * 3:
                    connection.request("GET", path)
                    yield hash(connection.getresponse().read())

        with ThreadPoolExecutor(8) as pool:
            assert len(set(pool.map(lambda each: tuple(ask_often(each)), range(16)))) == 1
