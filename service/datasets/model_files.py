"""The folder of a data set's model of offers: the job that writes it, and how it is read."""

import dataclasses
import json
from typing import Any, NamedTuple

from lockedroom import budget
from lockedroom.errors import MalformedError, TimeLimitError
from mining.offers.fitting import fit_model
from mining.offers.model import FORMAT_VERSION, OfferModel
from mining.offers.offering import Offering
from service.datasets import storage
from service.jobs.attempt import JobAttempt
from service.settings import PREFIX
from service.store import datasets, folders
from service.store.database import Connection
from service.store.files import Files
from service.store.jobs import JobRow

_ABOUT_FILE = "about.json"


class LoadedModel(NamedTuple):
    """A model that is ready to answer."""

    offering: Offering
    about: dict[str, Any]  # what every answer says of its source
    bytes: int


def fit(attempt: JobAttempt) -> dict[str, Any]:
    """Fit and save the model, which no row names until `publish`."""
    request, resources = attempt.job.request, attempt.resources
    baskets = storage.baskets_of(dataclasses.replace(attempt, job=attempt.job._replace(owner=request["owner"])))
    limit = resources.settings.max_time_limit
    try:
        with budget.SubBudget(budget.current(), seconds=limit):
            model = fit_model(baskets)
    except TimeLimitError:
        raise TimeLimitError(f"It takes more than {limit:g} s ({PREFIX}MAX_TIME_LIMIT).") from None
    folder = resources.files.path(folders.new_dataset(attempt.job))
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder / folders.MODEL_FILE)
    about = {"format": FORMAT_VERSION, "dataset": request["dataset"], **baskets.reading.get("provenance", {})}
    (folder / _ABOUT_FILE).write_text(json.dumps(about))
    return {}


def publish(connection: Connection, files: Files, job: JobRow, result: dict[str, Any]) -> None:
    """Give the data set its model. It is still there, as deleting it would have deleted this job."""
    datasets.rewrite(connection, job.request["dataset"], model_folder=folders.new_dataset(job))


def load(files: Files, name: str, min_readers: int) -> LoadedModel:
    """Raises DamagedError or MalformedError if the model must be fitted again."""
    folder = files.open(name, size=0)  # a size only helps to check the folders of 0.1.0
    about, file = json.loads(folder.file(_ABOUT_FILE).read()), folder.file(folders.MODEL_FILE)
    if about.pop("format") != FORMAT_VERSION:
        raise MalformedError(f"{name} is a model of another version of Lockedroom.")
    file.verify()
    model = OfferModel.load(file.path)
    if "simulated" in about:  # it is made from the ratings, and so each basket is a reader
        model = model.with_min_count(min_readers)
    return LoadedModel(Offering(model), about, file.checksum.size)
