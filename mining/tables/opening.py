"""Recognises a file by its content, never by its name."""

import codecs
import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from mining.tables.arff import ARFF_START, ArffSheet
from mining.tables.delimited import DelimitedSheet
from mining.tables.sheet import DEFAULT_MAX_BYTES, Sheet
from mining.tables.typed import json_sheet, parquet_sheet, workbook_sheet
from runtime.errors import InvalidError, MalformedError
from runtime.text import to_utf8
from runtime.unpacking import ZIP_MAGIC, check_unpacked_size, unpack

_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(rb'\s*(\{\s*"|\[\s*[\[{\]"])')
_FENCE = re.compile(rb"\s*```\w*[ \t]*[\r\n]+")
_COMMENTS = re.compile(rb"(?:\s*+(?://|# )[^\r\n]*+)++")
_WEB_PAGE_START = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


def read_file(path: Path, max_bytes: int = DEFAULT_MAX_BYTES) -> bytes:
    try:
        check_unpacked_size(path.stat().st_size, max_bytes)
        return path.read_bytes()
    except OSError as error:
        raise InvalidError(f"{path} cannot be read: {error.strerror}.", code="unreadable_file") from error


def open_sheet(
    data: bytes, max_bytes: int = DEFAULT_MAX_BYTES, separator: str | None = None, worksheet: str | None = None
) -> Sheet:
    sheet = _sheet_in(unpack(data, max_bytes), max_bytes, separator, worksheet)
    sheet.max_bytes = max_bytes
    return sheet


def _sheet_in(data: bytes, max_bytes: int, separator: str | None, worksheet: str | None) -> Sheet:
    if data.startswith(ZIP_MAGIC):
        return workbook_sheet(data, max_bytes, worksheet)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return parquet_sheet(data, max_bytes)
    if data.startswith(_OLD_EXCEL_MAGIC):
        raise MalformedError(
            "This is an old or password-protected Excel file. Save it as xlsx or CSV.", code="unreadable_file"
        )
    if data.startswith(b"%PDF-"):
        raise MalformedError("This is a PDF, not a table. Export the data as CSV.", code="unreadable_file")
    text = data if _is_plain_utf8(data) else to_utf8(data)
    text = _unwrapped(text)
    if not text or text.isspace():
        raise InvalidError("The file is empty.", code="empty_file")
    if _WEB_PAGE_START.match(text):
        raise MalformedError("This is a web page, not a table. Download the file itself.", code="unreadable_file")
    if text.startswith(b"<?xml"):
        raise MalformedError("This is XML, which we do not read. Save it as xlsx or CSV.", code="unreadable_file")
    if ARFF_START.match(text):
        return ArffSheet(text, max_bytes)
    return json_sheet(text, max_bytes) if _JSON_START.match(text) else DelimitedSheet(text, separator)


def _unwrapped(text: bytes) -> bytes:
    """Less the Markdown fence around text that was copied from a page, and the comments above JSON."""
    if fence := _FENCE.match(text):
        text = text[fence.end() :].rstrip().removesuffix(b"```")
    comments = _COMMENTS.match(text)
    return text[comments.end() :] if comments and _JSON_START.match(text, comments.end()) else text


def _is_plain_utf8(data: bytes) -> bool:
    """Whether there is nothing to recode. Arrow tells without the copies that decoding a large file would make."""
    if b"\0" in data or data.endswith(b"\x1a") or (codecs.BOM_UTF8[:1] in data and codecs.BOM_UTF8 in data):
        return False
    offsets = pa.py_buffer(np.array([0, len(data)], np.int64))
    try:
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(data)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
