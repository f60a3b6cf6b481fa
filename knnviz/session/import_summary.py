"""What was inferred about the open table, each guess with the control that changes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from knnviz.explanation.question import split_question
from knnviz.formatting import PAGE_FORMAT, format_list, isolate_text, truncate_text
from knnviz.messages import Message, translate
from knnviz.scene.actions import SetColumnsUsed, SetDatasetOption, SetLabel, SetReadOptions
from knnviz.scene.scene import Scene
from knnviz.session import reports
from knnviz.session.controls import ButtonControl, Control, SelectControl, SelectOption
from knnviz.session.read_controls import build_read_details
from knnviz.session.session import Session
from knnviz.session.view_models import Headline, ImportSummary, SummaryItem
from knnviz.tables.column import Column
from knnviz.tables.inference.data_warnings import find_data_warnings
from knnviz.tables.inference.roles import RoleSuggestion, suggest_roles
from knnviz.tables.io.reader import CORRECTABLE_NOTE_CODES
from knnviz.tables.units import FRACTION, LARGE_COUNT

_MAX_NAME_LENGTH, _MAX_FEATURE_NAMES = 30, 6
# The longest lists of the summary: of warnings, of exclusion reasons, and of one reason's columns.
_MAX_ITEM_COUNT = 12
# The label question and the excluded columns already say what these notes do.
_REDUNDANT_NOTE_CODES = frozenset({"label_ambiguous", "computed_columns"})


def build_headline(scene: Scene) -> Headline:
    prefix, suffix = split_question(scene.find_dataset(), PAGE_FORMAT)
    options = [SelectOption(name, name, SetLabel(name)) for name in scene.table.names]
    return Headline(
        prefix,
        SelectControl(translate("Label"), scene.roles.label, options, translate("label")),
        suffix,
    )


def build_import_summary(session: Session) -> ImportSummary | None:
    """Return None unless the table comes from a file or from pasted text."""
    scene, origin = session.scene, session.scene.origin
    if (report := origin.report) is None:
        return None
    warnings = find_data_warnings(scene.table, scene.roles)
    notes = list(report.notes)
    items: list[SummaryItem] = []
    if not scene.is_label_chosen:
        suggestion = session.cache.get_or_compute(
            "initial_role_suggestion", origin, lambda: suggest_roles(origin.table)
        )
        items += _build_label_question(scene, suggestion)
        if (suggestion.label or "") == scene.roles.label:
            shown_codes = _REDUNDANT_NOTE_CODES | {warning.code for warning in warnings}
            notes += [note for note in suggestion.notes if note.code not in shown_codes]
    if scene.roles.label:
        items += [_build_warning_item(scene, warning) for warning in warnings[:_MAX_ITEM_COUNT]]
        items += _build_row_items(scene)
        items += _build_exclusion_items(scene, reports.get_role_suggestion(session))
    sheet_options = [
        SelectOption(name, translate("Sheet: {name}", name=name), SetReadOptions(sheet=name))
        for name in report.sheets
    ]
    sheet_select = SelectControl(translate("Sheet"), report.sheet or "", sheet_options)
    return ImportSummary(
        id=f"{origin.source.key} {origin.sheet}",
        overview=str(_describe_roles(scene)),
        items=[*items, *map(_build_note_item, notes)],
        details=build_read_details(scene),
        sheet_select=sheet_select if len(sheet_options) > 1 else None,
    )


def _describe_roles(scene: Scene) -> Message:
    table, roles = scene.table, scene.roles
    if not (roles.label and roles.features):
        return Message(
            "summary_size",
            "{row_count:count row} and {column_count:count column}.",
            row_count=len(table),
            column_count=len(table.columns),
        )
    listed_count = _MAX_FEATURE_NAMES + (len(roles.features) == _MAX_FEATURE_NAMES + 1)
    features = [_format_feature(table[name]) for name in roles.features[:listed_count]]
    return Message(
        "summary_roles",
        "{row_count:count row}. Predicting “{label}” from {feature_count:count feature}: "
        "{features}.",
        row_count=len(table),
        label=_format_name(roles.label),
        feature_count=len(roles.features),
        features=format_list(features, listed_count, len(roles.features)),
    )


def _format_name(name: str) -> str:
    return isolate_text(truncate_text(name, _MAX_NAME_LENGTH))


def _format_feature(column: Column) -> str:
    name, unit = _format_name(column.name), column.schema.unit
    if column.schema.levels:
        return translate("{name} (ordered)", name=name)
    has_unit = column.kind == "number" and unit not in ("", FRACTION, LARGE_COUNT)
    return f"{name} ({unit})" if has_unit else name


def _format_examples(column: Column) -> str:
    texts = [text for text in column.sample.cells.unique.texts if text]
    examples = ", ".join(truncate_text(text, 10) for text in texts[:3])
    return f"{examples}…" if len(texts) > 3 else examples


def _build_label_question(scene: Scene, suggestion: RoleSuggestion) -> Iterator[SummaryItem]:
    names = [name for name in suggestion.label_candidates if name in scene.table.schema]
    if len(names) > 1:
        buttons: list[Control] = [
            ButtonControl(
                name, SetLabel(name), name == scene.roles.label, _format_examples(scene.table[name])
            )
            for name in names
        ]
        text = Message("summary_label_question", "Which column should be predicted?")
        yield SummaryItem("question", str(text), buttons)


def _build_warning_item(scene: Scene, warning: Message) -> SummaryItem:
    """Offer to drop the features that `warning` has in `names`, unless none would remain."""
    features = set(scene.roles.features)
    names = tuple(name for name in warning.params.get("names", ()) if name in features)
    if not 0 < len(names) < len(features):
        return SummaryItem("warning", str(warning), [])
    label = (
        translate("Drop {name}", name=names[0])
        if len(names) == 1
        else translate("Drop these {count:,} columns", count=len(names))
    )
    return SummaryItem(
        "warning", str(warning), [ButtonControl(label, SetColumnsUsed(names, False))]
    )


def _build_row_items(scene: Scene) -> Iterator[SummaryItem]:
    """Describe the rows that do not vote, even if that leaves no dataset."""
    table, roles, dataset = scene.table, scene.roles, scene.find_dataset()
    rows = ~table[roles.label].is_missing if dataset is None else dataset.incomplete_indices
    names = [name for name in roles.features if table[name].is_missing[rows].any()]
    allows_missing = scene.hyperparameters.allows_missing
    if names and not (dataset is None and (roles.fill or allows_missing)):
        names.sort(key=lambda name: -int(table[name].is_missing[rows].sum()))
        is_incomplete = np.logical_or.reduce([table[name].is_missing[rows] for name in names])
        params = {"row_count": int(is_incomplete.sum()), "names": names}
        toggle_fill = SetDatasetOption("fill", not roles.fill)
        if roles.fill:
            text = Message(
                "summary_rows_filled",
                "Filled with the median or commonest value: {row_count:count row} without "
                "{names:quoted_list 2}.",
                **params,
            )
            button = ButtonControl(
                translate("Keep the gaps") if allows_missing else translate("Leave out"),
                toggle_fill,
            )
            yield SummaryItem("plain", str(text), [button])
        else:
            text = Message(
                "summary_rows_incomplete",
                "Not voting: {row_count:count row} with gaps in {names:quoted_list 2}.",
                **params,
            )
            yield SummaryItem("warning", str(text), [ButtonControl(translate("Fill"), toggle_fill)])
    if dataset is not None and (row_count := len(dataset.partial_indices)):
        text = Message(
            "summary_rows_partial",
            "Compared on the features that they have: {row_count:count row} with gaps.",
            row_count=row_count,
        )
        yield SummaryItem("plain", str(text), [])
    if dataset is not None and (row_count := len(dataset.unlabelled_indices)):
        text = Message(
            "summary_rows_unlabelled",
            "Not voting: {row_count:count row} without a label.",
            row_count=row_count,
        )
        yield SummaryItem("plain", str(text), [])


def _build_exclusion_items(scene: Scene, suggestion: RoleSuggestion) -> Iterator[SummaryItem]:
    used_names = {scene.roles.label, *scene.roles.features}
    default_reason = Message("excluded_by_user", "not chosen")
    names_by_reason = defaultdict(list)
    for name in scene.table.names:
        if name not in used_names:
            reason = str(suggestion.exclusion_reasons.get(name, default_reason))
            names_by_reason[reason].append(name)
    for reason, names in list(names_by_reason.items())[:_MAX_ITEM_COUNT]:
        text = Message("summary_columns_excluded", "Left out ({reason}):", reason=reason)
        yield SummaryItem("plain", str(text), _build_use_buttons(names))


def _build_use_buttons(names: Sequence[str]) -> list[Control]:
    listed_count = len(names) if len(names) <= _MAX_ITEM_COUNT else 3
    buttons: list[Control] = [
        ButtonControl(translate("Use {name}", name=name), SetColumnsUsed((name,), is_used=True))
        for name in names[:listed_count]
    ]
    if listed_count < len(names):
        options = [
            SelectOption(n, n, SetColumnsUsed((n,), is_used=True)) for n in names[listed_count:]
        ]
        buttons.append(
            SelectControl(
                translate("Use another column"),
                "",
                options,
                translate("{count:,} more", count=len(options)),
            )
        )
    return buttons


def _build_note_item(note: Message) -> SummaryItem:
    if note.code == "table_transposed":
        button = ButtonControl(translate("Turn it back"), SetReadOptions(turn=False))
        return SummaryItem("plain", str(note), [button])
    return SummaryItem("plain", str(note), [], is_correctable=note.code in CORRECTABLE_NOTE_CODES)
