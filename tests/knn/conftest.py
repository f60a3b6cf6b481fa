import pytest

from knnviz.knn import model
from knnviz.knn.search import capabilities, duplicates, search
from knnviz.knn.search.scan import EmbeddingScanGenerator
from knnviz.knn.search.strategy import GeneratorSelector

# These also run without threads.
NUMPY_STRATEGIES = ["partition", "scan without SciPy", "deduplicated without SciPy"]
STRATEGIES = ["brute force", "unindexed", "product", *NUMPY_STRATEGIES]
if capabilities.HAS_SCIPY:
    STRATEGIES += ["tree", "scan", "deduplicated"]


@pytest.fixture(params=STRATEGIES, scope="module")
def search_strategy(request):
    """Force each search strategy in turn, on tables that would be too small to select it."""
    strategy = request.param.removesuffix(" without SciPy")
    select_default = GeneratorSelector.select_generator

    def select_generator(selector, *arguments):
        if selector._embedding is None or strategy == "deduplicated":
            return select_default(selector, *arguments)
        if strategy == "product" and selector.embedding.power == 2:
            return selector.product
        if strategy == "partition" and not selector.embedding.omitted_columns:
            return selector.partition
        return selector.tree if strategy == "tree" else EmbeddingScanGenerator(selector.embedding)

    with pytest.MonkeyPatch.context() as patch:
        if request.param in NUMPY_STRATEGIES:
            patch.setattr(capabilities, "HAS_SCIPY", False)
            patch.setattr(capabilities, "HAS_THREADS", False)
        patch.setattr(model, "MAX_BRUTE_FORCE_SIZE", 10**9 if strategy == "brute force" else 0)
        patch.setattr(search, "_MAX_UNINDEXED_QUERIES", 10**9 if strategy == "unindexed" else 0)
        patch.setattr(
            duplicates, "_MIN_MEAN_GROUP_SIZE", 0 if strategy == "deduplicated" else 10**9
        )
        patch.setattr(GeneratorSelector, "select_generator", select_generator)
        yield
