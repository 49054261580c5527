"""Text as people save it, turned into UTF-8."""

import codecs
import json
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from runtime.errors import InvalidError, MalformedError, TooLargeError, quoted

Source = bytes | str | PathLike[str]

# The marks of UTF-32 come first, because one of them begins with a mark of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 4096
_MOST_FIELDS = 1000
_MOST_JSON_LISTS = 5_500_000  # above the largest graph; each takes 2 bytes to write, and 64 to hold


def to_utf8(data: bytes) -> bytes:
    """Recode UTF-8, UTF-16, UTF-32, Windows-1252, or Windows-1252 mixed with UTF-8. Marks are removed."""
    if wide := wide_encoding(data):
        try:
            data = data.decode(wide).encode()
        except UnicodeError as error:
            raise MalformedError(
                f"The text begins as {wide.upper()} but is cut off or damaged. Save it again as UTF-8.",
                code="unreadable_text",
            ) from error
    if b"\0" in data[:_SAMPLE_BYTES]:
        raise MalformedError("This is not text, nor a format that we read. Save it as CSV.", code="unreadable_text")
    if not data.isascii():
        # Files that were joined end to end carry a mark at each joint.
        data = _as_utf8_or_windows(data.replace(codecs.BOM_UTF8, b""))
    return data.removesuffix(b"\x1a")  # the end-of-file mark of old Windows tools


def decode(data: bytes) -> str:
    """The text in `data`, in any encoding that `to_utf8` reads."""
    return to_utf8(data).decode()


def json_object(body: bytes) -> dict[str, Any]:
    """The body as JSON, whatever its `Content-Type`. An empty one has no fields."""
    if len(body) > _MOST_JSON_LISTS and body.count(b"[") + body.count(b"{") > _MOST_JSON_LISTS:
        raise TooLargeError(f"JSON may hold {_MOST_JSON_LISTS:,} lists and objects. Send less at once, or a file.")
    try:
        document = from_json(to_utf8(body).strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        cause = "it is not text" if isinstance(error, MalformedError) else error
        raise MalformedError(f"The body is not valid JSON: {cause}.", code="invalid_json") from None
    if not isinstance(document, dict):
        shown = json.dumps(document[:60] if isinstance(document, list) else document)
        raise InvalidError(f"The body must be a JSON object, not {quoted(shown)}.", code="invalid_field")
    if len(document) > _MOST_FIELDS:
        raise TooLargeError(f"The body has {len(document):,} fields, which is more than any request takes.")
    return document


def json_or_text(text: str) -> Any:
    """An option that was typed: a list or an object if it begins as one, and otherwise the text."""
    try:
        return from_json(text, allow_inf_nan=False) if text.lstrip().startswith(("{", "[")) else text
    except ValueError:
        return text  # such as the pattern [SZ]p1


def wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte.
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) <= len(sample) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _as_utf8_or_windows(data: bytes) -> bytes:
    try:
        data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="lockedroom-windows-1252").encode()
    return data


def _stray_byte_as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.start + 1]
    # Windows-1252 leaves five bytes undefined; Latin-1 defines them all.
    return stray.decode("cp1252", errors="ignore") or stray.decode("latin-1"), error.start + 1


codecs.register_error("lockedroom-windows-1252", _stray_byte_as_windows)


def content_of(source: Source) -> bytes:
    return source if isinstance(source, bytes) else Path(source).read_bytes()
