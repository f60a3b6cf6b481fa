"""PNG encoding, checked against Pillow's decoder."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from knnviz.figures.encoding import encode_png


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (7, 5, 4)])
def test_png_decodes_to_the_same_pixels(shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    data = base64.b64decode(encode_png(pixels).removeprefix("data:image/png;base64,"))
    Image.open(io.BytesIO(data)).verify()
    assert np.array_equal(Image.open(io.BytesIO(data)), pixels)
