"""The plot's view models as JSON. Each is rebuilt only when its inputs change."""

from collections.abc import Callable

import numpy as np
from msgspec import Raw

from knnviz.explanation.holdout import describe_training_rows, describe_training_scores
from knnviz.explanation.sections import render_paragraphs
from knnviz.explanation.working import render_working
from knnviz.figures.answers import build_answer_view
from knnviz.figures.curve import build_scores_view
from knnviz.figures.density import build_density_view
from knnviz.figures.fading import compute_trace_opacities
from knnviz.figures.holdout import build_holdout_predictions_view
from knnviz.figures.mistakes import pack_mistakes
from knnviz.figures.regions import build_regions_view
from knnviz.figures.scatter import build_figure_view, build_query_row_view
from knnviz.figures.view_models import AnswerView, Box, LessonOptions, MistakesView, RegionsView
from knnviz.messages import render_messages
from knnviz.progress import ProgressCallback
from knnviz.scene.catalogue import LESSONS
from knnviz.session import reports
from knnviz.session.encoding import ENCODED_NULL, encode_raw
from knnviz.session.protocol import Update
from knnviz.session.query_view import build_query_view
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.session.view_models import Working

_PREVIEW_RESOLUTION = 1 / 4  # as a fraction of the grid's cells per side


class FigureEncoder:
    """Each view model carries a version, by which the browser matches it to the others."""

    def __init__(self, results: Results) -> None:
        scene, query, plot, cache = results.scene, results.query, results.plot, results.cache
        self.scene, self._results, self._viewport_key = scene, results, results.viewport_key
        self._max_k = query.predictions.max_k
        self._figure_version = cache.get_version("figure_version", (plot, self._viewport_key))
        # A slice's regions depend on the query's values in the features that are not plotted.
        is_slice = scene.view == "slice"
        self._fixed_values = np.delete(query.values, plot.columns).tolist() if is_slice else []
        regions_inputs = (
            self._figure_version,
            query.excluded_index,
            self._max_k,
            self._fixed_values,
            scene.shows_vote_strength,
        )
        self._regions_version = cache.get_version("regions_version", regions_inputs)
        self._scores_version = cache.get_version("scores_version", scene.max_k)
        self._holdout_version = cache.get_version("holdout_version", ())

    def encode_figure(self) -> Raw:
        lesson = LESSONS.get(self.scene.lesson_key or "")
        return self._encode_cached(
            "figure",
            (),
            lambda: build_figure_view(
                self._results.plot,
                version=self._figure_version,
                viewport_key=self._viewport_key,
                lesson=LessonOptions(zoom_to_neighbours=lesson.zoom) if lesson else None,
                holdout_version=self._holdout_version,
            ),
        )

    def encode_answer(self, with_tooltips: bool = True) -> Raw:
        results = self._results
        query_inputs = (results.query, results.query_name, self.scene.is_query_generated)
        versions = (self._regions_version, self._scores_version)
        return self._encode_cached(
            "answer",
            (query_inputs, results.pixels, with_tooltips, versions),
            lambda: self._build_answer(with_tooltips),
        )

    def encode_working(self) -> Raw:
        query, k = self._results.query, self._results.k
        return self._encode_cached(
            "working", (query, k), lambda: Working(k, self.render_working_html(k))
        )

    def render_working_html(self, k: int) -> str:
        """Return a plain `str`, as msgspec does not encode subclasses such as `SafeHtml`."""
        holdout = self._results.holdout
        notes = [str(describe_training_rows(holdout))] if holdout else []
        return "".join([render_paragraphs(notes), render_working(self._results.query, k)])

    def get_layer_inputs(self, box: Box | None) -> object:
        """Return a value that changes whenever any layer would."""
        toggles = self.scene.shows_regions, self.scene.shows_misclassified
        return self._regions_version, self._scores_version, box, toggles

    # The layers are slow. Each takes the visible range `box`, and `progress` can cancel it.

    def encode_density(self, box: Box | None, progress: ProgressCallback | None = None) -> Raw:
        plot = self._results.plot
        if not plot.is_dense:
            return ENCODED_NULL
        visible_box = box or plot.bounds
        return self._encode_cached(
            "density",
            (visible_box, self._fixed_values),
            lambda: build_density_view(
                plot,
                self._results.query.values,
                visible_box,
                figure_version=self._figure_version,
                viewport_key=self._viewport_key,
            ),
        )

    def encode_regions_preview(
        self, box: Box | None, progress: ProgressCallback, is_server_busy: bool
    ) -> Raw:
        """Do a fraction of the work: stop at the current k, or else use a coarse grid."""
        cache_inputs = (self._figure_version, (self._regions_version, box))
        is_cached = self._results.cache.has_entry("regions", cache_inputs)
        if box is None or is_cached or not self._has_regions:
            return self.encode_regions(box)
        # On a busy server the preview stays on screen for longer, so it needs every k.
        if 4 * self._results.k < self._max_k and not is_server_busy:
            return encode_raw(self._build_regions(box, self._results.k, 1, progress))
        return encode_raw(self._build_regions(box, self._max_k, _PREVIEW_RESOLUTION, progress))

    def encode_regions(self, box: Box | None, progress: ProgressCallback | None = None) -> Raw:
        if box is None or not self._has_regions:
            return ENCODED_NULL
        return self._encode_cached(
            "regions",
            (self._regions_version, box),
            lambda: self._build_regions(box, self._max_k, 1, progress),
        )

    def encode_mistakes(self, box: Box | None, progress: ProgressCallback | None = None) -> Raw:
        results, max_k = self._results, self.scene.max_k
        can_misclassify = results.dataset.classes and len(results.dataset.points) > 1
        # With test rows shown, the rings mark their errors only. Leave-one-out tests every row.
        holdout = results.holdout
        is_shown = holdout.sample is None if holdout else self.scene.shows_misclassified
        if not (is_shown and can_misclassify) or results.plot.is_dense:
            return ENCODED_NULL
        # The flags do not depend on the axes, so they outlive the figure's version.
        flags = results.cache.get_or_compute(
            "misclassified_flags", max_k, lambda: pack_mistakes(results.plot, max_k, progress)
        )
        return self._encode_cached(
            "mistakes",
            max_k,
            lambda: MistakesView(figure_version=self._figure_version, is_misclassified=flags),
        )

    def encode_holdout_predictions(
        self, box: Box | None, progress: ProgressCallback | None = None
    ) -> Raw:
        holdout, max_k = self._results.holdout, self.scene.max_k
        if holdout is None or (sample := holdout.sample) is None:
            return ENCODED_NULL

        def encode_view() -> Raw:
            predictions, version = holdout.predict_sample(max_k, progress), self._holdout_version
            return encode_raw(build_holdout_predictions_view(sample, predictions, version=version))

        return self._results.cache.get_or_compute("holdout_predictions", max_k, encode_view)

    def encode_scores(self, box: Box | None, progress: ProgressCallback | None = None) -> Raw:
        if len(self._results.predictor.distinct_indices) < 2:
            return ENCODED_NULL
        curve, version = reports.get_curve(self._results, progress), self._scores_version

        def encode_view() -> Raw:
            view, holdout = build_scores_view(curve, version=version), self._results.holdout
            if holdout and holdout.sample:
                view.title, view.tooltip = render_messages(describe_training_scores(curve.is_error))
            return encode_raw(view)

        return self._results.cache.get_or_compute("scores", version, encode_view)

    def encode_layers(self, box: Box) -> Raw:
        """Encode all layers at once, as a `Layers`."""
        return encode_raw(
            Update(
                density=self.encode_density(box),
                regions=self.encode_regions(box),
                mistakes=self.encode_mistakes(box),
                scores=self.encode_scores(box),
                holdout_predictions=self.encode_holdout_predictions(box),
            )
        )

    @property
    def _has_regions(self) -> bool:
        return self.scene.shows_regions and self.scene.view != "map"

    def _build_answer(self, with_tooltips: bool) -> AnswerView:
        results = self._results
        answer = build_answer_view(
            results.query,
            results.plot,
            query_view=build_query_view(results),
            figure_version=self._figure_version,
            regions_version=self._regions_version,
            scores_version=self._scores_version,
            pixels=results.pixels,
            with_tooltips=with_tooltips,
        )
        answer.query_row = build_query_row_view(results.plot, results.query.excluded_index)
        # A drag changes only the plotted values, on which the opacities do not depend.
        if with_tooltips:
            answer.trace_opacities = compute_trace_opacities(results.plot, results.query.values)
        return answer

    def _build_regions(
        self, box: Box, max_k: int, resolution: float, progress: ProgressCallback | None
    ) -> RegionsView:
        return build_regions_view(
            self._results.query,
            self._results.plot,
            box,
            max_k,
            version=self._regions_version,
            viewport_key=self._viewport_key,
            with_vote_shares=self.scene.shows_vote_strength,
            resolution=resolution,
            progress=progress,
        )

    def _encode_cached(self, name: str, inputs: object, build: Callable[[], object]) -> Raw:
        return self._results.cache.get_or_compute(
            name, (self._figure_version, inputs), lambda: encode_raw(build())
        )


# A figure, and its visible range once the browser has reported that.
type VisibleFigure = tuple[FigureEncoder, Box | None]


def get_visible_figure(session: Session) -> VisibleFigure | None:
    with session.lock:
        try:
            results = session.get_results()
            return FigureEncoder(results), session.view_state.get_box(results.viewport_key)
        except Exception:
            return None  # `build_update` reports the error
