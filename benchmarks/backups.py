"""Backs up and restores a generated store, beside the load that made it, while a client goes on rating."""

import argparse
import contextlib
import itertools
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.books_scale import generated_load
from benchmarks.service_process import run, serving

RATING_EVERY_SECONDS = 0.25


@contextlib.contextmanager
def rating_meanwhile(connection: HTTPConnection) -> Iterator[list[tuple[float, int]]]:
    """The seconds and the status of each request."""
    answers: list[tuple[float, int]] = []
    stopped = threading.Event()

    def rate() -> None:
        for book in itertools.takewhile(lambda _: not stopped.wait(RATING_EVERY_SECONDS), itertools.cycle(range(100))):
            began = time.perf_counter()
            connection.request("PUT", f"/api/v1/readers/writer/ratings/{book}", b'{"rating": 5}')
            response = connection.getresponse()
            response.read()
            answers.append((time.perf_counter() - began, response.status))

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(rate)
        try:
            yield answers
        finally:
            stopped.set()
        writer.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=10_000)
    parser.add_argument("--ratings", type=int, default=2_000_000)
    parser.add_argument("--database-url", default="", help="An empty PostgreSQL database, in place of SQLite.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        home, url = Path(name), arguments.database_url
        file = home / "backup.zip"
        loading, memory = run(home, *generated_load(home, arguments.books, arguments.ratings), database_url=url)
        report = [f"load: {loading:.1f} s, {memory:.2f} GB"]
        with serving(home, url) as connection:
            for command in (["backup", file], ["restore", file, "--no-backup"]):
                with rating_meanwhile(connection) as answers:
                    seconds, memory = run(home, *command, database_url=url)
                longest, refused = max(answers)[0], sum(status != 200 for _, status in answers)
                report.append(
                    f"{command[0]}: {seconds:.1f} s ({seconds / loading:.2f} times the load), {memory:.2f} GB. "
                    f"Of {len(answers)} ratings, {refused} were refused, and the slowest took {longest:.2f} s."
                )
        print(*report, f"The backup has {file.stat().st_size / 1e6:.0f} MB.", sep="\n")


if __name__ == "__main__":
    main()
