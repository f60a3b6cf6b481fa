"""The name and the contents of each kind of download."""

from collections.abc import Iterator
from pathlib import PurePath

from knnviz.explanation.tested_rows import build_prediction_columns
from knnviz.export.handouts import render_answer_key, render_worksheet
from knnviz.export.offline import build_offline_page
from knnviz.export.offline_assets import OfflineAssets
from knnviz.export.report import render_report
from knnviz.export.script import generate_sklearn_script
from knnviz.messages import translate, use_plain_text
from knnviz.scene.project import PROJECT_SUFFIX, iter_project
from knnviz.session import reports
from knnviz.session.protocol import DownloadKind
from knnviz.session.session import Session
from knnviz.tables.dataset_notes import describe_dataset
from knnviz.tables.io.writer import iter_csv


def iter_download(
    session: Session, kind: DownloadKind, plot_svg: str = "", assets: OfflineAssets | None = None
) -> tuple[str, Iterator[bytes]]:
    """Return a file name and its chunks. The browser renders `plot_svg` for a handout.

    `assets` is for the offline page, on a host that has none installed.
    The iterator does not read `session`, so later actions do not affect it.
    """
    scene = session.scene
    stem = PurePath(scene.origin.source.title).stem
    # These two need no results.
    if kind == "table":
        return f"{stem}.csv", iter_csv(scene.table.columns, scene.table.dialect)
    if kind == "project":
        return f"{stem}{PROJECT_SUFFIX}", iter_project(scene)
    results = session.get_results()
    if kind in ("predictions", "tested", "report"):
        results = results.whole_table
    match kind:
        case "predictions":
            stem = PurePath(session.second_files["predict"].title).stem
            batch = reports.get_batch_result(session, results)
            return f"{stem}_classified.csv", iter_csv(batch.columns, batch.input_table.dialect)
        case "tested":
            evaluation = reports.get_evaluation(session, results)
            with use_plain_text():
                columns = build_prediction_columns(evaluation, evaluation.clamp_k(results.k))
            return "tested_rows.csv", iter_csv(columns, evaluation.table.dialect)
        case "report":
            evaluation = reports.get_evaluation(session, results)
            name = f"{stem}_evaluation.html"
            title = scene.origin.source.title
            text = render_report(
                translate(title) if scene.origin.sample_key else title,
                reports.get_k_selection(results),
                evaluation,
                evaluation.clamp_k(results.k),
                scene.seed,
                [*describe_dataset(results.dataset), *reports.get_test_file_notes(results)],
                session.threshold,
            )
        case "script":
            options = results.scene.origin.source.options
            name = "knnviz_model.py"
            with use_plain_text():
                text = generate_sklearn_script(results.query, results.k, options, scene.shows_split)
        case "worksheet":
            name, text = "worksheet.html", render_worksheet(results, plot_svg)
        case "key":
            name, text = "answer_key.html", render_answer_key(results, plot_svg)
        case "page":
            box = session.view_state.get_box(results.viewport_key)
            name, text = "knnviz.html", build_offline_page(results, box, assets)
    return name, iter([text.encode()])
