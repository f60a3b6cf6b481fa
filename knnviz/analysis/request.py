"""The path of a table, with the settings that the user gave for it."""

import json
from dataclasses import replace
from typing import Any, Self, cast

import msgspec

from knnviz.analysis.defaults import choose_roles
from knnviz.knn.hyperparameters import Hyperparameters, TaskName
from knnviz.tables.inference.roles import suggest_task
from knnviz.tables.options import ReadOptions
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

# `knnviz app` passes its request to the Streamlit script in this environment variable.
REQUEST_ENV_VAR = "KNNVIZ_REQUEST"


class Request(msgspec.Struct, frozen=True):
    """A `label`, `features` or `task` of None is inferred from the table."""

    path: str = ""
    options: ReadOptions = msgspec.field(default_factory=ReadOptions)
    label: str | None = None
    features: list[str] | None = None
    fill: bool = False
    merge: bool = True
    hyperparameters: Hyperparameters = Hyperparameters(scaling="auto")
    task: str | None = None  # overrides `hyperparameters.task`
    # Which of `fill`, `merge` and the fields of `hyperparameters` override those of a project.
    explicit_names: tuple[str, ...] = ()

    def get_explicit_values(self) -> dict[str, Any]:
        values = {"fill": self.fill, "merge": self.merge, **vars(self.hyperparameters)}
        return {name: values[name] for name in self.explicit_names}

    def resolve_settings(self, table: Table) -> tuple[Roles, Hyperparameters]:
        roles = choose_roles(table, self.label, self.features, self.merge, self.task)
        task = cast(TaskName, self.task or suggest_task(table[roles.label]))
        return replace(roles, fill=self.fill), replace(self.hyperparameters, task=task)

    def to_json(self) -> str:
        # `msgspec.json` would encode `--p inf` as null, and reject a path that is not valid UTF-8.
        return json.dumps(msgspec.to_builtins(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return msgspec.convert(json.loads(text), cls)
