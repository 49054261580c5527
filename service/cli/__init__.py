"""The `lockedroom` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
from typing import Any

import click

from lockedroom.errors import LockedroomError
from service.cli.backup import backup, restore
from service.cli.cluster import cluster
from service.cli.compile import compile_
from service.cli.evaluate import evaluate
from service.cli.import_export import import_
from service.cli.keys import keys
from service.cli.load import load
from service.cli.mine import mine
from service.cli.offers import audience, evaluation, offers, recommendation_lists
from service.cli.owners import owners
from service.cli.play import play
from service.cli.recommend import recommend
from service.cli.serve import serve
from service.cli.solve import solve
from service.cli.terminal import error_text
from service.cli.worker import worker

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Commands(click.Group):
    """A group that shows our errors as a message, without a traceback."""

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        # Importing and compiling make many objects and little garbage. Looking for it was a quarter of a quick command.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().main(*arguments, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LockedroomError as error:
            raise click.ClickException(error_text(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    commands=[
        serve,
        load,
        import_,
        recommend,
        evaluate,
        mine,
        offers,
        recommendation_lists,
        audience,
        evaluation,
        cluster,
        solve,
        play,
        keys,
        owners,
        backup,
        restore,
        worker,
        compile_,
    ],
)
@click.version_option(package_name="lockedroom")
def main() -> None:
    """Recommends crime novels, mines baskets and solves puzzles, with the evidence for every answer.

    Data is kept in the folder that LOCKEDROOM_HOME names. Only `serve` runs a server.
    """
