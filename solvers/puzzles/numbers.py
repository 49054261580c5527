"""Lines of whole numbers, as people type them, paste them from code, or save them from a spreadsheet."""

import re
import unicodedata
from typing import Any, NamedTuple

from runtime.errors import MalformedError, TooLargeError, quoted
from runtime.text import Source
from solvers.files import text_of

MAX_NUMBERS = 2_000_000

_REMARK = re.compile(r"(#(?!DIV/|N/A|REF!|VALUE!|NAME\?|NUM!)|//).*|^\W*sep=.*|^```.*", re.IGNORECASE)
_LABEL = re.compile(r'[\s"]*([^\W\d_]{2,}(?: \w+)?|k(?=\s*[:=]))[\s"]*+(?:[:=]|[\s,;"]*$)')
_HEADING = re.compile(r'[\s,;"]*(?:[^\W\d_][^,;\t]*[,;\t][\s"]*)+[^\W\d_][^,;\t]*[\s,;]*')
_RULE = re.compile(r"[\s|:+]*[-=─]{3,}+[-=\s|:+─┼┬┴├┤┌┐└┘]*|[┌├└].*")
_FILLER = re.compile(r"""[\s,;|│"'()\[\]]+""")
_WORD = re.compile(r'\s*([a-zA-Z][a-zA-Z -]+[a-zA-Z])[\s,;"]*')
_NUMBER = re.compile(r"(\d{1,18})(\.0*)?")


class Line(NamedTuple):
    number: int
    label: str  # a word before a colon, in lower case
    values: list[int]
    word: str = ""  # what a label has in place of numbers


def blocks_in(source: Source, zeros: tuple[str, ...] = ()) -> list[list[Line]]:
    """A block ends at an empty line, and before a label. The `zeros` are other ways to write 0."""
    blocks: list[list[Line]] = [[]]
    label, count = "", 0
    for number, text in enumerate(unicodedata.normalize("NFKC", text_of(source, MAX_NUMBERS)).splitlines(), 1):
        if not text.strip(' \t,;"'):
            blocks.append([])
        text = _REMARK.sub("", text)
        if _RULE.fullmatch(text) or (not count and _HEADING.fullmatch(text) and not _LABEL.match(text)):
            continue
        if labelled := _LABEL.match(text):
            blocks.append([])
            label, text = labelled[1].lower(), text[labelled.end() :]
            if word := _WORD.fullmatch(text):
                blocks[-1].append(Line(number, label, [], word[1]))
                blocks.append([])
                label = ""
                continue
        for part in re.split(r"\][\s,]*\[|/", text) if "[[" in text or "/" in text else [text]:
            if values := [_value(word, zeros, number) for word in _words(part, bool(zeros))]:
                blocks[-1].append(Line(number, label, values))
                label, count = "", count + len(values)
        if count > MAX_NUMBERS:
            raise TooLargeError(f"A file may hold {MAX_NUMBERS:,} numbers. Split it.", code="too_many_numbers")
    if not count:
        raise MalformedError(
            "The file has no numbers. Write the puzzle as numbers with spaces between.", code="empty_file"
        )
    return [block for block in blocks if block]


def _words(text: str, may_be_empty: bool) -> list[str]:
    if may_be_empty:  # an empty cell of a spreadsheet or a table, before a full one
        text = re.sub(r'^ *(?=[,;][\s"]*\d)|^\| +(?=\|)', "0", text)
        text = re.sub(r"(?<=[\d\"])( *[,;\t|]) *(\"\")?(?=[,;\t|][\s\"]*\d)", r"\1 0", text)
    return [word for word in _FILLER.split(text) if word]


def _value(word: str, zeros: tuple[str, ...], line: int) -> int:
    if word.lower() in zeros:
        return 0
    if not (number := _NUMBER.fullmatch(word)):
        raise MalformedError(f"Line {line}: {quoted(word)} is not a whole number.", code="bad_line")
    return int(number[1])


def requests_in(source: Source, field: str, settings: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    """Each line is a list for `field`, and so is a block with one number on every line.

    A line such as `k: 3`, for one of the `settings`, holds for the whole file.
    """
    lists: list[list[int]] = []
    chosen: dict[str, Any] = {}
    for block in blocks_in(source):
        if block[0].label in settings:
            setting, *block = block
            chosen[setting.label] = setting.word or setting.values[0]
        rows = [line.values for line in block if line.values]
        lists += [[row[0] for row in rows]] if rows and all(len(row) == 1 for row in rows) else rows
    return [{field: values, **chosen} for values in lists or [[]]]
