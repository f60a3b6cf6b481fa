"""The controls for a scene's settings: those beside the plot, and those of the Settings panel."""

from functools import partial

from knnviz.analysis.holdout import Holdout
from knnviz.explanation.method import describe_tie_rules
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import DistanceTiesName, TaskName, VoteTiesName
from knnviz.knn.metrics import METRICS
from knnviz.messages import Message, render_messages, translate
from knnviz.scene.actions import (
    DisplayOption,
    SetAxis,
    SetColumnsUsed,
    SetDisplayOption,
    SetGeneratorConfig,
    SetHyperparameters,
    SetMaxK,
    SetScaling,
)
from knnviz.scene.generators import MAX_GENERATED_ROWS, GeneratorConfig
from knnviz.scene.scene import Scene
from knnviz.scene.settings import DEFAULT_MAX_K, MAX_K_LIMIT
from knnviz.session import reports
from knnviz.session.controls import (
    ButtonControl,
    Control,
    ControlGroup,
    NumberControl,
    SelectControl,
    SelectOption,
    build_select,
    build_toggle,
    translate_titles,
)
from knnviz.session.holdout_controls import build_holdout_group
from knnviz.session.session import Session
from knnviz.tables.pixels import find_pixels

_MAX_COLUMN_TOGGLES = 200
_ROW_COUNTS = (20, 50, 80, 100, 200, 500, 1_000, 5_000, 20_000, MAX_GENERATED_ROWS)
_NOISE_LEVELS = tuple(step / 20 for step in range(21))
_METRIC_TITLES = {name: metric.title for name, metric in METRICS.items()}
_TASK_TITLES: dict[TaskName, str] = {
    "classification": mark_translatable("A class"),
    "regression": mark_translatable("A number"),
}
_SCALING_TITLES = {
    "none": mark_translatable("Raw units"),
    "standard": mark_translatable("Standard"),
    "minmax": mark_translatable("Min-max"),
}
_AUTO_SCALING_TITLES = {
    "none": mark_translatable("Auto: raw units"),
    "standard": mark_translatable("Auto: standard"),
    "minmax": mark_translatable("Auto: min-max"),
}
_WEIGHTS_TITLES = {
    "uniform": mark_translatable("All alike"),
    "distance": mark_translatable("1 / distance"),
    "squared": mark_translatable("1 / distance²"),
}
_TIE_RULE_TITLES: dict[tuple[DistanceTiesName, VoteTiesName], str] = {
    ("share", "nearest"): mark_translatable("Fairly: equally far rows share"),
    ("first", "nearest"): mark_translatable("As by hand"),
    ("first", "name"): mark_translatable("As in scikit-learn"),
    ("all", "name"): mark_translatable("As in Weka, and nearly as in R"),
}


def build_model_controls(scene: Scene) -> list[Control]:
    """Return the controls beside the plot."""
    current = scene.hyperparameters
    controls: list[Control] = [
        build_select(
            translate("Metric"),
            current.metric,
            translate_titles(_METRIC_TITLES),
            lambda name: SetHyperparameters(metric=name),
        )
    ]
    if current.metric == "minkowski":
        controls.append(NumberControl("p", float(current.p), SetHyperparameters(), "p", minimum=1))
    scaling, automatic_title = current.scaling, translate("Automatic")
    if scene.auto_scaling:
        scaling, automatic_title = "auto", translate(_AUTO_SCALING_TITLES[current.scaling])
    if current.metric != "gower":  # which always divides by the range
        titles = {"auto": automatic_title, **translate_titles(_SCALING_TITLES)}
        controls.append(build_select(translate("Scaling"), scaling, titles, SetScaling))
    return [
        *controls,
        build_select(
            translate("Weights"),
            current.weights,
            translate_titles(_WEIGHTS_TITLES),
            lambda name: SetHyperparameters(weights=name),
        ),
    ]


def build_settings_groups(
    session: Session, is_dense: bool, holdout: Holdout | None = None
) -> list[ControlGroup]:
    """`is_dense` is whether the rows are drawn as a density."""
    scene = session.scene
    config = GeneratorConfig.from_key(scene.origin.sample_key or "")
    return [
        *([_build_generator_group(config)] if config else []),
        _build_vote_group(scene),
        build_holdout_group(scene, holdout),
        _build_plot_group(scene, is_dense),
        _build_features_group(session),
    ]


