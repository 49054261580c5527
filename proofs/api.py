"""Schemathesis over every operation of the real server. No 5xx, no hang, and each answer fits its schema."""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import hypothesis
import requests
import schemathesis
from hypothesis import strategies as st
from schemathesis import checks
from schemathesis.core.failures import FailureGroup

from proofs import corpus
from proofs.mutations import damaged_file
from proofs.scratch import API, Server, scratch_server
from service.datasets.analyses import ANALYSES
from service.solving.table import SOLVERS
from solvers import games

_JOB_SECONDS = 0.2
_COMPILING_SECONDS = 600
_LONGEST_QUOTE = 400
_FILE_TYPES = ("application/octet-stream", "multipart/form-data")


class Fixtures:
    """Things that exist, so that a request gets past 404; and examples, so that it gets past 422."""

    def __init__(self, server: Server) -> None:
        self._server = server
        files = corpus.files()
        invoices = (corpus.SAMPLES / "invoices.csv").read_bytes()
        uploads = ("?label=Description", invoices), ("", files["shop_sales.csv"]), ("", files["baskets.csv"])
        self.datasets = [self._made(f"/datasets{query}", data)["result"]["id"] for query, data in uploads]
        asked = [(f"/datasets/{self.datasets[0]}/{name}", ANALYSES[name].example) for name in ("rules", "clusters")]
        asked += [(f"/solvers/{name}", SOLVERS[name].example) for name in ("nonogram", "tetris-percent", "ct")]
        asked += [("/solvers/sudoku", files["sudokus.txt"])]
        self.jobs = [self._made(path, body)["id"] for path, body in asked]
        self.books = [item["id"] for item in self._made("/books?limit=5", None, "GET")["items"]]
        self._made("/ratings", {"ratings": [{"reader": "ann", "book": book} for book in self.books]})

    def _made(self, path: str, body: Any, method: str = "POST") -> Any:
        status, document = self._server.send(method, API + path, body)
        if status != 200:
            raise SystemExit(f"{path} gave {status}: {document}")
        return document

    def choices(self, path: str, parameter: str) -> list[str]:
        resource = path.removeprefix(API).split("/")[1]
        if resource == "readers" and parameter == "id":
            return self.books
        return {
            "books": self.books,
            "datasets": self.datasets,
            "jobs": self.jobs,
            "readers": ["ann"],
            "solvers": list(SOLVERS),
            "games": games.names(),
            "samples": ["maze.txt"],
        }.get(resource, [])

    def example(self, path: str, names: dict[str, str]) -> dict[str, Any]:
        resource, last = path.removeprefix(API).split("/")[1], path.rpartition("/")[2]
        if resource == "games" and names["name"] in games.names():
            return dict(games.describe(names["name"])["example"])
        row = {"solvers": SOLVERS, "datasets": ANALYSES}.get(resource, {}).get(last)
        return row.example if row else {}


@st.composite
def _cases(draw: st.DrawFn, operation: Any, fixtures: Fixtures) -> Any:
    """What schemathesis makes up, to fit the schema or to break it; and most often with something real mixed in."""
    mode = schemathesis.GenerationMode
    fitting, breaking = (operation.as_strategy(generation_mode=each) for each in (mode.POSITIVE, mode.NEGATIVE))
    case = draw(fitting | breaking)
    if draw(st.integers(0, 9)) < 9:
        for name in case.path_parameters or {}:
            if choices := fixtures.choices(operation.path, name):
                case.path_parameters[name] = draw(st.sampled_from(choices))
        if isinstance(case.query, dict) and draw(st.booleans()):
            case.query = _some_of(draw, case.query)
        if case.media_type in _FILE_TYPES:
            case.media_type, case.body = _FILE_TYPES[0], draw(damaged_file(list(corpus.files().values())))
        elif isinstance(case.body, dict) and (example := fixtures.example(operation.path, case.path_parameters or {})):
            case.body = draw(
                st.sampled_from([example | case.body, case.body | example, example | _some_of(draw, case.body)])
            )
    return case


def _some_of(draw: st.DrawFn, members: dict[str, Any]) -> dict[str, Any]:
    names = draw(st.lists(st.sampled_from(list(members)), max_size=2)) if members else []
    return {name: members[name] for name in names}


