"""Serves the application with waitress, and stops without dropping a request."""

import contextlib
import copy
import logging
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from flask import Flask
from waitress.server import create_server

from runtime.errors import LockedroomError, UnavailableError
from service.api import guard
from service.context import Context
from service.server.channel import Channel
from service.server.polling import Poller
from service.turns import Turns

_LAST_WORDS_SECONDS = 2  # for the answers of those who waited to the end
_ASKING_SECONDS = 0.5
_IDLE_SECONDS = 0.3  # a client that has just connected is about to ask

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Bound early, so that a port in use is reported before the slow part of starting."""
    try:
        family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        bound = socket.socket(family)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind((host, port))
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another with --host or --port."
        ) from error
    return bound


class Server:
    """It listens from the start, and answers once it is run."""

    def __init__(self, app: Flask, bound: socket.socket) -> None:
        self._context: Context = app.extensions["lockedroom"]
        settings = self._context.settings
        self._poller, self._turns = Poller(), Turns(settings.threads, self._watch)
        self._drained, self._asker = threading.Event(), ThreadPoolExecutor(1)
        waitress: Any = create_server(
            app,
            map=self._poller.sockets,
            sockets=[bound],
            _dispatcher=self._turns,  # type: ignore[arg-type]
            connection_limit=settings.max_connections,
            max_request_body_size=settings.max_body_bytes + 1,  # waitress refuses a body of just this size
            recv_bytes=1 << 18,  # for uploads; the default is 8 KiB
            clear_untrusted_proxy_headers=False,  # we trust none, but must see that there is a proxy
            ident="lockedroom",
        )
        waitress.channel_class, waitress.is_draining, waitress.pull_trigger = Channel, False, self._wake
        self._waitress, adjustments = waitress, waitress.adj
        adjustments.objection_to_body = self._objection_to_body
        adjustments.for_uploads = copy.copy(adjustments)
        adjustments.for_uploads.max_request_body_size = settings.max_upload_bytes + 1

    def run(self) -> None:
        """Until SIGTERM, after which the work in hand may finish; or until Ctrl-C."""
        signal.signal(signal.SIGTERM, lambda *_: setattr(self._waitress, "is_draining", True))
        self._turns.start()
        with contextlib.suppress(KeyboardInterrupt):
            while not self._waitress.is_draining:
                self._oversee()
            self._drain()

    def _oversee(self) -> None:
        time.sleep(self._turns.pass_on_if_slow())

    def _drain(self) -> None:
        seconds, jobs = self._context.settings.drain_time, self._context.jobs
        deadline = time.monotonic() + seconds
        log.info("Stopping. The work in hand has %g s to finish.", seconds)
        jobs.end_waits_in(seconds)
        while not self._drained.is_set() and time.monotonic() < deadline + _LAST_WORDS_SECONDS:
            self._wake()
            self._oversee()
        jobs.stop(patience=deadline - time.monotonic())

    def _objection_to_body(self, head: dict[str, str], upload_bytes: int | None) -> LockedroomError | None:
        """No socket is watched meanwhile. So if the database is slow, the body is received, and judged afterwards."""
        answer = self._asker.submit(guard.objection_to_body, self._context, head, upload_bytes)
        try:
            return answer.result(_ASKING_SECONDS)
        except TimeoutError:
            answer.cancel()
            return None

    def _wake(self) -> None:
        if not self._turns.is_led_by_this_thread:
            self._waitress.trigger.pull_trigger()

    def _watch(self, timeout: float) -> None:
        is_draining = self._waitress.is_draining
        if is_draining and self._waitress.accepting:
            self._stop_listening()
        self._poller.turn(timeout, look_at_all=is_draining)
        if is_draining:  # only now, when what has arrived is read
            for channel in list(self._waitress.active_channels.values()):
                if channel.is_idle and time.time() - channel.last_activity > _IDLE_SECONDS:
                    channel.close_when_flushed = True
            if not self._waitress.active_channels:
                self._drained.set()

    def _stop_listening(self) -> None:
        """Those whom the system has connected already are served too."""
        known = -1
        while known < len(self._poller.sockets) < self._context.settings.max_connections:
            known = len(self._poller.sockets)
            self._waitress.handle_accept()
        self._waitress.accepting = False
        self._waitress.del_channel()
        self._waitress.socket.close()
