"""The text of a puzzle file. One that is far too large for its puzzle is refused before any line is looked at."""

import io
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from runtime.errors import TooLargeError
from runtime.text import Source, content_of, decode

MOST_LINES = 500_000
LONGEST_LINE = 1_000_000
DEEPEST_XML = 100

_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # those of `splitlines`


def text_of(source: Source, most_lines: int = MOST_LINES, longest_line: int = LONGEST_LINE) -> str:
    return checked_text(decode(content_of(source)), most_lines, longest_line)


def checked_text(text: str, most_lines: int = MOST_LINES, longest_line: int = LONGEST_LINE) -> str:
    if sum(map(text.count, _LINE_ENDS)) - text.count("\r\n") > most_lines:
        raise TooLargeError(f"A file for this solver may have {most_lines:,} lines. Split it.")
    if len(text) > longest_line:
        lengths = list(map(len, text.splitlines()))
        if (longest := max(lengths)) > longest_line:
            number = lengths.index(longest) + 1
            raise TooLargeError(f"Line {number} has {longest:,} characters, and a line may have {longest_line:,}.")
    return text


def xml_root(text: str) -> Element:
    """Raises what defusedxml does, for XML that is damaged or declares entities."""
    depth = 0
    events = ElementTree.iterparse(io.StringIO(text.strip()), ("start", "end"))
    for event, _ in events:
        depth += 1 if event == "start" else -1
        if depth > DEEPEST_XML:
            raise TooLargeError(f"XML elements may nest {DEEPEST_XML} deep.", code="too_deep")
    root: Element = events.root
    return root
