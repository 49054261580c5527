"""Lets the pages of the allowed origins ask for offers from a browser (CORS). No other route answers them."""

from flask import Flask, Response, request

from service.api import offers, tracing
from service.api.routing import context, no_content

_METHODS = ("GET", "HEAD")
_PREFLIGHT_ANSWER = {
    "Access-Control-Allow-Methods": ", ".join(_METHODS),
    "Access-Control-Allow-Headers": f"Authorization, {tracing.HEADER}",
    "Access-Control-Max-Age": "600",
}


def install(app: Flask) -> None:
    """Add the hooks. They must come before those of `auth`, since a browser's preflight carries no key."""
    app.before_request(_answer_preflight)
    app.after_request(_let_the_page_read)


def is_allowed() -> bool:
    """Whether the request is for offers, from a page that may ask for them, or is the preflight of such a one."""
    method = request.access_control_request_method if request.method == "OPTIONS" else request.method
    return _is_for_offers() and method in _METHODS and request.origin in context().settings.allowed_origins


def _is_for_offers() -> bool:
    return request.blueprint == offers.routes.name


def _answer_preflight() -> Response | None:
    if request.method != "OPTIONS" or not is_allowed():
        return None
    response = no_content()
    response.headers.update(_PREFLIGHT_ANSWER)
    return response


def _let_the_page_read(response: Response) -> Response:
    if context().settings.allowed_origins and _is_for_offers():
        response.headers.add("Vary", "Origin")
        if is_allowed():
            response.access_control_allow_origin = request.origin
            response.headers["Access-Control-Expose-Headers"] = f"Retry-After, {tracing.HEADER}"
    return response
