"""Reads one book's shelves as shares of its readers, and weighs how strongly they speak for each tag."""

import functools
from collections import defaultdict
from collections.abc import Mapping

from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.tags import CRIME_KINDS, VOCABULARY, kind_of, known_tag, with_implied

Shelves = Mapping[str, float]  # how often a book was put on each shelf, on any scale
Shares = defaultdict[str, float]

# Shelves that are no tags, and yet show how many readers shelved a book, or what they meant by other shelves.
_CONTEXT = (
    *("fiction", "nonfiction", "mystery", "mysteries", "crime", "suspense", "mystery thriller", "detective"),
    *("fantasy", "romance", "contemporary"),
)
# Shelves that speak for a tag, but that are too loose to be its synonyms.
_HINTS = {
    **dict.fromkeys(("law enforcement", "scotland yard"), "police procedural"),
    **dict.fromkeys(("cia", "mossad", "covert ops"), "spy"),
    **dict.fromkeys(("swedish", "norwegian", "danish", "icelandic"), "Nordic noir"),
    "non fiction": "nonfiction",
    "law": "legal",
    "bounty hunter": "private eye",
    "unreliable narrator": "psychological",
    "georgia": "American South",
    "washington": "Washington DC",
    "holocaust": "Second World War",
}
# The share at which a tag holds. Readers use the broad ones loosely, and shelve most thrillers as adventure.
_LEAST_SHARE = {
    **dict.fromkeys(VOCABULARY, 0.022),
    "serial killer": 0.015,
    **dict.fromkeys(("cosy", "police procedural"), 0.035),
    **dict.fromkeys(("hard-boiled", "gothic", "legal", "Nordic noir", "psychological"), 0.06),
    **dict.fromkeys(("art", "religion", "family secrets", "future", "short stories"), 0.06),
    **dict.fromkeys(("medical", "military", "political", "romantic suspense"), 0.09),
    **dict.fromkeys(("spy", "humorous", "literary", "supernatural"), 0.13),
    **dict.fromkeys(("historical", "classic"), 0.28),
    **dict.fromkeys(("adventure", "horror", "science fiction", "children's"), 0.55),
    **dict.fromkeys(("thriller", "young adult"), 0.75),
}
_YEARS = {"19th century": (1800, 1900), "between the wars": (1919, 1939), "post-war": (1946, 1969)}
_GOLDEN_AGE = (1920, 1955)


def is_telling_shelf(name: str) -> bool:
    """Whether a shelf of this name has a bearing on a book's tags."""
    return _meaning(name) is not None


def shares_of(shelves: Shelves) -> Shares:
    """How many readers gave a book each tag, as a share of those who put it on one of its three fullest shelves."""
    counts = [(count, meaning) for name, count in shelves.items() if count > 0 and (meaning := _meaning(name))]
    fullest = sorted(counts, reverse=True)[:3]
    readers = sum(count for count, _ in fullest) / (len(fullest) or 1)
    shares: Shares = defaultdict(float)
    for count, meaning in counts:
        shares[meaning] += count / readers
    return shares


def strengths(book: Book, shares: Shares) -> dict[str, float]:
    """How strongly a book's own shelves speak for each tag. From 1 on, they are enough."""
    strength: Shares = defaultdict(float)
    strength.update((tag, share / _LEAST_SHARE[tag]) for tag, share in shares.items() if tag in VOCABULARY)
    if book.offered:
        _weigh_crime_kinds(book, shares, strength)
    if shares["children's"] > shares["young adult"]:
        strength["young adult"] = 0
    _weigh_periods(book, shares, strength)
    _weigh_places(book, shares, strength)
    return {tag: value for tag, value in strength.items() if value and (book.offered or tag not in CRIME_KINDS)}


@functools.lru_cache(1 << 16)
def _meaning(name: str) -> str | None:
    key = names.fold(name)
    return key if key in _CONTEXT else _HINTS.get(key) or known_tag(key)


def _weigh_crime_kinds(book: Book, shares: Shares, strength: Shares) -> None:
    """Find the kinds that few readers name, and drop those that they name by mistake."""
    puzzle, thrills = shares["mystery"] + shares["mysteries"], shares["thriller"] + shares["suspense"]
    strength["thriller"] = max(strength["thriller"], 1.5 * thrills / (shares["mystery"] + shares["crime"] or 1))
    if shares["Nordic noir"] > shares["hard-boiled"]:  # `noir` then means the Nordic kind
        strength["hard-boiled"] = 0
    if strength["hard-boiled"] >= 1 > strength["police procedural"]:
        strength["private eye"] += min(strength["hard-boiled"], shares["detective"] / 0.13)
    if shares["romance"] > 0.5 and shares["suspense"] > 0.1 and strength["young adult"] < 1:
        strength["romantic suspense"] = max(strength["romantic suspense"], 1)
    if max(strength["hard-boiled"], strength["children's"], strength["young adult"]) >= 1 or puzzle < 2 * thrills:
        return
    is_old = book.year is not None and book.year <= _GOLDEN_AGE[1]
    if is_old:
        strength["whodunit"] += shares["detective"] / 0.04
    if shares["romance"] < 0.15:
        strength["whodunit"] += 0.8 * strength["cosy"]
    if strength["whodunit"] >= 1 and _GOLDEN_AGE[0] <= (book.year or 0) <= _GOLDEN_AGE[1]:
        strength["golden age"] += strength["whodunit"]
        strength["private eye"] = 0


def _weigh_periods(book: Book, shares: Shares, strength: Shares) -> None:
    """Keep the periods in which the story is set, since a shelf such as `1930s` often says when it was written."""
    if book.year is not None and book.year < 1960:  # readers call any old book historical
        strength["historical"] /= 3
    has_period = any(value >= 1 and kind_of(tag) == "period" for tag, value in strength.items())
    is_relic_hunt = book.offered and shares["adventure"] > 0.25 and not has_period  # about the past, but set today
    if is_relic_hunt or shares["nonfiction"] > 0.3:
        strength["historical"] = 0
    is_set_earlier = any(strength[tag] >= 1 for tag in ("historical", "ancient world", "medieval"))
    is_set_in_its_day = not is_set_earlier and max(shares["fantasy"], shares["science fiction"]) < 0.3
    for period, (first, last) in _YEARS.items():
        if first <= (book.year or 0) <= last:
            strength[period] = max(strength[period], book.offered) if is_set_in_its_day else 0


def _weigh_places(book: Book, shares: Shares, strength: Shares) -> None:
    """Keep the places in which the story is set, since a country is often only the author's."""
    if not book.offered:
        strength["Scandinavia"] += strength["Nordic noir"] / 2
    places = [tag for tag, value in strength.items() if value and kind_of(tag) == "place"]
    by_country: Shares = defaultdict(float)
    for place in places:
        by_country[with_implied([place])[-1]] += strength[place]
    is_unreal = max(shares["fantasy"], shares["science fiction"], shares["nonfiction"]) > 0.5
    for place in places:
        if by_country[with_implied([place])[-1]] < max(by_country.values()) / 4:
            strength[place] = 0
        elif is_unreal and not book.offered:
            strength[place] /= 3
