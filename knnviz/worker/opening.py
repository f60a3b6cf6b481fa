"""opening.json: the first scene, which the page shows while Python is loading."""

from knnviz.figures.view_models import Box
from knnviz.session.encoding import encode_json
from knnviz.session.figure_encoder import FigureEncoder
from knnviz.session.layers import DETAIL_LAYERS, FULL_REGIONS_LAYER
from knnviz.session.protocol import Opening
from knnviz.session.updates import build_update
from knnviz.worker.startup import build_site_welcome, create_session

# The browser chooses the visible range, so the regions extend beyond the padded bounds by this
# fraction on each side.
_MARGIN_FRACTION = 0.1


def build_opening_json() -> bytes:
    session = create_session()
    update, results = build_update(session), session.get_results()
    encoder = FigureEncoder(results)
    box = _extend_box(results.plot.get_padded_bounds(results.query.values))
    for layer in (FULL_REGIONS_LAYER, *DETAIL_LAYERS):
        setattr(update, layer.field_name, layer.encode_view(encoder, box, lambda _: None))
    return encode_json(Opening(build_site_welcome(), update))


def _extend_box(box: Box) -> Box:
    left, right, bottom, top = box
    margin_x, margin_y = _MARGIN_FRACTION * (right - left), _MARGIN_FRACTION * (top - bottom)
    return left - margin_x, right + margin_x, bottom - margin_y, top + margin_y
