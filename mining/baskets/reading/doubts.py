"""Warnings of what was read as it stands, though it may not be meant so."""

import re
from collections.abc import Sequence

from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.heading import Heading
from mining.baskets.reading.options import ReadingOptions
from mining.baskets.reading.plan import Plan
from mining.baskets.reading.report import Report, listed
from mining.tables import Sheet
from runtime.errors import quoted

_SELDOM_ITEMS = frozenset({"NULL", "\\N", "#N/A", "(blank)", "Total", "TOTAL", "Subtotal", "Grand Total"})
_ROUNDED_CODE = re.compile(r"\d[.,]\d{1,5}E\+\d\d")
_PRICE = re.compile("price|preis|prix|precio", re.IGNORECASE)
_WORDS_OF_A_TITLE = 3


def warn_of_items(items: Sequence[str], report: Report) -> None:
    if found := sorted(_SELDOM_ITEMS.intersection(items)):
        report.warn(f"Read as items: {listed(found)}. If they are none, name them in exclude_items.")


def warn_of_sample(sheet: Sheet, heading: Heading, plan: Plan, options: ReadingOptions, report: Report) -> None:
    for index in plan.basket + plan.item:
        if rounded := next(filter(_ROUNDED_CODE.fullmatch, heading.cells(index)), None):
            report.warn(
                f"{quoted(rounded)} under {quoted(heading.names[index])} looks like a code that a spreadsheet has "
                "rounded, so different ones may have become one. Export that column as text."
            )
    is_unheaded = not heading.has_header and options.header is None and sheet.format in ("csv", "xlsx")
    if is_unheaded and _may_have_a_title(heading):
        report.warn(f"{quoted(heading.sample[0][0])} was read as a basket. If it is a title, give header=true.")
    if plan.layout == "long" and options.amount is None and not plan.amount:
        measured = [heading.names[index] for index in plan.free(heading) if _may_be_amounts(heading, plan, index)]
        if measured:
            report.warn(f"No column was read as amounts. To use one, give it as amount: {listed(measured)}.")


def _may_have_a_title(heading: Heading) -> bool:
    """Whether the first row is one phrase, longer than any item."""
    if len(heading.sample) < 2 or len(heading.sample[0]) > 1:
        return False
    longest = max(cell.count(" ") for row in heading.sample[1:] for cell in row) + 1
    return len(heading.sample[0][0].split()) >= max(longest + 1, _WORDS_OF_A_TITLE)


def _may_be_amounts(heading: Heading, plan: Plan, index: int) -> bool:
    """Whether the column holds numbers that vary within a basket, and are no ids, times, prices or flags."""
    name, cells = heading.names[index], words.given(heading.cells(index))
    if words.names_an_id(name) or words.is_named(name, words.TIME) or _PRICE.search(name):
        return False
    if words.are_truths(cells) or not all(map(words.is_number, cells)):
        return False
    keys = list(zip(*map(heading.cells, plan.basket), strict=True))
    return len(set(zip(keys, heading.cells(index), strict=True))) > len(set(keys))
