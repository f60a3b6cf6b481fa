"""Pyodide gives the answers of native Python, despite 32-bit indices and no BLAS or SciPy."""

import base64
import itertools
import json
import random
import zlib

import pytest
from playwright.sync_api import expect

from knnviz.analysis.splits import SPLIT_METHODS
from knnviz.knn.hyperparameters import CHOICES
from knnviz.scene import actions
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.generators import SHAPES
from knnviz.scene.links import encode_link
from knnviz.session.encoding import encode_json
from knnviz.session.figure_encoder import FigureEncoder
from knnviz.session.updates import build_update
from support.browser import VIEWPORT, AppPage
from support.server import run_server
from support.sessions import apply_action, start_session, upload_file

_PACKED_ARRAY_PREFIX = "eA"  # the header of zlib at level 1, in Base64
# Returns the page's view models, once the layers in `expected` belong to the link's scene.
_READ_VIEW_MODELS = """async (expected) => {
  const { client, viewModels } = await knnviz;
  const hasLayers = () => {
    const { figure, answer, scores, regions, holdoutPredictions } = viewModels;
    return (
      (!expected.scores || scores?.version === answer.scoresVersion) &&
      (!expected.holdoutPredictions || holdoutPredictions?.version === figure.holdout.version) &&
      (!expected.regions ||
        (regions?.version === answer.regionsVersion && regions.maxK === expected.regions.maxK &&
          regions.columnCount * regions.rowCount > expected.regions.cellCount / 2))
    );
  };
  const deadline = performance.now() + 60_000;
  while (client.isBusy || !hasLayers()) {
    if (performance.now() > deadline) throw new Error("The layers did not arrive within 60 s.");
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return JSON.stringify(viewModels);
}"""


def generate_tied_csv(rng, row_count, feature_count, is_regression=False, has_category=False):
    """Return multiples of 0.1, whose distances tie in exact arithmetic but not as floats."""
    labels = ["1.5", "2.25", "7.1", "30.7"] if is_regression else ["a", "b", "c"]
    lines = [",".join([*(f"f{index}" for index in range(feature_count)), "target"])]
    for _ in range(row_count):
        cells = [str(rng.randrange(6) / 10) for _ in range(feature_count)]
        if has_category:
            cells[-1] = rng.choice(["red", "green", "blue"])
        lines.append(",".join([*cells, rng.choice(labels)]))
    return "\n".join(lines)


def generate_metric_scenes(metric):
    """Yield a scene for each pair of weights and distance tie rule. The rest is seeded."""
    rng = random.Random(metric)
    pairs = itertools.product(CHOICES["weights"], CHOICES["distance_ties"])
    for index, (weights, distance_ties) in enumerate(pairs):
        session, feature_count = start_session(), rng.choice([2, 2, 3, 9])
        is_regression = index % 4 == 3
        has_category = feature_count > 2 and metric in ("gower", "hamming")
        row_count = rng.choice([12, 45, 400])
        upload_file(
            session, generate_tied_csv(rng, row_count, feature_count, is_regression, has_category)
        )
        apply_action(session, actions.SetLabel("target"))
        apply_action(session, actions.SetFeatures(session.scene.table.names[:-1]))
        scalings = ["none"] if metric in ("hamming", "jaccard") else ["none", "standard", "minmax"]
        apply_action(session, actions.SetScaling(rng.choice(scalings)))
        settings = actions.SetHyperparameters(
            metric=metric,
            p=rng.choice([1.5, 3]),
            weights=weights,
            task="regression" if is_regression else "classification",
            distance_ties=distance_ties,
            vote_ties=CHOICES["vote_ties"][index % 2],
            class_weight="balanced" if index % 4 == 2 else None,
        )
        apply_action(session, settings)
        names = session.scene.roles.features[: feature_count - has_category]
        query = {name: str(rng.randrange(1, 11) / 20) for name in names}
        yield apply_action(session, actions.SetQueryValues(query))


def generate_sample_scenes():
    for seed, shape in enumerate(SHAPES):
        yield start_session(f"{shape}:{(60, 300, 2500)[seed]}:0.4:{seed}").scene
    for key in ("iris", "wine", "penguins", "digits"):
        yield start_session(key).scene
    for key in LESSONS:
        yield apply_action(start_session(), actions.OpenLesson(key))


