"""`lockedroom serve`: run the web server."""

import contextlib
import gc
import os
import signal
import sys
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import click

from service.cli.terminal import say, say_provenance, showing_progress

if TYPE_CHECKING:
    from service.context import Context


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a key.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--goodbooks", is_flag=True, help="First download and load the real ratings, unless they are loaded.")
def serve(host: str, port: int, goodbooks: bool) -> None:
    """Run the service. Without real ratings, offer to download them on a terminal, or else use the sample."""
    from service import logs
    from service.access import keyring, loopback
    from service.app import app_for
    from service.cli.real_ratings import get_real_ratings
    from service.compiling.background import compiling_when_idle
    from service.context import Context
    from service.jobs.fork_server import ForkServer
    from service.server import free_address, give_freed_memory_back, run
    from service.settings import read_settings

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    address, _ = free_address(host, port)  # so that a port in use is reported before the slow part of starting
    settings = read_settings()
    runs_jobs = settings.redis_url is None
    forks = ForkServer() if runs_jobs and sys.platform == "linux" else None
    give_freed_memory_back()  # after the fork, since it would slow the workers
    with Context(settings) as context, contextlib.ExitStack() as background:
        logs.set_up(context.settings.log_level)
        keys = keyring.list_keys(context.database)
        if not loopback.is_loopback(address) and all(key.revoked_at for key in keys):
            raise click.ClickException(
                f"Other machines could reach {host or 'this address'}, so it needs a key. "
                "Make one first: lockedroom keys create NAME --scope admin"
            )
        get_real_ratings(context.library, without_asking=goodbooks)
        with showing_progress() as progress:
            context.start(progress, forks)

        def on_listening(port: int) -> None:
            _greet(context, host, port, has_keys=bool(keys))
            context.jobs.warm_up()
            if runs_jobs:
                background.enter_context(compiling_when_idle(settings, context.database))
            gc.freeze()  # or each full collection would walk all that was imported and loaded, amid a request

        is_drained = run(app_for(context), host, port, on_listening)
    if not is_drained:
        os._exit(0)  # Python would wait for the threads of the requests that outlasted the drain time


def _greet(context: "Context", host: str, port: int, *, has_keys: bool) -> None:
    from mining.recommend.names import bare_title

    shown_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown_host}:{port}"
    snapshot = context.library.current()
    offered = snapshot.pipeline.catalogue.offered
    position = int((snapshot.pipeline.model.stats.likes * offered).argmax())
    best_liked = snapshot.pipeline.catalogue.books[position]
    title = bare_title(best_liked.title)
    liked = title if snapshot.pipeline.titles.find(title).position == position else best_liked.id
    say(f"Lockedroom is serving {offered.sum():,} books at {address}")
    say(f"Open it in a browser, or read of the routes at {address}/docs")
    elsewhere = context.settings.database_url or context.settings.files_url
    say(f"{'Its home is' if elsewhere else 'Your data is in'} {context.settings.home}\n")
    url = f"{address}/api/v1/recommendations?{urlencode({'liked': liked, 'limit': 3})}"
    say(f"    curl '{url}'" + (' -H "Authorization: Bearer $KEY"' if has_keys else ""), bold=True)
    say_provenance(snapshot.provenance)
