"""The explorer as one HTML file, in which the k slider works without a server."""

import base64
import json
import posixpath
import re
from copy import replace

import numpy as np

from knnviz.explanation.sections import render_sections
from knnviz.export.handouts import build_training_rows_section, is_printable
from knnviz.export.offline_assets import (
    PLOTLY_PATH,
    STYLESHEET_PATH,
    TEMPLATE_PATH,
    OfflineAssets,
    read_offline_assets,
)
from knnviz.figures.encoding import pack_array
from knnviz.figures.view_models import AnswerView, Box, FigureView, Layers, ViewModel
from knnviz.i18n import get_language, load_catalog
from knnviz.scene.question import pose_question
from knnviz.session.encoding import Encoded, encode_json
from knnviz.session.figure_encoder import FigureEncoder
from knnviz.session.question_view import Question, build_question
from knnviz.session.results import Results

_PLACEHOLDER = re.compile(r"/\* filled in \*/")
_RELATIVE_IMPORT = re.compile(r'from "(\.\.?/[^"]+)"')


class OfflinePageData(ViewModel):
    """The JSON that is embedded in the page, for app/offline.js."""

    box: Box
    k: int
    figure: Encoded[FigureView]
    answer: Encoded[AnswerView]
    layers: Encoded[Layers]
    question: Question | None
    table_html: str | None  # None if the table is too large to print
    packed_workings: str  # a compressed JSON array of the working's HTML, from k = 1 up


def build_offline_page(
    results: Results, box: Box | None = None, assets: OfflineAssets | None = None
) -> str:
    """`box` is the data range to show, and `assets` defaults to the installed ones.

    As in a link, a question opens with its answer hidden.
    """
    assets = assets or read_offline_assets()
    data = _build_offline_data(results, box or results.plot.get_padded_bounds(results.query.values))
    language = get_language()
    data_json = _encode_script_json(data)
    catalog_json = _encode_script_json({"language": language, "messages": load_catalog(language)})
    styles, import_map = assets[STYLESHEET_PATH], build_import_map(assets)
    contents = iter([language, styles, data_json, catalog_json, assets[PLOTLY_PATH], import_map])
    return _PLACEHOLDER.sub(lambda _: next(contents), assets[TEMPLATE_PATH])


def _encode_script_json(value: object) -> str:
    """With `<` escaped, no title or class name can close the script element."""
    return encode_json(value).decode().replace("<", "\\u003c")


def _build_offline_data(results: Results, box: Box) -> OfflinePageData:
    encoder, query = FigureEncoder(results), results.query
    question = build_question(pose_question(results.scene))
    workings = [encoder.render_working_html(k) for k in range(1, query.predictions.max_k + 1)]
    table_html = None
    if is_printable(results):
        table_html = str(render_sections([build_training_rows_section(results)]))
    return OfflinePageData(
        box=box,
        k=results.k,
        figure=encoder.encode_figure(),
        answer=encoder.encode_answer(),
        layers=encoder.encode_layers(box),
        question=question and replace(question, is_hidden=bool(results.scene.question)),
        table_html=table_html,
        packed_workings=pack_array(np.frombuffer(json.dumps(workings).encode(), np.uint8)),
    )


def build_import_map(assets: OfflineAssets) -> str:
    """Return an import map from `knnviz/<path under web/>` to each module, as a data URL."""
    imports = {}
    for module_path in sorted(assets.keys() - {PLOTLY_PATH, STYLESHEET_PATH, TEMPLATE_PATH}):
        source = _rewrite_imports(assets[module_path], module_path)
        encoded_source = base64.b64encode(source.encode()).decode()
        imports[f"knnviz/{module_path}"] = f"data:text/javascript;base64,{encoded_source}"
    return json.dumps({"imports": imports})


def _rewrite_imports(source: str, module_path: str) -> str:
    """Return `source` with bare import specifiers: a data URL cannot resolve relative ones."""
    directory = posixpath.join("knnviz", posixpath.dirname(module_path))
    return _RELATIVE_IMPORT.sub(
        lambda match: f'from "{posixpath.normpath(posixpath.join(directory, match[1]))}"',
        source,
    )
