"""What the Baskets page asks of millions of rules, beside pandas doing the same to their Parquet file.

python -m benchmarks.rules_browsing
"""

import io
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.book_data import DATA
from benchmarks.service_process import milliseconds, serving

RULES = {"min_count": 2, "min_confidence": 0.8, "time_limit": 600}
STEPS: dict[str, Callable[[pd.DataFrame], object]] = {
    "limit=15": lambda rules: rules[:15],
    "limit=15&cursor=1000000": lambda rules: rules[1_000_000:1_000_015],
    "limit=15&sort=confidence": lambda rules: rules.nlargest(15, "confidence"),
    "limit=15&min_lift=5": lambda rules: rules[rules.lift >= 5][:15],
    "limit=15&item=yogurt": lambda rules: rules[
        ["yogurt" in a or "yogurt" in b for a, b in zip(rules.antecedent, rules.consequent, strict=True)]
    ][:15],
    "limit=1000&sample=1000": lambda rules: rules[:: len(rules) // 1000],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as home, serving(Path(home)) as connection:

        def send(method: str, route: str, body: bytes | None = None) -> bytes:
            connection.request(method, f"/api/v1{route}", body, {"Prefer": "wait=600"})
            return connection.getresponse().read()

        dataset = json.loads(send("POST", "/datasets", (DATA / "baskets/groceries.csv.gz").read_bytes()))["result"]
        job = json.loads(send("POST", f"/datasets/{dataset['id']}/rules", json.dumps(RULES).encode()))
        print(f"{job['result']['total']:,} rules")
        file = send("GET", f"/jobs/{job['id']}/rows?format=parquet")
        began = time.perf_counter()
        rules = pd.read_parquet(io.BytesIO(file))
        print(f"pandas reads them in {time.perf_counter() - began:.2f} s")
        for query, step in STEPS.items():
            ours = milliseconds(connection, ("GET", f"/api/v1/jobs/{job['id']}/rows?{query}", None))
            began = time.perf_counter()
            step(rules)
            print(f"{query}: {ours:.0f} ms; pandas, in memory, {1000 * (time.perf_counter() - began):.0f} ms")


if __name__ == "__main__":
    main()
