"""The messages between a browser tab and its session. web/transport/ is the other end.

A tab that outlives a server upgrade must get as far as reloading itself. It relies on the wire
names `ticket`, `version`, `tab` and `isNew` for that, so those must not change.
"""

import json
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from knnviz.figures.view_models import (
    AnswerView,
    DensityView,
    FigureView,
    HoldoutPredictionsView,
    MistakesView,
    RegionsView,
    ScoresView,
    ViewModel,
)
from knnviz.scene.actions import Action, SecondFilePurpose
from knnviz.session.controls import Control, ControlGroup
from knnviz.session.encoding import Encoded
from knnviz.session.question_view import Question
from knnviz.session.share_view import ShareView
from knnviz.session.view_models import (
    FileReference,
    Headline,
    ImportSummary,
    Rejection,
    Shortcut,
    TablePage,
    Working,
    WorkSummary,
)
from knnviz.session.walkthrough import WalkthroughView

type DownloadKind = Literal[
    "table", "predictions", "tested", "script", "worksheet", "key", "page", "project", "report"
]


# From the tab to the server


class StoredSession(Struct, frozen=True, rename="camel"):
    """What a tab stores so that a new server can restore its session, apart from the files.

    `Session.restore_state` validates the opaque fields, so corrupt storage cannot block connecting.
    """

    applied_sequence_number: int = 0
    settings: Any = None
    snapshots: Any = None


class Hello(Struct, frozen=True, rename="camel"):
    """The first message on a socket."""

    ticket: str  # from `Welcome`
    tab: str  # a random id, long enough to be the session's secret
    previous_tab: str | None = None  # the id that the tab had before a reload
    stored_session: StoredSession | None = None
    last_ticket: str | None = None  # identifies the server that last sent this tab a state
    language: str = "en"  # a BCP 47 tag, which is fixed for each `tab`


class Ping(Struct, frozen=True, tag="ping"):
    pass


class ActionEnvelope(Struct, frozen=True, kw_only=True, rename="camel", tag="action"):
    """The fields that deliver an action. On its own, it stands for an action that is invalid."""

    sequence_number: int  # counts from 1; the tab resends an action until it is acknowledged
    file_id: str | None = None  # set if the preceding binary chunks are the action's file
    skips_pending_file: bool = False  # replaces the table, so need not wait for the pending file


class ActionMessage(ActionEnvelope, frozen=True, kw_only=True, tag="action"):
    action: Action


class FileMessage(Struct, frozen=True, rename="camel", tag="file"):
    """Follows the binary chunks of a requested file. With no chunks, the tab lacks that file."""

    file_id: str  # one of `SessionState.requested_file_keys`


class DownloadRequest(Struct, frozen=True, rename="camel", tag="download"):
    kind: DownloadKind
    plot_svg: str = ""  # for a handout, whose plot the browser renders


type ClientMessage = Ping | ActionMessage | FileMessage | DownloadRequest


def decode_hello(text: str) -> Hello:
    """Raises `ValueError` if `text` is not a valid `Hello`."""
    # Unlike msgspec's parser, `json` accepts the lone surrogates that `encode_json` can send.
    return msgspec.convert(json.loads(text), Hello)


def decode_client_message(text: str) -> ClientMessage | ActionEnvelope:
    """Decode an invalid action as its bare envelope, so that it can still be acknowledged.

    Raises `ValueError` for any other invalid message.
    """
    fields = json.loads(text)
    try:
        return msgspec.convert(fields, ClientMessage)
    except ValueError:
        return msgspec.convert(fields, ActionEnvelope)


# From the server to the tab


class Welcome(ViewModel):
    """The reply to `GET knnviz/welcome`."""

    ticket: str
    version: str  # of the assets
    max_file_size: int  # in bytes
    sample_titles: dict[str, str]
    lesson_titles: dict[str, str]


class SessionState(ViewModel):
    applied_sequence_number: int  # acknowledges all actions up to this one
    revision: int
    settings: Any  # opaque to the browser, which stores it
    file: FileReference | None
    is_file_pending: bool  # the session needs the contents of `file` to continue
    requested_file_keys: list[str]  # the tab answers each with a `FileMessage`
    file_keys: dict[str, str]  # by the tab's file id
    sample: str  # the key of the open sample, or ""
    second_files: dict[SecondFilePurpose, str]  # file names
    question: Question | None
    undo_step_count: int
    redo_step_count: int
    is_edited: bool
    error: str | None  # why the last action was rejected
    rejection: Rejection | None  # set if `error` is about a file that may open after a correction
    query_error: str | None
    # Either `scene_error` says why there is no prediction, or `k` and `shortcuts` are set.
    scene_error: str | None
    k: int | None
    shortcuts: list[Shortcut]


class DownloadReply(ViewModel):
    """Follows the binary chunks of a download. Either `file_name` or `error` is set."""

    kind: DownloadKind
    file_name: str | None = None
    error: str | None = None


class Update(ViewModel):
    """Any message from the server. An absent field is unchanged; a ping's reply has no fields."""

    is_new: bool | UnsetType = UNSET  # the server did not have this tab's session
    snapshots: Any = UNSET  # a `StoredWork`; opaque to the browser, which stores it
    work_summary: Encoded[WorkSummary] | UnsetType = UNSET
    table: Encoded[TablePage] | UnsetType | None = UNSET
    headline: Encoded[Headline] | UnsetType | None = UNSET
    import_summary: Encoded[ImportSummary] | UnsetType | None = UNSET
    figure: Encoded[FigureView] | UnsetType = UNSET
    answer: Encoded[AnswerView] | UnsetType = UNSET
    model_controls: Encoded[list[Control]] | UnsetType = UNSET
    # Each of these is sent only while its panel is open:
    working: Encoded[Working] | UnsetType = UNSET
    walkthrough: Encoded[WalkthroughView] | UnsetType | None = UNSET
    settings: Encoded[list[ControlGroup]] | UnsetType = UNSET
    share: Encoded[ShareView] | UnsetType = UNSET
    session_state: Encoded[SessionState] | UnsetType = UNSET
    # The fields of `Layers`:
    density: Encoded[DensityView] | UnsetType | None = UNSET
    regions: Encoded[RegionsView] | UnsetType | None = UNSET
    mistakes: Encoded[MistakesView] | UnsetType | None = UNSET
    scores: Encoded[ScoresView] | UnsetType | None = UNSET
    holdout_predictions: Encoded[HoldoutPredictionsView] | UnsetType | None = UNSET
    download: DownloadReply | UnsetType = UNSET


# Only on the static site


class Opening(ViewModel):
    """opening.json, which stands in for the worker until Python has loaded."""

    welcome: Welcome
    update: Update  # the first update of a new session, with its layers


class WorkerJob(ViewModel):
    """Announced before it runs, so that the tab can attribute a crash or a stall to it."""

    kind: Literal["start", "file", "action", "download", "layer"]
    sequence_number: int  # of the last action that is applied once the job has finished
    file_id: str | None = None  # for "file"
