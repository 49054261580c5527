"""`lockedroom recommend`: recommend books, with the reasons in words."""

from typing import TYPE_CHECKING, Any

import click

from service.cli.terminal import json_option, say, say_json, say_provenance, showing_progress

if TYPE_CHECKING:
    from mining.recommend.answers import RatedBook, Reason
    from mining.recommend.book import BookFields
    from service.books.recommendations import ServedRecommendations

_SHOWN_REASONS = 2


@click.command()
@click.argument("liked", nargs=-1)
@click.option("--reader", help="Use this reader's stored ratings, in place of LIKED.")
@click.option("--limit", type=int, default=10, show_default=True)
@click.option("--method", type=click.Choice(["weighted", "confidence"]), default="weighted", show_default=True)
@click.option(
    "--mode", type=click.Choice(["mixed", "discover", "continue", "ranked"]), default="mixed", show_default=True
)
@click.option("--subgenre", multiple=True, help="Only this sub-genre. Repeatable, like the next five.")
@click.option("--tag", multiple=True, help="Only books with this tag, and with any other that you give.")
@click.option("--language", multiple=True, help="Only this language.")
@click.option("--exclude", multiple=True, help="Leave this book out.")
@click.option("--exclude-author", multiple=True, help="Leave this author out.")
@click.option("--among", multiple=True, help="Choose among these books only.")
@click.option("--year-from", type=int, help="Only books of this year or later.")
@click.option("--year-to", type=int, help="Only books of this year or earlier.")
@json_option
def recommend(liked: tuple[str, ...], reader: str | None, as_json: bool, **given: Any) -> None:
    """Recommend books to someone who LIKED these: titles, ids, ISBNs, authors or series."""
    if liked and reader:
        raise click.UsageError("Give liked books or --reader, not both.")

    from lockedroom.errors import validated
    from mining.recommend.answers import Options
    from service.books import recommendations
    from service.books.first_use import load_sample_if_empty
    from service.books.library import opened_library
    from service.store.tables import LOCAL_OWNER

    options = validated(Options, {name: value for name, value in given.items() if value != ()})
    with opened_library(only_weighted=options.method == "weighted") as library:
        with showing_progress() as progress:
            load_sample_if_empty(library, progress)
        if library.is_stale():
            library.refit()
        if reader:
            advice = recommendations.for_reader(library, LOCAL_OWNER, reader, options)
        else:
            advice = recommendations.for_ratings(library, [(book, None) for book in liked], options)
    if as_json:
        say_json(advice)
        return
    _say_understood(advice)
    if liked and set(liked) <= {each["book"] for each in advice["unmatched"]}:
        raise click.ClickException("None of the liked books was found.")
    _say_advice(advice)


def _say_understood(advice: "ServedRecommendations") -> None:
    for each in advice["unmatched"]:
        fault = "fits several books" if each["reason"] == "ambiguous" else "is not in the catalogue"
        say(f'"{each["book"]}" {fault}.' + (" Give one of these ids:" if each["candidates"] else ""), fg="yellow")
        for book in each["candidates"]:
            say(f"    {book['id']}  {_described(book)}")
        say()
    for name in advice["matched"]:
        if "kind" in name:
            say(f'"{name["book"]}" is taken as the {name["kind"]} {name["title"]}.\n')


def _say_advice(advice: "ServedRecommendations") -> None:
    for number, item in enumerate(advice["items"], 1):
        say(f"{number:>2}. {_described(item['book'])}", bold=True)
        for reason in item["because"][:_SHOWN_REASONS]:
            is_telling = reason["weight"] >= item["score"] / 10 and reason.get("lift", 2) >= 2
            if is_telling or reason is item["because"][0]:
                say(f"    {_sentence(reason, item['book'])}")
    if not advice["items"]:
        say("No book fits these options.")
    say_provenance(advice)


def _described(book: "BookFields") -> str:
    authors = f", by {' and '.join(book['authors'][:2])}" if book["authors"] else ""
    return book["title"] + authors + (f" ({book['year']})" if book["year"] else "")


def _sentence(reason: "Reason", book: "BookFields") -> str:
    books = list(map(_own_book, reason["antecedent"]))
    own = " and ".join(filter(None, (", ".join(books[:-1]), *books[-1:])))
    match reason["kind"]:
        case "rule":
            return (
                f"{reason['confidence']:.0%} of the readers who liked {own} also liked this: "
                f"{reason['count']:,} of them, {reason['lift']:.1f} times the usual."
            )
        case "series" if "leads_to" in reason:
            return f"It comes first on the way to {reason['leads_to']['title']}."
        case "series":
            return f"It is in the same series as {own}."
        case "author":
            return f"It shares an author with {own}."
        case "tag":
            return f"It shares tags with {own or 'what you liked'}: {', '.join(reason['tags'])}."
        case "subgenre":
            return f"You liked other books in its sub-genre, {book['subgenre']}."
        case "popular":
            return "Many of its readers liked it."


def _own_book(book: "RatedBook") -> str:
    from mining.recommend.book import LIKED_FROM
    from mining.recommend.names import bare_title

    disliked = book["rating"] is not None and book["rating"] < LIKED_FROM
    return bare_title(book["title"]) + (f" (you gave it {book['rating']})" if disliked else "")
