"""The contents of the analysis panels. Nothing is computed until its panel is opened."""

from contextlib import suppress

from knnviz.analysis.batch import BatchResult, build_batch_result, predict_rows
from knnviz.analysis.curve import Curve, compute_curve
from knnviz.analysis.evaluation import Evaluation, evaluate_predictor
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.second_file import QueryRows, read_query_rows
from knnviz.analysis.selection import KSelection
from knnviz.errors import InputError
from knnviz.explanation.scores import describe_sampling, describe_score
from knnviz.host import IS_PYODIDE
from knnviz.messages import Message, translate
from knnviz.progress import ProgressCallback
from knnviz.scene.holdout import read_test_rows
from knnviz.scene.transforms import with_features
from knnviz.session.cache import KeyedCache
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.tables.inference.roles import RoleSuggestion, suggest_roles
from knnviz.tables.io.workbook import list_sheet_names

_MAX_CACHED_PREDICTIONS = 20_000_000  # rows × values of k


def get_role_suggestion(session: Session) -> RoleSuggestion:
    """Recomputed only when the columns change, so that editing cells never changes it."""
    scene = session.scene
    return session.cache.get_or_compute(
        "role_suggestion",
        (scene.origin, scene.roles.label, scene.table.schema),
        lambda: suggest_roles(scene.table, scene.roles.label or None),
    )


def get_sheet_names(session: Session, file_key: str) -> list[str]:
    names_by_key: dict[str, list[str]]
    names_by_key = session.cache.get_or_compute("sheet_names", set(session.files), dict)
    if file_key not in names_by_key:
        names_by_key[file_key] = list_sheet_names(session.files.get(file_key, b""))
    return names_by_key[file_key]


def get_curve(
    results: Results,
    progress: ProgressCallback | None = None,
    leave_one_out: bool = True,
    predictor: Predictor | None = None,
) -> Curve:
    """Return the curve of `predictor`, which defaults to that of `results`."""
    predictor, max_k = predictor or results.predictor, results.scene.max_k
    return results.cache.get_or_compute(
        "leave_one_out_curve" if leave_one_out else "resubstitution_curve",
        (predictor, max_k),
        lambda: compute_curve(predictor, max_k, get_max_rows(predictor), leave_one_out, progress),
    )


def get_k_selection(results: Results, progress: ProgressCallback | None = None) -> KSelection:
    """If the evaluation fails, which `get_evaluation` reports, all rows choose k."""
    evaluation = None
    with suppress(InputError):
        evaluation = get_majority_evaluation(results, progress)
    return KSelection.from_evaluation(
        results.predictor,
        evaluation,
        lambda predictor, leave_one_out: get_curve(results, progress, leave_one_out, predictor),
    )


def can_compare_feature_sets(session: Session) -> bool:
    axes = session.scene.axes
    return axes is not None and not set(get_role_suggestion(session).features) <= set(axes)


def compare_feature_sets(session: Session, results: Results) -> list[str]:
    """Describe the score of the two plotted features beside that of all usable features."""
    scene, axes = results.scene, results.scene.axes
    usable_features = get_role_suggestion(session).features
    if axes is None:
        return []

    def compute_curves() -> list[Curve]:
        scenes = (with_features(scene, features) for features in (axes, usable_features))
        return [
            get_curve(Results(variant, KeyedCache(), uses_whole_table=True)) for variant in scenes
        ]

    try:
        axes_curve, full_curve = results.cache.get_or_compute(
            "feature_set_curves", (axes, scene.max_k, scene.auto_scaling), compute_curves
        )
    except InputError:
        return []
    k = min(results.k, len(axes_curve.scores), len(full_curve.scores))
    return [
        translate(
            "Leave-one-out at k = {k}: {axes_score} with {names:list}, {full_score} with all "
            "{feature_count}.",
            k=k,
            axes_score=describe_score(axes_curve, k),
            names=axes,
            full_score=describe_score(full_curve, k),
            feature_count=len(usable_features),
        ),
        *(describe_sampling(full_curve) or describe_sampling(axes_curve)),
    ]


def get_evaluation(
    session: Session, results: Results, progress: ProgressCallback | None = None
) -> Evaluation:
    """Like `get_majority_evaluation`, but with the session's threshold applied."""
    evaluation, threshold = get_majority_evaluation(results, progress), session.threshold
    return results.cache.get_or_compute(
        "threshold_evaluation",
        (evaluation, threshold),
        lambda: evaluation.apply_threshold(threshold),
    )


def get_majority_evaluation(
    results: Results, progress: ProgressCallback | None = None
) -> Evaluation:
    """Evaluate on the test file if there is one, or else on the scene's split."""
    scene, predictor = results.scene, results.predictor
    test_set = read_test_rows(scene) or scene.split
    return results.cache.get_or_compute(
        "evaluation",
        (test_set, scene.seed, scene.max_k),
        lambda: evaluate_predictor(
            predictor, test_set, scene.max_k, scene.seed, get_max_rows(predictor), progress
        ),
    )


def get_test_file_notes(results: Results) -> list[Message]:
    test_rows = read_test_rows(results.scene)
    return list(test_rows.notes) if test_rows else []


def get_batch_result(
    session: Session, results: Results, progress: ProgressCallback | None = None
) -> BatchResult:
    """Predict the second file. One search serves all k, or as many as fit in memory."""
    query_rows, k = get_batch_rows(session, results), results.k
    block_size = max(_MAX_CACHED_PREDICTIONS // len(query_rows.table), 1)
    first_k = (k - 1) // block_size * block_size + 1
    k_values = range(first_k, min(first_k + block_size, results.query.predictions.max_k + 1))
    predictions = results.cache.get_or_compute(
        "batch_predictions",
        (query_rows, k_values),
        lambda: predict_rows(results.predictor, query_rows, k_values, progress),
    )
    return results.cache.get_or_compute(
        "batch_result", (predictions, k), lambda: build_batch_result(predictions, k)
    )


def get_batch_rows(session: Session, results: Results) -> QueryRows:
    """Parse the second file whose rows are to be predicted."""
    source = session.second_files["predict"]
    data, training_options = session.get_file(source), results.scene.origin.source.options
    return results.cache.get_or_compute(
        "batch_rows",
        source,
        lambda: read_query_rows(
            data, results.dataset, source.options, training_options, labelled=False
        ),
    )


def get_max_rows(predictor: Predictor) -> int:
    """Return how many rows to evaluate so that a score takes a second or two at any table size."""
    row_count, feature_count = predictor.model.points.shape
    if IS_PYODIDE and feature_count > 3:
        # Without SciPy and BLAS, a query costs about 0.7 ns × rows × (features + 15).
        return max(500, min(20_000, int(1e9 / (row_count * (feature_count + 15)))))
    if feature_count <= 4:
        return 20_000
    return max(500, min(20_000, int(4e9 / (row_count * feature_count**0.5))))
