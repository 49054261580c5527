import json
import shutil
import zipfile

import pytest
from sqlalchemy import event

from service.backups.archive import DATABASE, scratch_home
from service.backups.backup import back_up
from service.backups.restore import restore_backup, unpack_backup
from service.package_data import SAMPLES
from service.settings import Settings
from service.store import jobs
from tests.service.conftest import ASYNC, PATIENT, until

BASKETS = (SAMPLES / "baskets.csv").read_bytes()


def furnish(api):
    """Returns the ids of a data set and of a job with rows."""
    api.rate("ann", "1", 5)
    api.ok("PUT", "/readers/ann/shelves/2", json={"shelf": "hidden"})
    api.ok("POST", "/readers/ann/imports", data=(SAMPLES / "goodreads_export.csv").read_bytes())
    dataset = api.ok("POST", "/datasets", data=BASKETS, headers=PATIENT)["id"]
    return dataset, api.ok("POST", f"/datasets/{dataset}/itemsets", json={"min_count": 1}, headers=PATIENT)["id"]


def seen_by(api, job):
    api.context.library.refit()
    paths = ["/books", "/readers", "/readers/ann/ratings", "/readers/ann/recommendations", "/datasets", "/jobs"]
    whole_shelf = api.send("GET", "/readers/ann/ratings?format=csv").text
    return [whole_shelf, *(api.get(path) for path in (*paths, f"/jobs/{job}/rows?limit=1000"))]


def stored_files(home):
    return {*home.rglob("*.parquet"), *home.rglob("*.npz")}


def succeeds(result):
    assert result.exit_code == 0, result.stderr
    return result


def test_a_running_service_goes_back_and_nothing_is_lost(api, command, load, home, tmp_path):
    dataset, job = furnish(api)
    before, file = seen_by(api, job), tmp_path / "backup.zip"
    assert "data sets: 1" in succeeds(command("backup", file)).stdout
    assert file.stat().st_mode & 0o077 == 0

    api.ok("DELETE", f"/datasets/{dataset}")
    api.ok("DELETE", f"/jobs/{job}")
    load("--replace", books="id,title\n1,Another Novel\n", ratings="reader,book\nzed,1\n")
    newer = api.ok("POST", "/datasets", data="egg", headers=PATIENT)["id"]
    succeeds(command("restore", file))
    assert seen_by(api, job) == before
    assert not list(home.glob(f"datasets/{newer}/*"))
    assert api.ok("POST", f"/datasets/{dataset}/itemsets", json={"min_count": 2}, headers=PATIENT)["result"]["total"]
    api.rate("new", "2", 4)
    api.ok("PUT", "/books/new", json={"title": "New"})

    succeeds(command("restore", *home.glob("before-restore-*.zip"), "--no-backup"))
    assert (api.ids("/datasets"), api.get("/books/1")["title"]) == ([newer], "Another Novel")


def test_a_backup_clears_what_a_killed_one_left_but_not_what_another_is_writing(on_sample, command, tmp_path):
    with scratch_home(Settings(), tmp_path) as in_use:
        (in_use.home / DATABASE).touch()
        shutil.copytree(in_use.home, tmp_path / ".lockedroom-killed")
        succeeds(command("backup", tmp_path / "backup.zip"))
        assert list(tmp_path.glob(".lockedroom-*")) == [in_use.home]


def test_a_restore_neither_revives_a_key_nor_opens_the_service(api, command, tmp_path):
    def new_key(name):
        return api.with_key(command("keys", "create", name, "--scope", "read").stdout.strip())

    command("backup", tmp_path / "open.zip")
    leaked = new_key("leaked")
    command("backup", tmp_path / "keyed.zip")
    command("keys", "revoke", "leaked")
    later = new_key("later")
    for name in ("keyed.zip", "open.zip"):
        succeeds(command("restore", tmp_path / name))
        assert [each.send("GET", "/me").status_code for each in (api, leaked, later)] == [401, 401, 200]


