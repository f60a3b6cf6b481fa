"""Synthetic pen strokes of the digits 0 to 9, on a 100 × 100 drawing pad."""

import numpy as np

type Stroke = list[list[float]]


def _sample_arc(
    x: float, y: float, radius_x: float, radius_y: float, start_degrees: float, end_degrees: float
) -> Stroke:
    """Return 16 points on an ellipse centred on (`x`, `y`). The y axis points down."""
    angles = np.radians(np.linspace(start_degrees, end_degrees, 16))
    return np.column_stack([x + radius_x * np.cos(angles), y - radius_y * np.sin(angles)]).tolist()


DIGIT_STROKES: dict[str, list[Stroke]] = {
    "0": [_sample_arc(50, 50, 24, 38, 90, 450)],
    "1": [[[52, 12], [50, 88]]],
    "2": [[*_sample_arc(48, 32, 20, 20, 160, -35), [26, 86], [76, 86]]],
    "3": [_sample_arc(46, 30, 22, 18, 150, -90) + _sample_arc(46, 68, 26, 20, 90, -150)],
    "4": [[[42, 12], [22, 60], [78, 60]], [[62, 34], [58, 90]]],
    "5": [[[72, 12], [34, 12], [30, 48], *_sample_arc(46, 65, 26, 22, 120, -145)]],
    "6": [_sample_arc(64, 62, 36, 52, 95, 180) + _sample_arc(50, 68, 22, 20, 180, 530)],
    "7": [[[24, 14], [74, 14], [44, 88]], [[38, 52], [78, 52]]],
    "8": [_sample_arc(50, 29, 18, 18, -90, 270), _sample_arc(50, 68, 22, 21, 90, 450)],
    "9": [[*_sample_arc(48, 31, 21, 19, 0, 360), *_sample_arc(46, 66, 23, 22, 0, -140)]],
}
