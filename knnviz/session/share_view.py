"""The Share panel's link, and the sentences on what it and each export hold."""

from knnviz.figures.view_models import ViewModel
from knnviz.messages import Message, render_messages, translate
from knnviz.scene.link_contents import select_link_contents, should_include_names
from knnviz.scene.links import MAX_LINK_LENGTH, encode_link, has_too_many_cells
from knnviz.scene.scene import Scene
from knnviz.scene.view_actions import SetLinkOptions
from knnviz.session.controls import ToggleControl, build_toggle
from knnviz.session.disclosures import describe_exports, describe_link

_SIZE_NOTE = Message(
    "link_too_long",
    "This table does not fit in a link of {max_length:,} characters. "
    "Use Save project and send the file.",
    max_length=MAX_LINK_LENGTH,
)
_HIDDEN_ANSWER_NOTE = Message("link_hides_answer", "The link opens with the answer hidden.")


class ShareView(ViewModel):
    link_toggles: list[ToggleControl]
    link_notes: list[str]
    fragment: str | None  # null if the user has not consented, or the table does not fit
    export_notes: list[str]


def build_share_view(scene: Scene, options: SetLinkOptions | None) -> ShareView:
    """`options` are ignored if they were chosen for another table."""
    toggles: list[ToggleControl] = []
    notes: list[Message] = []
    has_consent, include_names = True, None
    if not scene.is_unedited_sample and not has_too_many_cells(scene):
        origin_id, names_column = scene.origin.id, scene.roles.names
        if options is None or options.origin_id != origin_id:
            options = SetLinkOptions(origin_id)
        has_consent = options.has_consent
        include_names = options.names_by_column.get(names_column or "", should_include_names(scene))
        choices = options.names_by_column
        toggles.append(
            build_toggle(
                translate("Put my rows in the link"),
                has_consent,
                lambda is_on: SetLinkOptions(origin_id, is_on, choices),
            )
        )
        if names_column:
            toggles.append(
                build_toggle(
                    translate("Name the rows in the link"),
                    include_names,
                    lambda is_on: SetLinkOptions(origin_id, has_consent, {names_column: is_on}),
                )
            )
        notes += describe_link(select_link_contents(scene, include_names))
    fragment = encode_link(scene, include_names) if has_consent else None
    if has_consent and not fragment:
        notes.append(_SIZE_NOTE)
    if fragment and scene.question:
        notes.append(_HIDDEN_ANSWER_NOTE)
    export_notes = render_messages(describe_exports(scene))
    return ShareView(toggles, render_messages(notes), fragment, export_notes)
