"""One connection to waitress. A body that is not wanted is not received, and each refusal is a problem document."""

import contextlib
import logging
import socket
import threading
import time
from typing import Any

from pydantic_core import to_json
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask, WSGITask
from waitress.utilities import Error

from runtime.errors import LockedroomError
from service import logs
from service.api import guard, problems, tracing
from service.jobs.failures import storage_failed

_MOST_LINGERING = 100
_LINGER_SECONDS = 10
_LINGER_SILENCE_SECONDS = 0.5
_LARGEST_UNASKED_BYTES = 1 << 19  # waitress writes a larger body to disk
_LARGEST_JOINED_BYTES = 1 << 16

_lingering = threading.BoundedSemaphore(_MOST_LINGERING)

log = logging.getLogger(__name__)


class _NoRoomError(Error):
    code = 503
    reason = "Service Unavailable"


class _Parser(HTTPRequestParser):
    adj: Any
    command: Any
    error: Any
    path: str
    is_upload = False
    objection: LockedroomError | None = None  # to its body, which the client may still be sending

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.is_upload = problems.is_upload(self.command, self.path)
        if self.is_upload:
            self.adj = self.adj.for_uploads

    def received(self, data: bytes) -> int:
        was_in_body = self.headers_finished
        try:
            consumed = super().received(data)
        except OSError as error:
            self.error = _NoRoomError(storage_failed(error).detail)
        is_body_next = self.headers_finished and not (was_in_body or self.completed)
        if is_body_next and (self.chunked or self.content_length > _LARGEST_UNASKED_BYTES):
            upload_bytes = self.content_length if self.is_upload else None
            head = {f"HTTP_{name}": value for name, value in self.headers.items()} | {"REQUEST_METHOD": self.command}
            self.objection = self.adj.objection_to_body(head, upload_bytes)
        if self.error or self.objection:
            self.completed = True
            self.expect_continue = False  # or waitress would ask for the body that it has just refused
            return len(data)
        return consumed

    def close(self) -> None:
        with contextlib.suppress(OSError):  # on a full disk, it fails to write what it is about to delete
            super().close()


class _Answer(WSGITask):
    channel: Any
    request: Any

    def get_environment(self) -> Any:
        environ: Any = super().get_environment()
        environ[guard.BODY_REFUSED] = self.request.objection
        return environ

    def build_response_header(self) -> bytes:
        if self.request.objection or self.channel.server.is_draining:
            self.set_close_on_finish()
        return super().build_response_header()

    def write(self, data: bytes) -> None:
        """The head and a whole body go out in one piece, which wakes the client once."""
        if (
            self.wrote_header
            or not self.has_body
            or len(data) != self.content_length
            or len(data) > _LARGEST_JOINED_BYTES
        ):
            return super().write(data)
        head, self.wrote_header, self.content_bytes_written = self.build_response_header(), True, len(data)
        self.channel.write_soon(head + data)
        return None

    def execute(self) -> None:
        super().execute()
        if self.request.objection:
            _discard_input(self.channel.socket)


class _Refusal(ErrorTask):
    channel: Any
    request: Any
    response_headers: list[tuple[str, str]]

    def execute(self) -> None:
        error, id = self.request.error, tracing.new_id()
        body = to_json(self._document())
        self.status = f"{error.code} {error.reason}"
        self.response_headers += [("Content-Type", problems.MEDIA_TYPE), (tracing.HEADER, id)]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)
        token = logs.subject.set(id)
        log.info("A request was refused unread: %s", self.status)
        logs.subject.reset(token)
        if error.code in (413, _NoRoomError.code):
            _discard_input(self.channel.socket)

    def _document(self) -> dict[str, Any]:
        error = self.request.error
        if isinstance(error, _NoRoomError):
            return problems.document(error.code, error.body, "storage_unavailable")
        if error.code == 413:
            limit = self.request.adj.max_request_body_size - 1
            return problems.document(413, problems.body_too_large(limit, upload=self.request.is_upload))
        return problems.document(error.code, f"The request cannot be served: {error.body}.")


def _discard_input(connection: socket.socket | None) -> None:
    """Closing on unread input resets the connection, and a client that is still sending would miss the answer.

    It has a thread of its own, or a few slow strangers could hold all those that answer requests.
    """
    if connection is None or not _lingering.acquire(blocking=False):
        return
    try:
        threading.Thread(target=_linger, args=[connection.dup()], name="linger", daemon=True).start()
    except (OSError, RuntimeError):  # the client has gone, or the system has no more to give
        _lingering.release()


def _linger(connection: socket.socket) -> None:
    deadline = time.monotonic() + _LINGER_SECONDS
    with contextlib.suppress(OSError), connection:
        connection.settimeout(_LINGER_SILENCE_SECONDS)
        while time.monotonic() < deadline and connection.recv(1 << 20):
            pass
    _lingering.release()


class Channel(HTTPChannel):
    parser_class = _Parser
    task_class = _Answer
    error_task_class = _Refusal

    _is_sending = False

    def writable(self) -> bool:
        """Not while the answering thread sends, or the watching one would spin. That thread reports what it leaves."""
        return not self._is_sending and bool(super().writable())

    def _flush_some(self, do_close: bool = True) -> bool:
        self._is_sending = True
        try:
            return bool(super()._flush_some(do_close))  # type: ignore[misc]
        finally:
            self._is_sending = False

    @property
    def is_idle(self) -> bool:
        return not (self.requests or self.request or self.total_outbufs_len)
