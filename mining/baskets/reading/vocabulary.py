"""What columns are usually called, and what their first cells look like. In each list, a better name comes first."""

import re
from collections.abc import Iterable, Sequence

from mining.tables.columns import bare_name
from mining.tables.values import MISSING

Tiers = Sequence[re.Pattern[str]]

TRUE = frozenset({"1", "1.0", "true", "t", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero"})
FALSE = frozenset({"0", "0.0", "false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"})
NULLS = ("", "NULL", "\\N")  # a blank, and how databases write one
_TOTALS = ("total", "totals", "grand total", "subtotal", "summe", "gesamt", "gesamtergebnis", "total général")
# Spelled out, since a million ids are looked up far sooner than matched. SUM and ALL may be codes.
TOTALS = frozenset(
    {"Sum", "sum", "All"}
    | {
        case(word) + end
        for word in _TOTALS
        for case in (str, str.capitalize, str.title, str.upper)
        for end in ("", ":")
    }
)

_KEY = "(?:id|no|nr|num|number|nummer|code|key|ref|reference)"
_KEY_OF = "(?:n|nº|no|num|num[eé]ro|code|id|r[eé]f)(?:de)?"
_ITEM = "(?:item|product|prod|article|artikel|produkt|produit|producto|articulo|artículo|produto|prodotto|stock|goods)"
_BASKET = (
    "(?:basket|transaction|trans|txn|tx|invoice|order|salesorder|receipt|ticket|bill|cart|session|visit"
    "|bon|kassenbon|beleg|rechnungs?|bestell|bestellung|warenkorb|facture|commande|panier|pedido|factura)"
)
_JOINED = r"(?:groupconcat|stringagg|arrayagg|listagg|collectlist|collectset)\w*"  # SQL's lists
_UNIT = (
    "(?:units?|pcs|pieces|each|packs|cases|stk|stück|kgs?|kilos|(?:kilo)?grams|tonnes|tons|lbs?|pounds|oz|ounces"
    "|ml|litres|liters|gallons|eur|euros?|usd|dollars|gbp|chf)"
)
_SOLD = "(?:quantity|qty|units|volume|sales|revenue|turnover|amount|spend|menge|umsatz|absatz|betrag)"
_TYPE = r"(?:id|no\.|code|name|text|string|str|n?varchar(?:\(\d+\))?|int(?:eger|64)?|float(?:64)?|number|bool(?:ean)?)"


def _tiers(*patterns: str) -> Tiers:
    return [re.compile(pattern) for pattern in patterns]


BASKET = _tiers(f"(?:{_BASKET}|purchase|sale){_KEY}|{_KEY_OF}{_BASKET}|tid", _BASKET)
CUSTOMER = _tiers(
    f"(?:customer|cust|member|client|user|household|shopper|buyer|reader|visitor|kunden?|cliente)(?:{_KEY}|name)?"
)
SHOP = _tiers(f"(?:store|shop|branch|outlet|filiale|magasin|tienda)(?:{_KEY}|name)?")
ROW_ID = _tiers("id|index|row|rowid|rowlabels|zeilenbeschriftungen|record|no|nr|#|unnamed0|")
RECORD = [*BASKET, *CUSTOMER, *SHOP, *ROW_ID]
TIME = _tiers(r"\w*(?:date|datum|fecha)(?:time)?|day|timestamp", "time|week|month|year")
LABEL = _tiers(
    f"{_ITEM}(?:name|description|desc|title)|lineitemname", "description|bezeichnung|designation|libellé|title"
)
ITEM = [
    *_tiers(f"(?:{_ITEM}|book|movie){_KEY}|{_KEY_OF}{_ITEM}|sku{_KEY}?", "ean|upc|gtin|barcode|isbn|asin"),
    *_tiers(f"{_ITEM}[s]?(?:list|bought|purchased)?|book|movie|{_JOINED}"),
    *LABEL,
    *_tiers(f"{_ITEM}?category"),
]
AMOUNT = _tiers(
    "(?:order|item|lineitem|sales)?(?:quantity|qty)(?:sold|ordered)?|units(?:sold)?|menge|anzahl|quantit[eé]|qt[eé]|cantidad",
    "amount|count|sales(?:value|amount)?|revenue|turnover|umsatz|spend",
)
# Less sure than AMOUNT: `ounces`, `Net sales (EUR)`.
MEASURE = _tiers(f"(?:total|net|gross|sum|sumof|line|weekly)?(?:{_SOLD}(?:in)?{_UNIT}?|(?!unit$|each){_UNIT})(?:sold)?")
LISTS = _tiers(f"{_ITEM}(?:s|s?list)|{_BASKET}s?")
JOINED = _tiers(_JOINED)
TOTAL = _tiers("|".join(map(bare_name, [*_TOTALS, "grand totals", "sum", "all"])))
NUMBERED_ITEM = _tiers(rf"(?:{_ITEM}|v|x|col|column|unnamed)\d+")

_ID_NAME = re.compile(r"(?:^|[\W_])(?i:id|no|nr|number|code|key|zip)\W*$|[a-z](?:ID|Id|No|Nr|Number|Code)$")
_NUMBER = re.compile(r"[-+($€£\u2212 ]*(?:\d[\d.,' \u00a0\u202f]*+|[.,]\d+)(?:[eE][-+]?\d+)?[-)$€£% \u00a0]*")
_UNIT_CELL = re.compile(
    rf"(?i)(?:in )?(?:{_UNIT}|[$€£%gl])(?:/\w+)?|{_TYPE}|count|qty|date|[ymd]{{2,4}}(?:[-/.][ymd]{{2,4}}){{2}}"
    r"|\([^()]+\)|\[[^\[\]]+\]"
)
_LIST = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}")
_DATE = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}(?:[ T].*)?")


