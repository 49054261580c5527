"""Recommendations, as the routes and the command line give them."""

from collections.abc import Sequence

from mining.recommend.answers import Options, Recommendations
from service.books.library import Library, Provenance, Snapshot
from service.books.limits import check_book_count, lookup_time_check
from service.store import readers, shelves


class ServedRecommendations(Recommendations, Provenance):
    """Recommendations, with a note of the ratings that they rest on."""


def for_ratings(
    library: Library, ratings: Sequence[tuple[str, float | None]], options: Options
) -> ServedRecommendations:
    """Recommend books from ratings that the request itself gives."""
    _check_size(library, len(ratings), options)
    return _recommend(library.current(), ratings, (), options)


def for_reader(library: Library, owner: str, name: str, options: Options) -> ServedRecommendations:
    """Recommend books for a stored reader. Their ratings are read afresh; an unknown reader has none."""
    _check_size(library, 0, options)
    snapshot = library.current()
    verdicts = readers.latest_verdicts(library.database, owner, name) or {}
    books, positions = snapshot.pipeline.catalogue.books, snapshot.position_of_key
    rated, unfinished = [], []
    for key, (stars, liked) in verdicts.items():
        if key not in positions:
            continue
        if liked or stars is not None:
            rated.append((books[positions[key]].id, stars))
        else:
            unfinished.append(books[positions[key]].id)
    hidden = [positions[key] for key in shelves.latest_hidden(library.database, owner, name) if key in positions]
    return _recommend(snapshot, rated, unfinished, options, hidden)


def like_book(library: Library, book_id: str, options: Options) -> ServedRecommendations:
    """Recommend what the readers of one book liked."""
    _check_size(library, 1, options)
    snapshot = library.current()
    snapshot.position(book_id)
    return _recommend(snapshot, [(book_id, None)], (), options)


def warm_up(library: Library) -> None:
    """Build every index and compile every kernel that a request can reach, so that none waits for them."""
    library.current().guide.prepare()
    for options in (Options(mode="discover"), Options(mode="continue", method="confidence")):
        for_ratings(library, [], options)


def _recommend(
    snapshot: Snapshot,
    ratings: Sequence[tuple[str, float | None]],
    read: Sequence[str],
    options: Options,
    hidden: Sequence[int] = (),
) -> ServedRecommendations:
    check = lookup_time_check(snapshot.pipeline.titles, _named(len(ratings), options))
    return {**snapshot.pipeline.recommend(ratings, read, options, check, hidden=hidden), **snapshot.provenance}


def _check_size(library: Library, rated: int, options: Options) -> None:
    check_book_count(library.settings, _named(rated, options))


def _named(rated: int, options: Options) -> int:
    return rated + len(options.exclude) + len(options.exclude_author) + len(options.among or ())
