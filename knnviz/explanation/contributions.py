"""Each feature's share of the distance from the query."""

import numpy as np

from knnviz.analysis.predictor import Query
from knnviz.arrays import FloatArray, IntArray
from knnviz.explanation.number_formats import format_percent
from knnviz.explanation.sections import Section
from knnviz.formatting import TextFormat
from knnviz.messages import translate
from knnviz.numeric import sample_indices

_MAX_SAMPLED_VALUES = 200_000
_MAX_LISTED_FEATURES = 12
_DOMINANT_SHARE = 0.9


def build_contributions_section(query: Query, k: int, text_format: TextFormat) -> Section | None:
    """Return None if there is one feature, or the metric has no per-feature contributions."""
    names, row_count = query.predictor.dataset.roles.features, len(query.predictor.model.points)
    max_rows = _MAX_SAMPLED_VALUES // len(names)
    voters = query.predictions.rows[: query.predictions.count_voters(k)]
    sample = sample_indices(row_count, max_rows)
    voter_shares = _compute_mean_shares(query, voters[sample_indices(len(voters), max_rows)])
    overall_shares = _compute_mean_shares(query, sample)
    if len(names) < 2 or voter_shares is None or overall_shares is None:
        return None
    order = np.argsort(-overall_shares, kind="stable")[:_MAX_LISTED_FEATURES]
    sample_title = (
        translate("all rows")
        if len(sample) == row_count
        else translate("{count:,} random rows", count=len(sample))
    )
    rows = [
        [names[index], format_percent(overall_shares[index]), format_percent(voter_shares[index])]
        for index in order
    ]
    lines = [translate("Its average part of the sum that gives a row's distance from the query.")]
    if overall_shares[order[0]] >= _DOMINANT_SHARE:
        name = text_format.format_name(names[order[0]])
        lines.append(translate("{name} drowns the rest.", name=name))
    title = translate("Each feature's share of the distance")
    return Section(title, lines, [[translate("feature"), sample_title, translate("voters")], *rows])


def _compute_mean_shares(query: Query, row_indices: IntArray) -> FloatArray | None:
    model = query.predictor.model
    shares = model.metric.compute_contributions(model.points[row_indices], query.values)
    return None if shares is None else shares.sum(axis=0) / (shares.sum() or np.nan)
