"""Reads a catalogue's table, from a file or a data frame, into books with their tags."""

from collections.abc import Callable, Mapping

from mining.recommend.book import MAX_TEXT_LENGTH, Book
from mining.recommend.cells import MAX_DESCRIPTION_LENGTH, is_missing, is_web_address
from mining.recommend.rows import books_from
from mining.recommend.shelves import tagged
from mining.recommend.tag_cells import MAX_TAG_LENGTH, MAX_TAGS, listed, shelf_counts
from mining.tables import Table


def read_books(table: Table, columns: Mapping[str, int], notes: list[str]) -> list[Book]:
    """Make a book of each row. A line is added to `notes` for each kind of cell that had to be cut or left out."""
    cells = {role: table.column(index).texts() for role, index in columns.items()}
    shelves = [shelf_counts(cell) for cell in cells.get("tags", [""] * len(table))]
    if "tags" in cells:
        cells["tags"] = ["" if counts else cell for cell, counts in zip(cells["tags"], shelves, strict=True)]
    for role, (mend, note) in _MENDS.items():
        if role in cells:
            written, cells[role] = cells[role], [mend(cell) for cell in cells[role]]
            if changed := sum(old != new for old, new in zip(written, cells[role], strict=True)):
                notes.append(f"{note}: {changed:,}.")
    return tagged(books_from(table, range(len(table)), cells), shelves)


def _shortened(description: str) -> str:
    return (
        description if len(description) <= MAX_DESCRIPTION_LENGTH else description[: MAX_DESCRIPTION_LENGTH - 1] + "…"
    )


def _fewer_tags(cell: str) -> str:
    tags = listed(cell)
    kept = [tag for tag in tags if len(tag) <= MAX_TAG_LENGTH][:MAX_TAGS]
    return cell if kept == tags else ";".join(kept)


# A catalogue is of use without these cells, so a fault in one does not stop its load.
_MENDS: dict[str, tuple[Callable[[str], str], str]] = {
    "description": (_shortened, f"Descriptions cut to {MAX_DESCRIPTION_LENGTH:,} characters"),
    "url": (
        lambda cell: cell if is_missing(cell) or is_web_address(cell) else "",
        "Links left out, since they are not http or https addresses",
    ),
    "tags": (_fewer_tags, f"Books cut to their first {MAX_TAGS} tags of up to {MAX_TAG_LENGTH} characters"),
    "original_title": (lambda cell: cell if len(cell) <= MAX_TEXT_LENGTH else "", "Overlong original titles left out"),
}
