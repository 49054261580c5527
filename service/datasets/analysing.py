"""Checks the request for an analysis, and runs it as a job."""

from typing import Any

from pydantic import BaseModel

from runtime.computation import request_model
from service.datasets import keeping
from service.datasets.analyses import ANALYSES
from service.jobs.queue import Order, check_ceiling
from service.jobs.task import Task
from service.settings import CORES, Settings


def order(settings: Settings, name: str, dataset_id: str, checked: BaseModel, keywords: dict[str, Any]) -> Order:
    """`keywords` are as they were sent, and `checked` is what the function's model made of them."""
    given = {field: getattr(checked, field) for field in checked.model_fields_set}
    check_ceiling("max_rows", given.get("max_rows"), settings.max_result_rows, "MAX_RESULT_ROWS")
    keywords = {keyword: value for keyword, value in keywords.items() if keyword != "time_limit"}
    if given.get("threads"):
        keywords["threads"] = min(given["threads"], CORES)
    return Order(name, {"dataset": dataset_id, "keywords": keywords}, given.get("time_limit"))


def analyse(task: Task) -> dict[str, Any]:
    function, settings = ANALYSES[task.job.kind].function, task.bench.settings
    keywords = dict(task.job.request["keywords"])
    if "max_rows" in request_model(function).model_fields and keywords.get("max_rows") is None:
        keywords["max_rows"] = settings.max_result_rows
    baskets = keeping.baskets_of(task)
    result = function(baskets, **keywords)
    rows = task.keep_rows(result.batches(), len(result)) if result.has_rows else []
    task.keep_drawing(result.drawing())
    return {**baskets.reading.get("provenance", {}), **result.summary(), "rows": rows}
