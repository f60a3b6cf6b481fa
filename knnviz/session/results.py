"""Everything derived from a scene. Each part is computed on first use, and then cached."""

import hashlib
from collections.abc import Sequence
from copy import replace
from functools import cached_property

import numpy as np

from knnviz.analysis.handwriting import rasterize_strokes
from knnviz.analysis.holdout import Holdout, assign_folds, build_file_holdout, build_split_holdout
from knnviz.analysis.predictor import Predictor, Query
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.explanation.holdout import describe_holdout_error
from knnviz.figures.holdout import with_holdout
from knnviz.figures.markers import group_rows_into_markers
from knnviz.figures.palette import build_class_palette, build_regression_palette
from knnviz.figures.plot_data import PlotData, build_distance_map, build_scatter_plot
from knnviz.figures.projection import Projection
from knnviz.formatting import format_list, isolate_text
from knnviz.messages import Message, translate
from knnviz.scene.holdout import find_query_voter, format_fill_values, read_test_rows
from knnviz.scene.scene import Scene
from knnviz.session.cache import KeyedCache
from knnviz.tables.dataset import Dataset
from knnviz.tables.pixels import Pixels, find_pixels


class Results:
    """While the scene shows test rows, `predictor` and `dataset` have the training rows only."""

    def __init__(
        self,
        scene: Scene,
        cache: KeyedCache,
        exact_query: FloatArray | None = None,
        *,
        uses_whole_table: bool = False,
    ) -> None:
        """Raises `InputError` if `scene` has no training rows, or its query cannot be parsed.

        `exact_query`, of shape (features,), replaces `scene.query`, whose text would round it.
        """
        dataset, hyperparameters = scene.get_dataset(), scene.hyperparameters
        self._source_scene, self._session_cache = scene, cache
        # Each predictor has its own cache, so that all derived from it is discarded with it.
        self.predictor, self.cache = cache.get_or_compute(
            "predictor",
            (dataset, hyperparameters),
            lambda: (Predictor(dataset, hyperparameters), KeyedCache()),
        )
        self.holdout: Holdout | None = None
        self._holdout_error: Message | None = None
        if scene.shows_test_rows and not uses_whole_table:
            holdout = _get_holdout(scene, self.predictor, self.cache)
            if isinstance(holdout, Message):
                self._holdout_error = holdout
            else:
                self.holdout, self.predictor = holdout, holdout.predictor
                self.cache = self.cache.get_or_compute("holdout_cache", holdout, KeyedCache)
                dataset = self.predictor.dataset
                scene = _with_training_fill_values(scene, dataset)
        self.scene, self.dataset, row_index = scene, dataset, scene.query_row_index
        self.query_name = None if row_index is None else dataset.get_row_name(row_index)
        excluded_index = find_query_voter(scene, dataset)

        def run_query() -> Query:
            values = dataset.parse_query(scene.query) if exact_query is None else exact_query
            return self.predictor.run_query(values, scene.max_k, excluded_index)

        inputs = (scene.query, excluded_index, scene.max_k)
        self.query = self.cache.get_or_compute("query", inputs, run_query)
        self.k = min(scene.k, self.query.predictions.max_k)

    @cached_property
    def whole_table(self) -> Results:
        """The results with no row held out, for evaluation, tuning and batch prediction."""
        if self.holdout is None:
            return self
        return Results(self._source_scene, self._session_cache, uses_whole_table=True)

    @property
    def test_row_note(self) -> Message | None:
        """A note for a query that is a test row."""
        holdout, row_index = self.holdout, self.scene.query_row_index
        if holdout is None or holdout.sample is None:
            return None
        if row_index is not None and row_index in holdout.test_row_indices:
            return Message(
                "query_is_test_row",
                "The query is {row_name}, a test row, so only training rows vote.",
                row_name=self.query_name,
            )
        if row_index is not None or holdout.split:
            return None
        points, values = holdout.sample.points, self.query.values
        is_match = ((points == values) | (np.isnan(points) & np.isnan(values))).all(axis=1)
        if not is_match.any():
            return None
        return Message(
            "query_is_test_file_row",
            "The query has the values of {row_name} of the test file.",
            row_name=holdout.sample.names[int(is_match.argmax())],
        )

    @property
    def query_description(self) -> str:
        """The query as a sentence, for the caption of an exported figure."""
        row_name = isolate_text(self.query_name or "")
        if self.pixels and row_name:
            return translate("The query is {row_name}.", row_name=row_name)
        if self.pixels:
            return translate("The query is a picture.")
        equations = [
            f"{isolate_text(name)} = {isolate_text(self.scene.query[name] or '?')}"
            for name in self.dataset.roles.features
        ]
        values = format_list(equations, 12)
        if row_name:
            return translate(
                "The query is {row_name}, with {values}.", row_name=row_name, values=values
            )
        return translate("The query has {values}.", values=values)

    @property
    def pixels(self) -> Pixels | None:
        scene = self.scene
        if not scene.shows_images:
            return None
        return self.cache.get_or_compute(
            "pixels", (), lambda: find_pixels(scene.table, scene.roles.label)
        )

    def convert_strokes(self, strokes: Sequence[Sequence[Sequence[float]]]) -> dict[str, str]:
        """Return the query, as text by feature name, for strokes that are lists of (x, y)."""
        if (pixels := self.pixels) is None:
            raise InputError(
                "rows_are_not_images",
                "This table's rows are not pictures, so a query cannot be drawn.",
            )
        values = pixels.to_values(rasterize_strokes(strokes, pixels.examples))
        return {
            feature.name: self.scene.table[feature.name].schema.format_number(values[feature.name])
            for feature in self.dataset.features
            if feature.name in values
        }

    @property
    def plot(self) -> PlotData:
        scene = self.scene
        inputs = (scene.view, scene.axes, scene.palette, scene.view == "map" and scene.query)
        return self.cache.get_or_compute("plot", (inputs, self._holdout_error), self._build_plot)

    @property
    def viewport_key(self) -> str:
        """The browser preserves its zoom while this is unchanged, even across servers."""
        scene, hyperparameters = self.scene, self.scene.hyperparameters
        geometry: object
        if scene.view == "map":
            metric = (hyperparameters.metric, float(hyperparameters.p), hyperparameters.scaling)
            geometry = (scene.roles.features, metric)
        else:
            geometry = (self.predictor.model.metric.is_homogeneous, hyperparameters.task)
        inputs = (
            scene.origin.id,
            scene.lesson_key,
            scene.roles.label,
            scene.view,
            scene.plotted_features,
            geometry,
        )
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:12]

    def _build_plot(self) -> PlotData:
        scene, dataset, predictor = self.scene, self.dataset, self.predictor
        model = predictor.model
        markers = self.cache.get_or_compute("markers", (), lambda: group_rows_into_markers(model))
        if dataset.classes:
            palette = build_class_palette(dataset.classes, scene.palette, scene.roles.label)
        else:
            palette = build_regression_palette(dataset.targets)
        projection = None
        if features := scene.plotted_features:
            plot = build_scatter_plot(predictor, scene.view, features, markers, palette)
        else:
            projection = self.cache.get_or_compute("projection", (), lambda: Projection(model))
            plot = build_distance_map(predictor, projection, self.query.values, markers, palette)
        if self._holdout_error:
            return replace(plot, holdout_notes=(describe_holdout_error(self._holdout_error),))
        if self.holdout:
            return with_holdout(plot, self.holdout, scene.palette, projection, self.query.values)
        return plot


