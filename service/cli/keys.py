"""`lockedroom keys`: make, list and revoke API keys."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
from pydantic import ByteSize, TypeAdapter, ValidationError

from service.cli.terminal import json_option, note, say, say_json, say_table
from service.times import moment

if TYPE_CHECKING:
    from service.settings import Settings
    from service.store.database import Database
    from service.store.keys import Scope

_COUNT = click.IntRange(1, 10**9)


def _size(context: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    with contextlib.suppress(ValidationError):
        if 0 < (size := int(TypeAdapter(ByteSize).validate_python(text))) < 2**63:
            return size
    raise click.BadParameter(f"{text!r} is not a size, such as 500MB or 2GiB.")


@contextlib.contextmanager
def _opened() -> Iterator[tuple["Settings", "Database"]]:
    from service.settings import read_settings
    from service.store.database import Database

    settings = read_settings()
    with contextlib.closing(Database(settings)) as database:
        yield settings, database


@click.group()
def keys() -> None:
    """Make, list and revoke keys. Once one exists, every request needs one. A running service heeds this at once."""


@keys.command()
@click.argument("name")
@click.option(
    "--scope",
    required=True,
    type=click.Choice(["offers", "read", "write", "admin"]),
    help="offers only asks what goes with items, and may stand in a public page. admin also edits books.",
)
@click.option("--owner", help="Whose readers, data sets and jobs it reaches. By default, NAME.")
@click.option("--max-rate", type=_COUNT, help="Requests a minute. By default, LOCKEDROOM_MAX_RATE.")
@click.option("--max-queued-jobs", type=_COUNT, help="By default, LOCKEDROOM_MAX_QUEUED_JOBS.")
@click.option("--max-storage-bytes", metavar="SIZE", callback=_size, help="By default, LOCKEDROOM_MAX_STORAGE_BYTES.")
def create(name: str, scope: "Scope", owner: str | None, **limits: int | None) -> None:
    """Make a key, and print it. It cannot be shown again."""
    from service.access import keyring
    from service.store.keys import any_exists
    from service.store.tables import LOCAL_OWNER

    with _opened() as (_, database):
        is_first = not any_exists(database)
        say(keyring.create(database, name, scope, owner, keyring.Limits(**limits)))
    if is_first:
        note("From now on, every request needs a key.")
        if (owner or name) != LOCAL_OWNER:
            note(f"What was made without one is reached by a key with --owner {LOCAL_OWNER}.")


@keys.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List the keys, oldest first, without their secrets."""
    from service.access import keyring
    from service.store.keys import any_exists

    with _opened() as (settings, database):
        is_locked = any_exists(database)
        shown = [
            key._asdict()
            | keyring.limits_of(key, settings)
            | {"created_at": moment(key.created_at), "revoked_at": moment(key.revoked_at)}
            for key in keyring.list_keys(database)
        ]
    if as_json:
        say_json({"items": shown, "next": None})
    elif shown:
        say_table(
            ["id", "owner", "scope", "rate", "jobs", "storage", "made", "revoked", "name"], list(map(_row, shown))
        )
    elif is_locked:
        note("No key is left, and the service stays locked until you make one.")
    else:
        note("There are no keys, so the service is open, and only to this machine.")


@keys.command()
@click.argument("key")
def revoke(key: str) -> None:
    """Revoke a key, given by its id, its name or itself. What its owner made stays."""
    from service.access import keyring

    with _opened() as (_, database):
        revoked = keyring.revoke(database, key)
        say(f"The key {revoked.id} ({revoked.name}) is revoked.")
        if all(each.revoked_at for each in keyring.list_keys(database)):
            note("No key is left, and the service stays locked until you make one.")


def _row(key: dict[str, Any]) -> list[object]:
    days = [key[name] and key[name].date() for name in ("created_at", "revoked_at")]
    limits = [key["max_rate"], key["max_queued_jobs"], ByteSize(key["max_storage_bytes"]).human_readable()]
    return [key["id"], key["owner"], key["scope"], *limits, *days, key["name"]]
