"""Reads the roles that a list of credits gives people, as in `Reg Keeland (Translator)`, and keeps the authors."""

import re
from collections.abc import Iterable

_MARK = "\u2063"  # an invisible separator, which stays with a name while a cell is split and its words are reordered
_WRITER = r"(?:goodreads |co-?)?author|writer"
_OTHER = (
    r"translat(?:or|ion|ed)|transl?\.|tr\.|illustrat(?:or|ions?|ed)|illus\.|narrat(?:or|ed)|reader|edit(?:ors?|ed)|eds?\."
    r"|introduc(?:tion|er|ed)|foreword|afterword|preface|photographer|cover artist|contributor|adapt[eo]r"
    r"|übersetzer(?:in)?|traduct(?:eur|rice|ora?)|traduttore|vertaler|översättare|oversetter"
)
_ROLE = rf"(?:{_WRITER}|{_OTHER})"
_AFTER = re.compile(
    rf" ?[(\[](?:{_ROLE}(?:(?: ?[,/&] ?| and ){_ROLE}){{0,5}})[)\]]|(?:,| -) {_ROLE}\.?(?=$|[;,|])",
    re.IGNORECASE,
)
_BEFORE = re.compile(
    r"(?:^|[,;] ?| )\(?(?:translated(?: from (?:the )?\w+)?|illustrated|narrated|read|edited"
    r"|(?:with an? )?(?:introduction|foreword|afterword)) by (?P<names>[^;|()]+)\)?",
    re.IGNORECASE,
)
_IS_WRITER = re.compile(_WRITER, re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"(?=, | and | & |$)")
_MAY_HAVE_ROLES = re.compile(r"[(\[]| by |[,-] [a-z]| - ")


def marked(cell: str) -> str:
    """The cell without its roles. Whoever has a role that is not an author's is marked for `authors_among`."""
    if not _MAY_HAVE_ROLES.search(cell):
        return cell
    cell = _BEFORE.sub(lambda credit: "; " * bool(credit.start()) + _BETWEEN_NAMES.sub(_MARK, credit["names"]), cell)
    return _AFTER.sub(lambda role: "" if _IS_WRITER.search(role[0]) else _MARK, cell)


def authors_among(people: Iterable[str]) -> list[str]:
    """The people who are not marked. If all are, as an anthology's editor is, the first stands for the author."""
    people = list(people)
    return [name for name in people if _MARK not in name] or [name.replace(_MARK, "") for name in people[:1]]
