"""The suggested role of each column: the label, a feature, the rows' names, or none."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from knnviz.messages import Message
from knnviz.tables.column import Column
from knnviz.tables.inference import column_names as names
from knnviz.tables.inference import traits
from knnviz.tables.inference.computed import find_computed_columns
from knnviz.tables.inference.data_warnings import find_one_hot_siblings
from knnviz.tables.inference.labels import infer_label
from knnviz.tables.table import Table

_SUGGESTIONS: WeakKeyDictionary[Table, dict[object, RoleSuggestion]] = WeakKeyDictionary()
_COMPUTED_REASON = Message("excluded_computed", "computed from other columns")
_ID_REASON = Message("excluded_id", "an id or a name")
_DECLARED_REASONS = {
    "meta": Message("excluded_meta", "marked as meta in the file"),
    "ignore": Message("excluded_ignored", "marked to be ignored in the file"),
    "hidden": Message("excluded_hidden", "hidden in the workbook"),
}


@dataclass(frozen=True)
class RoleSuggestion:
    label: str | None
    label_candidates: tuple[str, ...]  # `label`, then up to two close alternatives
    features: tuple[str, ...]
    names: str | None
    ids: tuple[str, ...]
    exclusion_reasons: dict[str, Message]  # for every other column
    notes: tuple[Message, ...] = ()

    def get_role(self, name: str) -> str:
        if reason := self.exclusion_reasons.get(name):
            return "id" if reason is _ID_REASON else "ignored"
        return "label" if name == self.label else "feature"


def suggest_task(label: Column) -> Literal["classification", "regression"]:
    return "regression" if traits.is_measurement(label) else "classification"


def suggest_roles(
    table: Table, label: str | None = None, task: str | None = None
) -> RoleSuggestion:
    """`task` guides only the guess of the label, which is made if `label` is None."""
    cache, key = _SUGGESTIONS.setdefault(table, {}), (label, None) if label else (None, task)
    if key not in cache:
        cache[key] = _assign_roles(table, *([label], []) if label else infer_label(table, task))
    return cache[key]


def _assign_roles(table: Table, candidates: list[str], notes: list[Message]) -> RoleSuggestion:
    label = candidates[0] if candidates else None
    others = [column for column in table.columns if column.name != label]
    reasons = {c.name: reason for c in others if (reason := _find_exclusion_reason(table, c))}
    if label is not None:
        for name in find_one_hot_siblings(table, table[label]):
            reasons[name] = Message("excluded_one_hot", "part of a one-hot label")
        usable = [column for column in others if column.name not in reasons]
        copies = [column.name for column in usable if traits.is_label_copy(column, table[label])]
        if len(copies) < len(usable):
            reasons |= dict.fromkeys(copies, Message("excluded_label_copy", "the label again"))
    ids = [column for column in others if reasons.get(column.name) is _ID_REASON]
    # Every export shows the rows' names, so e-mail addresses never become those.
    name_ranks = {
        c.name: (traits.is_unique(c), c.kind != "number", names.is_match(names.ROW_NAME, c))
        for c in ids
        if traits.count_values(c) >= len(c.sample.cells) / 3 and not traits.has_email_addresses(c)
    }
    if computed := [name for name, reason in reasons.items() if reason is _COMPUTED_REASON]:
        note = Message(
            "computed_columns",
            "Computed from the other columns, so not among the features: {names:quoted_list 12}.",
            names=computed,
        )
        notes.append(note)
    return RoleSuggestion(
        label,
        tuple(candidates),
        features=tuple(column.name for column in others if column.name not in reasons),
        names=max(name_ranks, key=name_ranks.__getitem__, default=None),
        ids=tuple(column.name for column in ids),
        exclusion_reasons=reasons,
        notes=tuple(notes),
    )


def _find_exclusion_reason(table: Table, column: Column) -> Message | None:
    if column.name in find_computed_columns(table):
        return _COMPUTED_REASON
    if column.declared_role not in ("ignore", "hidden") and traits.is_id(table, column):
        return _ID_REASON
    return _DECLARED_REASONS.get(column.declared_role or "") or traits.find_unusable_reason(column)
