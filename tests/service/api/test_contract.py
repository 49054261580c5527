"""Errors, and the OpenAPI document."""

import re

import pytest
from openapi_spec_validator import validate

from service.api.job_models import TYPED_JOBS
from service.books import recommendations
from service.package_data import SAMPLES
from tests.service.schemas import assert_fits
from tests.service.stores import sql

WRONG = [
    ("GET", "/nothing", None, 404, "not_found", "/docs"),
    ("GET", "/books/99", None, 404, "book_not_found", "'99'"),
    ("GET", "/books/Roseanna/similar", None, 404, "book_not_found", "?q="),
    ("PUT", "/readers/a/b/ratings/1", "", 404, "not_found", "nothing at"),
    ("POST", "/books/1", None, 405, "method_not_allowed", "PUT"),
    ("DELETE", "/books/1", None, 409, "book_rated", "offered"),
    ("GET", "/books?limit=0", None, 422, "invalid_field", "limit"),
    ("GET", "/books?cursor=x", None, 422, "invalid_field", "cursor"),
    ("GET", "/books?limit=1&limit=2", None, 422, "invalid_field", "2 times"),
    ("GET", "/books/1?pretty=1", None, 422, "invalid_field", "pretty"),
    ("GET", "/recommendations?likes=1", None, 422, "invalid_field", "liked"),
    ("GET", "/recommendations?mode=best", None, 422, "invalid_field", "'discover'"),
    ("GET", "/recommendations?subgenre=spies", None, 422, "unknown_subgenre", "spy"),
    ("GET", "/recommendations?" + "liked=1&" * 6, None, 413, "too_large", "MAX_REQUEST_BOOKS"),
    ("POST", "/recommendations?limit=3", "{}", 422, "invalid_field", "limit"),
    ("POST", "/recommendations", '{"ratings": [', 400, "invalid_json", "column 13"),
    ("POST", "/recommendations", "[" * 900, 400, "invalid_json", "JSON"),
    ("POST", "/recommendations", "[]", 422, "invalid_field", "object"),
    ("POST", "/recommendations", '{"ratings": [{"book": "1", "stars": 1}]}', 422, "invalid_field", "ratings[0].stars"),
    ("POST", "/recommendations", " " * 3000, 413, "too_large", "MAX_BODY_BYTES"),
    ("PUT", "/readers/a/ratings/1", '{"rating": 6}', 422, "invalid_field", "rating"),
    ("PUT", "/readers/a/ratings/1", '{"rating": true}', 422, "invalid_field", "rating"),
    ("PUT", "/readers/a/ratings/1", '{"rating": NaN}', 400, "invalid_json", "JSON"),
    ("GET", "/jobs/a%00", None, 404, "not_found", "nothing at"),
    ("PUT", "/readers/a%00/ratings/1", "", 422, "invalid_field", "control"),
    ("POST", "/ratings", '{"ratings": [{"reader": "a/b", "book": "1"}]}', 422, "invalid_field", "slash"),
    ("PUT", "/books/9", '{"title": " "}', 422, "invalid", "no title"),
    ("PUT", "/books/9", '{"title": "A", "isbn": "12"}', 422, "invalid_field", "isbn"),
    ("POST", "/readers/a/imports", "", 422, "empty_file", "empty"),
    ("POST", "/readers/a/imports", "a,b\n1,2\n", 422, "unknown_export", "'a', 'b'"),
]


def test_every_wrong_request_gets_a_problem_document_that_names_the_cause(api, connect):
    api = connect(max_body_bytes=2000, max_request_books=5)
    for method, path, body, status, code, says in WRONG:
        response = api.send(method, path, data=body)
        assert response.content_type == "application/problem+json", path
        assert (response.status_code, response.json["status"], response.json["code"]) == (status, status, code), path
        assert says in response.json["detail"], path


def test_a_fault_of_ours_shows_no_details(api, monkeypatch):
    monkeypatch.setattr(recommendations, "for_ratings", lambda *_: {}["secret"])
    response = api.send("GET", "/recommendations")
    assert (response.status_code, response.json["code"]) == (500, "internal_error")
    assert "secret" not in response.text


def test_a_broken_database_is_alive_but_not_ready(api, store):
    assert api.client.get("/health/ready").json == {"status": "ok", "books": 8, "simulated": False}
    sql(store, "DROP TABLE library")
    assert api.client.get("/health/live").status_code == 200
    response = api.client.get("/health/ready")
    assert (response.status_code, response.json["code"]) == (503, "database_unavailable")


@pytest.fixture
def document(sample_api):
    return sample_api.client.get("/openapi.json").json


def test_the_document_is_valid_and_lists_every_route(sample_api, document):
    validate(document)
    assert document["openapi"] == "3.1.0"
    routes = {
        (re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in sample_api.client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(("/api", "/health", "/metrics"))
    }
    assert routes == {(path, method) for path, item in document["paths"].items() for method in item}


def test_no_two_classes_share_a_name_in_the_document(document):
    """pydantic tells such classes apart by their modules, which are no part of the API. Rename one of them."""
    assert [name for name in document["components"]["schemas"] if "__" in name] == []


def test_classes_of_one_name_in_two_solvers_keep_their_own_schemas(document):
    schemas = document["components"]["schemas"]
    assert "other_grid" in schemas["NonogramResult"]["properties"]
    assert "other_grid" not in schemas["HackenbushResult"]["properties"]


def test_every_job_is_typed_where_it_is_made_and_where_it_is_polled(document):
    def models(path, method, status):
        schema = document["paths"][path][method]["responses"][status]["content"]["application/json"]["schema"]
        return {each["$ref"].rpartition("/")[2] for each in schema.get("anyOf", [schema])}

    posts = [path for path, item in document["paths"].items() if "202" in item.get("post", {}).get("responses", {})]
    made = [name for path in posts for name in models(path, "post", "202")]
    assert sorted(made) == sorted(["Job", *(model.__name__ for model in TYPED_JOBS.values())])
    assert models("/api/v1/jobs/{id}", "get", "200") == set(made)


def test_answers_fit_their_schemas(sample_api):
    calls = [
        ("get", "/books", {}),
        ("get", "/books/{id}", {}),
        ("get", "/books/{id}/similar", {}),
        ("put", "/books/{id}", {"json": {"title": "The Murders in the Rue Morgue"}}),
        ("post", "/recommendations", {"json": {"liked": ["The Snowman", "The Hunter"]}}),
        ("put", "/readers/{name}/ratings/{id}", {"json": {"rating": 4}}),
        ("post", "/readers/{name}/imports", {"data": (SAMPLES / "goodreads_export.csv").read_bytes()}),
        ("get", "/readers/{name}/ratings", {}),
        ("put", "/readers/{name}/shelves/{id}", {"json": {"shelf": "hidden"}}),
        ("get", "/readers/{name}/shelves", {}),
        ("get", "/readers/{name}/recommendations", {}),
        ("post", "/ratings", {"json": {"ratings": []}}),
    ]
    for method, path, request in calls:
        answer = sample_api.ok(method, path.format(id="sample-1", name="ann"), **request)
        assert_fits(sample_api, method, path, answer)


def test_every_sample_file_is_served_and_nothing_else(sample_api):
    listed = sample_api.get("/samples")["items"]
    assert {"name": "invoices.csv", "bytes": (SAMPLES / "invoices.csv").stat().st_size} in listed
    for name in (sample["name"] for sample in listed):
        assert sample_api.send("GET", f"/samples/{name}").data == (SAMPLES / name).read_bytes()
    assert sample_api.send("GET", "/samples/__init__.py").status_code == 404
