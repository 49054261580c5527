"""Loads, fits and serves a generated catalogue, and reports the time and peak memory.

With --goodbooks, the data has the size and the form of goodbooks-10k. It is then loaded by the job too, from a loopback
server, and a request is timed beside one that rests on the crime novels' ratings alone.
"""

import argparse
import functools
import multiprocessing
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.service_process import call, milliseconds, report_latency, run, serving

RATINGS_A_READER = 50
TASTES = 200
CRIME_TASTES = 26  # so that 13% of the books are offered
CRIME_SHELVES = ("spy", "cozy", "legal", "noir", "nordic-noir", "police-procedural", "psychological", "whodunit")
OTHER_SHELVES = ("historical-fiction", "classics", "young-adult", "horror", "science-fiction")
PLACES = ("london", "scotland", "new-york", "france", "italy", "japan", "sweden")


def generate(folder: Path, books: int, ratings: int, readers: int = 0, spread: float = 1, spare: float = 0.25) -> None:
    """Popularity follows Zipf's law, readers' lengths are log-normal, and half their books suit their taste.

    A `spare` share of ratings is drawn too, since some pairs repeat.
    """
    random = np.random.default_rng(0)
    author = random.integers(0, books // 5, books)
    catalogue = pd.DataFrame({"book_id": range(books), "authors": [f"Writer Name{each}" for each in author]})
    catalogue["title"] = [f"The Case of Number {each}" for each in range(books)]
    catalogue["year"] = random.integers(1900, 2025, books)
    catalogue["series"] = [f"Series {each}" if each % 2 else None for each in author]
    catalogue["series_no"] = catalogue.groupby("series").cumcount() + 1
    catalogue.to_csv(folder / "books.csv", index=False)

    drawn = int(ratings * (1 + spare))
    appetite = random.lognormal(0, spread, readers or ratings // RATINGS_A_READER)
    reader = random.choice(len(appetite), drawn, p=appetite / appetite.sum())
    popularity = 1 / (np.arange(books) + 30) ** 0.9
    book = random.choice(books, drawn, p=popularity / popularity.sum())
    in_taste = np.minimum(book - book % TASTES + reader % TASTES, books - 1)
    rows = pd.DataFrame({"user_id": reader, "book_id": np.where(random.random(drawn) < 0.5, in_taste, book)})
    rows = rows.drop_duplicates()[:ratings]
    rows["rating"] = random.choice([1, 2, 3, 4, 5], len(rows), p=[0.02, 0.06, 0.24, 0.36, 0.32])
    rows.to_csv(folder / "ratings.csv", index=False)


def generate_goodbooks(folder: Path) -> None:
    """Writes the four files to `whole`, which is also zipped, and those of the crime novels alone to `crime`."""
    generate(folder, 10_000, 6_000_000, readers=53_424, spread=0.25, spare=0.6)
    books, ratings = (pd.read_csv(folder / f"{name}.csv") for name in ("books", "ratings"))
    books["goodreads_book_id"] = books.book_id
    is_crime = books.book_id % TASTES < CRIME_TASTES
    personal = {f"shelf-{each}": 5 for each in range(97)}  # a book has 100 shelves, and most say nothing
    names = ["mystery", "fantasy", *CRIME_SHELVES, *OTHER_SHELVES, *PLACES, *personal]
    shelved = []
    for book, crime in zip(books.book_id, is_crime, strict=True):
        genre, kinds = ("mystery", CRIME_SHELVES) if crime else ("fantasy", OTHER_SHELVES)
        counts = {genre: 1000, kinds[book % TASTES % len(kinds)]: 300, PLACES[book % len(PLACES)]: 100}
        shelved += [(book, names.index(name), count) for name, count in (counts | personal).items()]
    parts = {"tags": pd.DataFrame(enumerate(names), columns=["tag_id", "tag_name"])}
    parts["book_tags"] = pd.DataFrame(shelved, columns=["goodreads_book_id", "tag_id", "count"])
    for name, kept in (("whole", books), ("crime", books[is_crime])):
        (folder / name).mkdir()
        for part, table in {**parts, "books": kept, "ratings": ratings[ratings.book_id.isin(kept.book_id)]}.items():
            table.to_csv(folder / name / f"{part}.csv", index=False)
    shutil.make_archive(str(folder / "whole"), "zip", folder / "whole")


def apart(write: Callable[..., None], *arguments: object) -> None:
    """Write the files in a process of its own, or the commands would inherit its peak memory."""
    generator = multiprocessing.Process(target=write, args=arguments)
    generator.start()
    generator.join()


def generated_load(folder: Path, books: int, ratings: int) -> list[object]:
    """Writes the files, and returns the command that loads them."""
    apart(generate, folder, books, ratings)
    return ["load", "--books", folder / "books.csv", "--ratings", folder / "ratings.csv"]


def measure_catalogue(folder: Path, books: int, ratings: int) -> None:
    seconds, memory = run(folder, *generated_load(folder, books, ratings))
    print(f"load and fit: {seconds:.0f} s, {memory:.2f} GB at the peak", flush=True)
    began = time.perf_counter()
    with serving(folder) as connection:
        print(f"serving after {time.perf_counter() - began:.1f} s")
        readers = [("GET", f"/api/v1/readers/{reader}/recommendations", None) for reader in range(1000)]
        report_latency(connection, {"a stored reader": readers})


def measure_goodbooks(folder: Path) -> None:
    apart(generate_goodbooks, folder)
    for name in ("crime", "whole"):
        seconds, memory = run(folder / f"{name}-home", "load", "--goodbooks", folder / name)
        print(f"{name}: load and fit: {seconds:.0f} s, {memory:.2f} GB at the peak", flush=True)
    compare_latency(folder)
    measure_job(folder)


def compare_latency(folder: Path) -> None:
    """Time the same requests on both homes, in turns. The readers are those with a taste for crime."""
    crime = [each for each in range(8000) if each % TASTES < CRIME_TASTES]  # of readers, and of books
    kinds = {
        "a stored reader": [f"/readers/{reader}/recommendations" for reader in crime],
        "three books": [f"/recommendations?liked={id}&liked={id + TASTES}&liked={id + 2 * TASTES}" for id in crime],
    }
    print("| request | crime only: median, 95th percentile, ms | whole | times as slow |")
    with serving(folder / "crime-home") as cut, serving(folder / "whole-home") as whole:
        for kind, paths in kinds.items():
            times = [[milliseconds(each, ("GET", f"/api/v1{path}", None)) for each in (cut, whole)] for path in paths]
            before, now = np.percentile(times, (50, 95), axis=0).T
            print(
                f"| {kind} |", *("{:.2f}, {:.2f} |".format(*each) for each in (before, now, now / before)), flush=True
            )


def measure_job(folder: Path) -> None:
    """Load the archive into a service on the sample, whose worker may have 4 GB, and ask it for books meanwhile."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        os.environ["LOCKEDROOM_GOODBOOKS_URL"] = f"http://127.0.0.1:{host.server_port}/whole.zip"
        os.environ["LOCKEDROOM_MAX_JOB_MEMORY_BYTES"] = "4GB"
        with serving(folder / "job-home") as connection:
            began, stages, times = time.perf_counter(), {}, []
            job = call(connection, "/loads/goodbooks", b"", "respond-async")
            while not job["ended_at"]:
                time.sleep(0.1)
                job = call(connection, f"/jobs/{job['id']}")
                stages.setdefault(job["progress"]["stage"], time.perf_counter() - began)
                times.append(milliseconds(connection, ("GET", "/api/v1/recommendations", None)))
        host.shutdown()
    print("the job:", ", ".join(f"{stage} at {seconds:.0f} s" for stage, seconds in stages.items()), job["error"] or "")
    print(f"requests meanwhile: median {np.median(times):.1f} ms, slowest {max(times):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=100_000)
    parser.add_argument("--ratings", type=int, default=10_000_000)
    parser.add_argument("--goodbooks", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.goodbooks:
            measure_goodbooks(Path(name))
        else:
            measure_catalogue(Path(name), arguments.books, arguments.ratings)


if __name__ == "__main__":
    main()
