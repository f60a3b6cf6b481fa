"""The figures and HTML of a model agree with its predictions."""

import html
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import knnviz


def get_trace_points(figure, name):
    trace = next(trace for trace in figure.data if trace.name == name)
    return np.column_stack([trace.x, trace.y])


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("row_count", [40, 6_000])
@pytest.mark.parametrize(
    ("feature_count", "metric"),
    [(1, "euclidean"), (2, "manhattan"), (2, "cosine"), (3, "chebyshev"), (25, "euclidean")],
)
def test_plot_highlights_the_voters(feature_count, metric, row_count, task):
    rng = np.random.default_rng(1)
    points, query = rng.normal(size=(row_count, feature_count)), rng.normal(size=feature_count)
    model = knnviz.fit(points, rng.integers(0, 3, row_count), metric, task=task)
    figure, explanation = model.plot(query, 7), model.explain(query, 7)
    voter_positions = get_trace_points(figure, "voters")
    if feature_count == 25:
        expected_distances = [neighbour.distance for neighbour in explanation.neighbours]
        assert np.hypot(*voter_positions.T) == pytest.approx(expected_distances)
        assert np.hypot(*get_trace_points(figure, "circle").T) == pytest.approx(explanation.radius)
    else:
        voter_indices = [neighbour.row for neighbour in explanation.neighbours]
        x_column = int(figure.layout.xaxis.title.text[1:])
        assert voter_positions[:, 0].tolist() == points[voter_indices, x_column].tolist()
        assert get_trace_points(figure, "query")[0, 0] == query[x_column]
    assert figure.layout.title.text.startswith("k = 7: ")


def test_plot_does_not_round_the_query_or_the_points():
    model = knnviz.fit([1e15, 1e15 + 0.5], ["low", "high"])
    assert model.plot([1e15 + 0.375], 1).layout.title.text == "k = 1: high, 1 of 1 vote"


def test_names_are_escaped_and_labels_with_equal_text_stay_distinct():
    frame = pd.DataFrame({"<i>x": [1, 2, 3, 4], "class": ["?", "NA", "na", "NA"]})
    model = knnviz.fit(frame, ["<img src=x>", 1, "1", "<img src=x>"])
    query = {"<i>x": 1, "class": "never seen"}
    assert "<img" not in model.explain(query, 4)._repr_html_() + model.plot(query, 4).to_json()
    assert model.plot(query, 4).layout.title.text == "k = 4: &lt;img src=x&gt;, 2 of 4 votes"
    assert "<img src=x" not in model.show(query).page


def test_show_embeds_the_escaped_page_in_an_iframe():
    explorer = knnviz.fit([[0, 1], [2, 3]], ["a", "b"]).show([0, 0])
    assert explorer._repr_html_().endswith(f' srcdoc="{html.escape(explorer.page)}"></iframe>')


def test_repr_describes_the_data_and_non_default_hyperparameters():
    model = knnviz.fit([[0, 1], [2, 3]], [1, 2], weights="distance", scaling="auto")
    assert repr(model) == (
        "<knnviz.Model: 2 rows, 2 features, 2 classes (1 and 2); "
        "metric='euclidean', weights='distance', scaling='none'>"
    )


@pytest.mark.parametrize("method_name", ["plot", "show"])
def test_invalid_input_raises_the_same_errors_as_explain(method_name):
    method = getattr(knnviz.fit([[0, 1], [2, 3]], ["a", "b"]), method_name)
    with pytest.raises(knnviz.InputError, match="k must be from 1 to 2"):
        method([0, 0], 3)
    with pytest.raises(knnviz.InputError, match="needs 2 values"):
        method([0], 1)


def test_class_limit_applies_to_show_but_not_plot():
    model = knnviz.fit(np.arange(300), [f"c{n}" for n in range(300)])
    assert model.plot([299], 1).layout.title.text == "k = 1: c299, 1 of 1 vote"
    with pytest.raises(knnviz.InputError, match="up to 100 classes"):
        model.show([0])


def test_model_can_be_pickled_after_plot():
    model = knnviz.fit([[0, 1], [2, 3]], ["a", "b"])
    model.plot([0, 0], 1)
    assert pickle.loads(pickle.dumps(model)).explain([0, 0], 1) == model.explain([0, 0], 1)


def test_importing_knnviz_does_not_import_plotly_or_streamlit():
    script = "import knnviz, sys; sys.exit(bool({'plotly', 'streamlit'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
