"""The route that downloads and loads the real ratings: /loads/goodbooks."""

from flask import Response

from lockedroom.errors import BusyError
from service.api.job_models import returns_job
from service.api.jobs import JobHeaders, awaited, queued
from service.api.routing import blueprint, checked, context, needs_scope, owner
from service.books import real_ratings, watcher
from service.store import jobs

routes = blueprint("Loads", "Real ratings in place of the simulated ones.")


@routes.post("/loads/goodbooks", responses=returns_job(real_ratings.KIND))
@needs_scope("admin")
@checked
def load_goodbooks(header: JobHeaders) -> Response:
    """Download and load the real ratings of goodbooks-10k
    The address is the setting `LOCKEDROOM_GOODBOOKS_URL`. The job has no time limit, and the service answers as before
    until the new model is fitted. While the job runs, asking again gives the same job. It is refused if the store
    holds books or ratings from your own files.
    """
    database = context().database
    real_ratings.check_no_own_data(database)
    with database.locked(real_ratings.KIND):
        with database.connect() as connection:
            job = jobs.open_of_kind(connection, real_ratings.KIND)
        job = job or queued(watcher.upkeep(real_ratings.KIND, context().settings), header)
    if job.owner != owner():
        raise BusyError("Another owner is loading the real ratings already. Wait for that.", code="already_loading")
    return awaited(job, header)
