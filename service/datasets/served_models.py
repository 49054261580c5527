"""Finds the model that answers for a data set: in memory, in the file store, or by having it fitted."""

import contextlib
import logging
import math
import threading
import time
from collections import OrderedDict

from lockedroom.errors import InvalidError, LockedroomError, MalformedError, NotFoundError, UnavailableError
from mining.offers.offering import no_customers
from service.datasets import model_files, storage
from service.datasets.model_files import LoadedModel
from service.jobs.queue import JobQueue
from service.settings import Settings
from service.store import folders, offer_models
from service.store.checked_files import DamagedError
from service.store.database import Database
from service.store.datasets import DatasetRow
from service.store.files import Files
from service.store.jobs import JobRow
from service.store.offer_models import ModelPlace

WAIT_SECONDS = 2.0  # for a fit, so that a small data set answers at the first try

_MOST_KEPT, _MOST_KEPT_BYTES = 32, 256 << 20  # the one that was loaded last is kept whatever its size

log = logging.getLogger(__name__)


class ServedModels:
    """The models of offers that a web process answers from. Any number of threads may ask at once."""

    def __init__(self, settings: Settings, database: Database, jobs: JobQueue) -> None:
        self._database = database
        self._files = Files(settings)
        self._jobs = jobs
        self._min_readers = settings.min_readers
        self._kept: OrderedDict[str, LoadedModel] = OrderedDict()  # by folder; the last that was used comes last
        self._keeping, self._loading = threading.Lock(), threading.Lock()

    def get(self, owner: str, id_or_name: str, *, of_customers: bool = False) -> LoadedModel:
        """The data set's model. Until that is fitted, a name gets the model of an earlier data set, if there is one."""
        if model := self._opened(offer_models.locate(self._database, owner, id_or_name)):
            return model
        dataset = storage.get(self._database, owner, id_or_name)
        _check_can_answer(dataset, of_customers)
        fit = self._fit_of(owner, dataset.id)
        if id_or_name != dataset.id and (model := self._stand_in(owner, dataset, of_customers)):
            return model
        fit = fit and self._waited_for(fit)
        if model := self._opened(offer_models.locate(self._database, owner, dataset.id)):
            return model
        storage.get(self._database, owner, dataset.id)  # it may have been deleted meanwhile
        if fit and fit.error:
            raise _fit_failed(fit)
        raise UnavailableError("This data set's model is being fitted. Try again shortly.", code="model_not_ready")

    def _fit_of(self, owner: str, id: str) -> JobRow | None:
        with self._database.connect() as connection:
            if fit := offer_models.standing_fit(connection, id):
                return fit
        with self._database.write(durable=False) as connection:
            fit = offer_models.queue_fit(connection, owner, id)
        self._jobs.wake()
        return fit

    def _waited_for(self, fit: JobRow) -> JobRow:
        """The fit, once it has ended or is no longer new. So a long one holds up only the first requests."""
        seconds = min(fit.created_at + WAIT_SECONDS - time.time(), WAIT_SECONDS)
        if seconds > 0 and self._jobs.waiters.acquire(blocking=False):
            try:
                with contextlib.suppress(NotFoundError):
                    return self._jobs.wait(fit, seconds)
            finally:
                self._jobs.waiters.release()
        return fit

    def _stand_in(self, owner: str, dataset: DatasetRow, of_customers: bool) -> LoadedModel | None:
        with self._database.connect() as connection:
            places = offer_models.of_forerunners(connection, owner, dataset)
        models = filter(None, map(self._opened, places))
        return next((model for model in models if model.offering.model.labels.customers or not of_customers), None)

    def _opened(self, place: ModelPlace | None) -> LoadedModel | None:
        """The model at that place. One that cannot be read is deleted, and so is fitted again."""
        if place is None or (folder := place.model_folder) is None:
            return None
        if model := self._recalled(folder):
            return model
        try:
            with self._loading:
                return self._recalled(folder) or self._keep(
                    folder, model_files.load(self._files, folder, self._min_readers)
                )
        except (DamagedError, MalformedError, FileNotFoundError) as error:
            log.warning("The model of data set %s cannot be used, and is fitted again. %s", place.id, error)
        with self._database.write() as connection:
            offer_models.forget(connection, place)
        self._files.remove(folders.above(folder))
        return None

    def _recalled(self, folder: str) -> LoadedModel | None:
        with self._keeping:
            if model := self._kept.get(folder):
                self._kept.move_to_end(folder)
        return model

    def _keep(self, folder: str, model: LoadedModel) -> LoadedModel:
        with self._keeping:
            kept, room = self._kept, max(_MOST_KEPT_BYTES - model.bytes, 0)
            while len(kept) >= _MOST_KEPT or sum(each.bytes for each in kept.values()) > room:
                kept.popitem(last=False)
            kept[folder] = model
        return model


def _check_can_answer(dataset: DatasetRow, of_customers: bool) -> None:
    """Refuse what no fit would make possible."""
    if dataset.folder is None:
        raise InvalidError(
            "This data set stays where it lies, for Spark to read, so it has no model of offers. Upload it for that.",
            code="unsupported_by_spark",
        )
    columns, attributes = dataset.description.get("columns", {}), dataset.description["attributes"]
    if of_customers and not all(columns.get(role) in attributes for role in ("customer", "time")):
        raise no_customers()


def _fit_failed(fit: JobRow) -> LockedroomError:
    seconds = max(math.ceil(offer_models.retry_time(fit) - time.time()), 1)
    return LockedroomError(
        f"This data set's model could not be fitted. {fit.error['detail']} A request in {seconds:,} s tries again.",
        code="fit_failed",
        cause=fit.error["code"],
    )
