"""Offers over HTTP: how soon a data set first answers, in how much memory, and then a request beside `/health/live`.

The data is online_retail, or with `--copies` that many of it, each with invoices and customers of its own.
Every setting but the key's rate is the default, and so are the jobs' limits.
"""

import argparse
import contextlib
import http.client
import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil

from benchmarks.book_data import DATA
from benchmarks.service_process import SCRIPT, call, environment, report_latency, run, serving

ROUNDS = 2000
ROUTE = "/api/v1/datasets/shop"
IN_STOCK = 2000


def write_copies(lines: pd.DataFrame, copies: int, path: Path) -> None:
    for copy in range(copies):
        own = lines.assign(InvoiceNo=lines.InvoiceNo + str(copy), CustomerID=lines.CustomerID + str(copy))
        own.to_csv(path, mode="a", header=not copy, index=False)


@contextlib.contextmanager
def reporting(stage: str) -> Iterator[None]:
    """Print the block's seconds, and the peak of the summed resident memory of the server and its workers."""
    sizes, ended = [], threading.Event()

    def watch() -> None:
        while not ended.wait(0.1):
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes.append(sum(each.memory_info().rss for each in psutil.Process().children(recursive=True)))

    threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    yield
    ended.set()
    print(f"{stage}: {time.perf_counter() - began:.1f} s, {max(sizes, default=0) / 1e9:.2f} GB")


def wait_for_offers(connection: http.client.HTTPConnection) -> None:
    while True:
        connection.request("GET", f"{ROUTE}/recommendations")
        response = connection.getresponse()
        answer = json.load(response)
        if response.status == 200:
            return
        if response.status != 503:
            raise SystemExit(answer["detail"])
        time.sleep(0.2)


def new_read_key(home: Path) -> str:
    command = [SCRIPT, "keys", "create", "shop", "--scope=read", "--owner=local", "--max-rate=1000000"]
    return subprocess.check_output(command, env=environment(home), text=True).strip()


def paths(lines: pd.DataFrame) -> dict[str, list[str]]:
    """Items and customers are drawn by their lines, as a shop's visitors would bring them."""
    random, codes, customers = np.random.default_rng(0), lines.StockCode.to_numpy(), lines.CustomerID.dropna()

    def of_items(count: int, more: str = "") -> list[str]:
        baskets = random.choice(codes, (ROUNDS, count)).tolist()
        return [f"{ROUTE}/recommendations?{urlencode({'item': basket}, doseq=True)}{more}" for basket in baskets]

    stock = urlencode({"among": lines.StockCode.value_counts().index[:IN_STOCK].tolist()}, doseq=True)
    return {
        "one item": of_items(1),
        "three items": of_items(3),
        "a customer": [f"{ROUTE}/customers/{each}0/recommendations" for each in random.choice(customers, ROUNDS)],
        f"one item, among {IN_STOCK:,}": of_items(1, f"&{stock}"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, choices=range(1, 11), default=1)
    lines = pd.read_csv(DATA / "baskets" / "online_retail.csv.gz", dtype=str)
    with tempfile.TemporaryDirectory() as folder:
        home, file = Path(folder, "home"), Path(folder, "lines.csv")
        write_copies(lines, parser.parse_args().copies, file)
        run(home, "compile", "recommendation-lists")
        with serving(home) as connection:
            with reporting(f"uploading {file.stat().st_size / 1e6:,.0f} MB"):
                job = call(connection, "/datasets?name=shop&label=Description", file.read_bytes())
            print(f"{job['result']['baskets']:,} baskets, read in {job['result']['stats']['seconds']:.1f} s")
            with reporting("fitting, until the first answer"):
                wait_for_offers(connection)
            print(f"the model: {next(home.glob('datasets/*/*/model.npz')).stat().st_size / 1e6:.0f} MB")
            key = {"Authorization": f"Bearer {new_read_key(home)}"}
            connection.close()  # the server may have given it up meanwhile
            kinds = {name: [("GET", path, None, key) for path in each] for name, each in paths(lines).items()}
            report_latency(connection, kinds)


if __name__ == "__main__":
    main()