@pytest.mark.slow
def test_what_changes_while_the_files_are_copied_is_whole_or_absent(api, command, connect, stores, use, tmp_path):
    dataset, job = furnish(api)
    api.context.jobs.stop()
    ends = api.ok("POST", "/datasets", data=BASKETS, headers=ASYNC)["id"]

    def meddle(stage, *_):
        if stage == "Copying files" and dataset in api.ids("/datasets"):
            api.ok("DELETE", f"/datasets/{dataset}")
            with (other := connect()).context:
                until(lambda: other.ids("/datasets") == [ends])

    assert back_up(Settings(), api.context.database, tmp_path / "busy.zip", meddle).warnings == []
    waits = api.ok("POST", "/datasets", data="egg", headers=ASYNC)["id"]
    command("backup", tmp_path / "later.zip")

    use(stores.empty(tmp_path / "elsewhere"))
    succeeds(command("restore", tmp_path / "busy.zip"))
    restored = connect()
    assert (restored.ids("/datasets"), restored.get(f"/jobs/{job}/rows")["total"] > 0) == ([ends], True)
    assert restored.ok("POST", f"/datasets/{ends}/itemsets", json={"min_count": 2}, headers=PATIENT)["result"]["total"]
    succeeds(command("restore", tmp_path / "later.zip"))
    until(lambda: restored.ids("/datasets") == [waits, ends])


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(copy := path.with_name("changed.zip"), "w") as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)
    return copy.read_bytes()


def test_a_damaged_or_newer_backup_changes_nothing(api, command, home, tmp_path):
    dataset, job = furnish(api)
    command("backup", file := tmp_path / "backup.zip")
    api.rate("ann", "2", 1)
    whole, before = file.read_bytes(), seen_by(api, job)
    flipped = whole.index(b"PAR1") + 10
    newer = {"lockedroom-backup.json": json.dumps({"format_version": 99})}
    for content, says in [
        (b"title\n", "not a whole backup"),
        (whole[:-100], "not a whole backup"),
        (whole[:flipped] + bytes([whole[flipped] ^ 1]) + whole[flipped + 1 :], "CRC"),
        (rewritten(file, lambda members: {name: members[name] for name in members if dataset not in name}), "lacks"),
        (rewritten(file, lambda members: members | {"lockedroom.db": b""}), "not a whole backup"),
        (rewritten(file, lambda members: members | {"lockedroom.db": b"x" * 5000}), "not a whole backup"),
        (rewritten(file, lambda members: members | newer), "newer Lockedroom"),
    ]:
        (tmp_path / "bad.zip").write_bytes(content)
        assert says in command("restore", tmp_path / "bad.zip").stderr
    assert (seen_by(api, job), list(home.glob(".lockedroom-*"))) == (before, [])

    (notes := tmp_path / "notes.txt").write_text("mine")
    assert ("not a backup" in command("backup", notes).stderr, notes.read_text()) == (True, "mine")


def test_a_backup_with_wrong_settings_fails_and_spares_the_last_one(api, command, home, stores, use, tmp_path):
    dataset = api.ok("POST", "/datasets", data=BASKETS, headers=PATIENT)["id"]
    succeeds(command("backup", file := tmp_path / "backup.zip"))

    shutil.rmtree(home / "datasets")
    for result in (command("backup", file), command("backup", tmp_path / "lacking.zip")):
        assert (result.exit_code, dataset in result.stderr) == (1, True)
    assert dataset in succeeds(command("restore", tmp_path / "lacking.zip")).stderr
    assert "lost" not in succeeds(command("restore", file, "--no-backup")).stderr
    assert len(list(home.glob(f"datasets/{dataset}/*/records.parquet"))) == 1

    whole = file.read_bytes()
    use(stores.empty(tmp_path / "mistyped"))
    command("keys", "list")
    assert "Nothing is stored" in command("backup", file).stderr
    assert file.read_bytes() == whole


