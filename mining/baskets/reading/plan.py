"""Settles the layout and the columns' roles from the options, the header and the first rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from mining.baskets.reading import vocabulary as words
from mining.baskets.reading.heading import Heading
from mining.baskets.reading.options import Layout, ReadingOptions
from mining.baskets.reading.report import Report, ambiguous, listed
from mining.tables import Sheet
from mining.tables.arff import ArffSheet
from mining.tables.cells import is_list
from mining.tables.typed import ArrowSheet, ListSheet
from runtime.errors import InvalidError, quoted

_SUITS: dict[str, Sequence[Layout]] = {
    "item": ["long", "rows"],
    "amount": ["long"],
    "label": ["long"],
    "category": ["wide"],
}
_FEW_ROWS = 4


@dataclass
class Plan:
    """The columns of each role, by their positions."""

    layout: Layout
    basket: list[int] = field(default_factory=list)
    item: list[int] = field(default_factory=list)  # with one basket a row, none means every other cell
    amount: list[int] = field(default_factory=list)
    label: list[int] = field(default_factory=list)
    attribute: list[int] = field(default_factory=list)
    category: list[int] = field(default_factory=list)

    def free(self, heading: Heading) -> list[int]:
        taken = {*self.basket, *self.item, *self.amount, *self.label, *self.attribute, *self.category}
        return [index for index in range(len(heading.names)) if index not in taken]


def make_plan(sheet: Sheet, heading: Heading, options: ReadingOptions, report: Report) -> Plan:
    named = {
        option: list(dict.fromkeys(heading.position(name, option) for name in names))
        for option, names in options.named_columns().items()
    }
    if shared := set(named["basket"]) & set(named["item"]):
        raise InvalidError(f"basket and item both name {quoted(heading.names[shared.pop()])}. Give two columns.")
    plan = Plan("rows", **named)
    plan.layout = report.layout = options.layout or _guess_layout(sheet, heading, plan, options)
    for option, layouts in _SUITS.items():
        if named[option] and plan.layout not in layouts:
            raise InvalidError(
                f"{option} suits the {layouts[0]} layout, and this is read as {plan.layout}. "
                f"Leave out {option}, or give layout={layouts[0]}.",
                code="conflicting_options",
            )
    if not options.layout:
        report.guessed["layout"] = plan.layout
    if plan.layout == "long":
        _complete_long(heading, plan, options)
    elif plan.layout == "wide":
        _complete_wide(sheet, heading, plan)
    else:
        _complete_rows(sheet, heading, plan, options)
    for option in "basket", "item", "amount", "label":
        names = [heading.names[index] for index in getattr(plan, option)]
        if names:
            report.columns[option] = names if option == "basket" else names[0]
        if names and not named[option]:
            report.guessed[option] = listed(names)
    return plan


def list_columns(sheet: Sheet) -> list[int]:
    return [at for at, column in enumerate(sheet.columns) if is_list(column)] if isinstance(sheet, ArrowSheet) else []


def separator_within(cells: Sequence[str], share: float) -> str | None:
    """The mark that at least that share of the cells hold, if they seem to be lists of items."""
    if words.are_lists(cells):
        return ","
    counts = {mark: sum(mark in cell for cell in cells) for mark in ";|,\n"}
    mark = max(counts, key=lambda each: counts[each])
    return mark if counts[mark] and counts[mark] >= share * len(cells) else None


def _guess_layout(sheet: Sheet, heading: Heading, plan: Plan, options: ReadingOptions) -> Layout:
    if options.item_separator not in (None, "none") or list_columns(sheet):
        return "rows"
    if plan.amount or plan.label:
        return "long"
    if plan.category or (isinstance(sheet, ArffSheet) and not plan.item):
        return "wide"
    if not heading.has_header:
        return "long" if plan.item else _layout_without_header(sheet, heading, plan)
    free = plan.free(heading)
    numbered = words.named(heading.names, words.NUMBERED_ITEM, free)
    if not plan.item and len(numbered) > 1 and not _are_amounts(heading, numbered):
        return "rows"
    if len(heading.names) == 1:
        return "wide" if words.are_truths(heading.cells(0)) else "rows"
    keys = plan.basket or words.named(heading.names, words.RECORD, free)
    if items := plan.item or _item_candidates(heading, free):
        return "rows" if heading.overflows or _holds_baskets(heading, items[0], keys) else "long"
    return "rows" if heading.overflows else _layout_by_content(heading, plan, keys)


def _holds_baskets(heading: Heading, column: int, keys: list[int]) -> bool:
    """Whether a cell of this column lists several items, rather than naming one that has a comma in its name."""
    cells = heading.cells(column)
    if words.are_lists(cells):
        return True
    if words.named(heading.names, words.AMOUNT[:1]):
        return False
    name = heading.names[column]
    is_plural = name.lower().endswith(("s", "list")) or words.is_named(name, words.JOINED)
    if keys and heading.repeats(keys[0]):
        return is_plural and bool(separator_within(cells, 0.7))
    return bool(separator_within(cells, 0.2 if is_plural else 0.7))


def _layout_by_content(heading: Heading, plan: Plan, keys: list[int]) -> Layout:
    """The layout of a table whose header names no column of items."""
    key = keys[0] if keys else 0
    others = [index for index in plan.free(heading) if index != key and index not in plan.basket]
    wordy = [index for index in others if _is_wordy(heading, index)]
    flagged = [index for index in others if words.are_truths(heading.cells(index))]
    if not heading.repeats(key):
        has_lists = len(wordy) == 1 and separator_within(heading.cells(wordy[0]), 0.5)
        return "rows" if len(wordy) == len(others) and (has_lists or _share_values(heading, wordy)) else "wide"
    if len(flagged) > 1 or len(flagged) == len(others) or (plan.attribute and not keys):
        return "wide"
    is_basket = bool(plan.basket) or words.is_named(heading.names[key], words.BASKET)
    if len(wordy) == 1 and (is_basket or (keys and len(others) <= 3) or _stand_together(heading.cells(key))):
        return "long"
    if len(others) == 1 and (wordy or keys):
        return "long"
    if (is_basket and not plan.basket) or (len(others) <= 2 and (wordy or keys or _stand_together(heading.cells(key)))):
        raise ambiguous(
            "layout",
            f"Values repeat under {quoted(heading.names[key])}, so a basket may take several rows: give layout=long "
            f"with basket and item. If each row is a record, give layout=wide. "
            f"The columns are {listed(heading.names)}.",
        )
    return "wide"


def _layout_without_header(sheet: Sheet, heading: Heading, plan: Plan) -> Layout:
    rows, width = heading.sample, len(heading.names)
    if isinstance(sheet, ListSheet) or plan.basket or sheet.separator == " " or len(rows) < _FEW_ROWS or width < 2:
        return "rows"
    if sum(len(row) == width for row in rows) < 0.9 * len(rows):
        return "rows"
    if width > 2 and all(words.are_truths(row[1:]) for row in rows):
        raise ambiguous(
            "layout",
            "The cells look like a one-hot table, but no header names the items. Add one, or give layout=wide. "
            "If each row lists the items of a basket, give layout=rows.",
        )
    keys = heading.cells(0)
    if width <= 4 and _stand_together(keys) and all(key[-1:].isdecimal() for key in keys):
        if width == 2 and _is_wordy(heading, 1) and not _share_values(heading, [0, 1]):
            return "long"
        raise ambiguous(
            "layout",
            "The first column may name a basket that takes several rows: give layout=long, basket=1 and item=2. "
            "If each row lists the items of a basket, give layout=rows.",
        )
    below = [[cell for cell in heading.cells(index)[1:] if cell] for index in range(width)]
    is_unique = not any(cell in column for cell in rows[0] for column in below)
    may_be_names = is_unique and len(rows[0]) == width and not all(map(words.is_value, rows[0]))
    has_repeats = any(len(set(cells)) < len(cells) for cells in below)
    if may_be_names and has_repeats and not _share_values(heading, range(width)):
        raise ambiguous(
            "layout",
            f"The first row ({listed(rows[0])}) may be a header or a basket. Give layout=rows if each row lists "
            "a basket's items, layout=long if it holds one item, or layout=wide for items such as 'colour=red'.",
        )
    return "rows"


def _complete_long(heading: Heading, plan: Plan, options: ReadingOptions) -> None:
    names = heading.names
    if len(names) < 2:
        raise InvalidError("A long table needs a column of baskets and one of items, and this has one column.")
    if not plan.item:
        plan.item = _only(heading, _item_candidates(heading, plan.free(heading)), "item")
    if not plan.basket:
        plan.basket = _basket_columns(heading, plan)
    if not plan.item:
        free = plan.free(heading)
        wordy = [index for index in free if _is_wordy(heading, index)]
        plan.item = wordy or [index for index in free if not words.is_named(names[index], words.AMOUNT)] or plan.label
        if len(plan.item) != 1:
            raise ambiguous("item", f"Give item, the column that holds the items. The columns are {listed(names, 30)}.")
    if options.amount is None:
        numeric = [index for index in plan.free(heading) if any(map(words.is_number, heading.cells(index)))]
        plan.amount = _only(heading, words.named(names, words.AMOUNT, numeric), "amount")
        if not plan.amount and len(measures := words.named(names, words.MEASURE, numeric)) == 1:
            plan.amount = measures


def _basket_columns(heading: Heading, plan: Plan) -> list[int]:
    names = heading.names
    free = sorted({*plan.free(heading), *plan.attribute})
    if baskets := words.named(names, words.BASKET, free):
        return _only(heading, baskets, "basket")
    times = words.named(names, words.TIME, free)[:1]
    if customers := words.named(names, words.CUSTOMER, free):
        return _only(heading, customers, "basket") + times
    shops = _only(heading, words.named(names, words.SHOP, free), "basket")
    if shops and times:
        shop, time = names[shops[0]], names[times[0]]
        raise ambiguous(
            "basket",
            f"A record may be a shop (basket={shop}), or a shop at one time (basket={shop} and basket={time}). "
            "Give one of these.",
        )
    found = shops or [index for index in words.named(names, words.ROW_ID, free) if heading.repeats(index)]
    if not found and 0 in free and (heading.repeats(0) or len(names) == 2):
        found = [0]
    if not found:
        raise ambiguous("basket", f"Give basket, the column that names a basket. The columns are {listed(names, 30)}.")
    return found[:1]


def _complete_wide(sheet: Sheet, heading: Heading, plan: Plan) -> None:
    free = plan.free(heading)
    if isinstance(sheet, ArffSheet):
        nominal = set(sheet.nominal)
        plan.category += [index for index in free if index in nominal]
        if plan.category:
            plan.attribute += [index for index in free if index not in nominal]
    elif not plan.basket:
        plan.basket = _id_column(heading, free) or (
            [0] if 0 in free and _is_wordy(heading, 0) and _is_distinct(heading, 0) else []
        )


def _complete_rows(sheet: Sheet, heading: Heading, plan: Plan, options: ReadingOptions) -> None:
    names, lists = heading.names, list_columns(sheet)
    if not heading.has_header and not lists:
        if not plan.basket and not options.layout and not isinstance(sheet, ListSheet):
            plan.basket = _leading_id(heading)
        return
    free = plan.free(heading)
    numbered = words.named(names, words.NUMBERED_ITEM, free)
    if not plan.item and lists:
        plan.item = _only(heading, words.named(names, words.ITEM, lists) or lists, "item")
    elif not plan.item and len(numbered) < 2:
        plan.item = words.named(names, words.ITEM, free)[:1]
    free = [index for index in plan.free(heading) if index not in lists and index not in numbered]
    if not plan.basket and len(names) > 1:
        plan.basket = _id_column(heading, free)
    if not plan.item and len(numbered) < 2:
        free = [index for index in free if names[index] and words.is_named(names[index], [*words.RECORD, *words.TIME])]
    plan.attribute += [index for index in free if index not in plan.basket and names[index] and len(names) > 1]


def _leading_id(heading: Heading) -> list[int]:
    """The first column of rows without a header, if it numbers them."""
    keys = heading.cells(0)
    rest = {cell for row in heading.sample for cell in row[1:]}
    if len(keys) < 3 or not rest or not _is_distinct(heading, 0) or not all(key[-1].isdecimal() for key in keys):
        return []
    stems = {key.rstrip("0123456789") for key in keys}
    if len(stems) == 1 and sum(cell.rstrip("0123456789") in stems for cell in rest) <= len(rest) / 10:
        return [0]
    if len(keys) >= 10 and keys in ([str(start + row) for row in range(len(keys))] for start in (0, 1)):
        raise ambiguous(
            "basket",
            "The first column counts the rows. Give basket=1 if it names baskets, or layout=rows if it holds items.",
        )
    return []


def _id_column(heading: Heading, free: list[int]) -> list[int]:
    found = [index for index in free if words.is_named(heading.names[index], words.RECORD)]
    distinct = [index for index in found if _is_distinct(heading, index)]
    # A one-hot column of two rows is distinct too.
    ids = [index for index in distinct if index == 0 or not words.are_truths(heading.cells(index))]
    return words.named(heading.names, words.RECORD, ids)[:1]


def _item_candidates(heading: Heading, free: list[int]) -> list[int]:
    found = [index for index in free if words.is_named(heading.names[index], words.ITEM)]
    has_key = bool(words.named(heading.names, words.RECORD))
    holding_items = [
        index
        for index in found
        if not words.are_truths(heading.cells(index))
        or (has_key and (len(heading.names) <= 3 or not any(heading.cells(index))) and heading.repeats(0))
        or words.names_an_id(heading.names[index])
    ]
    return words.named(heading.names, words.ITEM, holding_items)


def _only(heading: Heading, found: list[int], option: str) -> list[int]:
    """The one column that was found. Several are as good as one if they group the first rows alike."""
    columns = [heading.cells(index) for index in found]
    groupings = {len(set(cells)) for cells in columns} | {len(set(zip(*columns, strict=True)))}
    if len(found) > 1 and (option == "amount" or len(groupings) > 1):
        choices = " or ".join(f"{option}={heading.names[index]}" for index in found[:5])
        raise ambiguous(option, f"More than one column could be the {option}. Give {choices}.")
    return found[:1]


def _is_distinct(heading: Heading, index: int) -> bool:
    return all(heading.cells(index)) and not heading.repeats(index)


def _is_wordy(heading: Heading, index: int) -> bool:
    return any(heading.cells(index)) and not words.are_values(heading.cells(index))


def _are_amounts(heading: Heading, columns: Sequence[int]) -> bool:
    """Whether the numbers are amounts. Codes of items would fill rows unequally, and not repeat within one."""
    rows = [words.given(row[index] for index in columns if index < len(row)) for row in heading.sample]
    if any(_is_wordy(heading, index) for index in columns):
        return False
    is_full = all(len(row) == len(columns) for row in rows)
    return is_full or any(len(set(row)) < len(row) or "0" in row for row in rows)


def _share_values(heading: Heading, columns: Sequence[int]) -> bool:
    values = [set(heading.cells(index)) - {""} for index in columns]
    return len(set().union(*values)) < 0.9 * sum(map(len, values))


def _stand_together(cells: list[str]) -> bool:
    """Whether equal cells follow one another, in several runs."""
    runs = sum(1 for _ in groupby(cells))
    return 1 < runs == len(set(cells)) <= 0.8 * len(cells)
