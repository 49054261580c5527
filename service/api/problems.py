"""Turns every error into an RFC 9457 problem document."""

import logging
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, g, request
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, RequestEntityTooLarge

from lockedroom import errors
from lockedroom.errors import LockedroomError, quoted
from service.access import loopback
from service.jobs.failures import INTERNAL_ERROR, Failure, failure_of, storage_failed

MEDIA_TYPE = "application/problem+json"

_STATUS = {
    errors.MalformedError.code: 400,
    errors.NotFoundError.code: 404,
    errors.ConflictError.code: 409,
    errors.TooLargeError.code: 413,
    errors.InvalidError.code: 422,
    errors.TimeLimitError.code: 422,
    errors.BusyError.code: 429,
    errors.UnavailableError.code: 503,
}
_CODES = {400: "malformed", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}

log = logging.getLogger(__name__)


class Problem(BaseModel):
    """What went wrong. Some codes bring further members, such as `errors` or `candidates`."""

    model_config = ConfigDict(extra="allow")

    type: str
    title: str
    status: int
    code: str = Field(description="Stable, for programs to act on.")
    detail: str = Field(description="The cause, the place and the way out.")


def document(status: int, detail: str, code: str | None = None, **facts: Any) -> dict[str, Any]:
    known = HTTPStatus(status)
    code = code or _CODES.get(status, known.name.lower())
    return {"type": "about:blank", "title": known.phrase, "status": status, "code": code, "detail": detail, **facts}


def document_for(failure: Failure) -> dict[str, Any]:
    """The problem document of a failure, with the HTTP status of its error's class."""
    return document(_STATUS.get(failure["family"], 500), failure["detail"], failure["code"], **failure["facts"])


def is_upload(method: str, path: str) -> bool:
    """Whether the request is held to the limit on uploads, and not to that on other bodies."""
    return (method, path) == ("POST", "/api/v1/datasets")


def body_too_large(limit: int | None, *, upload: bool) -> str:
    variable = "LOCKEDROOM_MAX_UPLOAD_BYTES" if upload else "LOCKEDROOM_MAX_BODY_BYTES"
    return f"The body is larger than the limit of {limit:,} bytes ({variable}). Send less at once."


def respond(problem: dict[str, Any]) -> Response:
    response = Response(to_json(problem, inf_nan_mode="null"), problem["status"], content_type=MEDIA_TYPE)
    if problem["status"] in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        response.headers["Retry-After"] = "5"
    return response


def install(app: Flask) -> None:
    app.register_error_handler(LockedroomError, _own_error)
    app.register_error_handler(HTTPException, _framework_error)
    app.register_error_handler(Exception, _unexpected_error)


def _own_error(error: LockedroomError) -> Response:
    """Respond to an error of ours. A stranger is not told why the database failed, as that may name its host."""
    if error.code == "database_unavailable" and "key" not in g and loopback.refusal(request.environ):
        log.warning("%s", error.detail)
        error = errors.UnavailableError("The database failed; the server's log says why. Try again.", code=error.code)
    return respond(document_for(failure_of(error)))


def _framework_error(error: HTTPException) -> Response:
    status = error.code or 500
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = respond(document(status, f"{quoted(request.path)} takes {allowed}, not {request.method}."))
        response.headers["Allow"] = allowed
        return response
    if isinstance(error, NotFound):
        return respond(document(status, f"There is nothing at {quoted(request.path)}. /docs lists the routes."))
    if isinstance(error, RequestEntityTooLarge):
        upload = is_upload(request.method, request.path)
        return respond(document(status, body_too_large(request.max_content_length, upload=upload)))
    return respond(document(status, error.description or error.name))


def _unexpected_error(error: Exception) -> Response:
    log.error("%s %s failed", request.method, request.url_rule, exc_info=error)
    return respond(document_for(failure_of(storage_failed(error)) if isinstance(error, OSError) else INTERNAL_ERROR))