def _with_training_fill_values(scene: Scene, dataset: Dataset) -> Scene:
    """Fill the query row's missing values from the training rows in `dataset`, not the table."""
    if (row_index := scene.query_row_index) is None or not scene.roles.fill:
        return scene
    if not (names := dataset.list_missing_features(row_index)):
        return scene
    return replace(scene, query={**scene.query, **format_fill_values(dataset, names)})


def _get_holdout(scene: Scene, predictor: Predictor, cache: KeyedCache) -> Holdout | Message:
    """Return the training and test rows, or why there are none. `predictor` has the whole table."""
    split, seed, fold_index = scene.split, scene.seed, scene.test_fold
    try:
        test_rows = read_test_rows(scene)
    except InputError as error:
        return error.message
    if scene.shows_folds and (voter := find_query_voter(scene, predictor.dataset)) is not None:
        fold_indices = cache.get_or_compute(
            "fold_indices", (split, seed), lambda: assign_folds(predictor, split, seed)
        )
        fold_index = int(fold_indices[voter])

    def build_holdout() -> Holdout | Message:
        try:
            if test_rows:
                return build_file_holdout(predictor, test_rows)
            return build_split_holdout(predictor, split, seed, fold_index)
        except InputError as error:
            return error.message

    return cache.get_or_compute("holdout", test_rows or (split, seed, fold_index), build_holdout)
