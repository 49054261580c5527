"""The Flask application."""

from typing import Any

from flask import Flask, Response, request
from flask_openapi import APIBlueprint, OpenAPI

from lockedroom import __version__
from service import logs
from service.api import (
    auth,
    bodies,
    book_edits,  # noqa: F401 (it adds routes to those of `books`)
    books,
    cross_origin,
    datasets,
    directory,
    games,
    health,
    jobs,
    loads,
    me,
    metrics,
    names,
    offers,
    problems,
    readers,
    recommendations,
    samples,
    solvers,
    tracing,
)
from service.context import Context
from service.settings import read_settings
from service.web import pages

_DESCRIPTION = """Recommends crime novels, mines baskets and solves puzzles, and gives the evidence with every answer.

An unknown field or option is an error. Errors are RFC 9457 problem documents with a stable `code`."""


def create_app(**settings: Any) -> Flask:
    """The service as a WSGI application, ready to answer. On an empty home it loads the sample.

    Each keyword is a setting of docs/settings.md, in lower case and without `LOCKEDROOM_`, and overrides that variable:

        app = create_app(home="my-library", workers=2)
        app.test_client().get("/api/v1/recommendations").json
    """
    context = Context(read_settings(**settings))
    logs.set_up(context.settings.log_level)
    context.start()
    return app_for(context)


def app_for(context: Context) -> Flask:
    """Build the Flask application around a context, which the caller starts and closes."""
    app = OpenAPI(
        "service",
        info={"title": "Lockedroom", "version": __version__, "description": _DESCRIPTION},
        security_schemes=auth.SECURITY_SCHEMES,
        validation_error_model=problems.Problem,
        doc_ui=False,
        static_folder=None,
    )
    app.openapi_version = "3.1.0"
    app.url_map.merge_slashes = False  # it would answer with a redirect, in HTML
    app.extensions["lockedroom"] = context
    for_readers = recommendations, books, directory, readers
    for_shops = offers, datasets, names  # the first two share a path, whose preflights go to the first
    for resource in (*for_readers, *for_shops, solvers, games, jobs, samples, me, health, metrics):
        _register(app, resource.routes)
    app.register_api(loads.routes)
    app.register_blueprint(pages.pages)
    app.after_request(_without_sniffing)
    app.after_request(_without_caching)
    for part in (tracing, metrics, cross_origin, auth, bodies, problems):
        part.install(app)
    return app


def _register(app: OpenAPI, routes: APIBlueprint) -> None:
    """Add a group of routes. flask-openapi alone would drop from its document what an earlier group has at a path."""
    earlier = {path: app.paths[path] for path in routes.paths if path in app.paths}
    app.register_api(routes)
    for path, item in earlier.items():
        app.paths[path] = item.model_copy(update={name: value for name, value in routes.paths[path] if value})


def _without_sniffing(response: Response) -> Response:
    """Keep browsers from taking a user's text for a page or a script."""
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _without_caching(response: Response) -> Response:
    """Keep the API's answers out of caches, so that a browser holds nobody's data after they sign out."""
    if request.path.startswith("/api/"):
        response.cache_control.no_store = True
    return response
