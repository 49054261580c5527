"""Reads loosely typed cells, from a file or a request, as books and numbers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lockedroom.arrays import Floats
from lockedroom.errors import InvalidError, quoted
from mining.recommend import names, roles
from mining.recommend.book import MAX_TEXT_LENGTH, Book, subgenre_key
from mining.recommend.tag_cells import MAX_TAG_LENGTH, MAX_TAGS, implied_tags, listed, tags_of
from mining.tables.cells import cell_text, normalize_text, text_array
from mining.tables.values import FALSE, MISSING, TRUE, parse_numbers

MAX_DESCRIPTION_LENGTH = 10_000

_MISSING = MISSING | {"unknown"}
_LONGEST = {"description": MAX_DESCRIPTION_LENGTH, "tags": MAX_TAGS * 4 * MAX_TAG_LENGTH}
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\].*", re.IGNORECASE | re.ASCII)


def book_of(cells: Mapping[str, Any], *, inverted_authors: bool = False) -> Book:
    """Make a book from a row of loosely typed cells, of which `year` and `series_no` must be numbers.

    If only the title names a series, the series is taken from there. A book without tags gets its sub-genre's.
    """
    text = {name: " ".join(normalize_text(cell_text(value)).split()) for name, value in cells.items()}
    for name, value in text.items():
        if len(value) > (longest := _LONGEST.get(name, MAX_TEXT_LENGTH)):
            raise InvalidError(f"The {name} is longer than {longest:,} characters. Shorten it.")
    if not text.get("title"):
        raise InvalidError(f"Book {quoted(text['id'])} has no title. Give it one.")
    known = {name: value for name, value in text.items() if not is_missing(value)}
    authors = cells.get("authors")
    if isinstance(authors, list | tuple):
        authors = roles.authors_among(roles.marked(str(name)) for name in authors)
    else:
        authors = names.split_authors(known.get("authors", ""), inverted=inverted_authors)
    year, series_no = (float(cells[name]) if name in known else None for name in ("year", "series_no"))
    series, series_no = _series(text["title"], known.get("series"), series_no)
    subgenre = subgenre_key(known.get("subgenre", ""))
    if "url" in known and not is_web_address(known["url"]):
        raise InvalidError(f"The url {quoted(known['url'])} is not an http or https address.")
    return Book(
        id=cell_text(cells["id"]).strip(),
        title=text["title"],
        authors=tuple(filter(None, (" ".join(str(author).split()) for author in authors))),
        year=int(year) if year and abs(year) < 10_000 else None,
        series=series,
        series_no=series_no,
        subgenre=subgenre or None,
        language=known.get("language"),
        isbn=names.isbn13(known.get("isbn", "")),
        goodreads_id=known.get("goodreads_id"),
        tags=_tags(cells.get("tags")) or implied_tags(subgenre),
        offered=_is_offered(known.get("offered", "yes")),
        description=_paragraphs(cell_text(cells["description"])) if "description" in known else None,
        url=known.get("url"),
        other_titles=_other_titles(text["title"], known.get("original_title")),
    )


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_web_address(text: str) -> bool:
    """Whether a text is safe to show as a link."""
    return len(text) <= MAX_TEXT_LENGTH and text.isprintable() and bool(_WEB_ADDRESS.fullmatch(text))


def numbers_of(cells: Sequence[str], missing: float = np.nan) -> Floats:
    """Parse ratings, years or other small numbers, in which a comma is a decimal mark. Other text gives NaN."""
    values = parse_numbers(text_array([cell.replace(",", ".") for cell in cells]), ".").values
    return np.where([is_missing(cell) for cell in cells], missing, values)


def _tags(cell: object) -> tuple[str, ...]:
    texts = list(map(cell_text, cell)) if isinstance(cell, list | tuple) else listed(cell_text(cell))
    if len(texts) > MAX_TAGS or any(len(text) > MAX_TAG_LENGTH for text in texts):
        raise InvalidError(f"A book may have up to {MAX_TAGS} tags, each of up to {MAX_TAG_LENGTH} characters.")
    return tags_of(texts)[:MAX_TAGS]


def _is_offered(cell: str) -> bool:
    if cell.casefold() not in TRUE | FALSE:
        raise InvalidError(f"The offered cell reads {quoted(cell)}. Write yes or no, or leave it blank for yes.")
    return cell.casefold() in TRUE


def _paragraphs(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in normalize_text(text).splitlines() if line.strip())


def _other_titles(title: str, original: str | None) -> tuple[str, ...]:
    original = names.unescaped(original or "")
    return (original,) if original and names.title_key(original) != names.title_key(title) else ()


def _series(title: str, name: str | None, series_no: float | None) -> tuple[str | None, float | None]:
    """The series and the book's number in it, from their own cells or else from the title."""
    place = names.series_place(title)
    if name and series_no is None and (named := names.series_place(f"x ({name})")):
        place, name = named, named.name  # the number stands in the series' own cell
    if place and (name is None or names.series_key(name) == names.series_key(place.name)):
        in_title = place.first if place.first == place.last else None
        return name or place.name, in_title if series_no is None else series_no
    return name, series_no if name else None
