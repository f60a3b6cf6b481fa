"""The controls that show the test rows in the plot, and choose them."""

from functools import partial

from knnviz.analysis.holdout import Holdout
from knnviz.analysis.splits import MAX_FOLDS
from knnviz.i18n import mark_translatable
from knnviz.messages import Message, render_messages, translate
from knnviz.scene.actions import SetDisplayOption, SetSeed, SetSplit, SetTestFold
from knnviz.scene.scene import Scene
from knnviz.session.controls import (
    ButtonControl,
    Control,
    ControlGroup,
    NumberControl,
    build_select,
    build_toggle,
    translate_titles,
)
from knnviz.session.view_models import Shortcut

SPLIT_TITLES = {
    "random": mark_translatable("Random rows"),
    "first": mark_translatable("The first rows"),
    "last": mark_translatable("The last rows"),
    "folds": mark_translatable("Every row, in folds"),
    "leave-one-out": mark_translatable("Every row, one at a time"),
}
_TEST_FRACTIONS = tuple(step / 20 for step in range(1, 20))


def build_holdout_group(scene: Scene, holdout: Holdout | None) -> ControlGroup:
    """`holdout` is None unless test rows are shown."""
    create_action = partial(SetDisplayOption, "shows_test_rows")
    controls: list[Control] = [
        build_toggle(
            translate("Show the test rows in the plot"), scene.shows_test_rows, create_action
        )
    ]
    notes = []
    if file := scene.test_file:
        notes.append(
            Message("test_file_used", "The test rows are in {name}.", name=file.source.title)
        )
    elif scene.has_test_file:
        notes.append(Message("saved_test_rows_used", "The test rows were saved with this table."))
        action = SetDisplayOption("uses_saved_test_rows", False)
        controls.append(ButtonControl(translate("Test on a split instead"), action))
    else:
        controls += _build_split_controls(scene, holdout)
        if scene.origin.saved_test_cells:
            action = SetDisplayOption("uses_saved_test_rows", True)
            controls.append(ButtonControl(translate("Test on the saved rows"), action))
    return ControlGroup(translate("Training and test rows"), controls, render_messages(notes))


def build_holdout_shortcuts(scene: Scene) -> list[Shortcut]:
    if not scene.shows_test_rows:
        return []
    title = translate("Hide test rows") if scene.has_test_file else translate("Train on all rows")
    return [Shortcut(title, SetDisplayOption("shows_test_rows", False))]


def _build_split_controls(scene: Scene, holdout: Holdout | None) -> list[Control]:
    split = scene.split
    controls: list[Control] = [
        build_select(
            translate("Hold out"),
            split.method,
            translate_titles(SPLIT_TITLES),
            lambda name: SetSplit(method=name),
        )
    ]
    if split.method == "folds":
        counts = {count: str(count) for count in range(2, MAX_FOLDS + 1)}
        controls.append(
            build_select(
                translate("Fold count"), split.folds, counts, lambda count: SetSplit(folds=count)
            )
        )
        if holdout:
            titles = {index: str(index + 1) for index in range(holdout.fold_count)}
            controls.append(
                build_select(translate("Test fold"), holdout.fold_index, titles, SetTestFold)
            )
    elif split.method != "leave-one-out":
        titles_by_part = {
            part: f"{100 * part:g}%" for part in sorted({*_TEST_FRACTIONS, split.part})
        }
        controls.append(
            build_select(
                translate("Test size"), split.part, titles_by_part, lambda part: SetSplit(part=part)
            )
        )
    if split.method in ("random", "folds"):
        controls.append(
            NumberControl(
                translate("Split seed"), scene.seed, SetSeed(0), "seed", minimum=0, is_integer=True
            )
        )
    return controls
