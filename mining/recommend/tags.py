"""The vocabulary of tags: the kinds, places, periods and themes that books have, and their other names."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from mining.recommend import names

TagKind = Literal["genre", "place", "period", "theme"]

# Each tag stands with its synonyms. Those that only add a word such as "thriller" or "fiction" need no mention.
CRIME_KINDS = {
    "amateur sleuth": "amateur detective, amateur detectives, amateur sleuths",
    "caper": "capers, heist, heists",
    "conspiracy": "conspiracies, conspiracy theories",
    "cosy": "cozy, cozies, cosies",
    "forensic": "forensics, forensic science, forensic anthropology, medical examiner",
    "gangster": "gangsters, mafia, mob, organised crime, organized crime",
    "golden age": "golden age detective",
    "hard-boiled": "hardboiled, noir, hardboiled noir, hard boiled noir, roman noir, neo noir",
    "legal": "courtroom, courtroom drama, legal drama, lawyer, lawyers",
    "locked room": "impossible crime, impossible crimes",
    "medical": "medical drama",
    "military": "special forces",
    "Nordic noir": "nordic, scandinavian, scandanavian, scandi, scandinavian noir, scandi noir, swedish crime",
    "police procedural": "police procedurals, procedural, procedurals, police, cops, cop",
    "political": "political intrigue",
    "private eye": "private eyes, private investigator, private investigators, private detective, pi, p i",
    "psychological": "domestic noir, domestic thriller, domestic suspense, psychothriller",
    "romantic suspense": "romance suspense, suspense romance, rom suspense, romantic thriller, romantic mystery",
    "serial killer": "serial killers",
    "spy": "spies, espionage, spy espionage, espionage spy, espionnage, spionaggio",
    "techno-thriller": "technothriller, technothrillers, techno",
    "thriller": "thrillers",
    "whodunit": "whodunnit, whodunits, whodunnits, classic mystery, classic mysteries, traditional mystery",
}
_OTHER_KINDS = {
    "adventure": "action, action adventure, adventure action",
    "children's": "children, kids, middle grade, juvenile, childrens literature",
    "classic": "classics",
    "gothic": "",
    "historical": "historicalfiction, historic",
    "horror": "",
    "humorous": "humor, humour, funny, comedy",
    "literary": "",
    "science fiction": "sci fi, scifi",
    "short stories": "short story, short story collection, short story collections",
    "supernatural": "paranormal, ghosts, ghost stories",
    "young adult": "ya, teen",
}
_PLACES = {
    **dict.fromkeys(("Africa", "Australia", "Canada", "China", "India", "Japan", "Latin America", "Middle East"), ""),
    **dict.fromkeys(("Eastern Europe", "France", "Paris", "Germany", "Ireland", "Italy", "Russia", "Spain"), ""),
    **dict.fromkeys(("England", "London", "Scotland", "Denmark", "Iceland", "Norway", "Sweden"), ""),
    **dict.fromkeys(("American West", "California", "Los Angeles", "Florida", "New England", "New Jersey"), ""),
    "American Midwest": "midwest",
    "American South": "southern, the south, deep south",
    "Britain": "uk, united kingdom, great britain",
    "New York": "new york city, nyc",
    "Scandinavia": "nordic countries",
    "United States": "usa, u s a, us, america",
    "Washington DC": "washington d c",
}
_PERIODS = {
    "ancient world": "antiquity",
    "medieval": "mediaeval, middle ages",
    "16th to 18th century": "early modern",
    "19th century": "nineteenth century, 1800s",
    "Victorian": "victorian era",
    "First World War": "wwi, ww1, world war i, world war 1",
    "between the wars": "interwar",
    "Second World War": "wwii, ww2, ww ii, world war ii, world war 2",
    "post-war": "postwar",
    "Cold War": "",
    "future": "futuristic, near future",
}
_THEMES = {
    "archaeology": "archeology, archaeological",
    "art": "art theft, art history",
    "assassins": "assassin, assassination, hitman",
    "family secrets": "family drama, dysfunctional family, dysfunctional families",
    "kidnapping": "abduction, child abduction",
    "religion": "",
    "revenge": "",
    "terrorism": "terrorists, counter terrorism, counterterrorism",
}
# What each place or period holds: other tags, and names that are too narrow to be in the vocabulary.
_PARTS = {
    "Africa": "botswana, kenya, nigeria, south africa",
    "American Midwest": "chicago, iowa, michigan, minneapolis, minnesota, missouri, nebraska, ohio",
    "American South": "alabama, atlanta, louisiana, memphis, mississippi, new orleans, north carolina, "
    "south carolina, tennessee, virginia",
    "American West": "arizona, colorado, montana, new mexico, southwest, texas, wyoming",
    "Australia": "melbourne, sydney",
    "Britain": "England, Scotland, wales",
    "California": "Los Angeles, san francisco",
    "Canada": "montreal, quebec, toronto",
    "China": "hong kong, shanghai",
    "Denmark": "copenhagen",
    "Eastern Europe": "balkans, hungary, poland, prague",
    "England": "London, oxford, yorkshire",
    "Florida": "miami",
    "France": "Paris, provence",
    "Germany": "berlin",
    "Iceland": "reykjavik",
    "Ireland": "dublin",
    "Italy": "florence, rome, sicily, venice",
    "Japan": "tokyo",
    "Latin America": "argentina, brazil, cuba, mexico, south america",
    "Los Angeles": "hollywood",
    "Middle East": "egypt, iran, iraq, israel",
    "New England": "boston, maine, massachusetts, vermont",
    "New York": "brooklyn, long island, manhattan",
    "Norway": "oslo",
    "Russia": "moscow, soviet union, ussr",
    "Scandinavia": "Denmark, Iceland, Norway, Sweden, finland",
    "Scotland": "edinburgh, glasgow, shetland, tartan noir",
    "Spain": "barcelona, madrid",
    "Sweden": "stockholm",
    "United States": "American Midwest, American South, American West, California, Florida, New England, "
    "New Jersey, New York, Washington DC, alaska, baltimore, oregon, pennsylvania, seattle",
    "ancient world": "ancient egypt, ancient greece, ancient rome",
    "16th to 18th century": "16th century, 17th century, 18th century, elizabethan, renaissance, tudor, tudors",
    "19th century": "Victorian, regency",
    "between the wars": "1920s, 1930s",
    "post-war": "1950s, 1960s",
}
_WHOLE_OF = {part: whole for whole, parts in _PARTS.items() for part in parts.split(", ")}

_SYNONYMS: dict[TagKind, dict[str, str]] = {
    "genre": CRIME_KINDS | _OTHER_KINDS,
    "place": _PLACES,
    "period": _PERIODS,
    "theme": _THEMES,
}
VOCABULARY: dict[str, TagKind] = {tag: kind for kind, tags in _SYNONYMS.items() for tag in tags}
_BY_KEY = {
    names.fold(name): tag
    for tags in _SYNONYMS.values()
    for tag, synonyms in tags.items()
    for name in (tag, *filter(None, synonyms.split(", ")))
}
_FILLER = re.compile(
    r"\b(myster(y|ies)|thrillers?|suspense|crime|fiction|novels?|stories|books|genre|set in|setting)\b"
)


def tag_name(text: str) -> str:
    """The tag that a text means, in the vocabulary's spelling. Any other text is a tag of the user's own."""
    return _look_up(_BY_KEY, text) or " ".join(text.casefold().split())


def known_tag(text: str) -> str | None:
    """The vocabulary's tag that a text names or lies in, if any: `cosy` for Cozy Mysteries, and `Italy` for Venice."""
    return _look_up(_BY_KEY, text) or _look_up(_WHOLE_OF, text)


def kind_of(tag: str) -> TagKind:
    return VOCABULARY.get(tag) or VOCABULARY.get(_WHOLE_OF.get(tag, ""), "theme")


def with_implied(tags: Iterable[str]) -> tuple[str, ...]:
    """The tags, each once, and after them the places and periods that they lie in."""
    listed = list(tags)
    for tag in listed:  # which grows, so that London leads by way of England to Britain
        if whole := _WHOLE_OF.get(tag):
            listed.append(whole)
    return tuple(dict.fromkeys(listed))


def _look_up(tags: Mapping[str, str], text: str) -> str | None:
    key = names.fold(text)
    return tags.get(key) or tags.get(" ".join(_FILLER.sub("", key).split()))
