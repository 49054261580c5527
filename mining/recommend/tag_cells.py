"""Reads the tags that a catalogue or a request lists for a book."""

import re
from collections.abc import Iterable

from mining.recommend import names
from mining.recommend.tags import known_tag, tag_name, with_implied
from mining.tables.cells import normalize_text
from mining.tables.values import MISSING

MAX_TAGS = 50
MAX_TAG_LENGTH = 100

_SEPARATOR = re.compile(r"[|;,\n]")
_WRAPPING = " []{}'\""  # as a list is printed
_WEIGHT = re.compile(r"\s*-?(\d+\.?\d*|\.\d+)(e-?\d\d?)?")
# Shelves that say what a reader did with a copy, and nothing of the book.
_NOISE = re.compile(
    r"(to|want to|currently|re) ?(read|reading|buy)|(un)?read|read (in )?\d{4}|\d{4} (reads?|books)|tbr|dnf"
    r"|did not finish|abandoned|finished|(books )?i own|own(ed)?( books| it)?|my (books|library)|library|borrowed"
    r"|(all time )?favou?rites?|wish ?list|default|kindle|nook|calibre|audible|audio|(audio|e) ?books?"
)
_TAG_OF_SUBGENRE = {"detective": "whodunit"}


def listed(cell: str) -> list[str]:
    """Split a cell such as `spy; Cold War` or `['spy', 'Cold War']`."""
    return [part for piece in _SEPARATOR.split(cell) if (part := piece.strip().strip(_WRAPPING))]


def shelf_counts(cell: str) -> dict[str, float]:
    """The shelves of a cell such as `spy:70|thriller:50`. A plain list, in which most have no number, gives none."""
    parts, counts = listed(cell), {}
    for name, _, weight in (part.rpartition(":") for part in parts):
        if name and _WEIGHT.fullmatch(weight):
            counts[name.strip(_WRAPPING)] = float(weight)
    return counts if 2 * len(counts) > len(parts) else {}


def tags_of(texts: Iterable[str]) -> tuple[str, ...]:
    """A plain list's tags, in the vocabulary's spelling where it has one, and without shelves such as `to-read`."""
    tags = (tag_name(normalize_text(text)) for text in texts)
    return with_implied(tag for tag in tags if tag not in MISSING and not _NOISE.fullmatch(names.fold(tag)))


def implied_tags(subgenre: str) -> tuple[str, ...]:
    """The vocabulary's tags that a sub-genre names, such as `cozy mystery` or `fiction / thrillers / legal`."""
    parts = [subgenre, *listed(re.sub(r"[/>&]| and ", ";", subgenre))]
    return with_implied(filter(None, (_TAG_OF_SUBGENRE.get(part) or known_tag(part) for part in parts)))
