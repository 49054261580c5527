"""How `serve` comes by the real ratings: it offers them on a terminal, or loads them when it is told to."""

import contextlib
import os
import select
import sys

from lockedroom.errors import LockedroomError
from service.books import real_ratings
from service.books.library import Library
from service.cli.terminal import say, showing_progress

_DECLINED = "goodbooks-declined"  # a file in the home
_PATIENCE_SECONDS = 30  # a terminal may have nobody at it, as in a detached container
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "": False}
_OFFER = """Lockedroom has only simulated readers so far. It can download real ones: goodbooks-10k by Zygmunt Zając,
with 6 million ratings of 10,000 books, under the licence CC BY-SA 4.0. The files are about 100 MB when unpacked,
and loading them takes a few minutes. They come from {url}
"""


def get_real_ratings(library: Library, *, without_asking: bool) -> None:
    """Load goodbooks if it is wanted and not there. If that fails, say why and leave the store as it is."""
    sources = real_ratings.loaded_sources(library.database)
    if "goodbooks" in sources or not (without_asking or ("own" not in sources and _is_offer_taken(library))):
        return
    try:
        with showing_progress() as progress:
            real_ratings.download_and_load(library, progress)
    except LockedroomError as error:
        say(error.detail, fg="yellow", err=True)
        say(f"The service starts with {'your own data' if 'own' in sources else 'the sample'}.\n", err=True)


def _is_offer_taken(library: Library) -> bool:
    """Offer the download, unless there is no one to ask or they once said no."""
    declined = library.settings.home / _DECLINED
    if declined.exists() or not _has_the_terminal():
        return False
    say(_OFFER.format(url=library.settings.goodbooks_url))
    answer = _ask("Download the real ratings now?")
    if answer is False:
        declined.touch()
        say("You will not be asked again. To get them later, run: lockedroom serve --goodbooks\n")
    elif answer is None:
        say("\nThere was no answer, so the service starts with the sample.\n")
    return bool(answer)


def _has_the_terminal() -> bool:
    """Whether a question would be seen, and could be answered. Reading would stop a process in the background."""
    if not (os.isatty(0) and os.isatty(1)):
        return False
    with contextlib.suppress(OSError):  # it is not our controlling terminal, so it has no background
        return os.tcgetpgrp(0) == os.getpgrp()
    return True


def _ask(question: str) -> bool | None:
    """Ask until the answer is yes or no. None if no answer comes."""
    while True:
        say(f"{question} [y/N] ", bold=True, nl=False)
        if not (select.select([sys.stdin], [], [], _PATIENCE_SECONDS)[0] and (line := sys.stdin.readline())):
            return None
        if (answer := _ANSWERS.get(line.strip().lower())) is not None:
            return answer
