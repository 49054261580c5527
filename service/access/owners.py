"""Listing owners, sharing their ratings, and deleting all that one has."""

import difflib
from typing import TYPE_CHECKING, Any

from lockedroom.errors import InvalidError, NotFoundError, quoted
from service.logs import redacted
from service.store import books, folders, keys, offer_models, owners, revisions, usage
from service.store.database import Connection, Database
from service.store.files import Files
from service.store.owners import OwnerCounts
from service.store.tables import LOCAL_OWNER

if TYPE_CHECKING:
    from service.books.library import Library

_READERS_A_TRANSACTION = 500  # so that other writers are not locked out for long


def list_owners(database: Database) -> list[dict[str, Any]]:
    """Each owner's name, whether they are shared, and how much they have stored."""
    with database.read() as connection:
        shared = owners.shared(connection)
        return [
            {
                "name": name,
                "shared": name in shared,
                **owners.counts(connection, name)._asdict(),
                "storage_bytes": usage.stored_bytes(connection, name),
            }
            for name in owners.names(connection)
        ]


def set_shared(library: "Library", name: str, shared: bool) -> bool:
    """Let the owner's ratings into the model or take them out, and fit it again. False if it was so already."""
    if name == LOCAL_OWNER and not shared:
        raise InvalidError(f"The owner {LOCAL_OWNER} has the loaded readers, and is always shared.")
    with library.locked():
        with library.database.write() as connection:
            _check_known(connection, name)
            is_changed = _set_shared(connection, name, shared)
        _refit(library)
    return is_changed


def to_delete(database: Database, name: str) -> OwnerCounts:
    """What deleting the owner would remove. Raises if they cannot be deleted."""
    if name == LOCAL_OWNER:
        raise InvalidError(
            f"The owner {LOCAL_OWNER} has the loaded readers and all that was made without a key, and cannot be "
            "deleted. Delete its readers, data sets and jobs one by one, or start with an empty LOCKEDROOM_HOME."
        )
    with database.read() as connection:
        _check_known(connection, name)
        return owners.counts(connection, name)


def delete(library: "Library", name: str) -> OwnerCounts:
    """Delete all that the owner has. Their keys stop first, and if it is cut short, it can be run again."""
    database, files = library.database, Files(library.settings)
    with library.locked():
        counts = to_delete(database, name)
        with database.write() as connection:
            keys.revoke_all(connection, name)
            _set_shared(connection, name, False)
        has_readers = True
        while has_readers:
            with database.write() as connection:
                has_readers = owners.remove_readers(connection, name, _READERS_A_TRANSACTION)
        with database.write() as connection:
            keys.disown(connection, name)
            models = folders.of_offer_models(connection, name)
            job_ids, dataset_ids = owners.remove(connection, name)
            offer_models.remove_fits(connection, dataset_ids)
        # The holder of a running job finds its row gone, stops it, and removes what it has written since.
        for id in job_ids:
            files.remove(folders.of_job(id))
        for id in {*dataset_ids, *job_ids, *map(folders.id_in, models)}:
            files.remove(folders.of_dataset(id))
        _refit(library)
    return counts


def _set_shared(connection: Connection, name: str, shared: bool) -> bool:
    if is_changed := owners.is_shared(connection, name) != shared:
        owners.set_shared(connection, name, shared)
        revisions.retire_model(connection)
    return is_changed


def _refit(library: "Library") -> None:
    with library.database.connect() as connection:
        is_retired = revisions.current(connection).model_file is None and not books.is_empty(connection)
    if is_retired:
        library.refit()


def _check_known(connection: Connection, name: str) -> None:
    if name not in (known := owners.names(connection)):
        folded = {each.casefold(): each for each in known}
        close = difflib.get_close_matches(name.casefold(), folded, 1)
        hint = f" Did you mean {quoted(folded[close[0]])}?" if close else ""
        raise NotFoundError(f"There is no owner {quoted(redacted(name))}.{hint} `lockedroom owners list` shows them.")
