"""The routes that offer a data set's items at once, from its fitted model."""

from typing import NotRequired

from flask import Response
from pydantic import Field

from mining.offers.answers import CustomerOptions, ItemOptions, Name, Offers
from service.api.openapi import returns
from service.api.routing import Input, blueprint, checked, context, json_response, needs_scope, owner

routes = blueprint("Offers", "What goes with an item, and what a customer buys next, each with the reasons for it.")


class OfferList(Offers):
    """The offers, best first. `dataset` is the id of the data set whose model answered.

    `unmatched` lists the names that it lacks, and `fees` the items left out. If it was made from the ratings,
    `simulated`, `notice` and `credit` say where those came from.
    """

    dataset: str
    simulated: NotRequired[bool]
    notice: NotRequired[str]
    credit: NotRequired[str]


class ModelPath(Input):
    id: str = Field(description="The data set's id, or its name, which means your newest of that name.")


class CustomerPath(ModelPath):
    customer: str = Field(description="The customer, as the data set's file has them.")


class BasketOptions(ItemOptions):
    item: list[Name] = Field(default_factory=list, description="The items in the basket, by name or code.")


@routes.get("/datasets/<id>/recommendations", responses=returns(OfferList))
@needs_scope("offers")
@checked
def offer_for_items(path: ModelPath, query: BasketOptions) -> Response:
    """What goes with these items
    With none, the answer is the best sellers. While the data set's model is being fitted, the status is 503.
    """
    model = context().offer_models.get(owner(), path.id)
    return json_response({**model.offering.for_items(query.item, query), **model.about})


@routes.get("/datasets/<id>/customers/<path:customer>/recommendations", responses=returns(OfferList))
@checked
def offer_to_customer(path: CustomerPath, query: CustomerOptions) -> Response:
    """What this customer buys next
    One who is unknown gets the best sellers. While the data set's model is being fitted, the status is 503.
    """
    model = context().offer_models.get(owner(), path.id, of_customers=True)
    return json_response({**model.offering.for_customer(path.customer, query), **model.about})
