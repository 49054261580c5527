import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from service.package_data import MIGRATIONS
from service.settings import Settings
from service.store.database import Database
from service.store.schema import known_versions
from service.store.tables import metadata
from tests.errors import raises
from tests.service.stores import opened, sql


def clauses(connection):
    """Each table's and index's definition, in no order. Alembic's comparison misses options and conditions."""
    rows = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'")
    return {
        name: set(text.replace(",", " ").replace(")", " ) ").replace('"', "").split()) for name, text in rows if text
    }


def test_the_migrations_build_the_tables(store, tmp_path):
    with opened(store) as database, database.connect() as migrated:
        assert compare_metadata(MigrationContext.configure(migrated), metadata) == []
    metadata.create_all(fresh := create_engine("sqlite://"))
    with opened({"home": tmp_path, "database_url": None}) as database, database.connect() as migrated:
        assert clauses(migrated) == clauses(fresh.connect())


def test_each_migration_is_named_after_its_revision():
    scripts = ScriptDirectory(MIGRATIONS).walk_revisions()
    assert [script.revision for script in scripts] == known_versions()[::-1]


def test_a_new_home_is_private_and_one_that_exists_stays_as_it_is(tmp_path):
    tmp_path.chmod(0o770)
    for home, mode in ((tmp_path / "new", 0o700), (tmp_path, 0o770)):
        with opened({"home": home, "database_url": None}):
            assert home.stat().st_mode & 0o777 == mode


def test_a_newer_database_is_refused_untouched(store, command, tmp_path):
    command("keys", "create", "ann", "--scope", "read")
    command("backup", tmp_path / "backup.zip")
    sql(store, "UPDATE alembic_version SET version_num = '9999'")

    def content():
        tables = [sql(store, f"SELECT * FROM {table}") for table in ("alembic_version", *metadata.tables)]
        return tables, [path.read_bytes() for path in store["home"].glob("*.db")]

    before = content()
    with raises("newer_database"):
        Database(Settings())
    for arguments in (["recommend", "x"], ["keys", "list"], ["restore", tmp_path / "backup.zip", "--no-backup"]):
        assert "newer Lockedroom" in command(*arguments).stderr
    assert content() == before


def test_writers_take_turns_and_a_failed_one_leaves_nothing(store):
    def add_one(number):
        with contextlib.suppress(ZeroDivisionError), database.write() as connection:
            seen = connection.exec_driver_sql("SELECT revision FROM library").scalar()
            connection.exec_driver_sql(f"UPDATE library SET revision = {seen + 1}")
            return 1 / (number % 4)

    with opened(store) as database, ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(80)))
    assert sql(store, "SELECT revision FROM library") == [(60,)]


def test_a_read_sees_one_moment(store):
    with opened(store) as database, database.read() as connection:
        before = connection.exec_driver_sql("SELECT revision FROM library").scalar()
        sql(store, "UPDATE library SET revision = 7")
        assert connection.exec_driver_sql("SELECT revision FROM library").scalar() == before == 0


def test_a_lock_shuts_out_others_but_not_its_holder(store):
    entered = threading.Event()

    def enter():
        with opened(store) as other, other.locked("test"):
            entered.set()

    with opened(store) as database:
        with database.locked("test"), database.locked("test"):
            threading.Thread(target=enter, daemon=True).start()
            assert not entered.wait(0.5)
        assert entered.wait(60)


@pytest.mark.parametrize(
    ("url", "says"),
    [("no url", "not a URL"), ("mysql://ann:hush@localhost/x", "postgresql://"), ("sqlite://", "memory")],
)
def test_a_url_that_cannot_be_used(tmp_path, url, says):
    with raises("invalid_setting", match=says) as caught:
        Database(Settings(home=tmp_path, database_url=url))
    assert "hush" not in caught.value.detail


def test_a_home_with_odd_characters(tmp_path):
    Database(Settings(home=tmp_path / "my data? 100% #ø")).close()
    assert (tmp_path / "my data? 100% #ø" / "lockedroom.db").stat().st_size
