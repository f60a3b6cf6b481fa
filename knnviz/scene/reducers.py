"""What each action does to a scene."""

from copy import replace
from typing import assert_never

from knnviz.i18n import get_language
from knnviz.scene import actions, editing, transforms
from knnviz.scene.generators import GeneratorConfig
from knnviz.scene.links import decode_link
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.query_input import split_query_values
from knnviz.scene.question import pose_question
from knnviz.scene.samples import open_lesson, open_localized_sample, open_sample
from knnviz.scene.scene import Scene
from knnviz.scene.settings import MAX_QUESTION_LENGTH
from knnviz.tables.edits import Edit


def reduce_scene(scene: Scene, action: actions.SceneAction) -> Scene:
    """Return the scene after `action`, or raise `InputError` if it cannot be applied."""
    match action:
        # Opening a table
        case actions.OpenSample(key=key):
            return open_localized_sample(key)
        case actions.OpenLesson(key=key):
            return open_lesson(key, get_language())
        case actions.OpenLink(link=link):
            return decode_link(link)
        case actions.SetGeneratorConfig():
            return _rebuild_generated_table(scene, action)

        # Editing the table
        case actions.SetCells(cells=cells):
            return editing.with_cells(scene, cells)
        case actions.AddPoint(point=point, label=label, row_number=row_number):
            return editing.with_point(scene, row_number or scene.next_row_number, point, label)
        case actions.MovePoint(row_number=row_number, point=point):
            return editing.with_point(scene, row_number, point)
        case actions.DeleteRows(row_numbers=row_numbers):
            return editing.with_edit(scene, Edit(deleted_rows=row_numbers))
        case actions.AddColumn(column_id=column_id):
            return editing.with_new_column(scene, column_id)
        case actions.RenameColumn(column_id=column_id, name=name):
            return editing.with_column_name(scene, column_id, name)
        case actions.SetColumnKind(column_id=column_id, kind=kind):
            return editing.with_column_kind(scene, column_id, kind)
        case actions.SetColumnOrder(column_id=column_id, levels=levels):
            return editing.with_column_order(scene, column_id, levels)
        case actions.DeleteColumn(column_id=column_id):
            return editing.delete_column(scene, column_id)
        case actions.ResetEdits():
            return editing.reset_edits(scene)

        # The query and k
        case actions.SetK(k=k) | actions.AdoptK(k=k):
            return replace(scene, k=max(1, min(k, scene.max_k)))
        case actions.MoveQuery(point=point):
            return transforms.with_query(scene, editing.format_point_cells(scene, point))
        case actions.SetQueryValues(values=values):
            return transforms.with_query(scene, split_query_values(scene, values))
        case actions.SetQueryRow(row_number=row_number):
            return transforms.with_query_row(scene, row_number)

        # The question
        case actions.SetQuestion(text=text):
            question = text[:MAX_QUESTION_LENGTH].strip()
            is_hidden = scene.is_answer_hidden and bool(question)
            scene = replace(scene, question=question, is_answer_hidden=is_hidden, lesson_key=None)
            return pose_question(scene)
        case actions.SetAnswerHidden(is_hidden=is_hidden):
            return replace(scene, is_answer_hidden=is_hidden and bool(scene.question))

        # Settings
        case actions.SetLabel(name=name):
            return transforms.with_label(scene, name)
        case actions.SetFeatures(names=names):
            return transforms.with_features(scene, names)
        case actions.SetColumnsUsed(names=names, is_used=is_used):
            return transforms.with_columns_used(scene, names, is_used)
        case actions.SetAxis(axis=axis, name=name):
            return transforms.with_axis(scene, axis, name)
        case actions.SetDatasetOption():
            roles = replace(scene.roles, **action.get_updates())
            scene = normalize_scene(replace(scene, roles=roles))
            may_take_unlabelled_row = scene.is_query_generated and roles.fill
            return transforms.with_unlabelled_query(scene) if may_take_unlabelled_row else scene
        case actions.SetScaling(scaling=scaling):
            return transforms.with_scaling(scene, scaling)
        case actions.SetHyperparameters():
            return transforms.with_hyperparameters(scene, **action.get_updates())
        case actions.SetDisplayOption():
            return replace(scene, **action.get_updates())
        case actions.SetMaxK(max_k=max_k):
            return replace(scene, max_k=max_k, k=min(scene.k, max_k))
        case actions.SetSplit():
            return replace(scene, split=replace(scene.split, **action.get_updates()))
        case actions.SetSeed(seed=seed):
            return replace(scene, seed=seed)
        case actions.SetQueryTestRow(row_number=row_number):
            return transforms.with_query_test_row(scene, row_number)
        case actions.SetTestFold(fold_index=fold_index):
            return transforms.with_test_fold(scene, fold_index)
        case actions.AdoptModel():
            return _apply_tuned_model(scene, action)
        case _:
            assert_never(action)


def _rebuild_generated_table(scene: Scene, action: actions.SetGeneratorConfig) -> Scene:
    config = GeneratorConfig.from_key(scene.origin.sample_key or "")
    if config is None:
        return scene
    origin = open_sample(replace(config, **action.get_updates()).key).origin
    return editing.reset_edits(replace(scene, origin=origin, query_row_number=None))


def _apply_tuned_model(scene: Scene, model: actions.AdoptModel) -> Scene:
    hyperparameters = replace(
        scene.hyperparameters,
        metric=model.metric,
        scaling=model.scaling,
        weights=model.weights,
        class_weight=model.class_weight,
    )
    scene = replace(
        scene,
        hyperparameters=hyperparameters,
        auto_scaling=False,
        k=model.k,
        max_k=max(scene.max_k, model.k),
    )
    return transforms.with_features(scene, model.features)
