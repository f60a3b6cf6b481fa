"""Text encodings of arrays and images that a browser can decode natively."""

import base64
import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_GREYSCALE, _PNG_RGBA = 0, 6  # colour types


def pack_array(values: NDArray[Any], dtype: type = np.uint8) -> str:
    """Return the bytes of `values` as `dtype`, zlib-compressed and Base64-encoded."""
    return base64.b64encode(zlib.compress(values.astype(dtype).tobytes(), 1)).decode()


def encode_thumbnails(images: FloatArray) -> list[str]:
    """Return a PNG data URL for each of `images`, (images, side, side). 0 is white, 1 is black."""
    return [encode_png(pixels) for pixels in np.rint(255 - 255 * images).astype(np.uint8)]


def encode_png(pixels: NDArray[np.uint8]) -> str:
    """Return a data URL for `pixels`: greyscale (height, width) or RGBA (height, width, 4)."""
    height, width = pixels.shape[:2]
    colour_type = _PNG_GREYSCALE if pixels.ndim == 2 else _PNG_RGBA
    # Each scanline starts with its filter type, which is 0 for no filter.
    scanlines = np.hstack([np.zeros((height, 1), np.uint8), pixels.reshape(height, -1)])
    chunks = [
        _encode_png_chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, colour_type)),
        _encode_png_chunk(b"IDAT", zlib.compress(scanlines.tobytes(), 1)),
        _encode_png_chunk(b"IEND", b""),
    ]
    return f"data:image/png;base64,{base64.b64encode(_PNG_SIGNATURE + b''.join(chunks)).decode()}"


def _encode_png_chunk(chunk_type: bytes, data: bytes) -> bytes:
    body = chunk_type + data
    return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
