"""A deployment on loopback, of processes that a proof starts and ends itself."""

import argparse
import contextlib
import http.client
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.service_process import SCRIPT


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--database-url", help="An empty PostgreSQL database, in place of SQLite.")
    parser.add_argument("--redis-url", help="Run the jobs through Celery, in `lockedroom worker`.")


class Deployment:
    def __init__(self, folder: Path, options: argparse.Namespace, **settings: object) -> None:
        self.home, self.log = folder / "home", folder / "log"
        self.uses_celery = bool(options.redis_url)
        settings |= {"home": self.home, "database_url": options.database_url, "redis_url": options.redis_url}
        self._variables = {
            name: value
            for name, value in os.environ.items()
            if name == "LOCKEDROOM_CACHE" or not name.startswith("LOCKEDROOM_")
        }
        self._variables |= {f"LOCKEDROOM_{name.upper()}": str(value) for name, value in settings.items() if value}
        self.running: dict[str, subprocess.Popen[str]] = {}
        self.port = 0

    def run(self, *arguments: object) -> str:
        command = [SCRIPT, *map(str, arguments)]
        return subprocess.run(command, env=self._variables, capture_output=True, text=True, check=True).stdout

    def start(self) -> None:
        """Whatever is not running."""
        if "serve" not in self.running:
            self.port = int(re.search(r":(\d+)$", self._start("serve", "--port", "0"))[1])
        if self.uses_celery and "worker" not in self.running:
            self._start("worker")

    def family(self, name: str) -> list[psutil.Process]:
        head = psutil.Process(self.running[name].pid)
        return [head, *head.children(recursive=True)]

    def kill(self, name: str) -> None:
        """Only the process itself. Its children must go by themselves."""
        with self.running.pop(name) as process:
            process.kill()

    def _start(self, name: str, *options: str) -> str:
        with self.log.open("a") as log:
            self.running[name] = subprocess.Popen(
                [SCRIPT, name, *options], env=self._variables, stdout=subprocess.PIPE, stderr=log, text=True
            )
        if not (line := self.running[name].stdout.readline()):
            raise SystemExit(f"lockedroom {name} did not start:\n{self.log.read_text()[-2000:]}")
        return line


@contextlib.contextmanager
def deployment(options: argparse.Namespace, **settings: object) -> Iterator[Deployment]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        made = Deployment(Path(folder), options, **settings)
        try:
            yield made
        finally:
            for name in list(made.running):
                made.kill(name)


class RefusedError(Exception):
    pass


class Client:
    def __init__(self, port: int, key: str | None = None) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=330)
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def call(self, method: str, path: str, body: object = None, wait: float = 300) -> Any:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self._connection.request(method, f"/api/v1{path}", data, self._headers | {"Prefer": f"wait={wait}"})
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise RefusedError(f"{method} {path} gave {response.status}: {content.decode()[:300]}")
        return json.loads(content) if content else None

    def every(self, path: str) -> Iterator[Any]:
        cursor = ""
        while cursor is not None:
            page = self.call("GET", f"{path}?limit=1000&cursor={cursor}")
            yield from page["items"]
            cursor = page["next"]
