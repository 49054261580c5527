"""Tells an omnibus, a box set or an author's complete stories from a single book, by its title."""

import re
from collections.abc import Sequence

from mining.recommend import names
from mining.recommend.languages import FOREIGN, title_language

_SEVERAL = r"(?:two|three|four|five|six|seven|eight|ten|[2-9]|[1-3]\d)"
_SURE = re.compile(
    r"\b(?:(?<! the )(?<! an )omnibus|box(?:ed)?[- ]?set"
    rf"|{_SEVERAL}[- ](?:books?|volume) (?:set|bundle|collection)|{_SEVERAL}(?: complete| great| classic)? novels"
    r"|(?:books|volumes|vols\.?) #?\d+ ?(?:[-\u2013&]|to|and) ?\d+)\b",
    re.IGNORECASE,
)
_LIKELY = re.compile(
    r"(?:^|: |\bthe )(?:complete|collected) (?:\S+ ){0,3}"
    r"(?:novels|stories|tales|works|cases|mysteries|adventures|collection|series|trilogy)\b"
    r"|^the complete (?!.*\b(?:guide|book|history|handbook)\b)\S+ \S"
    r"|^(?!.*\b(?:book|part|vol|volume)\b)[^:]+ trilogy(?:$|:.*[;,/])",
    re.IGNORECASE,
)
_SLASH = re.compile(r" / |/(?=The )")
_MARKS = re.compile(r"omnibus|set|bundle|collect|novels|books|vol|complete|trilogy|/")  # spares most titles the rest


def is_omnibus(title: str, authors: Sequence[str] = (), series_no: float | None = None) -> bool:
    """Whether the title names several books. One that has a single number in a series must say so outright."""
    place = names.series_place(title)
    if place and place.last > place.first:
        return True
    if not _MARKS.search(title.lower()):
        return False
    if _SURE.search(title):
        return True
    bare = names.bare_title(title)
    return not place and series_no is None and (bool(_LIKELY.search(bare)) or _lists_titles(bare, authors))


def _lists_titles(title: str, authors: Sequence[str]) -> bool:
    """Whether slashes part several titles. Libraries put the author after one, and shops a translation's title."""
    first, *others = _SLASH.split(title)
    if not others or others[0].startswith("by "):
        return False
    if not set(map(names.surname, authors)).isdisjoint(names.fold(others[0]).split()):
        return False
    return len(others) > 1 or FOREIGN not in (title_language(first), title_language(others[0]))
