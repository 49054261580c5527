"""Runs the real commands on a scratch home, and times requests over loopback."""

import contextlib
import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

SCRIPT = Path(sys.executable).with_name("lockedroom")

Request = tuple[str, str, bytes | None] | tuple[str, str, bytes | None, dict[str, str]]


def environment(home: Path, database_url: str = "") -> dict[str, str]:
    """With nothing that leads to the user's own data."""
    shared = {"LOCKEDROOM_DATABASE_URL": database_url, "LOCKEDROOM_REDIS_URL": "", "LOCKEDROOM_FILES_URL": ""}
    return {**os.environ, **shared, "LOCKEDROOM_HOME": str(home), "LOCKEDROOM_COMPILE_WHEN_IDLE": "false"}


def run(home: Path, *arguments: object, database_url: str = "") -> tuple[float, float]:
    """The command's wall seconds, and its peak resident memory in GB."""
    began = time.perf_counter()
    process = subprocess.Popen([SCRIPT, *map(str, arguments)], env=environment(home, database_url))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"lockedroom {arguments[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


@contextlib.contextmanager
def serving(home: Path, database_url: str = "") -> Iterator[http.client.HTTPConnection]:
    command = [SCRIPT, "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=environment(home, database_url), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            port = int(re.search(r":(\d+)$", process.stdout.readline())[1])
            yield http.client.HTTPConnection("127.0.0.1", port)
        finally:
            process.terminate()


def call(connection: http.client.HTTPConnection, path: str, body: bytes | None = None, prefer: str = "wait=600") -> Any:
    connection.request("GET" if body is None else "POST", f"/api/v1{path}", body, {"Prefer": prefer})
    response = connection.getresponse()
    answer = json.load(response)
    if response.status >= 300:
        raise SystemExit(f"{path} gave {response.status}: {answer['detail']}")
    return answer


def milliseconds(connection: http.client.HTTPConnection, request: Request) -> float:
    began = time.perf_counter()
    connection.request(*request)
    response = connection.getresponse()
    body = response.read()
    elapsed = time.perf_counter() - began
    if response.status >= 300:
        raise SystemExit(f"{request[1]} gave {response.status}: {body.decode()}")
    return elapsed * 1000


def report_latency(connection: http.client.HTTPConnection, kinds: Mapping[str, Sequence[Request]]) -> None:
    """Each kind is timed in blocks that take turns, so that all meet the same conditions."""
    import numpy as np  # not above, for the sake of idle_service

    rounds = min(map(len, kinds.values()))
    kinds = {"/health/live": [("GET", "/health/live", None)] * rounds, **kinds}
    times: dict[str, list[float]] = {name: [] for name in kinds}
    for start in range(0, rounds, 100):
        for name, requests in kinds.items():
            times[name] += [milliseconds(connection, request) for request in requests[start : start + 100]]
    health = np.percentile(times["/health/live"], 95)
    print("| request | median, ms | 95th percentile, ms | times health |")
    for name, taken in times.items():
        median, slow = np.percentile(taken, (50, 95))
        print(f"| {name} | {median:.2f} | {slow:.2f} | {slow / health:.1f} |")