def _build_generator_group(config: GeneratorConfig) -> ControlGroup:
    row_titles = {count: f"{count:,}" for count in sorted({*_ROW_COUNTS, config.row_count})}
    noise_titles = {noise: f"{noise:g}" for noise in sorted({*_NOISE_LEVELS, config.noise})}
    controls: list[Control] = [
        build_select(
            translate("Rows"),
            config.row_count,
            row_titles,
            lambda count: SetGeneratorConfig(row_count=count),
        ),
        build_select(
            translate("Noise"),
            config.noise,
            noise_titles,
            lambda noise: SetGeneratorConfig(noise=noise),
        ),
        ButtonControl(translate("Draw again"), SetGeneratorConfig(seed=config.seed + 1)),
    ]
    return ControlGroup(translate("Generated rows"), controls)


def _build_vote_group(scene: Scene) -> ControlGroup:
    current, label = scene.hyperparameters, scene.roles.label
    tie_rules = current.distance_ties, current.vote_ties
    tie_rule_titles = translate_titles(_TIE_RULE_TITLES)
    tie_rule_titles.setdefault(tie_rules, translate("Another mix"))
    controls: list[Control] = []
    if label and (scene.table[label].kind == "number" or current.is_regression):
        controls.append(
            build_select(
                translate("Predict"),
                current.task,
                translate_titles(_TASK_TITLES),
                lambda task: SetHyperparameters(task=task),
            )
        )
    controls += [
        NumberControl(
            translate("Largest k"),
            max(scene.max_k, DEFAULT_MAX_K),
            SetMaxK(DEFAULT_MAX_K),
            "maxK",
            minimum=DEFAULT_MAX_K,
            maximum=MAX_K_LIMIT,
            is_integer=True,
        ),
        build_select(
            translate("Ties"),
            tie_rules,
            tie_rule_titles,
            lambda rules: SetHyperparameters(distance_ties=rules[0], vote_ties=rules[1]),
        ),
    ]
    if not current.is_regression:
        controls.append(
            build_toggle(
                translate("Balance the classes"),
                current.class_weight == "balanced",
                lambda is_on: SetHyperparameters(class_weight="balanced" if is_on else None),
            )
        )
    return ControlGroup(translate("Vote"), controls, [describe_tie_rules(current)])


def _build_plot_group(scene: Scene, is_dense: bool) -> ControlGroup:
    table, roles, is_regression = scene.table, scene.roles, scene.hyperparameters.is_regression
    controls: list[Control] = []

    def add_toggle(label: str, option: DisplayOption) -> None:
        is_on = getattr(scene, option)
        controls.append(build_toggle(label, is_on, partial(SetDisplayOption, option)))

    if roles.label and scene.axes and scene.view != "map":
        names = table.names if scene.view == "plane" else roles.features
        titles = {n: n for n in names if table[n].kind == "number" and n != roles.label}
        controls.append(
            build_select(translate("x axis"), scene.axes[0], titles, partial(SetAxis, 0))
        )
        controls.append(
            build_select(translate("y axis"), scene.axes[1], titles, partial(SetAxis, 1))
        )
    if pixels := find_pixels(table, roles.label):
        add_toggle(
            translate("Rows are pictures of {side} × {side}", side=pixels.side), "shows_images"
        )
    if scene.view != "map":
        add_toggle(translate("Shading"), "shows_regions")
        if scene.shows_regions and not is_regression:
            add_toggle(translate("Shade by the strength of the vote"), "shows_vote_strength")
    if not (is_dense or is_regression or scene.shows_test_rows):
        add_toggle(translate("Ring misclassified rows"), "shows_misclassified")
    return ControlGroup(translate("Picture"), controls)


def _build_features_group(session: Session) -> ControlGroup:
    roles = session.scene.roles
    features = set(roles.features)
    names = [name for name in session.scene.table.names if name != roles.label]
    notes = []
    controls: list[Control]
    if len(names) <= _MAX_COLUMN_TOGGLES:
        controls = [
            build_toggle(name, name in features, partial(SetColumnsUsed, (name,))) for name in names
        ]
    else:
        options = [
            SelectOption(
                name,
                translate("Remove {name}", name=name)
                if name in features
                else translate("Add {name}", name=name),
                SetColumnsUsed((name,), is_used=name not in features),
            )
            for name in names
        ]
        controls = [
            SelectControl(
                translate("Add or remove a column"), "", options, translate("Choose a column")
            )
        ]
        notes.append(
            Message("feature_count", "The vote uses {count:count column}.", count=len(features))
        )
    excluded_columns = [
        translate("{name} ({reason})", name=name, reason=reason)
        for name, reason in reports.get_role_suggestion(session).exclusion_reasons.items()
        if name not in features and name != roles.names
    ]
    if excluded_columns:
        notes.append(
            Message(
                "columns_not_suggested", "Not suggested: {names:list 10}.", names=excluded_columns
            )
        )
    return ControlGroup(translate("Columns that decide the vote"), controls, render_messages(notes))
