"""Runs the requests of a part, so that whatever they need is compiled or built. No kernel is named here."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lockedroom.computation import request_model
from lockedroom.errors import InvalidError, TimeLimitError, TooLargeError
from lockedroom.pictures import PictureData, Style
from mining.baskets import storage
from mining.baskets.data import Baskets
from service.books import recommendations
from service.books.evaluation import evaluate
from service.books.library import Library
from service.books.load_input import sample_load_input
from service.books.loader import load
from service.compiling import requests
from service.compiling.parts import RECOMMENDER, Part
from service.compiling.requests import Request
from service.datasets.analyses import ANALYSES
from service.settings import Settings
from service.solving.batches import solve_all
from service.solving.registry import SOLVERS
from service.store.database import Database
from solvers import games

_OPTION_SECONDS = 1  # some algorithms would never finish an example, but each has begun by then
_RARER_SECONDS = 3
_FOREIGN_ENGINES = ("spark", "mlxtend")


def rehearse(part: Part) -> None:
    """Make the part's requests. What they write goes to a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        if part.name == RECOMMENDER:
            _recommender(part, Path(folder))
        elif part.name in ANALYSES:
            _analysis(part, Path(folder))
        elif part.name in SOLVERS:
            _solver(part)
        else:
            _game(part)


def _recommender(part: Part, folder: Path) -> None:
    settings = Settings.model_construct(home=folder)  # the defaults, and no variable that leads to a user's data
    with contextlib.closing(Database(settings)) as database:
        library = Library(settings, database)
        load(library, sample_load_input())
        if part.is_usual:
            recommendations.warm_up(library)
        else:
            evaluate(library, 0, None, lambda *_: None)


def _analysis(part: Part, folder: Path) -> None:
    analysis = ANALYSES[part.name]

    @functools.cache
    def stored(data: requests.Data) -> Baskets:
        storage.save(data(), folder)
        return storage.load(folder)

    def analyse(data: requests.Data, request: Request) -> None:
        result = analysis.function(stored(data), **request)
        rows = result.to_arrow() if result.has_rows else None
        if analysis.draw and part.is_usual:  # matplotlib too has a cache to fill
            analysis.draw(PictureData(part.name, result.summary(), rows, result.drawing()), Style(format="png"))

    on_sample = functools.partial(analyse, requests.sample(analysis.sample))
    _try_example(part, on_sample, analysis.function, analysis.example)
    for data, request in requests.for_analysis(part.name, usual=part.is_usual):
        analyse(data, request)


def _solver(part: Part) -> None:
    solver = SOLVERS[part.name]
    _try_example(part, lambda request: solver.function(**request), solver.function, solver.example)
    limit = {} if part.is_usual else {"time_limit": _RARER_SECONDS}
    for asked in requests.for_solver(part.name, usual=part.is_usual):
        solver.function(**asked[0], **limit) if len(asked) == 1 else solve_all(solver, asked)


def _game(part: Part) -> None:
    for request in requests.for_game(usual=part.is_usual):
        games.analyse(part.name, **request)


def _try_example(part: Part, run: Callable[[Request], object], function: Callable[..., Any], example: Request) -> None:
    """Run the example as it is; or else with each other choice of each option, of which not all will suit it."""
    if part.is_usual:
        run(example)
        return
    for option in _choices(function):
        with contextlib.suppress(InvalidError, TimeLimitError, TooLargeError):
            run(example | option | {"time_limit": _OPTION_SECONDS})


def _choices(function: Callable[..., Any]) -> Iterator[Request]:
    for name, field in request_model(function).model_json_schema()["properties"].items():
        for kind in field.get("anyOf", [field]):
            for value in (True, False) if kind.get("type") == "boolean" else kind.get("enum", ()):
                if value != field.get("default") and value not in _FOREIGN_ENGINES:
                    yield {name: value}
