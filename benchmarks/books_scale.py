"""Loads, fits and serves a generated catalogue, and reports the time and peak memory."""

import argparse
import multiprocessing
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.service_process import report_latency, run, serving

RATINGS_A_READER = 50
TASTES = 200


def generate(folder: Path, books: int, ratings: int) -> None:
    """Popularity follows Zipf's law, readers' lengths are log-normal, and half their books suit their taste."""
    random = np.random.default_rng(0)
    author = random.integers(0, books // 5, books)
    catalogue = pd.DataFrame({"book_id": range(books), "authors": [f"Writer Name{each}" for each in author]})
    catalogue["title"] = [f"The Case of Number {each}" for each in range(books)]
    catalogue["year"] = random.integers(1900, 2025, books)
    catalogue["series"] = [f"Series {each}" if each % 2 else None for each in author]
    catalogue["series_no"] = catalogue.groupby("series").cumcount() + 1
    catalogue.to_csv(folder / "books.csv", index=False)

    drawn = int(ratings * 1.25)  # some pairs repeat
    appetite = random.lognormal(0, 1, ratings // RATINGS_A_READER)
    reader = random.choice(len(appetite), drawn, p=appetite / appetite.sum())
    popularity = 1 / (np.arange(books) + 30) ** 0.9
    book = random.choice(books, drawn, p=popularity / popularity.sum())
    in_taste = np.minimum(book - book % TASTES + reader % TASTES, books - 1)
    rows = pd.DataFrame({"user_id": reader, "book_id": np.where(random.random(drawn) < 0.5, in_taste, book)})
    rows = rows.drop_duplicates()[:ratings]
    rows["rating"] = random.choice([1, 2, 3, 4, 5], len(rows), p=[0.02, 0.06, 0.24, 0.36, 0.32])
    rows.to_csv(folder / "ratings.csv", index=False)


def generated_load(folder: Path, books: int, ratings: int) -> list[object]:
    """Writes the files, and returns the command that loads them."""
    # In a process of its own, or the commands would inherit its peak memory.
    generator = multiprocessing.Process(target=generate, args=(folder, books, ratings))
    generator.start()
    generator.join()
    return ["load", "--books", folder / "books.csv", "--ratings", folder / "ratings.csv"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=100_000)
    parser.add_argument("--ratings", type=int, default=10_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds, memory = run(folder, *generated_load(folder, arguments.books, arguments.ratings))
        print(f"load and fit: {seconds:.0f} s, {memory:.2f} GB at the peak", flush=True)
        began = time.perf_counter()
        with serving(folder) as connection:
            print(f"serving after {time.perf_counter() - began:.1f} s")
            readers = [("GET", f"/api/v1/readers/{reader}/recommendations", None) for reader in range(1000)]
            report_latency(connection, {"a stored reader": readers})


if __name__ == "__main__":
    main()
