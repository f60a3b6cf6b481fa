"""Decoding of the tab's messages, and the generated TypeScript types."""

import json
import subprocess
import sys

import pytest

from knnviz.scene.actions import OpenFile, SetK
from knnviz.session.encoding import encode_json
from knnviz.session.protocol import ActionMessage, StoredSession, decode_client_message
from knnviz.session.updates import build_update
from support.server import PROJECT_ROOT
from support.sessions import restore_on_new_server, start_session, upload_file

TABLE = "x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n"


def decode_action(action, sequence_number=1):
    message = {"type": "action", "sequenceNumber": sequence_number, "action": action}
    return decode_client_message(json.dumps(message))


def test_generated_types_are_up_to_date():
    command = [sys.executable, PROJECT_ROOT / "scripts" / "generate_types.py", "--check"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def test_valid_action_is_decoded_to_its_struct():
    expected = ActionMessage(sequence_number=1, action=SetK(5))
    assert decode_action({"type": "set_k", "k": 5}) == expected


@pytest.mark.parametrize(
    "action",
    [{"type": "unknown"}, {"type": "set_k"}, {"type": "set_k", "k": None}, {"k": 5}, None],
)
def test_invalid_action_is_acknowledged_with_an_error(action):
    session = start_session()
    scene = session.scene
    session.receive_action(decode_action(action))
    assert (session.applied_sequence_number, session.scene) == (1, scene)
    assert "Reload" in str(session.error)
    session.receive_action(decode_action({"type": "set_k", "k": 5}, sequence_number=2))
    assert session.scene.k == 5


@pytest.mark.parametrize("text", ["", "[]", '{"type": "action"}', '{"type": "download"}'])
def test_message_that_cannot_be_acknowledged_raises(text):
    with pytest.raises(ValueError):
        decode_client_message(text)


def test_file_key_is_set_from_the_file_id():
    session = start_session()
    file_key = session.add_file(TABLE.encode(), "id")
    action = OpenFile(file_name="mine.csv")
    session.receive_action(ActionMessage(sequence_number=1, file_id="id", action=action))
    assert (session.error, session.scene.origin.source.key) == (None, file_key)


def test_corrupt_stored_session_is_reported():
    session = start_session()
    session.restore_state(StoredSession(4, settings=[], snapshots="corrupt"))
    assert (session.applied_sequence_number, session.error.code) == (4, "stored_session_invalid")


def test_file_name_with_a_lone_surrogate_is_sent_and_restored():
    session, file_name = start_session(), "caf\udce9.csv"
    upload_file(session, TABLE, file_name)
    assert (
        json.loads(encode_json(build_update(session)))["sessionState"]["file"]["name"] == file_name
    )
    assert restore_on_new_server(session).pending_snapshot.source.title == file_name


def test_only_an_action_from_a_widget_requests_another_update():
    session, reported_k_values = start_session(), []
    session.on_change = lambda: reported_k_values.append(session.scene.k)
    session.receive_action(decode_action({"type": "set_k", "k": 5}))
    session.dispatch_action(SetK(7))
    assert reported_k_values == [7]
