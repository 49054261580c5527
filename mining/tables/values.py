"""Parses numbers and dates as people write them. How to read `1,234` or `03/04/2011` is decided for a whole column."""

import contextlib
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.errors import InvalidError, quoted
from mining.tables.cells import flags

CellKind = Literal["blank", "whole", "decimal", "date", "time", "address", "code", "name"]

MISSING = frozenset({"", "?", "-", "\u2013", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n"})
# How a spreadsheet shows a formula that failed.
ERRORS = frozenset(("#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"))
TRUE = frozenset(
    {"1", "1.0", "true", "t", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero", "si", "sí", "sim"}
    | {"verdadeiro", "ya", "evet", "да", "是"}
)
FALSE = frozenset(
    {"0", "0.0", "false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso", "nao", "não", "tidak", "hay\u0131r"}
    | {"нет", "否"}
)

_MISSING = pa.array(sorted(MISSING))
_CURRENCY = "USD|EUR|GBP|CHF|R[$]|Rp[.]?|TL|zł|\u0440\u0443\u0431[.]?|元|円|[$€£¥₹₽₺₫₩]"
_SYMBOLS = f"[%'\u2019]|{_CURRENCY}"
_SPACES = "[ \u00a0\u202f\u2009]"
_EXPONENT = r"(?:[eE][+-]?\d{1,2})?"
_WITH_POINT = rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}})(?:\.\d*)?|\.\d+){_EXPONENT}$"
_WITH_COMMA = rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d*)?|,\d+){_EXPONENT}$"

_TIME = r"(?:(?:T|,? +)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<half>[ap]m)?)?"
_ZONE = r"(?: ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?))?"
_PART = r"\d{1,4}|[a-z]{3,9}"
_DATE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>{_PART})(?:st|nd|rd|th)?(?P<mark>[-/. ]) ?(?P<b>{_PART})(?:st|nd|rd|th)?[-/., ] ?(?P<c>\d{{1,4}})"
    rf"{_TIME}{_ZONE}$"
)
_MONTHS = pa.array(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])

_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)? ?(?i:[ap]m)?"
_DAY = (
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|\d\d?[-/][^\W\d]{3,9}[-/](?:\d\d){1,2}"
    r"|(?:\w+, )?(?:\d\d?\w{0,2}\.? [^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d\d?\w{0,2}),? (?:19|20)\d\d"
)
_SIGNS = rf"(?:[-+(\u2212\s]|{_CURRENCY})*"
_KINDS = re.compile(
    r"(?P<whole>[-+]?(?:0|[1-9]\d*)(?:\.0)?)"
    rf"|(?P<date>(?:{_DAY})(?:[T, ].*\d[:.]\d\d.*)?)|(?P<time>{_CLOCK})|(?P<address>[^@\s]+@[^@\s]+\.\w+)"
    rf"|(?P<decimal>{_SIGNS}(?!0\d)(?:\d+|\d{{1,3}}(?:[.,'\s]\d{{3}})+|(?=[.,]\d))(?:[.,]\d+)?{_EXPONENT}[%)]?{_SIGNS})"
    r"|(?P<code>(?=.*\d)\S+)"
)
_LONGEST_VALUE = 60
_FAR_SHORTER = 5  # times


class Numbers(NamedTuple):
    """A column parsed as numbers. `wrong` marks the texts that are neither a number nor missing."""

    values: Floats  # NaN where the text is missing or wrong
    wrong: Flags
    ambiguous_cell: str | None  # a text that another reading would give another value


class Dates(NamedTuple):
    """A column parsed as dates. `ambiguous_cell` is a text whose day and month could be swapped."""

    values: pd.Series
    ambiguous_cell: str | None
    day_first: bool | None = None  # the order that was taken, if it mattered


def kind_of(cell: str) -> CellKind:
    """Classify one cell by its look. A code is one word with a digit in it, and any other text is a name."""
    if cell.lower() in MISSING:
        return "blank"
    found = _KINDS.fullmatch(cell) if len(cell) <= _LONGEST_VALUE else None
    return cast(CellKind, found.lastgroup) if found else "name"


def are_booleans(cells: Iterable[str]) -> bool:
    """Whether the cells are at most one way of saying yes and one of saying no, as a list of letters is not."""
    spellings = {cell.lower() for cell in cells} - MISSING
    letters = {word for word in spellings if len(word) == 1 and word.isalpha()}
    return spellings <= TRUE | FALSE and len(letters & TRUE) <= 1 and len(letters & FALSE) <= 1


def missing(texts: pa.Array) -> Flags:
    return flags(pc.is_in(pc.utf8_lower(texts), _MISSING))


