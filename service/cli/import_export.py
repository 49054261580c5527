"""`lockedroom import`: store a reader's export from a book site."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from service.cli.load import FILE, encoding_option
from service.cli.terminal import json_option, say, say_json, showing_progress

if TYPE_CHECKING:
    from mining.recommend.book import BookFields
    from service.books.reader_import import Imported, ImportReport


@click.command("import")
@click.argument("reader")
@click.argument("file", type=FILE)
@encoding_option
@json_option
def import_(reader: str, file: Path, encoding: str | None, as_json: bool) -> None:
    """Store a READER's export from Goodreads, StoryGraph, LibraryThing, BookWyrm or Openreads."""
    from lockedroom.errors import validated
    from mining.tables import read_file
    from service.api.book_models import ReaderPath
    from service.books.first_use import load_sample_if_empty
    from service.books.library import opened_library
    from service.books.reader_import import import_export
    from service.store.tables import LOCAL_OWNER

    validated(ReaderPath, {"name": reader})
    with opened_library(only_weighted=True) as library:
        data = read_file(file, library.settings.max_body_bytes)
        with showing_progress() as progress:
            load_sample_if_empty(library, progress)
        report = import_export(library, LOCAL_OWNER, reader, data, encoding)
    say_json(report) if as_json else _say_report(report, reader)


def _described(book: "BookFields") -> str:
    return ", by ".join([book["title"], *book["authors"][:1]])


def _say_report(report: "ImportReport", reader: str) -> None:
    """Print the report. The matches come last, since most of a whole library is not in the catalogue."""
    from service.books.exports import SOURCE_NAMES

    matched, unmatched = report["matched"], report["unmatched"]
    if unmatched:
        say("Not in the catalogue, and kept until they are:", bold=True)
        for row in unmatched:
            say("  " + ", by ".join([row["book"], *row["authors"][:1]]))
            for book in row["candidates"]:
                say(f"      perhaps {book['id']}  {_described(book)}", fg="yellow")
        say()
    for heading, books in (("To read:", report["wanted"]), ("Not interested:", report["hidden"])):
        _say_list(heading, map(_described, books))
    _say_list("Matched, never offered, and kept as evidence of your taste:", _rated(matched, offered=False))
    _say_list("Matched:", _rated(matched, offered=True))
    if any(not each["rating"] and not each["liked"] for each in matched):
        say("A book is set aside if the file does not say that you finished it. It is neither liked nor offered.")
    repeats = f" in {report['rows']:,} rows" if report["rows"] > report["books"] else ""
    evidence = f" ({report['offered']:,} in the guide, {report['evidence']:,} as evidence)" * bool(report["evidence"])
    wanted = f" The want shelf has {len(report['wanted']):,} of them." * bool(report["wanted"])
    say(
        f"The {SOURCE_NAMES[report['source']]} export has {report['books']:,} book{'s' * (report['books'] != 1)}"
        f"{repeats}: {len(matched):,} matched{evidence}, {len(unmatched):,} not in the catalogue, "
        f"and {len(report['unread']):,} unread.{wanted}"
    )
    if matched:
        say(f"Next: lockedroom recommend --reader {shlex.quote(reader)}", dim=True)


def _rated(matched: "list[Imported]", *, offered: bool) -> Iterator[str]:
    for each in matched:
        if each["book"]["offered"] == offered:
            verdict = f"{each['rating']} of 5" if each["rating"] else "read" if each["liked"] else "set aside"
            retitled = "" if each["title"] == each["book"]["title"] else f', from "{each["title"]}"'
            yield f"{verdict:<9} {_described(each['book'])}{retitled}"


def _say_list(heading: str, lines: Iterable[str]) -> None:
    if lines := list(lines):
        say(heading, bold=True)
        for line in lines:
            say(f"  {line}")
        say()
