"""The OpenAPI document, and the page that shows it. Swagger UI comes from its package, not from a CDN."""

from importlib import resources
from pathlib import Path
from typing import cast

from flask import Blueprint, Response, current_app, send_from_directory
from flask_openapi import OpenAPI

from service.api.routing import answer

pages = Blueprint("docs", __name__)

_SWAGGER = str(resources.files("flask_openapi_swagger") / "templates" / "swagger")


@pages.get("/docs")
def docs() -> Response:
    return send_from_directory(Path(__file__).with_name("static"), "docs.html")


@pages.get("/docs/swagger/<path:name>")
def swagger_file(name: str) -> Response:
    return send_from_directory(_SWAGGER, name)


@pages.get("/openapi.json")
def openapi() -> Response:
    return answer(cast(OpenAPI, current_app).api_doc)
