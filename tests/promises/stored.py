"""Makes a store with the real commands, to keep as a fixture: `python -m tests.promises.stored` adds this schema's."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

from service.package_data import SAMPLES
from tests.service.conftest import PATIENT, SCRIPT, serving, until
from tests.service.stores import sql

KEPT = Path(__file__).with_name("stores")
FOR_EVER = 1e10  # or a kept store's jobs would expire
LATE_BOOK = {"title": "Some Book That Arrives Later", "authors": ["Nobody Yet"]}
EXPORT = "Title,Author,My Rating,Exclusive Shelf,Book Id\nSome Book That Arrives Later,Nobody Yet,2,read,1\n"
TO_READ = "Title,Author,Exclusive Shelf\nSome Book That Is Wanted,Nobody Yet,to-read\n"
FACTS = {"tags": ["locked room"], "description": "Snow, and no footprints.", "url": "https://example.org/hollow"}


def make(folder):
    """The folder gets the home, a backup of it, and what the service said."""
    variables = {"LOCKEDROOM_HOME": str(folder / "home"), "LOCKEDROOM_JOB_LIFETIME": str(FOR_EVER)}
    variables = os.environ | variables | {"LOCKEDROOM_DATABASE_URL": "", "LOCKEDROOM_LOG_LEVEL": "warning"}

    def run(*arguments):
        return subprocess.run([SCRIPT, *arguments], env=variables, check=True, capture_output=True, text=True).stdout

    run("load", "--books", SAMPLES / "catalogue.csv", "--ratings", SAMPLES / "ratings.csv")
    key = run("keys", "create", "fixture", "--scope", "admin", "--owner", "local", "--max-rate", "5000").strip()
    revoked = run("keys", "create", "revoked", "--scope", "read").strip()
    run("keys", "revoke", "revoked")
    run("owners", "share", "revoked")
    with serving(env=variables) as (_, address, _):

        def call(method, path, body=None, **headers):
            headers |= PATIENT | {"Authorization": f"Bearer {key}"}
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            with urlopen(Request(f"{address}/api/v1{path}", data, headers, method=method)) as response:
                return json.loads(response.read() or "null")

        said = {"key": key, "revoked_key": revoked, **_use(call)}
    run("backup", folder / "backup.zip")
    for mark in (*folder.glob("home/*.lock"), *folder.glob("home/*.host")):  # they belong to this machine
        mark.unlink()
    (folder / "said.json").write_text(json.dumps(said, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _use(call):
    call("PUT", "/books/entered", {"title": "The Hollow Man", "authors": ["John Dickson Carr"], "year": 1935, **FACTS})
    call(
        "POST", "/ratings", {"ratings": [{"reader": "Åse", "book": "1", "rating": 4.5}, {"reader": "Åse", "book": "2"}]}
    )
    call("POST", "/readers/ann/imports", EXPORT.encode())
    call("PUT", "/readers/ann/ratings/entered", {"rating": 1})
    call("PUT", "/books/8", {"title": "A Coffin for Dimitrios", "authors": ["Eric Ambler"], "year": 1939})
    call("PUT", "/books/evidence", {"title": "Middlemarch", "authors": ["George Eliot"], "offered": False})
    call("PUT", "/readers/ann/shelves/evidence", {"shelf": "want"})
    call("PUT", "/readers/ann/shelves/4", {"shelf": "hidden"})
    call("POST", "/readers/ann/imports", TO_READ.encode())
    call("DELETE", "/readers/reader-6")
    call("DELETE", "/readers/reader-1/ratings/3")
    call("DELETE", "/readers/reader-3/ratings/6")
    call("DELETE", "/books/6")
    parts = {"file": "invoices.csv", "hierarchy": "invoice_hierarchy.csv"}
    form = b"".join(
        f'--part\r\nContent-Disposition: form-data; name="{field}"; filename="{name}"\r\n\r\n'.encode()
        + (SAMPLES / name).read_bytes()
        + b"\r\n"
        for field, name in parts.items()
    )
    multipart = {"Content-Type": "multipart/form-data; boundary=part"}
    dataset = call("POST", "/datasets?label=Description", form + b"--part--\r\n", **multipart)["id"]
    analyses = {
        f"/datasets/{dataset}/rules": {"min_support": 0.05, "min_confidence": 0.5},
        f"/datasets/{dataset}/itemsets": {"top_k": 5, "level": "category", "where": {"Country": "France"}},
    }
    jobs = [call("POST", path, body)["id"] for path, body in analyses.items()]
    drawn = [
        call("POST", f"/datasets/{dataset}/clusters", {"by": "Country", "k": 2})["id"],
        call("POST", "/solvers/nonogram", (SAMPLES / "magnifier.non").read_bytes())["id"],
    ]
    until(lambda: [call("GET", f"/books/{id}")["ratings"] for id in ("entered", "3")] == [1, 1])
    paths = ["/books?sort=title", "/readers", "/datasets", "/jobs", *(f"/jobs/{id}/rows?limit=1000" for id in jobs)]
    paths += [f"/readers/{name}/ratings" for name in ("%C3%85se", "ann", "reader-1")]
    paths.append("/readers/ann/shelves")
    return {
        "answers": {path: call("GET", path) for path in paths},
        "analyses": [[path, body, job] for (path, body), job in zip(analyses.items(), jobs, strict=True)],
        "drawn": drawn,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        [(schema,)] = sql({"home": Path(scratch) / "home"}, "SELECT version_num FROM alembic_version")
        shutil.copytree(scratch, KEPT / schema)  # it refuses to replace one
