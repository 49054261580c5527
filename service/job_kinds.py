"""Every kind of job, by its name.

The executor is handed this table, and sends it to its workers, so `service.jobs` imports none of the code that it runs.
"""

from service.books import real_ratings, watcher
from service.datasets import analysis_jobs, creation, external, model_files, storage
from service.datasets.analyses import ANALYSES
from service.jobs.attempt import JobKind
from service.solving import games, reading
from service.solving.jobs import kind_of
from service.solving.registry import SOLVERS
from service.store import offer_models

KINDS: dict[str, JobKind] = {
    watcher.REFIT: JobKind(watcher.refit),
    real_ratings.KIND: JobKind(real_ratings.run),
    creation.UPLOAD: JobKind(creation.upload, storage.publish),
    creation.SNAPSHOT: JobKind(creation.snapshot, storage.publish),
    external.KIND: JobKind(external.describe, storage.publish),
    offer_models.FIT: JobKind(model_files.fit, model_files.publish),
    **{
        name: JobKind(analysis_jobs.analyse, draw=analysis.draw, fetch=storage.fetch)
        for name, analysis in ANALYSES.items()
    },
    **{name: kind_of(solver) for name, solver in SOLVERS.items()},
    reading.KIND: JobKind(reading.read),
    **games.KINDS,
}
