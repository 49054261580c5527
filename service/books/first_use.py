"""Gives an empty store the sample, so that a new service or a first command can answer at once."""

from service.books.library import Library
from service.progress import Progress, no_progress
from service.store import books, revisions


def load_sample_if_empty(library: Library, progress: Progress = no_progress) -> None:
    """Load the sample if the store has no books. If it has the sample without its tags, as 0.1.0 did, add them."""
    with library.database.connect() as connection:
        is_empty, lacks_tags = books.is_empty(connection), books.has_untagged_sample(connection)
    if is_empty:
        _load_sample(library, progress)
    elif lacks_tags:
        _renew_sample(library)


def _load_sample(library: Library, progress: Progress) -> None:
    # Imported late, since nearly every start finds books and reads no file.
    from service.books.load_input import sample_load_input
    from service.books.loader import load

    with library.locked():
        with library.database.connect() as connection:
            if not books.is_empty(connection):  # another process was first
                return
        load(library, sample_load_input(), progress=progress)


def _renew_sample(library: Library) -> None:
    """Bring the stored novels of the sample up to date, but for the fields that users have edited."""
    from service.books.reconciliation import merge_book
    from service.books.sample import sample_books

    novels = {novel.id: novel for novel in sample_books()}
    with library.locked(), library.database.write() as connection:
        held = [each for each in books.catalogue(connection) if each.origin == "sample" and each.book.id in novels]
        renewed = [merge_book(each, novels[each.book.id], "sample", replacing=True) for each in held]
        if renewed != held:
            books.rewrite(connection, renewed, keep_ids=True)
            revisions.retire_model(connection)
