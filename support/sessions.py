"""Shortcuts for tests that drive a `Session` or inspect a `Scene`."""

import hashlib
import io
import json
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import openpyxl

from knnviz.knn.predictions import Explanation
from knnviz.scene.actions import Action, OpenFile, PasteCells
from knnviz.scene.samples import open_sample
from knnviz.scene.scene import Scene
from knnviz.session.cache import KeyedCache
from knnviz.session.encoding import encode_json
from knnviz.session.protocol import SessionState, StoredSession
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.session.updates import build_update


def start_session(sample_key: str = "movies") -> Session:
    return Session(open_sample(sample_key))


def apply_action(session: Session, action: Action) -> Scene:
    """Dispatch `action`, assert that it succeeded, and return the new scene."""
    session.dispatch_action(action)
    assert session.error is None, session.error
    return session.scene


def upload_file(session: Session, data: str | bytes, name: str = "table.csv") -> Scene:
    file_key = session.add_file(data.encode() if isinstance(data, str) else data, name)
    return apply_action(session, OpenFile(file_name=name, file_key=file_key))


def paste_cells(session: Session, text: str, row_number: int, column_id: int = 0) -> Scene:
    file_key = session.add_file(text.encode(), text)
    return apply_action(session, PasteCells(row_number, column_id, "Pasted table", file_key))


def build_wide_csv(row_count: int, feature_count: int) -> str:
    """Return random numbers under `gene 0`, `gene 1` and so on, and a last column `class`."""
    values = np.random.default_rng(0).normal(size=(row_count, feature_count)).round(2)
    header = [*(f"gene {index}" for index in range(feature_count)), "class"]
    rows = [[*map(str, row), "ab"[index % 2]] for index, row in enumerate(values.tolist())]
    return "".join(",".join(row) + "\n" for row in [header, *rows])


def build_workbook(csv_by_sheet: Mapping[str, str]) -> bytes:
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name, text in csv_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    workbook.save(buffer)
    return buffer.getvalue()


def open_scene(data: str | bytes) -> Scene:
    return upload_file(start_session(), data)


def compute_results(scene: Scene) -> Results:
    return Results(scene, KeyedCache())


def explain_scene(scene: Scene) -> Explanation:
    results = compute_results(scene)
    return results.query.predictions.explain(results.k)


def list_rows(scene: Scene) -> list[list[str]]:
    columns = (column.cells.to_list() for column in scene.table.columns)
    return [list(row) for row in zip(*columns, strict=True)]


def get_stored_json(session: Session) -> dict[str, Any]:
    """Return the `StoredSession` that a browser tab would have stored."""
    update = json.loads(encode_json(build_update(session)))
    state = update["sessionState"]
    fields = {name: state[name] for name in ("appliedSequenceNumber", "settings")}
    return fields | {"snapshots": update["snapshots"]}


def restore_stored_json(stored_json: object, previous: Session | None = None) -> Session:
    session = start_session()
    session.restore_state(msgspec.convert(stored_json, StoredSession), previous)
    return session


def restore_on_new_server(session: Session) -> Session:
    """Return a new session, restored from the JSON that a browser tab would have stored."""
    return restore_stored_json(get_stored_json(session))


def send_requested_files(session: Session, *stored_files: str | bytes) -> None:
    """Answer the session's requests as a tab that stores only `stored_files` does."""
    contents = [data.encode() if isinstance(data, str) else data for data in stored_files]
    files = {hashlib.sha256(data).hexdigest(): data for data in contents}
    for key in session.get_requested_files():
        session.add_file(files.get(key, b""), key)


def get_session_state(session: Session) -> SessionState:
    return msgspec.json.decode(encode_json(build_update(session).session_state), type=SessionState)
