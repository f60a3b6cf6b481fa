"""What the browser is told about the work that it stores, for Resume and for keeping files."""

from itertools import pairwise, takewhile

from knnviz.scene.settings import Settings
from knnviz.session.session import Session
from knnviz.session.view_models import WorkSummary


def build_work_summary(session: Session) -> WorkSummary:
    history = session.history
    sources = [*(item.source for item in history.snapshots), *session.second_files.values()]
    file_keys = list(dict.fromkeys(source.key for source in sources if source.kind == "file"))
    return WorkSummary(history.current.source.title, _has_user_work(session), file_keys)


def _has_user_work(session: Session) -> bool:
    """Only the open table counts, as the tab offers Resume for each table by its title."""
    history = session.history
    current, source = history.current, history.current.source
    # The steps since this table was opened, newest first.
    snapshots = takewhile(
        lambda snapshot: snapshot.source == source,
        [current, *history.snapshots[history.index :: -1]],
    )
    steps = pairwise(snapshot.settings for snapshot in snapshots)
    return (
        (source.kind == "file" and source.key not in session.startup_files)
        or bool(current.edits or session.second_files or session.tuner)
        or any(_is_model_or_question_change(old, new) for new, old in steps)
    )


def _is_model_or_question_change(old: Settings, new: Settings) -> bool:
    """Opening or leaving a lesson also changes these settings, but does not count."""
    if new.lesson_key:
        return False
    is_model_changed = (old.roles, old.hyperparameters) != (new.roles, new.hyperparameters)
    return new.question not in ("", old.question) or (is_model_changed and not old.lesson_key)
