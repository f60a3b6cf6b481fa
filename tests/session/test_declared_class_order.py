"""An ARFF header's class order breaks vote ties under Weka's tie rules, and under no others."""

import json

import pytest

from knnviz.cli import main
from knnviz.explanation.verdict import describe_ties
from knnviz.scene.actions import SetHyperparameters
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.project import encode_project
from support.sessions import apply_action, explain_scene, start_session, upload_file

ARFF = """@relation grain
@attribute height numeric
@attribute class {wheat, 'wild rye', oat}
@data
1,oat
3,'wild rye'
3,'wild rye'
1,oat
2,?
"""
WEKA_RULES = SetHyperparameters(distance_ties="all", vote_ties="name")


@pytest.mark.parametrize(
    ("distance_ties", "vote_ties", "expected"),
    [("all", "name", "wild rye"), ("first", "name", "oat"), ("all", "nearest", "oat")],
)
def test_only_weka_rules_follow_the_header(tmp_path, capsys, distance_ties, vote_ties, expected):
    path = tmp_path / "grain.arff"
    path.write_text(ARFF)
    options = ["--distance-ties", distance_ties, "--vote-ties", vote_ties, "-k", "4", "--json"]
    main(["predict", str(path), *options])
    assert json.loads(capsys.readouterr().out)["prediction"] == expected


def test_page_link_and_project_follow_the_header():
    session = start_session()
    upload_file(session, ARFF, "grain.arff")
    scene = apply_action(session, WEKA_RULES)
    project_scene = upload_file(start_session(), encode_project(scene), "grain.knnviz")
    for restored_scene in scene, decode_link(encode_link(scene)), project_scene:
        note = describe_ties(explain_scene(restored_scene), scene.hyperparameters)[-1]
        assert note.endswith("wild rye wins as the first that the file declares.")
