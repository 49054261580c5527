"""Names languages, and tells which a book's title is in."""

import re

from mining.recommend import names

FOREIGN = "mis"  # ISO 639's code for a language that is not named

# Three-letter codes and English names of the languages that crime catalogues have most.
_LANGUAGE_NAMES = {
    "ar": "ara arabic",
    "da": "dan danish",
    "de": "deu ger german",
    "en": "eng english",
    "es": "spa spanish",
    "fi": "fin finnish",
    "fr": "fra fre french",
    "is": "isl ice icelandic",
    "it": "ita italian",
    "ja": "jpn japanese",
    "nl": "nld dut dutch",
    "no": "nor nob nb norwegian",
    "pl": "pol polish",
    "pt": "por portuguese",
    "ru": "rus russian",
    "sv": "swe swedish",
    "tr": "tur turkish",
    "zh": "zho chi chinese",
}
_LANGUAGE_CODES = {name: code for code, spelled in _LANGUAGE_NAMES.items() for name in spelled.split()}

# The commonest words of titles that other languages do not have, and those that English does not.
_ENGLISH_WORDS = (
    "the and with from for of on at by into without who what that this my your you her his it is are was not one two "
    "three five last first black white red blue dark cold long little big lost dead death deadly murder murders kill "
    "killer killing blood bones body night day girl woman lady house street city secret secrets witness case mystery "
    "evil fear lies shadow shadows fire water time away gone down up out never"
)
_FOREIGN_WORDS = (
    "der das des dem ein eine einer und im vom zum auf mit ohne le les la du une et dans sur el los las del una y en "
    "il gli della di nel het een van og och fra til som det ett av pa uten utan"
)
_ENGLISH, _FOREIGN = frozenset(_ENGLISH_WORDS.split()), frozenset(_FOREIGN_WORDS.split())
_POSSESSIVE = re.compile(r"\w['\u2019]s\b")


def language_key(language: str) -> str:
    """Normalise a language's name, so that `en`, `eng`, `en-GB` and `English` are equal."""
    name = language.casefold().replace("_", "-").partition("-")[0].strip()
    return _LANGUAGE_CODES.get(name, name)


def title_language(title: str, stated: str | None = None) -> str | None:
    """The language of a title, if anything shows it. Without a `stated` one, any but English is `FOREIGN`.

    English words outweigh what is stated, since a catalogue may give the language of the original.
    """
    bare = names.bare_title(title).casefold()
    words = names.fold(bare).split()
    english = sum(word in _ENGLISH for word in words) + len(_POSSESSIVE.findall(bare))
    foreign = sum(word in _FOREIGN for word in words) + any(c.isalpha() and not c.isascii() for c in bare)
    if english > foreign:
        return "en"
    if stated:
        return language_key(stated)
    return FOREIGN if foreign > english else None
