"""The route that finds a data set's items and customers by part of their names."""

from flask import Response
from pydantic import Field

from mining.offers.finding import FoundNames
from service.api.offers import ModelPath
from service.api.openapi import returns
from service.api.routing import Input, blueprint, checked, context, json_response, owner

routes = blueprint("Names", "A data set's items and customers, for a box that suggests them as one types.")


class NameQuery(Input):
    q: str = Field("", max_length=200, description="The beginnings of words of a name or a code, in any order.")
    limit: int = Field(10, ge=1, le=100, description="How many items to return, and how many customers.")


@routes.get("/datasets/<id>/names", responses=returns(FoundNames))
@checked
def find_names(path: ModelPath, query: NameQuery) -> Response:
    """Find items and customers
    Case, accents and punctuation are ignored. While the data set's model is being fitted, the status is 503.
    """
    return json_response(context().offer_models.get(owner(), path.id).offering.finder.find(query.q, query.limit))
