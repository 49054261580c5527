"""The vocabulary of tags: the kinds, places, periods and themes that books have, and their other names."""

import re
from collections.abc import Iterable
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
    "gothic": "southern gothic",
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
    "Africa": "botswana, south africa, nigeria, kenya",
    "American Midwest": "midwest, minnesota, minneapolis, chicago, michigan, iowa, ohio, nebraska, missouri",
    "American South": "southern, the south, deep south, mississippi, louisiana, new orleans, alabama, "
    "north carolina, south carolina, tennessee, virginia",
    "American West": "southwest, wyoming, montana, colorado, new mexico, arizona, texas",
    "Australia": "",
    "Britain": "uk, united kingdom, great britain, wales",
    "California": "san francisco",
    "Canada": "quebec",
    "China": "",
    "Denmark": "copenhagen",
    "Eastern Europe": "poland, hungary, balkans",
    "England": "",
    "Florida": "miami",
    "France": "paris",
    "Germany": "berlin",
    "Iceland": "reykjavik",
    "India": "",
    "Ireland": "dublin",
    "Italy": "rome, venice, sicily",
    "Japan": "tokyo",
    "Latin America": "south america, mexico, brazil, argentina",
    "London": "",
    "Los Angeles": "hollywood",
    "Middle East": "israel, iraq, iran, egypt",
    "New England": "boston, massachusetts, maine, vermont",
    "New Jersey": "",
    "New York": "new york city, nyc, manhattan",
    "Norway": "oslo",
    "Russia": "ussr, soviet union, moscow",
    "Scandinavia": "nordic countries, finland",
    "Scotland": "edinburgh, glasgow, tartan noir",
    "Spain": "barcelona",
    "Sweden": "stockholm",
    "United States": "usa, us, america",
    "Washington DC": "washington d c",
}
_PERIODS = {
    "ancient world": "ancient rome, ancient greece, ancient egypt, antiquity",
    "medieval": "mediaeval, middle ages",
    "16th to 18th century": "tudor, tudors, elizabethan, renaissance, 16th century, 17th century, 18th century",
    "19th century": "nineteenth century, 1800s, victorian, regency",
    "First World War": "wwi, ww1, world war i, world war 1",
    "between the wars": "interwar, 1920s, 1930s",
    "Second World War": "wwii, ww2, ww ii, world war ii, world war 2",
    "post-war": "postwar, 1950s, 1960s",
    "Cold War": "",
    "future": "futuristic, near future",
}
_THEMES = {
    "archaeology": "archeology, archaeological, treasure hunt",
    "art": "art theft, art history",
    "assassins": "assassin, assassination, hitman",
    "family secrets": "family drama, dysfunctional family, dysfunctional families",
    "kidnapping": "abduction, child abduction",
    "religion": "vatican",
    "revenge": "",
    "terrorism": "terrorists, counter terrorism, counterterrorism",
}
_REGIONS = {
    "Britain": ("England", "Scotland"),
    "California": ("Los Angeles",),
    "England": ("London",),
    "Scandinavia": ("Denmark", "Iceland", "Norway", "Sweden"),
    "United States": (
        *("American Midwest", "American South", "American West", "California", "Florida"),
        *("New England", "New Jersey", "New York", "Washington DC"),
    ),
}
_REGION_OF = {place: region for region, places in _REGIONS.items() for place in places}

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


def known_tag(text: str) -> str | None:
    """The vocabulary's tag that a text names, if any: `Cozy Mysteries` is `cosy`."""
    key = names.fold(text)
    return _BY_KEY.get(key) or _BY_KEY.get(" ".join(_FILLER.sub("", key).split()))


def tag_name(text: str) -> str:
    """The tag that a text means, in the vocabulary's spelling. Any other text is a tag of the user's own."""
    return known_tag(text) or " ".join(text.casefold().split())


def kind_of(tag: str) -> TagKind:
    return VOCABULARY.get(tag, "theme")


def with_regions(tags: Iterable[str]) -> tuple[str, ...]:
    """The tags, each once, and after them the regions that their places lie in."""
    listed = list(tags)
    for tag in listed:  # which grows, so that London leads by way of England to Britain
        if region := _REGION_OF.get(tag):
            listed.append(region)
    return tuple(dict.fromkeys(listed))