def named(names: Sequence[str], tiers: Tiers, among: Iterable[int] | None = None) -> list[int]:
    """The columns that have the best kind of name that any has."""
    bare = {index: bare_name(names[index]) for index in (range(len(names)) if among is None else among)}
    for tier in tiers:
        if found := [index for index, name in bare.items() if tier.fullmatch(name)]:
            return found
    return []


def is_named(name: str, tiers: Tiers) -> bool:
    return bool(named([name], tiers))


def names_an_id(name: str) -> bool:
    """Whether numbers under this name are labels, which nobody would add up."""
    return bool(_ID_NAME.search(name)) or is_named(name, RECORD) or bare_name(name) in ("postcode", "zipcode")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_value(cell: str) -> bool:
    """A number or a date, rather than a name."""
    return is_number(cell) or bool(_DATE.fullmatch(cell))


def is_unit(cell: str) -> bool:
    """Whether the cell may say what its column is in: `kg`, `EUR/kg`, `text`, or anything in brackets."""
    return bool(_UNIT_CELL.fullmatch(cell))


def are_lists(cells: Iterable[str]) -> bool:
    """Whether the cells are written as `['a', 'b']` or `{1,2}`, and some hold several items."""
    filled = [cell for cell in cells if cell]
    return all(map(_LIST.fullmatch, filled)) and any("," in cell for cell in filled)


def given(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in MISSING]


def are_truths(cells: Iterable[str]) -> bool:
    """Whether the cells are at most one way of saying yes and one of saying no, as a list of letters is not."""
    spellings = {cell.lower() for cell in given(cells)}
    return spellings <= TRUE | FALSE and all(
        len({word[0] for word in spellings & words if len(word) == 1 and word.isalpha()}) <= 1
        for words in (TRUE, FALSE)
    )


def are_values(cells: Iterable[str]) -> bool:
    """Whether there are cells, and nearly all are numbers, dates or truths."""
    cells = given(cells)
    return bool(cells) and (are_truths(cells) or sum(map(is_value, set(cells))) >= 0.8 * len(set(cells)))