def parse_numbers(texts: pa.Array, decimal: str | None = None, likely: str = ".") -> Numbers:
    """Parse texts as numbers. `decimal` is the mark that the user named; `likely` decides where the column does not."""
    absent = missing(texts)
    given = pc.if_else(absent, None, texts)
    if (decimal or likely) == ".":
        try:
            values = given.cast(pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass
        else:
            return Numbers(np.where(np.isfinite(values), values, np.nan), ~np.isfinite(values) & ~absent, None)
    plain = _without_symbols(texts)
    fits = {".": flags(pc.match_substring_regex(plain, _WITH_POINT))}
    fits[","] = flags(pc.match_substring_regex(plain, _WITH_COMMA))
    ambiguous_cell = None
    if decimal is None:
        decimal = max(fits, key=lambda mark: (fits[mark].sum(), mark == likely))
        marked = fits[decimal] & flags(pc.match_substring_regex(plain, "[.,]"))
        if marked.any() and np.array_equal(fits["."], fits[","]):
            ambiguous_cell = texts[int(marked.argmax())].as_py()
            # A point is far more often a decimal point, whatever separates the cells.
            decimal = "." if "." in ambiguous_cell else decimal
    plain = pc.replace_substring(pc.replace_substring(plain, "," if decimal == "." else ".", ""), ",", ".")
    values = pc.if_else(fits[decimal], plain, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return Numbers(np.where(np.isfinite(values), values, np.nan), ~np.isfinite(values) & ~absent, ambiguous_cell)


def _without_symbols(texts: pa.Array) -> pa.Array:
    """Remove currency and percent signs and spaces between thousands, and write negatives with a plain minus."""
    plain = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, _SYMBOLS, ""))
    plain = pc.replace_substring_regex(plain, rf"{_SPACES}(\d{{3}})\b", r"\1")
    plain = pc.replace_substring(plain, "\u2212", "-")
    return pc.replace_substring_regex(plain, r"^\((.+)\)$|^(.+)-$", r"-\1\2")  # as accountants write a negative


def parse_dates(texts: pa.Array, day_first: bool | None = None, likely_day_first: bool = True) -> Dates | None:
    """Parse texts as local times, ignoring any zone. Return None unless every text is a date or missing."""
    present = ~missing(texts)
    if present.any():
        with contextlib.suppress(pa.ArrowInvalid):  # Arrow knows ISO dates, and reads them far sooner
            return Dates(
                pc.if_else(present, texts, None).cast(pa.timestamp("s")).to_pandas().astype("datetime64[us]"), None
            )
    given = pc.replace_substring_regex(texts.filter(present), r"^(\d{4}-\d\d)$", r"\1-01")
    if not len(given) or pc.extract_regex(given[:1], _DATE).null_count:
        return None
    parts = pc.extract_regex(given, _DATE)
    if parts.null_count:
        return None
    (a, a_is_name), (b, b_is_name), (c, _) = (_date_part(parts.field(name)) for name in "abc")
    year_first = a > 31
    if not (year_first | (pc.utf8_length(parts.field("c")).to_numpy() % 2 == 0)).all():
        return None
    unclear = ~year_first & ~a_is_name & ~b_is_name
    year = np.where(year_first, a, c)
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    ambiguous_cell = None
    if day_first is None:
        day_first = bool((a[unclear] > 12).any())
        if not day_first and not (b[unclear] > 12).any() and (differing := unclear & (a != b)).any():
            ambiguous_cell = given[int(differing.argmax())].as_py()
            has_clock = bool(_whole(parts.field("hour")).any())
            day_first = _day_first_by_spacing(a[unclear], b[unclear], year[unclear], has_clock)
            if day_first is None:
                day_first = likely_day_first or "/" not in ambiguous_cell
    month_first = a_is_name | (unclear & (not day_first))
    fields = {
        "year": year,
        "month": np.where(month_first, a, b),
        "day": np.where(year_first, c, np.where(month_first, b, a)),
    }
    days = pd.to_datetime(pd.DataFrame(fields), errors="coerce")
    if days.isna().any():
        return None
    values = np.full(len(texts), np.datetime64("NaT", "us"))
    values[present] = days.to_numpy("datetime64[us]") + _seconds(parts, given).astype("timedelta64[s]")
    return Dates(pd.Series(values), ambiguous_cell, day_first if (unclear & (a != b)).any() else None)


def _day_first_by_spacing(a: Ints, b: Ints, year: Ints, has_clock: bool) -> bool | None:
    """Whether `a` is the day, if one reading leaves far shorter gaps, as a week of sales does."""

    def longest_gap(day: Ints, month: Ints) -> int:
        return int(np.diff(np.unique((year * 12 + month) * 31 + day)).max(initial=0))

    if not has_clock and np.ptp(year) == 0 and ((a == 1).all() or (b == 1).all()):
        return None  # the months of a year, or the first days of January
    if _FAR_SHORTER * longest_gap(a, b) < longest_gap(b, a):
        return True
    return False if _FAR_SHORTER * longest_gap(b, a) < longest_gap(a, b) else None


def _date_part(texts: pa.Array) -> tuple[Ints, Flags]:
    """Parse one field of dates as a number or a month's name (any other word is 0). Also say which are names."""
    is_name = pc.ascii_is_alpha(texts)
    month = pc.index_in(pc.ascii_lower(pc.utf8_slice_codeunits(texts, 0, 3)), _MONTHS).fill_null(-1).to_numpy() + 1
    return np.where(flags(is_name), month, _whole(pc.if_else(is_name, "", texts))), flags(is_name)


def _seconds(parts: pa.StructArray, texts: pa.Array) -> Ints:
    hour, minute, second = (_whole(parts.field(name)) for name in ("hour", "minute", "second"))
    if (wrong := (hour * 60 + minute > 24 * 60) | (minute > 59) | (second > 60)).any():
        cell = quoted(texts[int(wrong.argmax())].as_py())
        raise InvalidError(f"{cell} has a time that no clock shows. Correct it.", code="invalid_date")
    half = pc.ascii_lower(parts.field("half"))
    hour = np.where(flags(pc.equal(half, "")), hour, hour % 12 + 12 * flags(pc.equal(half, "pm")))
    return np.asarray((hour * 60 + minute) * 60 + second)


def _whole(digits: pa.Array) -> Ints:
    return np.asarray(pc.utf8_lpad(digits, 1, "0").cast(pa.int64()).to_numpy())
