"""Authenticates the caller and checks their scope and rate, before any view runs."""

from typing import Any

from flask import Flask, Response, current_app, g, request

from service.access import keyring, loopback
from service.api import bodies, cross_origin, problems
from service.api.routing import context
from service.context import Context
from service.store import keys
from service.store.keys import Key, Scope

SECURITY_SCHEMES: dict[str, Any] = {
    "key": {"type": "http", "scheme": "bearer", "description": "From `lockedroom keys create`; needed once one exists."}
}

# The pages hold no data, and a probe has no key.
_PUBLIC_BLUEPRINTS = ("pages", "health")


def install(app: Flask) -> None:
    app.before_request(_authorize)


def scope_for(method: str, view: object) -> Scope:
    """The scope that a request needs: the view's `needs_scope`, or else `read` to look and `write` to change."""
    return getattr(view, "scope", "read" if method in ("GET", "HEAD", "OPTIONS") else "write")


def _authorize() -> Response | None:
    """A refusal, or None if the request may go on."""
    is_public = request.blueprint in _PUBLIC_BLUEPRINTS
    if request.endpoint == "health.live" or (is_public and not loopback.refusal(request.environ)):
        return None
    service, authorization = context(), request.headers.get("Authorization", "")
    if key := None if is_public else _valid_key(service, authorization):
        g.key = key
        return _check_rate_and_scope(key)
    if not keys.any_exists(service.database):
        objection = loopback.refusal(request.environ, is_page_allowed=cross_origin.is_allowed())
        return None if objection is None else _refusal(403, *objection)
    if is_public:
        return None
    if authorization:
        detail = "That is no key of this service, or it is revoked. Send one as `Authorization: Bearer KEY`."
        return _refusal(401, "invalid_key", detail, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
    detail = "This service needs a key. Send it as `Authorization: Bearer KEY`."
    return _refusal(401, "key_required", detail, {"WWW-Authenticate": "Bearer"})


def _valid_key(service: Context, authorization: str) -> Key | None:
    scheme, _, secret = authorization.strip().partition(" ")
    key = keyring.find(service.database, secret.strip()) if scheme.lower() == "bearer" else None
    return key if key and key.revoked_at is None else None


def _check_rate_and_scope(key: Key) -> Response | None:
    """A refusal if the key is past its rate or lacks the scope, and otherwise None."""
    service = context()
    most = keyring.limits_of(key, service.settings)["max_rate"]
    is_counted = request.environ.get(bodies.ADMITTED)
    if not is_counted and (seconds := service.rates.seconds_to_wait(key.id, most)):
        detail = f"Your key may make {most:,} requests a minute. Wait {seconds} s."
        return _refusal(429, "rate_limited", detail, {"Retry-After": str(seconds)})
    if request.endpoint is None:  # no such route, as the application is about to say
        return None
    scope = scope_for(request.method, current_app.view_functions[request.endpoint])
    if not keyring.allows(key, scope):
        detail = f"This needs a key with the scope {scope}, and yours has {key.scope}."
        challenge = f'Bearer error="insufficient_scope", scope="{scope}"'
        return _refusal(403, "insufficient_scope", detail, {"WWW-Authenticate": challenge})
    return None


def _refusal(status: int, code: str, detail: str, headers: dict[str, str] | None = None) -> Response:
    response = problems.respond(problems.document(status, detail, code))
    response.headers.update(headers or {})
    return response
