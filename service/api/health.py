"""/health"""

from typing import Literal

from flask import Response
from pydantic import BaseModel

from service.api.routing import answer, blueprint, context

routes = blueprint("Health", "For supervisors and load balancers.", prefix="", is_public=True)


class Liveness(BaseModel):
    status: Literal["ok"]


class Readiness(Liveness):
    books: int
    simulated: bool


@routes.get("/health/live", responses={200: Liveness})
def live() -> Response:
    """The process answers"""
    return answer({"status": "ok"})


@routes.get("/health/ready", responses={200: Readiness})
def ready() -> Response:
    """The database answers, and the model is loaded
    If not, the status is 503.
    """
    snapshot = context().library.current()
    return answer({"status": "ok", "books": len(snapshot.keys), "simulated": snapshot.provenance["simulated"]})
