"""The variants of a sample that have translated names, with keys such as `movies@ko`."""

from copy import replace

import msgspec
from msgspec import Struct

from knnviz.i18n import SOURCE_LANGUAGE
from knnviz.paths import DATA_DIRECTORY
from knnviz.scene.catalogue import Preset
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.table import Table


class SampleNames(Struct, frozen=True, forbid_unknown_fields=True):
    """Translations by English name."""

    columns: dict[str, str]
    classes: dict[str, str]

    def rename_table(self, table: Table) -> Table:
        return replace(table, columns=tuple(map(self._rename_column, table.columns)))

    def rename_preset(self, preset: Preset) -> Preset:
        query, features = preset.query, preset.features
        return replace(
            preset,
            query=query and {self.columns[name]: text for name, text in query.items()},
            features=features and [self.columns[name] for name in features],
        )

    def _rename_column(self, column: Column) -> Column:
        cells = Cells.from_texts(self.classes.get(text, text) for text in column.cells.to_list())
        return Column(self.columns[column.name], cells, column.schema)


class _Variants(Struct, forbid_unknown_fields=True):
    samples: list[str]
    languages: dict[str, SampleNames]


_VARIANTS = msgspec.toml.decode((DATA_DIRECTORY / "sample_names.toml").read_bytes(), type=_Variants)
NAMES_BY_VARIANT_KEY = {
    f"{key}@{language}": names
    for key in _VARIANTS.samples
    for language, names in _VARIANTS.languages.items()
}


def get_variant_key(key: str, language: str) -> str:
    """Return `key` itself if its sample has no variant in `language`."""
    variant_key = f"{key}@{language}"
    return variant_key if variant_key in NAMES_BY_VARIANT_KEY else key


def get_base_key(key: str) -> str:
    return key.partition("@")[0] if key in NAMES_BY_VARIANT_KEY else key


def find_names_language(table: Table) -> str:
    """Return the language of the names in `table`, which is a sample or a part of one.

    A project file, or a link to an edited sample, opens without the key of its sample.
    """
    for language, names in _VARIANTS.languages.items():
        if any(name in table.schema for name in names.columns.values()):
            return language
    return SOURCE_LANGUAGE


def get_class_names(language: str) -> dict[str, str]:
    """Return the name in `language` of each class that has translations, by English name."""
    english_names = {name: name for names in _VARIANTS.languages.values() for name in names.classes}
    names = _VARIANTS.languages.get(language)
    return names.classes if names else english_names