@pytest.mark.servers
def test_a_backup_moves_a_store_to_postgres_and_a_url_and_back(api, command, connect, postgres_stores, use, tmp_path):
    _, job = furnish(api)
    before, file = seen_by(api, job), tmp_path / "backup.zip"
    afar = postgres_stores.empty(tmp_path / "a") | {"files_url": (tmp_path / "files").as_uri()}
    for store in (afar, {"home": tmp_path / "b", "database_url": None, "files_url": None}):
        succeeds(command("backup", file))
        use(store)
        succeeds(command("restore", file))
        use({"home": tmp_path / ("another-host" if store is afar else "b")})
        assert seen_by(connect(), job) == before


@pytest.mark.slow
def test_an_upload_that_runs_again_at_once_keeps_its_files(api, command, connect, tmp_path):
    api.context.jobs.stop()
    id = api.ok("POST", "/datasets", data=BASKETS, headers=ASYNC)["id"]
    succeeds(command("backup", file := tmp_path / "backup.zip"))
    api, stages = connect(), []
    until(lambda: api.ids("/datasets"))
    api.ok("DELETE", f"/jobs/{id}")  # so its next attempt has the number, and the folder, of the last

    def dawdle(stage, *_):
        if "Switching" in stages:
            until(lambda: api.ids("/datasets"))
        stages.append(stage)

    with unpack_backup(Settings(), file) as unpacked:
        restore_backup(Settings(), api.context.database, unpacked, dawdle)
    assert api.ok("POST", f"/datasets/{id}/itemsets", json={"min_count": 2}, headers=PATIENT)["result"]["total"]


@pytest.mark.servers
def test_a_worker_that_claims_a_job_during_the_switch_is_shut_out(command, connect, postgres_stores, use, tmp_path):
    use(postgres_stores.empty(tmp_path / "on-postgres"))
    api, held = connect(), []
    api.context.jobs.stop()
    api.ok("POST", "/datasets", data=BASKETS, headers=ASYNC)
    succeeds(command("backup", file := tmp_path / "backup.zip"))
    database = api.context.database

    def claim():
        [key] = [job.key for job in jobs.queued(database) if job.lane != "upkeep"]
        with database.write(serialized=False) as connection:
            held.append(jobs.claim(connection, key, "a worker"))

    @event.listens_for(database.backend.engine, "before_cursor_execute")
    def claim_at_the_last_moment(connection, cursor, statement, *_):
        if statement.startswith("DELETE FROM jobs") and not held:
            claim()

    with unpack_backup(Settings(), file) as unpacked:
        restore_backup(Settings(), database, unpacked)
    claim()
    with database.write() as connection:
        assert [jobs.renew(connection, job, {}, job.lane) for job in held] == [False, True]


def test_a_restore_that_fails_takes_its_files_away(api, command, home, tmp_path):
    dataset, _ = furnish(api)
    succeeds(command("backup", file := tmp_path / "backup.zip"))
    api.ok("DELETE", f"/datasets/{dataset}")
    before = stored_files(home)

    def fill_the_disk(stage, *_):
        if stage == "Switching":
            raise OSError("full")

    with pytest.raises(OSError, match="full"), unpack_backup(Settings(), file) as unpacked:
        restore_backup(Settings(), api.context.database, unpacked, fill_the_disk)
    assert stored_files(home) == before != set()


def test_what_is_deleted_during_a_restore_comes_back_with_its_files(api, command, tmp_path):
    dataset, job = furnish(api)
    before = seen_by(api, job)
    succeeds(command("backup", file := tmp_path / "backup.zip"))

    def meddle(stage, *_):
        if stage == "Switching":
            api.ok("DELETE", f"/datasets/{dataset}")
            api.ok("DELETE", f"/jobs/{job}")

    with unpack_backup(Settings(), file) as unpacked:
        restore_backup(Settings(), api.context.database, unpacked, meddle)
    assert seen_by(api, job) == before
    assert api.ok("POST", f"/datasets/{dataset}/itemsets", json={"min_count": 2}, headers=PATIENT)["result"]["total"]
