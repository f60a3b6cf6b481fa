"""The exported scikit-learn script."""

import importlib
import io
import pickle
import runpy
import sys
from copy import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

from knnviz.export.downloads import iter_download
from knnviz.export.script import generate_sklearn_script
from knnviz.knn.hyperparameters import CHOICES, Hyperparameters
from knnviz.scene.actions import SetColumnOrder, SetDisplayOption
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.project import encode_project
from knnviz.scene.transforms import with_features, with_hyperparameters, with_query, with_query_row
from support.projects import start_marks_session
from support.sessions import (
    apply_action,
    compute_results,
    explain_scene,
    open_scene,
    start_session,
    upload_file,
)


@pytest.fixture
def run_script(tmp_path, capsys):
    def run_script(scene, k, file_text=None):
        script_path, file_path = tmp_path / "model.py", tmp_path / "table.csv"
        script = generate_sklearn_script(compute_results(scene).query, k)
        if file_text is not None:
            file_path.write_text(file_text, "utf-8")
            script = script.replace("FILE = None", f"FILE = {str(file_path)!r}")
        script_path.write_text(script, "utf-8")
        runpy.run_path(str(script_path), run_name="__main__")
        return capsys.readouterr().out

    return run_script


@pytest.mark.parametrize("task", CHOICES["task"])
@pytest.mark.parametrize("distance_ties", CHOICES["distance_ties"])
@pytest.mark.parametrize(
    ("settings", "features"),
    [
        ({}, "ab"),
        ({"metric": "manhattan", "scaling": "minmax", "vote_ties": "name"}, "abw"),
        ({"metric": "minkowski", "p": 3, "weights": "distance", "scaling": "standard"}, "wab"),
        ({"metric": "chebyshev"}, "aw"),
        ({"metric": "cosine", "weights": "squared"}, "ab"),
        ({"metric": "cosine", "scaling": "standard"}, "ab"),
        ({"metric": "hamming", "weights": "squared"}, "abw"),
        ({"metric": "jaccard"}, "abw"),
    ],
)
def test_script_prediction_matches_scene(settings, features, distance_ties, task, run_script):
    rng = np.random.default_rng(0)
    rows = [
        (*rng.integers(0, 4, 2), *map(rng.choice, (["yes", "no"], [2, 9, 10]))) for _ in range(40)
    ]
    text = "a,b,w,class\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    hyperparameters = Hyperparameters(**settings, distance_ties=distance_ties, task=task)
    scene = with_features(open_scene(text), features)
    scene = normalize_scene(replace(scene, hyperparameters=hyperparameters, k=4))
    for query_scene in [scene, *(with_query_row(scene, number) for number in range(1, 6))]:
        first_line = run_script(query_scene, 4).splitlines()[0]
        assert float(first_line) == pytest.approx(float(explain_scene(query_scene).prediction))


FRUIT_TABLE = """\
mass,area,fruit
150 g,NA,apple
170 g,EU,Apple
180 g,NA,apple
900 g,APAC,melon
1.5 kg,NA,melon
2 kg,EU,melon
,EU,pear
"""


@pytest.mark.parametrize(
    "file_text",
    [FRUIT_TABLE, "mass,area,fruit\n0.15 kg,EU,APPLE\n2 kg,EU,apple\n1.5 kg,NA,melon\n"],
    ids=["same file", "other unit"],
)
def test_file_is_parsed_with_the_training_schema(run_script, file_text):
    scene = with_query(open_scene(FRUIT_TABLE), {"mass": "1.6 kg", "area": "NA"})
    assert run_script(scene, 1, file_text) == "melon\n"


def test_file_has_the_jaccard_encoding_of_a_wide_table(run_script):
    rng = np.random.default_rng(0)
    rows = [[*rng.choice(["Y", "no"], 1000), f"class {index % 4}"] for index in range(12)]
    rows[0][0] = ""
    header = [*(f"question {index}" for index in range(1000)), "class"]
    text = "\n".join(map(",".join, [header, *rows]))
    scene = with_hyperparameters(open_scene(text), metric="jaccard")
    scene = with_query_row(replace(scene, roles=replace(scene.roles, fill=True), k=1), 2)
    assert run_script(scene, 1, text).splitlines()[0] == explain_scene(scene).prediction


def test_file_with_an_unknown_class_is_rejected(run_script):
    with pytest.raises(ValueError, match=r"not in CATEGORY_CODES: “plum”"):
        run_script(open_scene(FRUIT_TABLE), 1, FRUIT_TABLE + "40 g,EU,plum\n")


def test_class_name_cannot_inject_code(run_script):
    table = b'x,class\n1,"\'""""""); raise SystemExit #"\n2,b\n'
    scene = with_query(open_scene(table), {"x": "0"})
    assert run_script(scene, 1) == '\'"""); raise SystemExit #\n'


