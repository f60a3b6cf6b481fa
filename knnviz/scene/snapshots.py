"""A scene without its rows: their source, the edits, and the settings. Undo restores one."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from typing import Self

from knnviz.scene.links import decode_link
from knnviz.scene.loading import read_file, restore_scene
from knnviz.scene.samples import open_sample
from knnviz.scene.scene import Origin, Scene, Source, StashedLayouts
from knnviz.scene.settings import Settings
from knnviz.tables.edits import Edit


@dataclass(frozen=True)
class Snapshot:
    source: Source
    edits: tuple[Edit, ...]
    stashed_layouts: StashedLayouts
    settings: Settings
    is_query_generated: bool = False

    @classmethod
    def from_scene(cls, scene: Scene) -> Self:
        return cls(
            scene.origin.source,
            scene.edits,
            scene.stashed_layouts,
            scene.to_settings(),
            scene.is_query_generated,
        )

    def has_same_table(self, other: Snapshot) -> bool:
        return (self.source, self.edits) == (other.source, other.edits)

    def to_scene(self, files: Mapping[str, bytes], open_scene: Scene) -> Scene:
        """`files` maps a SHA-256 to bytes.

        The origin of `open_scene` is reused if it has this source, and so is its table if it also
        has these edits.
        """
        is_same_source = self.source == open_scene.origin.source
        origin = open_scene.origin if is_same_source else self._load_origin(files)
        table = open_scene.table if is_same_source and self.edits == open_scene.edits else None
        return replace(
            restore_scene(origin, self.edits, self.settings, table),
            stashed_layouts=self.stashed_layouts,
            is_query_generated=self.is_query_generated,
            test_file=open_scene.test_file,
        )

    def _load_origin(self, files: Mapping[str, bytes]) -> Origin:
        match self.source.kind:
            case "file":
                return read_file(self.source, files[self.source.key])
            case "sample":
                return open_sample(self.source.key).origin
            case "link":
                return decode_link(self.source.key).origin
