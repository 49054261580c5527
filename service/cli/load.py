"""`lockedroom load`: load a catalogue and ratings."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from service.cli.terminal import json_option, say, say_json, say_provenance, showing_progress

if TYPE_CHECKING:
    from service.books.load_input import LoadInput
    from service.books.loader import LoadReport
    from service.progress import Progress
    from service.settings import Settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DOWNLOAD = "(download)"

encoding_option = click.option("--encoding", help="The text's encoding, such as cp1250. By default it is detected.")


def _roles(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form ROLE=NAME, such as reader=Customer.")
    return {role: name for role, _, name in (pair.partition("=") for pair in pairs)}


@click.command()
@click.option("--books", type=FILE, help="A catalogue, with at least a column of titles.")
@click.option("--ratings", type=FILE, help="A row for each reader and book, with or without stars.")
@click.option(
    "--goodbooks",
    is_flag=False,
    flag_value=_DOWNLOAD,
    metavar="[ZIP_OR_FOLDER]",
    help="The real ratings of goodbooks-10k. Without a path, it is downloaded.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=_roles,
    help="Name a column that is not found by itself, such as reader=Customer. Repeatable.",
)
@click.option("--scale", type=click.Choice(["5", "10", "none"]), help="The best rating; none for purchases.")
@click.option("--replace", is_flag=True, help="Drop what earlier loads brought. What users did stays.")
@click.option("--undelete", is_flag=True, help="Let in the readers, ratings and books that users have deleted.")
@encoding_option
@json_option
def load(
    books: Path | None,
    ratings: Path | None,
    goodbooks: str | None,
    columns: dict[str, str],
    scale: Literal["5", "10", "none"] | None,
    replace: bool,
    undelete: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Load a catalogue and ratings, whole or not at all. A running service picks them up."""
    if goodbooks is not None and (books or ratings or columns or scale or encoding):
        raise click.UsageError("--goodbooks brings its own books and ratings. Give it alone.")
    if goodbooks is None and not (books or ratings):
        raise click.UsageError("Give --books, --ratings or both; or --goodbooks.")
    if replace and goodbooks is None and not ratings:
        raise click.UsageError("--replace drops the loaded ratings, so give new ones with --ratings.")

    from service.books import loader
    from service.books.library import opened_library
    from service.books.load_input import read_files

    with opened_library() as library, showing_progress() as progress:
        if goodbooks is None:
            max_bytes = library.settings.max_file_bytes
            load_input = read_files(books, ratings, columns, scale, encoding, max_bytes, progress)
        else:
            load_input = _goodbooks(goodbooks, library.settings, progress)
        report = loader.load(library, load_input, replace=replace, undelete=undelete, progress=progress)
    say_json(asdict(report)) if as_json else _say_report(report)


def _goodbooks(source: str, settings: "Settings", progress: "Progress") -> "LoadInput":
    from service.books.download import download_goodbooks
    from service.books.goodbooks import read_goodbooks

    if source != _DOWNLOAD and not source.startswith(("http://", "https://")):
        return read_goodbooks(Path(source), settings.max_file_bytes, progress)
    url = settings.goodbooks_url if source == _DOWNLOAD else source
    return download_goodbooks(url, settings.max_file_bytes, progress)


def _say_report(report: "LoadReport") -> None:
    if report.changed:
        say(f"Books: {report.books_added:,} added, {report.books_updated:,} updated, {report.books_removed:,} removed.")
        say(
            f"Ratings: {report.ratings_added:,} added, {report.ratings_updated:,} updated ({report.readers:,} readers)."
        )
    else:
        say("Nothing changed: all of this is loaded already.")
    for note in report.notes:
        say(f"- {note}")
    say_provenance({"credit": report.credit})
