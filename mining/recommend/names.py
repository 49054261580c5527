"""Normalises titles, authors' names and ISBNs, so that different spellings can be compared."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lockedroom.json_input import json_or_text
from mining.recommend import roles

# Letters that Unicode does not take apart into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ð": "d", "đ": "d", "þ": "th", "ł": "l", "\u0131": "i"})
_LATIN_ACCENTS = re.compile("[\u0300-\u036f]")
_APOSTROPHES = re.compile("['`\u2018\u2019\u02bc]")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_NOT_A_WORD = re.compile(r"[\W_]+")
_LEADING_ARTICLE = re.compile(r"^(the|an?) ")
_TRAILING_ARTICLE = re.compile(r", (the|an?)$", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=[^\s(\[])\s*[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]\s*$")
_LABEL = re.compile(
    r"(?<!\s)\s*[:\u2013\u2014]\s+an? .{0,100}\b(novel|mystery|thriller|investigation)\b.*$", re.IGNORECASE | re.DOTALL
)
_SERIES_PLACE = re.compile(
    r"(?P<name>.*?)(?<![\s,:])[\s,:]*(?:#|\b(?:book|no\.|vol\.?|volume) (?!\d+ [^#]{0,200}#))(?P<first>\d+(?:\.\d+)?)"
    r"(?:\s*[-\u2013]\s*#?(?P<last>\d+(?:\.\d+)?))?",
    re.IGNORECASE,
)
_SUBTITLE = re.compile(r":|\s[-\u2013\u2014]\s")
_NUMBERS = re.compile(r"\d+|\b[ivx]+$")
_SERIES_WORDS = re.compile(r" (series|trilogy|quartet|mysteries|mystery|novels?)$")
_AUTHOR_SEPARATOR = re.compile(r"(?:(?<!\s)\s*(?:[;|/]|\s&\s|\sand\s)|[;|/])\s*")
_GENERATION = re.compile(r"(jr|sr|ii|iii|iv|ph\.?d|m\.?d)\.?", re.IGNORECASE)
_PARTICLE = re.compile(r"^(le|la|de|de la|del|di|du|van|van de|van der|von|st\.?) ", re.IGNORECASE)
_ISBN_CHARACTERS = re.compile(r'[\d\s="\[\],.xX-]*+')
_MOST_SUFFIXES = 8  # each costs a pass over the title
_LONGEST_NAME = 12  # words
_INITIALS = re.compile(r"(\w\.\s*)+")
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#x[0-9A-Fa-f]{1,6});")
_QUOTED = re.compile(r"""(?<![^\s,\[])u?(['"])(.*?)(?:\1(?=[\s,\]])|$)""")
# Book-Crossing writes `Carl, Jr. Holloway` and `Arthur Conan, Sir Doyle`.
_TITLE_WITHIN = re.compile(
    r"(?P<given>[^,]+), (?:(?P<suffix>(?:jr|sr|ii|iii|iv|ph\.? ?d|m\.?d)\.?)|sir|dame) "
    r"(?P<surname>(?:(?:le|la|de|du|van|von) )?[^\s,]+)",
    re.IGNORECASE,
)

# One look-up asks for the same text's forms several times.
_recent = lru_cache(maxsize=256)


class SeriesPlace(NamedTuple):
    """A book's series and its number in it, as a title gives them."""

    name: str
    first: float
    last: float  # above `first` for an omnibus


@_recent
def fold(text: str) -> str:
    """Reduce a text to lower-case words without accents or punctuation."""
    text = text.casefold()
    if not text.isascii():
        text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_LETTERS)
    if text.isascii():  # the same as below, several times quicker
        return " ".join(text.replace("&", " and ").encode().translate(_ASCII_WORDS, b"'`").decode().split())
    return _NOT_A_WORD.sub(" ", _APOSTROPHES.sub("", text.replace("&", " and "))).strip()


def unescaped(text: str) -> str:
    """Replace HTML entities, such as `&amp;`, with their characters."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


@_recent
def bare_title(title: str) -> str:
    """The title without its bracketed suffixes, or a label such as `: A Novel`."""
    for _ in range(_MOST_SUFFIXES):
        if not (suffix := _suffix(title)):
            break
        title = title[: suffix.start()]
    return _LABEL.sub("", title) if _has_any(title, ":\u2013\u2014") else title


def _suffix(title: str) -> re.Match[str] | None:
    return _SUFFIX.search(title) if title.rstrip().endswith((")", "]")) else None


def _has_any(text: str, marks: str) -> bool:
    """Whether the text has any of these characters. This cheap test spares most texts a slow regular expression."""
    return any(map(text.__contains__, marks))


@_recent
def title_key(title: str) -> str:
    """The form in which titles are compared: folded, without suffixes, a leading article or spaces."""
    bare = _TRAILING_ARTICLE.sub("", bare_title(title).strip())
    return _LEADING_ARTICLE.sub("", fold(bare)).replace(" ", "") or title.strip()


def main_title_key(title: str) -> str | None:
    """The key of what stands before the subtitle, if there is one."""
    if not _has_any(title, ":-\u2013\u2014") or not _SUBTITLE.search(title):
        return None
    main, *subtitle = _SUBTITLE.split(bare_title(title), maxsplit=1)
    return title_key(main) if subtitle else None


def numbers_in(title: str) -> list[str]:
    """The numbers in a title, which tell `4th of July` from `5th of July`, and Volume II from Volume III."""
    return _NUMBERS.findall(fold(bare_title(title)))


@_recent
def series_place(title: str) -> SeriesPlace | None:
    """The first series that a title names: `The Snowman (Harry Hole, #7)`, or `Nancy Drew: #1-64`."""
    suffix = _suffix(title)
    if not suffix and not title[-1:].isdigit():
        return None
    match = _SERIES_PLACE.match(suffix[1].split(";")[0]) if suffix else _SERIES_PLACE.fullmatch(title)
    if not match or not match["name"].strip() or not (suffix or match["last"]):
        return None
    return SeriesPlace(match["name"].strip(), float(match["first"]), float(match["last"] or match["first"]))


@_recent
def series_key(name: str) -> str:
    """The form in which series are compared: folded, without a leading article or a word such as `trilogy`."""
    return _SERIES_WORDS.sub("", _LEADING_ARTICLE.sub("", fold(name)))


def author_key(name: str) -> str:
    """The form in which authors are compared, so that `P.D. James` equals `P. D. James`."""
    return fold(name).replace(" ", "")


def endings(folded: str) -> list[str]:
    """The shorter forms of a folded name, without spaces: `conandoyle` and `doyle` for `arthur conan doyle`."""
    words = folded.split()[-_LONGEST_NAME:]
    return ["".join(words[start:]) for start in range(1, len(words))]


@_recent
def surname(name: str) -> str:
    return next((word for word in reversed(fold(name).split()) if not _GENERATION.fullmatch(word)), "")


@_recent
def given_name(name: str) -> str:
    """The first given name or initial, folded, or nothing if there is only a surname."""
    words = fold(name).removeprefix("sir ").removeprefix("dame ").split()
    return words[0] if len(words) > 1 else ""


def initial(name: str) -> str:
    return given_name(name)[:1]


def may_be_one_person(name: str, other: str) -> bool:
    if surname(name) != surname(other):
        return False
    return initial(name) == initial(other) or fold(name).endswith(fold(other)) or fold(other).endswith(fold(name))


def share_an_author(authors: Sequence[str], others: Sequence[str]) -> bool:
    namesakes: dict[str, list[str]] = {}
    for other in others:
        namesakes.setdefault(surname(other), []).append(other)
    return any(may_be_one_person(name, other) for name in authors for other in namesakes.get(surname(name), ()))


def is_inverted(authors: Sequence[str]) -> bool:
    """Whether most of a column is in the form `Last, First`."""
    sample = [cell for cell in authors[:2000] if cell]
    return sum(map(looks_inverted, sample)) > len(sample) / 2


def looks_inverted(cell: str) -> bool:
    """Whether the cell could be `Last, First` rather than two people."""
    parts = _comma_parts(first := _pieces(cell)[0])
    if (within := _TITLE_WITHIN.fullmatch(first)) and (within["suffix"] or " " in within["given"]):
        return False
    return len(parts) == 2 and (" " not in _PARTICLE.sub("", parts[0]) or " " not in parts[1])


def split_authors(cell: str, *, inverted: bool = False) -> tuple[str, ...]:
    """The authors in a cell, each as `First Last`. `inverted` says that the column is in `Last, First` form."""
    people: list[str] = []
    for piece in _pieces(cell):
        if (within := _TITLE_WITHIN.fullmatch(piece)) and not inverted:
            people.append(" ".join(filter(None, within.group("given", "surname", "suffix"))))
            continue
        parts = _comma_parts(piece)
        plainly_inverted = looks_inverted(piece) and (" " not in parts[1] or _INITIALS.fullmatch(parts[1]))
        if len(parts) == 2 and (inverted or plainly_inverted):
            parts = [f"{parts[1]} {parts[0]}"]
        people += parts
    return tuple(dict.fromkeys(roles.authors_among(people)))


def _pieces(cell: str) -> list[str]:
    """Split a cell of authors at every separator but the comma. The cell may be a JSON or Python list."""
    cell = " ".join(cell.split())
    if cell.startswith("[") and cell.endswith("]"):
        if isinstance(members := json_or_text(cell), str):
            members = [name.replace("\\", "") for _, name in _QUOTED.findall(cell)] or [cell[1:-1]]
        cell = ";".join(map(str, filter(None, members)))
    return _AUTHOR_SEPARATOR.split(roles.marked(cell))


def _comma_parts(text: str) -> list[str]:
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and _GENERATION.fullmatch(part):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    return parts


def isbn13(text: str) -> str | None:
    """The 13 digits of a valid ISBN in either form, even one whose leading zeros a spreadsheet took."""
    if not _ISBN_CHARACTERS.fullmatch(text):
        return None
    digits = re.sub(r'[\s="\[\]-]|[,.](?=\d{3})', "", text).upper().removesuffix(".0")
    if re.fullmatch(r"97[89][0-9]{10}", digits):
        return digits if digits[12] == _check_digit(digits[:12]) else None
    if not re.fullmatch(r"[0-9]{6,9}[0-9X]", digits):
        return None
    digits = digits.zfill(10)
    if sum((10 - place) * "0123456789X".index(digit) for place, digit in enumerate(digits)) % 11:
        return None
    return f"978{digits[:9]}{_check_digit('978' + digits[:9])}"


def _check_digit(twelve: str) -> str:
    return str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(twelve)) % 10)
