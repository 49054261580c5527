"""Gives each request an id, and a line in the log."""

import logging
import re
import secrets
import time
from urllib.parse import quote

from flask import Flask, Response, g, request

from service import logs
from service.api.routing import key

HEADER = "X-Request-Id"

_FIT_FOR_THE_LOG = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_LONGEST_PATH = 300

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    """Before the other hooks, since they may refuse the request."""
    app.before_request(_begin)
    app.after_request(_end)
    app.teardown_request(_forget)


def new_id() -> str:
    return secrets.token_hex(8)


def seconds() -> float:
    return time.perf_counter() - float(g.began)


def _begin() -> None:
    g.began = time.perf_counter()
    given = request.headers.get(HEADER, "")
    logs.subject.set(given if _FIT_FOR_THE_LOG.fullmatch(given) and logs.redacted(given) == given else new_id())


def _forget(_: BaseException | None) -> None:
    logs.subject.set("-")


def _end(response: Response) -> Response:
    """The query and the body are left out, as they are the user's own."""
    response.headers[HEADER] = logs.subject.get()
    words = [
        request.method,
        quote(request.path[:_LONGEST_PATH]),
        str(response.status_code),
        f"{seconds() * 1000:.1f}ms",
    ]
    words += [f"key={own.id}"] if (own := key()) else []
    words += [f"job={g.job_id}"] if "job_id" in g else []
    log.info("%s", " ".join(words))
    return response
