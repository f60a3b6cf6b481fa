"""Tables whose rows are images, and queries that are drawn."""

import numpy as np
import pandas as pd
import pytest

from knnviz.paths import DATA_DIRECTORY
from knnviz.scene.actions import DrawQuery
from knnviz.scene.loading import open_table, read_file
from knnviz.scene.samples import open_sample
from knnviz.scene.scene import Source
from knnviz.session.session import Session
from support.digit_strokes import DIGIT_STROKES


def load_frame(frame):
    return open_table(read_file(Source("file", "", "t.csv"), frame.to_csv(index=False).encode()))


def load_enlarged_inverted_digits():
    digits = pd.read_csv(DATA_DIRECTORY / "digits.csv")[:900]
    images = np.kron(digits.to_numpy()[:, :64].reshape(-1, 8, 8), np.ones((1, 3, 3), int))
    frame = pd.DataFrame(255 - 15 * images.reshape(900, -1)).add_prefix("p")
    return load_frame(pd.concat([digits["digit"].rename("label"), frame], axis=1))


@pytest.mark.parametrize(
    ("load_scene", "min_correct_count"),
    [(lambda: open_sample("digits"), 10), (load_enlarged_inverted_digits, 9)],
)
def test_drawn_digit_is_recognized_at_any_scale_and_offset(load_scene, min_correct_count):
    session = Session(load_scene())
    assert (session.scene.shows_images, session.scene.view) == (True, "map")
    for scale, offset in [(1, 0), (0.4, 55)]:
        predictions = ""
        for strokes in DIGIT_STROKES.values():
            transformed = [(np.array(stroke) * scale + offset).tolist() for stroke in strokes]
            session.dispatch_action(DrawQuery(transformed))
            predictions += session.get_results().query.predictions.explain(3).prediction
        correct_count = sum(map(str.__eq__, predictions, DIGIT_STROKES, strict=True))
        assert correct_count >= min_correct_count, predictions


def test_square_number_of_non_pixel_columns_is_not_shown_as_images():
    noise = np.random.default_rng(0).normal(size=(200, 64))
    for values in (noise, noise.cumsum(axis=1)):
        frame = pd.DataFrame(values.round(2)).add_prefix("t").assign(label=["a", "b"] * 100)
        assert not load_frame(frame).shows_images
