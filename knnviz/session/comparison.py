"""The panels of a comparison: one model at several values of k, or raw beside scaled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from knnviz.analysis.evaluation import Evaluation
from knnviz.explanation.method import SCALING_NAMES
from knnviz.figures.comparison import RegionGrid, compute_region_grid
from knnviz.knn.hyperparameters import ScalingName
from knnviz.messages import translate
from knnviz.progress import ProgressCallback
from knnviz.scene.transforms import with_scaling
from knnviz.session import reports
from knnviz.session.cache import KeyedCache
from knnviz.session.results import Results

MAX_PANEL_COUNT = 4
_MIN_CELLS_PER_SIDE, _MAX_CELLS_PER_SIDE = 40, 140


@dataclass(frozen=True, eq=False)
class ComparisonPanel:
    title: str
    k: int
    evaluation: Evaluation
    grid: RegionGrid | None  # None if no feature is numeric


def choose_default_k_values(recommended_k: int, max_k: int) -> list[int]:
    """Return the smallest, the recommended and the largest k, or a middle one if two coincide."""
    middle_k = recommended_k if 1 < recommended_k < max_k else round(math.sqrt(max_k))
    return sorted({1, middle_k, max_k})


def compare_k_values(
    results: Results, k_values: Sequence[int], progress: ProgressCallback | None = None
) -> list[ComparisonPanel]:
    return [_build_panel(f"k = {k}", results, k, progress) for k in sorted(k_values)]


def compare_scalings(
    results: Results, progress: ProgressCallback | None = None
) -> list[ComparisonPanel]:
    """Return raw units, then the current scaling, or standard scaling if there is none."""
    scene, current_scaling = results.scene, results.predictor.hyperparameters.scaling
    other_scaling: ScalingName = "standard" if current_scaling == "none" else "none"
    other_cache = results.cache.get_or_compute("other_scaling", (), KeyedCache)
    other_results = Results(with_scaling(scene, other_scaling), other_cache, uses_whole_table=True)
    variants = {current_scaling: results, other_scaling: other_results}
    k = reports.get_majority_evaluation(results, progress).clamp_k(results.k)
    return [
        _build_panel(
            f"k = {k}, {translate(SCALING_NAMES[scaling])}", variants[scaling], k, progress
        )
        for scaling in sorted(variants, key=lambda scaling: scaling != "none")
    ]


def _build_panel(
    title: str, results: Results, k: int, progress: ProgressCallback | None
) -> ComparisonPanel:
    scene, evaluation = results.scene, reports.get_majority_evaluation(results, progress)
    predictor = evaluation.training_predictor or results.predictor
    numeric_names = [item.name for item in predictor.dataset.features if not item.is_categorical]
    feature_names = scene.axes or tuple(numeric_names[:2])
    if not feature_names:
        return ComparisonPanel(title, k, evaluation, None)
    cells_per_side = math.isqrt(reports.get_max_rows(predictor))
    cells_per_side = min(max(cells_per_side, _MIN_CELLS_PER_SIDE), _MAX_CELLS_PER_SIDE)
    grid = results.cache.get_or_compute(
        "comparison_grid",
        (predictor, feature_names, scene.palette, scene.max_k),
        lambda: compute_region_grid(
            predictor, feature_names, scene.palette, scene.max_k, cells_per_side, progress
        ),
    )
    return ComparisonPanel(title, k, evaluation, grid)
