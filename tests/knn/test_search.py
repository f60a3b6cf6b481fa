"""Each candidate generator's bounds hold, on distributions that provoke rounding error."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knnviz
from knnviz.features import Feature
from knnviz.knn.metrics import Chebyshev, Cosine, Euclidean, Manhattan, Metric, Minkowski
from knnviz.knn.nearest import find_nearest
from knnviz.knn.scaling import fit_scale
from knnviz.knn.search import NeighbourSearch, capabilities
from knnviz.knn.search.product import ProductGenerator
from knnviz.knn.search.scan import EmbeddingScanGenerator
from knnviz.knn.search.selection import find_lowest_scores
from knnviz.knn.search.strategy import GeneratorSelector

DISTRIBUTIONS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "tenths": lambda rng, shape: rng.normal(size=shape).round(1),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape) * 1.0,
    "binary": lambda rng, shape: rng.integers(0, 2, shape) * 1.0,
    "pixels": lambda rng, shape: rng.integers(0, 256, shape) * 1.0,
    "skewed": lambda rng, shape: np.exp(4 * rng.normal(size=shape)),
    "near 1e8": lambda rng, shape: rng.integers(0, 40, shape) + 1e8,
    "tight clusters": lambda rng, shape: (
        rng.integers(0, 2, (shape[0], 1)) * 1e3 + rng.normal(size=shape) * 1e-4
    ),
    "near ties": lambda rng, shape: rng.integers(0, 4, shape) + rng.normal(size=shape) * 1e-7,
    "duplicates": lambda rng, shape: rng.normal(size=(150, shape[1]))[
        rng.integers(0, 150, shape[0])
    ],
    "tiny": lambda rng, shape: rng.normal(size=shape) * 1e-120,
    "squares underflow": lambda rng, shape: rng.normal(size=shape) * 1e-161,
    "subnormal": lambda rng, shape: rng.normal(size=shape) * 1e-310,
    "huge": lambda rng, shape: rng.uniform(-1, 1, shape) * 1e150,
}
TABLE_STRATEGIES = {
    "seed": st.integers(0, 10**6),
    "distribution": st.sampled_from(list(DISTRIBUTIONS)),
    "is_scaled": st.booleans(),
}


@pytest.fixture(params=["all", "NumPy only"])
def runtime_capabilities(request, monkeypatch):
    if request.param == "NumPy only":
        monkeypatch.setattr(capabilities, "HAS_SCIPY", False)
        monkeypatch.setattr(capabilities, "HAS_THREADS", False)


def generate_points_and_queries(distribution, seed, row_count, query_count, feature_count):
    """`seed` is an integer or a generator."""
    shape = (row_count + query_count, feature_count)
    return np.split(DISTRIBUTIONS[distribution](np.random.default_rng(seed), shape), [row_count])


def create_metric_and_selector(points, is_scaled, power=2):
    features = [Feature("")] * points.shape[1]
    scale = fit_scale("standard" if is_scaled else "none", points, features)
    metric_classes = {1: Manhattan, 2: Euclidean, np.inf: Chebyshev, "cosine": Cosine}
    metric_class = metric_classes.get(power, Minkowski)
    metric = metric_class(features, scale, 2 if metric_class is Cosine else power)
    return metric, GeneratorSelector(metric.prepare_points(points), metric)


def assert_bounds_hold(candidates, metric, points, queries):
    distances = np.array([metric.compute_distances(points, query) for query in queries])
    candidate_distances = np.take_along_axis(distances, candidates.rows, 1)
    assert (np.diff(np.sort(candidates.rows), axis=1) > 0).all()
    np.put_along_axis(distances, candidates.rows, np.inf, 1)
    assert (distances.min(axis=1) >= candidates.unlisted_bound * (1 - 1e-14)).all()
    if candidates.distances is not None:
        np.testing.assert_allclose(candidates.distances, candidate_distances, rtol=1e-14)
    if candidates.bounds is not None:
        assert (candidates.bounds.lower <= candidate_distances).all()
        assert (candidate_distances <= candidates.bounds.upper).all()


@settings(max_examples=40)
@given(**TABLE_STRATEGIES, feature_count=st.integers(1, 4), width=st.integers(16, 79))
def test_patch_bounds_hold(seed, distribution, is_scaled, feature_count, width):
    points, queries = generate_points_and_queries(distribution, seed, 800, 500, feature_count)
    metric, selector = create_metric_and_selector(points, is_scaled)
    candidates = selector.patches.find_candidates(queries, width)
    assert_bounds_hold(candidates, metric, points, queries)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("feature_count", [2, 4])
def test_patch_bounds_hold_across_several_clusters(distribution, feature_count):
    points, queries = generate_points_and_queries(distribution, 0, 1500, 3200, feature_count)
    metric, selector = create_metric_and_selector(points, False)
    assert_bounds_hold(selector.patches.find_candidates(queries, 20), metric, points, queries)


@settings(max_examples=60)
@given(
    **TABLE_STRATEGIES,
    feature_count=st.sampled_from([3, 30, 800]),
    width=st.sampled_from([3, 20, 300]),
)
def test_product_bounds_hold(seed, distribution, is_scaled, feature_count, width):
    points, queries = generate_points_and_queries(distribution, seed, 1100, 12, feature_count)
    metric, selector = create_metric_and_selector(points, is_scaled)
    assert_bounds_hold(selector.product.find_candidates(queries, width), metric, points, queries)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("power", [1, 1.5, 2.01, 3, 9, np.inf])
def test_scan_and_tree_bounds_hold_for_non_euclidean_powers(distribution, power):
    points, queries = generate_points_and_queries(distribution, 0, 2100, 10, 30)
    metric, selector = create_metric_and_selector(points, False, power)
    for generator in EmbeddingScanGenerator(selector.embedding), selector.tree:
        assert_bounds_hold(generator.find_candidates(queries, 20), metric, points, queries)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(("power", "width"), [(1, 1), (2, 20), (3, 300), (9, 5), (np.inf, 50)])
def test_partition_bounds_hold(distribution, power, width):
    for feature_count, is_scaled in (1, False), (2, False), (3, True):
        points, queries = generate_points_and_queries(distribution, 0, 701, 150, feature_count)
        metric, selector = create_metric_and_selector(points, is_scaled, power)
        candidates = selector.partition.find_candidates(queries, width)
        assert_bounds_hold(candidates, metric, points, queries)


@settings(max_examples=60)
@given(**TABLE_STRATEGIES, feature_count=st.sampled_from([2, 30]))
def test_cosine_bounds_hold(seed, distribution, is_scaled, feature_count):
    points, queries = generate_points_and_queries(distribution, seed, 600, 400, feature_count)
    metric, selector = create_metric_and_selector(points, is_scaled, "cosine")
    points, queries = metric.prepare_points(points), metric.prepare_points(queries)
    planar_generators = [selector.patches, selector.partition] if feature_count == 2 else []
    for generator in [selector.product, selector.tree, *planar_generators]:
        assert_bounds_hold(generator.find_candidates(queries, 20), metric, points, queries)


@given(
    seed=st.integers(0, 10**6),
    row_count=st.integers(401, 9000),
    width=st.integers(1, 400),
    distinct_count=st.sampled_from([1, 3, 50, 10**6]),
)
def test_lowest_scores_are_selected_despite_ties(seed, row_count, width, distinct_count):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, distinct_count, (5, row_count)).astype(np.float32) - 2
    rows, lowest_scores = find_lowest_scores(scores.__getitem__, scores.shape, row_count, width)
    assert (lowest_scores == np.sort(scores)[:, :width]).all()
    assert (np.take_along_axis(scores, rows, 1) == lowest_scores).all()
    assert (np.diff(np.sort(rows), axis=1) > 0).all()


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(
    ("feature_count", "hyperparameters", "runtime_capabilities"),
    [
        (2, {"weights": "distance"}, "all"),
        (3, {"distance_ties": "first"}, "all"),
        (3, {"task": "regression", "distance_ties": "all"}, "all"),
        (20, {"metric": "cosine"}, "all"),
        (12, {"metric": "hamming"}, "all"),
        (12, {"metric": "jaccard"}, "all"),
        (20, {}, "all"),
        (2, {"weights": "distance"}, "NumPy only"),
        (3, {"distance_ties": "first", "metric": "manhattan"}, "NumPy only"),
    ],
    indirect=["runtime_capabilities"],
)
@pytest.mark.usefixtures("runtime_capabilities")
def test_search_matches_brute_force(distribution, feature_count, hyperparameters, monkeypatch):
    rng = np.random.default_rng(feature_count)
    points, new_points = generate_points_and_queries(distribution, rng, 820, 820, feature_count)
    fitted = knnviz.fit(points, rng.integers(0, 4, 820), **hyperparameters).fitted
    jobs = [(points, np.arange(820)), (new_points, None), (new_points, np.full(820, 5))]
    results = [
        fitted.predict_by_k(queries, range(1, 26), excluded_rows) for queries, excluded_rows in jobs
    ]
    monkeypatch.setattr("knnviz.knn.model.MAX_BRUTE_FORCE_SIZE", 10**9)
    for actual, (queries, excluded_rows) in zip(results, jobs, strict=True):
        sampled_exclusions = None if excluded_rows is None else excluded_rows[::9]
        expected = fitted.predict_by_k(queries[::9], range(1, 26), sampled_exclusions)
        np.testing.assert_allclose(actual[:, ::9], expected, atol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
@pytest.mark.parametrize("numeric_count", [0, 2])
@pytest.mark.parametrize("category_count", [4, 50, 300])
@pytest.mark.usefixtures("runtime_capabilities")
def test_search_handles_unseen_and_high_cardinality_categories(
    category_count, numeric_count, metric
):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, category_count, (900, 3))
    categories = np.char.add("c", codes.astype(str)).astype(object)
    points, queries = np.split(np.hstack([categories, rng.random((900, numeric_count))]), [800])
    queries[::3, 0] = "unseen"
    model = knnviz.fit(points, rng.integers(0, 3, 800), metric, 3, scaling="minmax")
    expected = [model.explain(query, 7).prediction for query in queries]
    assert model.predict(queries, 7).tolist() == expected


@pytest.mark.usefixtures("runtime_capabilities")
@pytest.mark.parametrize("distance_ties", ["first", "share"])
def test_large_duplicate_groups_match_brute_force(distance_ties):
    """The groups span chunks of votes, and the products of their indices can exceed 32 bits."""
    points, queries = generate_points_and_queries("ratings", 0, 120_000, 3000, 2)
    queries += np.random.default_rng(0).integers(0, 40, queries.shape) / 40
    labels = np.random.default_rng(1).integers(0, 3, len(points))
    model = knnviz.fit(points, labels, distance_ties=distance_ties)
    expected = [model.explain(query, 9).prediction for query in queries[::100]]
    assert list(model.predict(queries, 9)[::100]) == expected


def test_search_supports_custom_metric():
    class Canberra(Metric):
        def compute_distances(self, points, query):
            return (np.abs(points - query) / (points + query)).sum(axis=-1)

        format_steps = None

    points, queries = np.split(np.random.default_rng(0).random((700, 3)), [600])
    features = [Feature("")] * 3
    metric = Canberra(features, fit_scale("none", points, features), 2)
    options = {"needs_distances": True, "needs_table_order": True, "batch_size": 50}
    search = NeighbourSearch(points, metric)
    rows = search.map_rankings(lambda ranking: ranking.rows, queries, 5, None, **options)
    assert (rows == find_nearest(points, metric, queries, 5, None).rows).all()


def test_tree_is_selected_only_for_correlated_columns():
    rng = np.random.default_rng(0)
    correlated = rng.normal(size=(30_000, 3)) @ rng.normal(size=(3, 12))
    independent = rng.normal(size=(30_000, 12))
    assert create_metric_and_selector(correlated, False)[1].should_use_tree(5)
    assert not create_metric_and_selector(independent, False)[1].should_use_tree(5)


def test_few_queries_are_retried_on_table_with_many_ties(monkeypatch):
    rng = np.random.default_rng(0)
    points, queries = generate_points_and_queries("binary", rng, 2000, 2000, 30)
    batch_sizes, find_candidates = [], ProductGenerator.find_candidates

    def record_batch_size(generator, batch_queries, width):
        batch_sizes.append(len(batch_queries))
        return find_candidates(generator, batch_queries, width)

    monkeypatch.setattr(ProductGenerator, "find_candidates", record_batch_size)
    knnviz.fit(points, rng.integers(0, 3, 2000)).predict(queries, 5)
    assert 2000 < sum(batch_sizes) < 2600
