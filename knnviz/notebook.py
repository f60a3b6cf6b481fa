"""Figures and HTML for a model fitted in Python, made with the same code as the page."""

__lazy_modules__ = ["knnviz.export.offline", "plotly.graph_objects"]

from collections.abc import Iterable
from copy import replace
from dataclasses import dataclass, field

import numpy as np
import plotly.graph_objects as go

from knnviz.analysis.predictor import Predictor
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.explanation.method import describe_method
from knnviz.explanation.sections import Section, render_sections
from knnviz.explanation.verdict import format_verdict
from knnviz.explanation.working import render_working
from knnviz.export.offline import build_offline_page
from knnviz.features import Feature
from knnviz.figures.static_figure import build_static_figure
from knnviz.formatting import truncate_text
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.model import FittedKNN
from knnviz.markup import SafeHtml, render_html
from knnviz.paths import read_web_asset
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.scene.settings import DEFAULT_MAX_K, MAX_K_LIMIT
from knnviz.scene.transforms import with_default_view
from knnviz.session.cache import KeyedCache
from knnviz.session.results import Results
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset
from knnviz.tables.limits import MAX_CELL_LENGTH, MAX_CLASSES
from knnviz.tables.roles import Roles
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.spellings import make_unique_names
from knnviz.tables.table import Table

_IFRAME_HEIGHT = 640


@dataclass(frozen=True)
class EmbeddedExplorer:
    page: str = field(repr=False)  # a complete HTML document that needs no network

    def _repr_html_(self) -> str:
        # The iframe isolates the page's styles and scripts from those of the notebook.
        # With `!s`, the page is escaped even if it is a `SafeHtml`.
        return render_html(
            t'<iframe title="knnviz" sandbox="allow-scripts" width="100%" '
            t'height="{_IFRAME_HEIGHT}" style="border: 0" srcdoc="{self.page!s}"></iframe>'
        )


def build_figure(
    dataset: Dataset, hyperparameters: Hyperparameters, query_values: FloatArray, k: int
) -> go.Figure:
    results = _compute_results(dataset, hyperparameters, query_values, k, max_k=k)
    return build_static_figure(results.query, results.plot, k, results.query_description)


def build_explorer(
    dataset: Dataset, hyperparameters: Hyperparameters, query_values: FloatArray, k: int
) -> EmbeddedExplorer:
    if k > MAX_K_LIMIT or len(dataset.classes) > MAX_CLASSES:
        raise InputError(
            "show_limit_exceeded",
            "show takes k up to {max_k} and up to {max_classes} classes; got k = {k} and "
            "{class_count} classes. plot has neither limit.",
            max_k=MAX_K_LIMIT,
            max_classes=MAX_CLASSES,
            k=k,
            class_count=len(dataset.classes),
        )
    results = _compute_results(dataset, hyperparameters, query_values, k, max(k, DEFAULT_MAX_K))
    return EmbeddedExplorer(build_offline_page(results))


def render_explanation(
    dataset: Dataset, hyperparameters: Hyperparameters, query_values: FloatArray, k: int
) -> str:
    """Return the verdict and the working as HTML, with their style sheet."""
    query = Predictor(dataset, hyperparameters).run_query(query_values, k)
    verdict = format_verdict(query.predictions.explain(k), hyperparameters, dataset.roles.label)
    summary = render_sections([Section(f"k = {k}: {verdict}", [describe_method(query.predictor)])])
    css = SafeHtml(read_web_asset("styles/sections.css"))
    # Without the last two classes, Jupyter would render text between dollar signs as a formula.
    return render_html(
        t'<style>{css}</style><div class="kv-sections tex2jax_ignore mathjax_ignore" '
        t'style="max-width: 50rem">{summary}{render_working(query, k)}</div>'
    )


def build_dataset(model: FittedKNN, label_name: str) -> Dataset:
    """Wrap the arrays of `model`, unchanged, with the names and cells that a plot needs."""
    label_name = label_name or ("value" if model.hyperparameters.is_regression else "class")
    names = [feature.name or f"x{index}" for index, feature in enumerate(model.features)]
    *feature_names, label_name = make_unique_names([*names, label_name])
    features = tuple(
        Feature(
            name,
            feature.categories and _format_categories(feature.categories),
            levels=_format_categories(feature.levels),
        )
        for name, feature in zip(feature_names, model.features, strict=True)
    )
    classes = _format_categories(model.classes)
    columns = [
        _build_column(feature.name, values, feature.categories, feature.levels)
        for feature, values in zip(features, model.points.T, strict=True)
    ]
    columns.append(_build_column(label_name, model.targets, classes))
    # Row numbers start at 0 here, to match `Explanation.neighbours`.
    row_indices = np.arange(len(model.points))
    table, no_rows = replace(Table.from_columns(columns), row_numbers=row_indices), row_indices[:0]
    roles = Roles(label_name, tuple(feature_names), merge=False)
    return Dataset(
        table,
        roles,
        features,
        classes,
        model.points,
        model.targets,
        row_indices,
        no_rows,
        no_rows,
        model.metric.allows_missing,
    )


def _compute_results(
    dataset: Dataset, hyperparameters: Hyperparameters, query_values: FloatArray, k: int, max_k: int
) -> Results:
    scene = Scene(
        Origin(Source("file", "", "Python"), dataset.table),
        dataset.table,
        roles=dataset.roles,
        hyperparameters=hyperparameters,
        auto_scaling=False,
        query=dataset.format_query(query_values),
        k=k,
        max_k=max_k,
    )
    # A dataset that is parsed from the table's cells could round values and merge classes.
    scene.set_cached_dataset(dataset)
    # The default view of a table of images replaces the query with a row, so restore the query.
    scene = replace(with_default_view(scene), query=scene.query, query_row_number=None)
    return Results(scene, KeyedCache(), query_values)


def _format_categories(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(make_unique_names([str(value) or "(empty)" for value in values]))


def _build_column(
    name: str, values: FloatArray, categories: tuple[str, ...] | None, levels: tuple[str, ...] = ()
) -> Column:
    if texts := categories or levels:
        cells = Cells.from_texts([*(truncate_text(text, MAX_CELL_LENGTH) for text in texts), ""])
        codes = np.where(np.isnan(values), len(texts), values).astype(np.intp)
        schema = ColumnSchema("number" if levels else "category", levels=levels)
        return Column(name, cells[codes], schema)
    # A plot reads only the values, so these cells have no text: formatting it would take seconds.
    offsets, marks = np.broadcast_to(0, len(values)), np.broadcast_to(np.uint8(0), len(values))
    return Column(name, Cells(b"", offsets, offsets, values, marks), ColumnSchema("number"))
