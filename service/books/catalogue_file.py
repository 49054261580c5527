"""Reads a catalogue file of any layout into books."""

from collections.abc import Mapping

from lockedroom.errors import InvalidError, quoted
from mining.recommend.book import Book
from mining.recommend.catalogue_table import read_books
from mining.recommend.columns import book_columns
from mining.tables import Sheet, Table
from service.books.subgenres import with_subgenre


def read_catalogue(sheet: Sheet, chosen: Mapping[str, str], notes: list[str]) -> list[Book]:
    """Read the books. `chosen` names the columns of some roles, and lines for the report are added to `notes`."""
    header, columns = book_columns(sheet, chosen)
    table = sheet.table(header)
    notes.append("Catalogue columns: " + describe_columns(table, columns))
    rows: dict[str, tuple[int, Book]] = {}
    for row, book in enumerate(read_books(table, columns, notes)):
        first_row, first = rows.setdefault(book.id, (row, book))
        if first.work != book.work:
            raise InvalidError(
                f"{table.place(first_row).capitalize()} and {table.place(row)} give the id {quoted(book.id)} "
                f"to different books, {quoted(first.title)} and {quoted(book.title)}. Change one id.",
                code="repeated_id",
            )
    if not rows:
        raise InvalidError("The catalogue has a header, but no books.", code="empty_file")
    if len(rows) < len(table):
        notes.append(f"{len(table) - len(rows):,} repeated books were read once.")
    return [with_subgenre(book) for _, book in rows.values()]


def describe_columns(table: Table, columns: Mapping[str, int]) -> str:
    return ", ".join(f"{role}={table.names[index]}" for role, index in columns.items()) + "."
