"""Names languages, and tells whether a book's title is in English."""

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


def language_key(language: str) -> str:
    """Normalise a language's name, so that `en`, `eng`, `en-GB` and `English` are equal."""
    name = language.casefold().replace("_", "-").partition("-")[0].strip()
    return _LANGUAGE_CODES.get(name, name)
