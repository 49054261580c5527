"""Finds the requests in what a user sent: JSON, or a puzzle file of any number of puzzles."""

import re
from typing import Any

from pydantic import BaseModel

from runtime.computation import TimeLimit, request_model
from runtime.errors import InvalidError, LockedroomError, quoted, validated
from runtime.text import json_object, to_utf8
from runtime.unpacking import GZIP_MAGIC, unpack
from service.solving.table import Solver
from solvers.refusals import Refused

_JSON_START = re.compile(rb'\s*+(\{\s*+["\'}\w]|\{?\s*+\Z)')
_WIDE_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*\{")


class _Limit(BaseModel):
    time_limit: TimeLimit = None


def is_json(solver: Solver, data: bytes) -> bool:
    """An empty body is a request without fields."""
    if solver.read is None:
        return True
    return bool(_JSON_START.match(to_utf8(data) if _WIDE_START.match(data) else data))


def requests_in(solver: Solver, data: bytes, options: dict[str, Any], max_bytes: int) -> list[dict[str, Any]]:
    """The `options` hold for each, and override what the file says."""
    if data.startswith(GZIP_MAGIC):
        data = unpack(data, max_bytes)
    found = [json_object(data)] if solver.read is None or is_json(solver, data) else solver.read(data)
    for request in found:  # in place, since there may be a million
        request |= options
    if len(found) > 1 and options:
        _check_values(solver, next(request for request in found if not isinstance(request, Refused)), options)
    return found


def _check_values(solver: Solver, request: dict[str, Any], options: dict[str, Any]) -> None:
    """A wrong option is refused at once, and not for each puzzle in turn."""
    try:
        validated(request_model(solver.function), request)
    except LockedroomError as error:
        if any(re.split(r"[.\[]", fault["field"])[0] in options for fault in error.facts.get("errors", ())):
            raise


def time_limit_in(fields: dict[str, Any]) -> float | None:
    return validated(_Limit, fields).time_limit


def check_names(solver: Solver, options: dict[str, Any]) -> None:
    """Their values can be checked only with the rest of the request."""
    fields = request_model(solver.function).model_fields
    for name in options.keys() - fields.keys():
        detail = f"Unknown field; the fields are {', '.join(fields)}"
        raise InvalidError(
            f"{quoted(name)}: {detail}.", code="invalid_field", errors=[{"field": name, "detail": detail}]
        )
