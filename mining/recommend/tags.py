"""The vocabulary of tags: the kinds, places, periods and themes that books have."""

from typing import Literal

from mining.recommend import names

TagKind = Literal["genre", "place", "period", "theme"]

VOCABULARY: dict[str, TagKind] = {
    **dict.fromkeys(("cosy", "legal", "hard-boiled", "Nordic noir", "golden age", "historical", "spy"), "genre"),
}
_BY_KEY = {names.fold(name): name for name in VOCABULARY}


def tag_name(text: str) -> str:
    """The tag that a text means, in the vocabulary's spelling. Any other text is a tag of the user's own."""
    return _BY_KEY.get(names.fold(text)) or " ".join(text.casefold().split())


def kind_of(tag: str) -> TagKind:
    return VOCABULARY.get(tag, "theme")
