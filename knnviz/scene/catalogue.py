"""The samples and lessons that data/scenes.toml declares."""

from typing import Any

import msgspec
from msgspec import Struct, field

from knnviz.knn.hyperparameters import ClassWeightName, ScalingName, WeightsName
from knnviz.paths import DATA_DIRECTORY


class Preset(Struct, frozen=True, kw_only=True):
    """Settings to apply to a scene. None leaves a setting unchanged."""

    query: dict[str, str] | None = None
    query_row_number: int | None = field(default=None, name="query_row")
    features: list[str] | None = None
    scaling: ScalingName | None = None
    weights: WeightsName | None = None
    class_weight: ClassWeightName | None = None
    k: int | None = None
    shows_misclassified: bool | None = field(default=None, name="mistakes")


class Sample(Preset, frozen=True, forbid_unknown_fields=True):
    title: str


class Lesson(Preset, frozen=True, forbid_unknown_fields=True):
    """A question about a sample, with an explanation and an exercise to follow the answer."""

    title: str
    question: str
    answer: str
    exercise: str = field(name="try")
    sample_key: str = field(name="sample")
    claims: tuple[dict[str, Any], ...] = ()  # what the text asserts, which the tests verify
    zoom: bool = False  # whether the plot opens zoomed to the neighbours


class _Catalogue(Struct):
    samples: dict[str, Sample]
    lessons: dict[str, Lesson]


_CATALOGUE = msgspec.toml.decode((DATA_DIRECTORY / "scenes.toml").read_bytes(), type=_Catalogue)
SAMPLES = _CATALOGUE.samples
LESSONS = _CATALOGUE.lessons
