"""The time and size of a model's notebook outputs."""

import time
from collections.abc import Iterator

import knnviz
from benchmarks.datasets import DataSpec
from benchmarks.report import Result, format_duration, format_megabytes

_RENDERERS = {
    "explain": lambda model, query: model.explain(query, 5)._repr_html_(),
    "plot": lambda model, query: model.plot(query, 5).to_json(),
    "show": lambda model, query: model.show(query)._repr_html_(),
}


def benchmark_notebook_outputs(seed: int) -> Iterator[Result]:
    """Each output uses a new model, so that no cache is warm. Fitting is not timed."""
    knnviz.fit([0, 1], ["a", "b"]).plot([0], 1)  # keeps the import of Plotly out of the timings
    for row_count, feature_count in [(300, 2), (100_000, 4), (1_000_000, 2), (10_000, 784)]:
        points, labels = DataSpec("continuous", row_count, feature_count, 3).generate_arrays(seed)
        for method_name, render_output in _RENDERERS.items():
            model = knnviz.fit(points, labels)
            start_time = time.perf_counter()
            output = render_output(model, points[:9].mean(axis=0))
            seconds = time.perf_counter() - start_time
            yield Result(
                f"`{method_name}`, {row_count:,} × {feature_count}",
                f"{format_duration(seconds)}, {format_megabytes(len(output))}",
            )
