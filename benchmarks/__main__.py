"""Print the Markdown table of docs/performance.md, one row as each case finishes."""

import argparse
from collections.abc import Callable, Iterator

from benchmarks import (
    classroom,
    commands,
    hosting,
    interaction,
    isolation,
    notebook,
    python_api,
    site,
    tuning,
)
from benchmarks.report import TABLE_HEADER, Result, format_row

# Each function takes the seed of the synthetic data.
SECTIONS: dict[str, Callable[[int], Iterator[Result]]] = {
    "steps": interaction.benchmark_redraw,
    "pictures": interaction.benchmark_plot_views,
    "drag": interaction.benchmark_query_drag,
    "site": site.benchmark_site,
    "upload": hosting.benchmark_upload,
    "visitors": hosting.benchmark_concurrent_uploads,
    "newcomer": isolation.benchmark_newcomer,
    "classroom": classroom.benchmark_classroom,
    "downloads": hosting.benchmark_download_size,
    "streaming": isolation.benchmark_download_memory,
    "memory": hosting.benchmark_memory_release,
    "grid_search": python_api.benchmark_grid_search,
    "curve": python_api.benchmark_accuracy_curve,
    "predict": python_api.benchmark_predict,
    "rules": python_api.benchmark_hyperparameters,
    "regression": python_api.benchmark_regression,
    "estimators": python_api.benchmark_estimators,
    "mixed": python_api.benchmark_mixed_features,
    "regions": python_api.benchmark_decision_regions,
    "reading": python_api.benchmark_csv_reading,
    "best_model": tuning.benchmark_tuning,
    "startup": commands.benchmark_startup,
    "commands": commands.benchmark_commands,
    "notebook": notebook.benchmark_notebook_outputs,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        choices=SECTIONS,
        metavar="SECTION",
        help="any of %(choices)s; default: all",
    )
    parser.add_argument("--seed", type=int, default=2027, help="seed of the synthetic data")
    arguments = parser.parse_args()
    print(TABLE_HEADER, flush=True)
    for name, run_section in SECTIONS.items():
        if not arguments.sections or name in arguments.sections:
            for result in run_section(arguments.seed):
                print(format_row(name, result), flush=True)


if __name__ == "__main__":
    main()
