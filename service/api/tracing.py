"""Gives each request an id, and a line in the log."""

import logging
import re
import secrets
import time
from http import HTTPStatus
from urllib.parse import quote

from flask import Flask, Response, g, request

from service import logs
from service.api.routing import key

HEADER = "X-Request-Id"

_LOGGABLE_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_LONGEST_PATH = 300

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    """Add the hooks. They must come before the others, which may refuse the request."""
    app.before_request(_begin)
    app.after_request(_end)
    app.teardown_request(_forget)


def seconds() -> float:
    """The time since this request began."""
    return time.perf_counter() - float(g.began)


def _begin() -> None:
    g.began = time.perf_counter()
    given = request.headers.get(HEADER, "")
    is_loggable = _LOGGABLE_ID.fullmatch(given) and logs.redacted(given) == given
    logs.subject.set(given if is_loggable else secrets.token_hex(8))


def _forget(_: BaseException | None) -> None:
    logs.subject.set("-")


def _end(response: Response) -> Response:
    """Log the request. Its query and its body are left out, as they are private."""
    if response.status_code == HTTPStatus.CONTINUE:  # the request comes again, with its body
        return response
    response.headers[HEADER] = logs.subject.get()
    words = [request.method, _path_without_names(), str(response.status_code), f"{seconds() * 1000:.1f}ms"]
    words += [f"key={own.id}"] if (own := key()) else []
    words += [f"job={g.job_id}"] if "job_id" in g else []
    log.info("%s", " ".join(words))
    return response


def _path_without_names() -> str:
    """The path for the log, without readers' or customers' names. One that fits no route may hold one too."""
    if request.url_rule is None:
        return "-"
    rule = request.url_rule.rule
    return rule if "/readers/" in rule or "/customers/" in rule else quote(request.path[:_LONGEST_PATH])
