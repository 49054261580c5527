"""`lockedroom mine`: find rules, itemsets or bundles in a file of baskets."""

from typing import Any

import click

from service.cli.file_analysis import analyse, file_options, schemas_of, show_option, shown_rows
from service.cli.schema_options import SchemaCommand
from service.cli.terminal import say, say_table

_FINDS = ("rules", "itemsets", "bundles", "fuzzy-rules")
_FIGURES = ("count", "support", "confidence", "lift", "compare_support", "compare_confidence", "compare_lift")


@click.command(cls=SchemaCommand, schemas=lambda: schemas_of(*_FINDS))
@click.option("--find", type=click.Choice(_FINDS), default="rules", show_default=True, help="What to look for.")
@show_option
@file_options
def mine(find: str, show: int | None, **options: Any) -> None:
    """Find association rules, itemsets or bundles in a FILE of baskets (- is standard input).

    With --engine spark, FILE may also be a folder or a URL, and the executors read it.

    Options that are left out are guessed or chosen, and standard error says how.
    """
    result = analyse(find, show=show, **options)
    if options["as_json"]:
        return
    rows = shown_rows(result, show)
    if rows:
        figures = [name for name in _FIGURES if name in rows[0]]
        say_table([*figures, find], [[*(row[name] for name in figures), _in_words(row)] for row in rows])
    summary = result.summary()
    more = " Write them all with -o." if 0 < len(rows) < result.total and not options["output"] else ""
    say(f"{result.total:,} {find} in {summary['baskets']:,} baskets, at a count of {summary['min_count']:,}.{more}")


def _in_words(row: dict[str, Any]) -> str:
    sides = [row["items"]] if "items" in row else [row["antecedent"], row["consequent"]]
    return " => ".join("{" + ", ".join(side) + "}" for side in sides)
