"""`knnviz tune`: the best model, with its cross-validated score."""

import argparse
from dataclasses import asdict

from knnviz.analysis.model_search import Candidate
from knnviz.analysis.tuning import build_search_predictor, tune_model
from knnviz.cli.arguments import build_request, get_max_k
from knnviz.cli.loading import load_file
from knnviz.cli.output import (
    print_json,
    print_lines,
    print_sections,
    print_to_stderr,
    show_progress,
)
from knnviz.explanation.tuning import build_tuning_sections
from knnviz.messages import render_messages

_MAX_RANKING_LENGTH = 10


def run_tune(arguments: argparse.Namespace) -> None:
    request = build_request(arguments)
    predictor, notes, project = load_file(request)
    max_k = get_max_k(arguments, project.max_k if project else None)
    dataset, hyperparameters = predictor.dataset, predictor.hyperparameters
    if project:
        predictor = build_search_predictor(dataset.table, dataset.roles, hyperparameters)
    has_class_weight = "class_weight" in request.explicit_names
    class_weights = (hyperparameters.class_weight,) if has_class_weight else None
    with show_progress("Searching") as progress:
        result = tune_model(predictor, max_k, progress, arguments.scoring, class_weights)
    label = dataset.roles.label
    if not arguments.json:
        print_to_stderr(*notes)
        print_lines(f"Predicting {label}.")
        print_sections(build_tuning_sections(result, hyperparameters.metric))
        return

    def serialize_candidate(candidate: Candidate) -> dict[str, object]:
        feature_names = result.get_feature_names(candidate)
        return {"k": candidate.k, "features": feature_names, **asdict(candidate.hyperparameters)}

    leak_check = result.leak_check
    print_json(
        {
            "label": label,
            "best": serialize_candidate(result.best),
            "scoring": "rmse" if hyperparameters.is_regression else result.scoring,
            "score": result.score,
            "accuracy": result.accuracy,
            "recall": result.recall_by_class,
            "suspected_leaks": leak_check.names if leak_check else [],
            "score_without_leaks": leak_check.score if leak_check else None,
            "default_score": result.default_score,
            "baseline": result.baseline_score,
            "ranking": [
                serialize_candidate(candidate) | {"leave_one_out": candidate.score}
                for candidate in result.ranking[:_MAX_RANKING_LENGTH]
            ],
            "forward_selection": [
                serialize_candidate(candidate) | {"leave_one_out": candidate.score}
                for candidate in result.selection_curve
            ],
            "worth": result.feature_importance,
            "rows": result.row_count,
            "rows_used": result.evaluated_count,
            "copies": result.duplicate_count,
            "notes": render_messages(notes),
        }
    )
