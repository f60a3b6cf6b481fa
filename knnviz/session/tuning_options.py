"""The user's options for the search for the best model: its score and its allowed columns.

The allowed columns are the scene's features, except for those with an override. An override is
set by the panel, or by adopting a model, so that a later search can still use the columns that the
model omits. Adding or removing a feature in any other way deletes that column's override.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from msgspec import UNSET, UnsetType

from knnviz.analysis.scoring import ScoringName
from knnviz.scene.scene import Scene
from knnviz.tables.inference.roles import suggest_roles

type _Scope = tuple[str, int | None]  # `Origin.id`, and the column id of the label


@dataclass(frozen=True)
class TuningOptions:
    """Stored work contains these fields, so their names must not change."""

    scoring: ScoringName = "accuracy"
    scope: _Scope | None = None  # the table and label to which `overrides` applies
    overrides: tuple[tuple[int, bool], ...] = ()  # a column id, and whether it is allowed

    def get_scoring(self, scene: Scene) -> ScoringName | None:
        """Return None in regression, whose score is always the root mean squared error."""
        return None if scene.hyperparameters.is_regression else self.scoring

    def list_allowed_columns(self, scene: Scene) -> tuple[str, ...]:
        overrides, features = self._get_overrides(scene), set(scene.roles.features)
        return tuple(
            name
            for name, column_id in _get_column_ids(scene).items()
            if overrides.get(column_id, name in features)
        )

    def with_updates(
        self,
        scene: Scene,
        columns: Collection[str] | UnsetType,
        scoring: ScoringName | UnsetType = UNSET,
    ) -> Self:
        """`columns` replaces the allowed columns. An argument that is `UNSET` changes nothing."""
        options = self if scoring is UNSET else replace(self, scoring=scoring)
        if columns is UNSET:
            return options
        names = set(columns) - {scene.roles.label}
        changed_names = names ^ set(self.list_allowed_columns(scene))
        return options._with_overrides(scene, {name: name in names for name in changed_names})

    def with_adopted_model(self, old_scene: Scene) -> Self:
        """Keep the allowed columns of `old_scene`, whose features a model has replaced."""
        names = self.list_allowed_columns(old_scene)
        return self._with_overrides(old_scene, dict.fromkeys(names, True))

    def with_feature_changes(self, old_scene: Scene, scene: Scene) -> Self:
        """Delete the override of each column that is a feature of exactly one of the scenes."""
        if old_scene.roles == scene.roles or not self._get_overrides(scene):
            return self
        changed_ids = _get_feature_ids(old_scene) ^ _get_feature_ids(scene)
        overrides = tuple(item for item in self.overrides if item[0] not in changed_ids)
        return replace(self, overrides=overrides)

    def _get_overrides(self, scene: Scene) -> dict[int, bool]:
        return dict(self.overrides) if self.scope == _get_scope(scene) else {}

    def _with_overrides(self, scene: Scene, updates: Mapping[str, bool]) -> Self:
        column_ids = _get_column_ids(scene)
        overrides = self._get_overrides(scene)
        overrides |= {column_ids[name]: updates[name] for name in updates if name in column_ids}
        return replace(self, scope=_get_scope(scene), overrides=tuple(sorted(overrides.items())))


def list_searchable_columns(scene: Scene, allowed_names: Collection[str]) -> list[str]:
    """Return the columns that the panel offers: usable ones, features and `allowed_names`."""
    usable_names = suggest_roles(scene.table, scene.roles.label).features
    names = {*usable_names, *scene.roles.features, *allowed_names}
    return [name for name in scene.table.names if name in names]


def _get_column_ids(scene: Scene) -> dict[str, int]:
    return dict(zip(scene.table.names, scene.table.column_ids, strict=True))


def _get_feature_ids(scene: Scene) -> set[int]:
    return set(map(_get_column_ids(scene).__getitem__, scene.roles.features))


def _get_scope(scene: Scene) -> _Scope:
    return scene.origin.id, _get_column_ids(scene).get(scene.roles.label)
