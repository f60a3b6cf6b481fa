"""The search for the best model. It runs in a background thread, so the page stays responsive."""

import threading
from collections.abc import Callable
from contextvars import copy_context
from copy import replace

from knnviz.analysis.tuning import TuningResult, build_search_predictor, tune_model
from knnviz.errors import report_error
from knnviz.messages import Message
from knnviz.scene.scene import Scene
from knnviz.scene.snapshots import Snapshot
from knnviz.session.tuning_options import TuningOptions


class _SearchStoppedError(Exception):
    pass


class Tuner:
    def __init__(self, snapshot: Snapshot, result: TuningResult | None = None) -> None:
        """`snapshot` is the input of the search. `result` is given for a restored search."""
        self.snapshot, self.progress = snapshot, 0.0
        self.outcome: TuningResult | Message | None = result  # a `Message` is the error
        self.thread: threading.Thread | None = None
        self._stop_event = threading.Event()

    @property
    def is_cancelled(self) -> bool:
        return self._stop_event.is_set() and self.outcome is None

    def is_valid_for(self, snapshot: Snapshot) -> bool:
        return _get_search_inputs(snapshot) == _get_search_inputs(self.snapshot)

    def start_search(
        self, scene: Scene, on_finish: Callable[[], object], options: TuningOptions
    ) -> None:
        """`scene` is that of `snapshot`. `on_finish` is called on the search's thread."""
        # The context has the language of the messages.
        self.thread = threading.Thread(
            target=self._run_search,
            args=(scene, options, on_finish),
            daemon=True,
            context=copy_context(),
        )
        self.thread.start()

    def cancel_search(self) -> None:
        """A search that has finished keeps its outcome."""
        self._stop_event.set()

    def _run_search(
        self, scene: Scene, options: TuningOptions, on_finish: Callable[[], object]
    ) -> None:
        try:
            roles = replace(scene.roles, features=options.list_allowed_columns(scene))
            predictor = build_search_predictor(scene.table, roles, scene.hyperparameters)
            scoring = options.get_scoring(scene)
            self.outcome = tune_model(predictor, scene.max_k, self._report_progress, scoring)
        except _SearchStoppedError:
            return
        except Exception as error:
            self.outcome = report_error(error)
        on_finish()

    def _report_progress(self, fraction: float) -> None:
        if self._stop_event.is_set():
            raise _SearchStoppedError
        self.progress = fraction


def _get_search_inputs(snapshot: Snapshot) -> object:
    """Return the parts of `snapshot` that the search depends on and does not choose itself."""
    roles, hyperparameters = snapshot.settings.roles, snapshot.settings.hyperparameters
    table = snapshot.source, snapshot.edits
    tie_rules = hyperparameters.distance_ties, hyperparameters.vote_ties
    return table, roles.label, roles.fill, roles.merge, hyperparameters.task, tie_rules