class Prober:
    def __init__(self, server: Server, hang_seconds: float) -> None:
        self.server, self.hang_seconds = server, hang_seconds
        self.session = requests.Session()
        self.session.trust_env = False  # no proxy
        self.faults: dict[str, str] = {}  # the first request for each

    def outcome(self, case: Any) -> str:
        try:
            # It is then polled, so that compiling can be told from a hang.
            headers = {"Prefer": "wait=1"} if "202" in case.operation.definition.raw["responses"] else {}
            response = case.call(
                session=self.session, headers=headers, timeout=self.hang_seconds, allow_redirects=False
            )
        except (requests.exceptions.InvalidHeader, UnicodeError):
            return "unsent"  # HTTP cannot carry it
        except (FailureGroup, requests.RequestException) as error:
            return self._fault(case, f"no answer: {error!r}")
        try:
            conformance = checks.status_code_conformance, checks.content_type_conformance
            case.validate_response(
                response, [checks.not_a_server_error, *conformance, checks.response_schema_conformance]
            )
        except FailureGroup as group:
            return self._fault(case, str(group.exceptions[0]))
        if response.status_code == 202 and (trouble := self._trouble_with(response.json()["id"])):
            return self._fault(case, trouble)
        return f"{response.status_code // 100}xx"

    def _trouble_with(self, job_id: str) -> str | None:
        """A job may still fail through our fault, or never end. Compiling is no hang."""
        began = working_since = time.monotonic()
        while (job := self.server.send("GET", f"{API}/jobs/{job_id}")[1])["state"] in ("queued", "running"):
            now = time.monotonic()
            working_since = now if job["progress"]["compiling"] else working_since
            if now - working_since > self.hang_seconds or now - began > _COMPILING_SECONDS:
                self.server.send("POST", f"{API}/jobs/{job_id}/cancel")
                return "The job does not end."
            time.sleep(0.02)
        return (
            f"The job failed with {job['error']['code']}." if job["error"] and job["error"]["status"] >= 500 else None
        )

    def _fault(self, case: Any, what: str) -> str:
        request = f"path {case.path_parameters}, query {case.query}, headers {case.headers}, body {case.body!r}"
        self.faults.setdefault(f"{case.operation.label}: {' '.join(what.split())[:_LONGEST_QUOTE]}", request)
        return "faults"


def _probe(operation: Any, fixtures: Fixtures, prober: Prober, options: argparse.Namespace) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    spent = 0.0

    @hypothesis.seed(options.seed)
    @hypothesis.settings(
        max_examples=options.count,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_cases(operation, fixtures))
    def attempt(case: Any) -> None:
        nonlocal spent
        if spent < options.seconds:
            began = time.monotonic()
            outcomes[prober.outcome(_brief(case))] += 1
            spent += min(time.monotonic() - began, options.seconds / 10)  # one may have compiled

    attempt()
    return outcomes


def _brief(case: Any) -> Any:
    """A job gets a short `time_limit`, unless the one that it has is wrong."""
    if "202" in case.operation.definition.raw["responses"] and not case.operation.path.endswith("/read"):
        case.query = case.query or {}
        members = case.query if isinstance(case.body, bytes) else case.body
        if isinstance(members, dict):
            limit = members.get("time_limit")
            if limit is None or (isinstance(limit, int | float) and limit > _JOB_SECONDS):
                members["time_limit"] = _JOB_SECONDS
    return case


def _operations(server: Server, only: list[str]) -> Iterator[Any]:
    """Those that delete come last, when the others have had their use of what there is."""
    schema = schemathesis.openapi.from_dict(server.send("GET", "/openapi.json")[1])
    schema.config.update(base_url=f"http://127.0.0.1:{server.port}")
    found = [result.ok() for result in schema.get_all_operations()]
    for operation in sorted(found, key=lambda each: (each.method.upper() == "DELETE", -len(each.path))):
        if any(re.search(part, operation.label) for part in only or [""]):
            yield operation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50, help="requests for each operation")
    parser.add_argument("--seconds", type=float, default=20, help="for each operation's requests, compiling aside")
    parser.add_argument("--hang", type=float, default=20, help="seconds without an answer that count as a hang")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--database-url", help="of an empty database, which is written to; by default, SQLite")
    parser.add_argument("only", nargs="*", help="only the operations that match one of these")
    options = parser.parse_args()
    checks.load_all_checks()
    columns = "2xx", "4xx", "unsent", "faults"
    total: Counter[str] = Counter()
    settings = {"database_url": options.database_url, "max_time_limit": options.hang / 2}
    with scratch_server(workers=1, **settings) as server:
        fixtures, prober = Fixtures(server), Prober(server, options.hang)
        print(f"| operation | {' | '.join(columns)} |")
        operations = list(_operations(server, options.only))
        for operation in operations:
            total += (outcomes := _probe(operation, fixtures, prober, options))
            print(f"| {operation.label} | {' | '.join(str(outcomes[name]) for name in columns)} |", flush=True)
            while prober.faults:
                fault, request = prober.faults.popitem()
                print(f"  FAULT {fault}\n    {request[: 2 * _LONGEST_QUOTE]}", flush=True)
        print(f"| all {len(operations)} | {' | '.join(str(total[name]) for name in columns)} |")
        for logged in (tracebacks := dict.fromkeys(server.tracebacks())):
            print(f"  FAULT in the server's log: {logged}")
    raise SystemExit(bool(total["faults"] or tracebacks) or not total)


if __name__ == "__main__":
    main()