def test_script_of_a_project_runs_and_reads_the_project_as_its_file(tmp_path, capsys):
    data, session = encode_project(start_marks_session().scene), start_session()
    scene = upload_file(session, data, "work.knnviz")
    (tmp_path / "work.knnviz").write_bytes(data)
    script = b"".join(iter_download(session, "script")[1]).decode()
    for path in (None, str(tmp_path / "work.knnviz")):
        (tmp_path / "model.py").write_text(
            script.replace("FILE = None", f"FILE = {path!r}"), "utf-8"
        )
        runpy.run_path(str(tmp_path / "model.py"), run_name="__main__")
        assert capsys.readouterr().out.splitlines()[0] == explain_scene(scene).prediction


def build_weather_table(has_missing_values=False):
    rng = np.random.default_rng(0)
    columns = [rng.integers(0, 9, 40), rng.choice(["sun", "rain", "fog"], 40)]
    columns += [rng.choice(["low", "medium", "high"], 40), np.full(40, 7)]
    cells = np.column_stack(columns).astype(object)
    if has_missing_values:
        cells[rng.random(cells.shape) < 0.3] = ""
        cells[:2] = [["3", "", "", ""], ["", "sun", "", ""]]  # these share no feature
    rows = np.column_stack([cells, rng.choice(["stay", "go", "wait"], 40, p=[0.6, 0.3, 0.1])])
    return "wind,sky,pressure,site,class\n" + "".join(",".join(row) + "\n" for row in rows)


def open_weather_scene(text, **settings):
    session = start_session()
    upload_file(session, text)
    scene = apply_action(session, SetColumnOrder(2, ("low", "medium", "high")))
    scene = with_features(scene, ["wind", "sky", "pressure", "site"])
    return with_hyperparameters(replace(scene, k=4), **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"class_weight": "balanced"},
        {"class_weight": "balanced", "weights": "distance", "metric": "manhattan"},
        {"metric": "gower"},
        {"metric": "gower", "class_weight": "balanced", "weights": "squared"},
    ],
)
def test_script_reproduces_class_weights_ordinal_levels_and_gower(settings, run_script):
    text = build_weather_table(has_missing_values=settings.get("metric") == "gower")
    scene = open_weather_scene(text, **settings)
    query = {"wind": "12", "sky": "hail", "pressure": "high", "site": "8"}
    scenes = [with_query(scene, query), *(with_query_row(scene, row) for row in range(1, 13))]
    for index, query_scene in enumerate(scenes):
        output = run_script(query_scene, 4, text if index % 2 else None)
        assert output.splitlines()[0] == explain_scene(query_scene).prediction


@pytest.mark.parametrize("settings", [{}, {"metric": "gower", "class_weight": "balanced"}])
def test_pipeline_is_reusable(settings, tmp_path, monkeypatch, capsys):
    text = build_weather_table()
    scene = open_weather_scene(text, weights="distance", **settings)
    script = generate_sklearn_script(compute_results(scene).query, 4)
    assert script.index("def build_pipeline") < script.index("SCHEMAS =") < script.index("ROWS =")
    (tmp_path / "knnviz_model.py").write_text(script, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "knnviz_model", raising=False)
    module = importlib.import_module("knnviz_model")
    assert capsys.readouterr().out == ""
    points, labels = module.load_data()
    frame = pd.read_csv(io.StringIO(text))
    assert points.tolist() == frame[module.FEATURES].to_numpy().tolist()
    assert labels.tolist() == frame["class"].tolist()
    search = GridSearchCV(
        module.build_pipeline(), {"knn__n_neighbors": [1, 3]}, cv=2, error_score="raise"
    )
    pipeline = pickle.loads(pickle.dumps(search.fit(points, labels).best_estimator_))
    assert (pipeline.predict(frame) == pipeline.predict(points)).all()
    with pytest.raises(ValueError, match="'pressure' must be one of"):
        pipeline.predict([[1, "sun", "extreme", 7]])


def test_script_of_a_shown_split_has_only_its_training_rows(tmp_path, capsys):
    session = start_session("iris")
    scene = apply_action(session, SetDisplayOption("shows_test_rows", True))
    script = b"".join(iter_download(session, "script")[1]).decode()
    (tmp_path / "model.py").write_text(script, "utf-8")
    namespace = runpy.run_path(str(tmp_path / "model.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines()[0] == explain_scene(scene).prediction
    training_points = compute_results(scene).query.predictor.model.points
    assert len(training_points) < 150
    assert np.array_equal(namespace["load_data"]()[0], training_points)
    assert "only its training rows" in namespace["__doc__"]


def test_script_follows_the_class_order_of_an_arff_file(run_script):
    text = "@relation r\n@attribute x numeric\n@attribute class {yes,no}\n@data\n0,no\n2,yes\n"
    scene = upload_file(start_session(), text, "table.arff")
    scene = with_hyperparameters(scene, distance_ties="all", vote_ties="name")
    assert run_script(with_query(scene, {"x": "1"}), 2).splitlines()[0] == "yes"


def test_script_reads_any_spelling_of_a_level_without_merging(run_script):
    text = build_weather_table().replace("high", "High", 1)
    scene = open_weather_scene(text)
    scene = replace(scene, roles=replace(scene.roles, merge=False))
    scene = with_query(scene, {"wind": "12", "sky": "sun", "pressure": "high", "site": "8"})
    assert run_script(scene, 4, text).splitlines()[0] == explain_scene(scene).prediction
