"""Opening samples and lessons as scenes."""

from copy import replace
from functools import lru_cache

from knnviz.i18n import SOURCE_LANGUAGE, get_language, mark_translatable
from knnviz.paths import DATA_DIRECTORY
from knnviz.scene.catalogue import LESSONS, SAMPLES, Preset
from knnviz.scene.generators import GeneratorConfig
from knnviz.scene.loading import open_table
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.sample_names import NAMES_BY_VARIANT_KEY, get_base_key, get_variant_key
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.scene.transforms import (
    with_features,
    with_hyperparameters,
    with_query,
    with_query_row,
    with_scaling,
)
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.io.reader import read, read_file_bytes
from knnviz.tables.roles import Roles
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.table import Table

SAMPLE_TITLES = {key: sample.title for key, sample in SAMPLES.items()} | {
    "blobs": mark_translatable("Blobs (generated)"),
    "moons": mark_translatable("Moons (generated)"),
    "rings": mark_translatable("Rings (generated)"),
}
_BLANK_ROW_COUNT = 8


def open_localized_sample(key: str) -> Scene:
    """Open the variant of a sample that has its names in the current language, if there is one."""
    return open_sample(get_variant_key(key, get_language()))


@lru_cache(maxsize=24)
def open_sample(key: str) -> Scene:
    """Scenes are immutable, so all sessions can share the cached one."""
    if config := GeneratorConfig.from_key(key):
        source = Source("sample", config.key, SAMPLE_TITLES[config.shape])
        return replace(open_table(Origin(source, config.generate_table())), k=5)
    base_key = get_base_key(key)
    sample = SAMPLES[base_key]
    source = Source("sample", key, sample.title)
    if key == "blank":
        return apply_preset(_create_blank_scene(source), sample)
    table, _ = read(read_file_bytes(DATA_DIRECTORY / f"{base_key}.csv"))
    if names := NAMES_BY_VARIANT_KEY.get(key):
        scene = open_table(Origin(source, names.rename_table(table)))
        # A class has the same colour in every language, however its name sorts.
        palette = tuple(names.classes[name] for name in open_sample(base_key).palette)
        return apply_preset(replace(scene, palette=palette), names.rename_preset(sample))
    return apply_preset(open_table(Origin(source, table)), sample)


def _create_blank_scene(source: Source) -> Scene:
    cells = Cells.from_texts([""] * _BLANK_ROW_COUNT)
    columns = [
        Column("name", cells, ColumnSchema("text")),
        Column("x", cells, ColumnSchema("number")),
        Column("y", cells, ColumnSchema("number")),
        Column("class", cells, ColumnSchema("category")),
    ]
    table = Table.from_columns(columns)
    roles = Roles("class", ("x", "y"), "name")
    return normalize_scene(Scene(Origin(source, table), table, roles=roles, axes=("x", "y")))


@lru_cache(maxsize=3 * len(LESSONS))
def open_lesson(key: str, language: str = SOURCE_LANGUAGE) -> Scene:
    """`language` selects the sample's names. The question is stored in English."""
    lesson = LESSONS[key]
    sample_key = get_variant_key(lesson.sample_key, language)
    names = NAMES_BY_VARIANT_KEY.get(sample_key)
    scene = apply_preset(open_sample(sample_key), names.rename_preset(lesson) if names else lesson)
    return replace(scene, question=lesson.question, is_answer_hidden=True, lesson_key=key)


def apply_preset(scene: Scene, preset: Preset) -> Scene:
    if preset.query is not None:
        scene = with_query(scene, preset.query)
    if preset.query_row_number is not None:
        scene = with_query_row(scene, preset.query_row_number)
    if preset.features is not None:
        scene = with_features(scene, preset.features)
    if preset.scaling is not None:
        scene = with_scaling(scene, preset.scaling)
    if preset.weights is not None:
        scene = with_hyperparameters(scene, weights=preset.weights)
    if preset.class_weight is not None:
        scene = with_hyperparameters(scene, class_weight=preset.class_weight)
    if preset.k is not None:
        scene = replace(scene, k=preset.k)
    if preset.shows_misclassified is not None:
        scene = replace(scene, shows_misclassified=preset.shows_misclassified)
    return scene
