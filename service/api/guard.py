"""Decides, before any view runs, whether the caller may ask this."""

from collections.abc import Mapping
from typing import Any

from flask import Flask, Response, current_app, g, request

from runtime.errors import InvalidError, LockedroomError
from service.access import keyring, loopback
from service.api import problems
from service.api.routing import context
from service.context import Context
from service.jobs.failures import failure_of
from service.store import jobs, keys, usage
from service.store.keys import Key, Scope

SECURITY_SCHEMES: dict[str, Any] = {
    "key": {"type": "http", "scheme": "bearer", "description": "From `lockedroom keys create`; needed once one exists."}
}

BODY_REFUSED = "lockedroom.body_refused"  # in the WSGI environment

_NOT_ADMITTED = InvalidError("The body was not received, as it came without a key that may send it.")
# The pages hold no data, and a probe has no key.
_PUBLIC_BLUEPRINTS = ("pages", "docs", "health")


def install(app: Flask) -> None:
    app.before_request(_admit)
    app.before_request(_check_body)


def scope_for(method: str, view: object) -> Scope:
    """A view has the scope that `routing.needs` gave it. Otherwise all but looking is writing."""
    return getattr(view, "scope", "read" if method in ("GET", "HEAD", "OPTIONS") else "write")


def objection_to_body(service: Context, head: Mapping[str, str], upload_bytes: int | None) -> LockedroomError | None:
    """Why a large body is not worth receiving. The request then comes without it, only to be refused.

    `head` has the method and the headers, by their names in WSGI.
    """
    try:
        key = _key_in_use(service, head.get("HTTP_AUTHORIZATION", ""))
        if key is None:
            is_shut_out = loopback.objection_to_head(head) or keys.any_exists(service.database)
            return _NOT_ADMITTED if is_shut_out else None
        if upload_bytes is not None:
            if not keyring.allows(key, "write"):
                return _NOT_ADMITTED
            _check_room(service, key, upload_bytes, head.get("HTTP_IDEMPOTENCY_KEY"))
    except LockedroomError as error:
        return error
    return None


def _check_room(service: Context, key: Key, upload_bytes: int, idempotency_key: str | None) -> None:
    """An upload that is sent again takes no further room."""
    with service.database.connect() as connection:
        if not (idempotency_key and jobs.find_by_key(connection, key.owner, idempotency_key)):
            limit = keyring.limits_of(key, service.settings)["max_storage_bytes"]
            usage.check_room(connection, key.owner, limit, upload_bytes)


def _check_body() -> Response | None:
    error = request.environ.get(BODY_REFUSED)
    return error and problems.respond(problems.document_for(failure_of(error)))


def _admit() -> Response | None:
    is_public = request.blueprint in _PUBLIC_BLUEPRINTS
    if request.endpoint == "health.live" or (is_public and not loopback.objection(request.environ)):
        return None
    service, authorization = context(), request.headers.get("Authorization", "")
    if key := None if is_public else _key_in_use(service, authorization):
        g.key = key
        return _refusal_of(key)
    if not keys.any_exists(service.database):
        objection = loopback.objection(request.environ)
        return None if objection is None else _refusal(403, *objection)
    if is_public:
        return None
    if authorization:
        detail = "That is no key of this service, or it is revoked. Send one as `Authorization: Bearer KEY`."
        return _refusal(401, "invalid_key", detail, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
    detail = "This service needs a key. Send it as `Authorization: Bearer KEY`."
    return _refusal(401, "key_required", detail, {"WWW-Authenticate": "Bearer"})


def _key_in_use(service: Context, authorization: str) -> Key | None:
    scheme, _, secret = authorization.strip().partition(" ")
    key = keyring.find(service.database, secret.strip()) if scheme.lower() == "bearer" else None
    return key if key and key.revoked_at is None else None


def _refusal_of(key: Key) -> Response | None:
    service = context()
    most = keyring.limits_of(key, service.settings)["max_rate"]
    if seconds := service.rates.seconds_to_wait(key.id, most):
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