def generate_split_scenes():
    rng = random.Random(0)
    for method, is_regression in itertools.product(SPLIT_METHODS, (False, True)):
        session = start_session()
        upload_file(session, generate_tied_csv(rng, 90, 2, is_regression))
        apply_action(session, actions.SetSplit(method=method))
        apply_action(session, actions.SetSeed(rng.randrange(2**40)))
        yield apply_action(session, actions.SetDisplayOption("shows_test_rows", True))


def flatten_json(value, path=""):
    """Yield (path, leaf) pairs. Random version tokens and images are omitted."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if not str(key).lower().endswith(("version", "viewportkey")):
                yield from flatten_json(item, f"{path}/{key}")
    elif isinstance(value, str) and value.startswith(_PACKED_ARRAY_PREFIX):
        yield path, zlib.decompress(base64.b64decode(value))  # zlib builds compress differently
    elif not str(value).startswith("data:image"):
        yield path, value


def list_differences(actual, expected):
    """Floats may differ in their last bits, as the maths libraries do. Texts may not."""
    actual, expected = dict(flatten_json(actual)), dict(flatten_json(expected))
    return [
        f"{path}: {actual.get(path)!r:.60} != {expected.get(path)!r:.60}"
        for path in actual | expected
        if actual.get(path) != expected.get(path)
        and not (
            isinstance(expected.get(path), float)
            and actual.get(path) == pytest.approx(expected[path], rel=1e-9, abs=1e-12)
        )
    ]


def compare_scene(app, scene):
    """Open the link of `scene` in the page and in a native session, and list the differences."""
    link, session = encode_link(scene), start_session()
    apply_action(session, actions.OpenLink(link))
    update, encoder = build_update(session), FigureEncoder(session.get_results())
    figure, answer = (json.loads(encode_json(view)) for view in (update.figure, update.answer))
    layers = json.loads(encode_json(encoder.encode_layers(tuple(figure["bounds"]))))
    if regions := layers["regions"]:
        regions["cellCount"] = regions["columnCount"] * regions["rowCount"]

    action = {"type": "open_link", "link": link}
    app.page.evaluate("async (action) => (await knnviz).dispatchAction(action)", action)
    actual = json.loads(app.page.evaluate(_READ_VIEW_MODELS, layers))
    assert actual["sessionState"]["error"] is None
    if regions:
        layers["regions"] = json.loads(
            encode_json(encoder.encode_regions(tuple(actual["regions"]["box"])))
        )
    expected = {"figure": figure, "answer": answer}
    expected |= {
        name: layers[name] for name in ("regions", "scores", "holdoutPredictions") if layers[name]
    }
    return list_differences({name: actual[name] for name in expected}, expected)


@pytest.mark.parametrize("group", ["metrics", "samples_and_splits"])
def test_answers_regions_and_scores_are_identical_at_every_k(app, group):
    if group == "metrics":
        generators = {metric: generate_metric_scenes(metric) for metric in CHOICES["metric"]}
    else:
        generators = {"sample": generate_sample_scenes(), "split": generate_split_scenes()}
    failures = {
        f"{name} {index}": differences[:3]
        for name, scenes in generators.items()
        for index, scene in enumerate(scenes)
        if (differences := compare_scene(app, scene))
    }
    assert not failures, json.dumps(failures, indent=1)


def test_link_opens_the_same_verdict_in_both_directions(app, browser):
    def copy_fragment(page):
        with page.open_menu("Share"):
            page.page.get_by_label("Put my rows in the link").check()
            page.wait_until_idle()
            return page.page.get_by_label("Link to this scene").input_value().partition("#")[2]

    with run_server() as app_server, browser.new_context(viewport=VIEWPORT) as context:
        hosts = [app, AppPage(context.new_page(), app_server.url)]
        for seed, (sender, recipient) in enumerate(itertools.permutations(hosts)):
            sender.upload_file(generate_tied_csv(random.Random(seed), 40, 2))
            sender.choose_setting("Metric", "Manhattan")
            sender.type_query(f0=0.25, f1=0.3)
            sender.set_k(6 + seed)
            recipient.page.goto(f"{recipient.page.url}#{copy_fragment(sender)}")
            recipient.wait_until_idle()
            expect(recipient.verdict).to_have_text(sender.verdict.text_content())
            assert recipient.read_vote_shares() == sender.read_vote_shares()
            assert min(recipient.read_vote_shares().values()) < 1
