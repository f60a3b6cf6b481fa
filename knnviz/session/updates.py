"""The reply to an action: every view model but the slow layers, as cached JSON."""

from collections.abc import Callable

from msgspec import Raw

from knnviz.errors import report_error
from knnviz.messages import translate
from knnviz.scene.actions import SetDisplayOption, SetFeatures
from knnviz.scene.generators import GeneratorConfig
from knnviz.scene.question import get_withheld_row_number
from knnviz.scene.sample_names import get_base_key
from knnviz.scene.scene import Source
from knnviz.session import reports
from knnviz.session.encoding import ENCODED_NULL, encode_raw
from knnviz.session.figure_encoder import FigureEncoder
from knnviz.session.holdout_controls import build_holdout_shortcuts
from knnviz.session.import_summary import build_headline, build_import_summary
from knnviz.session.protocol import SessionState, Update
from knnviz.session.question_view import build_question
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.session.settings_view import build_model_controls, build_settings_groups
from knnviz.session.share_view import build_share_view
from knnviz.session.stored_work import Work, serialize_work
from knnviz.session.table_page import build_table_page
from knnviz.session.view_models import FileReference, Shortcut
from knnviz.session.walkthrough import build_walkthrough_view
from knnviz.session.work_summary import build_work_summary


def build_update(session: Session) -> Update:
    with session.lock:
        scene, view_state, pending = session.scene, session.view_state, session.pending_snapshot
        dataset_inputs = (scene.table, scene.roles, scene.find_dataset())

        def encode_cached(name: str, inputs: object, build: Callable[[], object]) -> Raw:
            """The view model is null while `scene` is not the one that the user has open."""
            if pending:
                return ENCODED_NULL
            return session.cache.get_or_compute(name, inputs, lambda: encode_raw(build()))

        update = Update(
            walkthrough=None,
            table=encode_cached(
                "table",
                (dataset_inputs, view_state.page_key, get_withheld_row_number(scene)),
                lambda: build_table_page(scene, view_state),
            ),
            headline=encode_cached("headline", dataset_inputs, lambda: build_headline(scene)),
            model_controls=session.cache.get_or_compute(
                "model_controls",
                (scene.hyperparameters, scene.auto_scaling, pending),
                lambda: encode_raw([] if pending else build_model_controls(scene)),
            ),
        )
        update.snapshots, update.work_summary = _encode_work(session)
        state, is_dense, holdout = _build_state(session), False, None
        try:
            update.import_summary = encode_cached(
                "import_summary",
                (dataset_inputs, scene.origin, scene.is_label_chosen),
                lambda: build_import_summary(session),
            )
            results = session.get_results()
            encoder = FigureEncoder(results)
            update.figure, update.answer = (
                encoder.encode_figure(),
                encoder.encode_answer(with_tooltips=not view_state.is_dragging),
            )
            is_dense, holdout = results.plot.is_dense, results.holdout
            _add_panel(update, session, results)
            state.k, state.shortcuts = results.k, _build_shortcuts(session)
        except Exception as error:
            # The table is still sent, so that the user can correct or download it.
            state.scene_error = str(report_error(error))
        if view_state.open_panel == "settings" and not view_state.is_dragging:
            groups = [] if pending else build_settings_groups(session, is_dense, holdout)
            update.settings = encode_raw(groups)
        update.session_state = encode_raw(state)
        return update


def _add_panel(update: Update, session: Session, results: Results) -> None:
    """Set the view model of the open panel, if it depends on the prediction."""
    view_state = session.view_state
    match view_state.open_panel:
        case "working":
            update.working = FigureEncoder(results).encode_working()
        case "walkthrough":
            update.walkthrough = encode_raw(build_walkthrough_view(results))
        case "share" if not view_state.is_dragging:
            update.share = encode_raw(build_share_view(session.scene, view_state.link_options))


def _encode_work(session: Session) -> tuple[Raw, Raw]:
    """Return the stored work and its summary. A gesture in progress rebuilds neither."""
    history, tuner = session.history, session.last_tuner
    work = Work(
        history,
        dict(session.second_files),
        tuner if tuner and tuner.outcome else None,
        session.tuning_options,
    )
    inputs = (
        history.snapshots,
        history.index,
        work.second_files,
        work.finished_tuner,
        work.tuning_options,
    )
    return (
        session.cache.get_or_compute("work", inputs, lambda: encode_raw(serialize_work(work))),
        session.cache.get_or_compute(
            "work_summary",
            (inputs, session.tuner, history.current.settings.question),
            lambda: encode_raw(build_work_summary(session)),
        ),
    )


def _build_state(session: Session) -> SessionState:
    """Build the state without the fields that depend on the prediction."""
    scene, pending, history = session.scene, session.pending_snapshot, session.history
    source = history.current.source
    return SessionState(
        applied_sequence_number=session.applied_sequence_number,
        revision=session.revision,
        settings=history.current.settings,
        file=FileReference(source.key, source.title) if source.kind == "file" else None,
        is_file_pending=bool(pending),
        file_keys=session.file_keys,
        sample=_get_sample_key(source),
        second_files={purpose: file.title for purpose, file in session.second_files.items()},
        question=None if pending else build_question(scene),
        undo_step_count=history.undo_step_count,
        redo_step_count=history.redo_step_count,
        requested_file_keys=list(session.get_requested_files()),
        is_edited=bool(scene.edits) and not pending,
        error=str(session.error) if session.error else None,
        rejection=session.rejected_file.rejection if session.rejected_file else None,
        query_error=str(session.query_error) if session.query_error else None,
        scene_error=None,
        k=None,
        shortcuts=[],
    )


def _get_sample_key(source: Source) -> str:
    """Return the key in the sample menu, where a generated sample is listed by its shape."""
    if source.kind != "sample":
        return ""
    config = GeneratorConfig.from_key(source.key)
    return config.shape if config else get_base_key(source.key)


def _build_shortcuts(session: Session) -> list[Shortcut]:
    scene, usable_features = session.scene, reports.get_role_suggestion(session).features
    shortcuts = build_holdout_shortcuts(scene)
    if scene.can_slice:
        title = translate("Show a slice") if scene.prefers_map else translate("Show the map")
        shortcuts.append(Shortcut(title, SetDisplayOption("prefers_map", not scene.prefers_map)))
    if scene.axes and len(scene.roles.features) > 2:
        title = (
            translate("Only these two columns")
            if scene.view == "slice"
            else translate("Only two columns")
        )
        shortcuts.append(Shortcut(title, SetFeatures(scene.axes)))
    elif set(scene.roles.features) < set(usable_features):
        title = translate("Use all {count} features", count=len(usable_features))
        shortcuts.append(Shortcut(title, SetFeatures(usable_features)))
    return shortcuts
