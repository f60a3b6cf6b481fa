"""Sentences that say which of the user's data a link and each export hold."""

from knnviz.messages import Message
from knnviz.scene.holdout import find_shared_test_rows
from knnviz.scene.link_contents import LinkContents
from knnviz.scene.scene import Scene

_MAX_LISTED_COLUMNS = 30


def describe_link(contents: LinkContents) -> list[Message]:
    table, roles = contents.scene.table, contents.scene.roles
    # If the list is truncated, it must still have the column that names the rows, and the label.
    names = list(table.names)
    if len(names) > _MAX_LISTED_COLUMNS:
        names.sort(key=lambda name: name not in (roles.names, roles.label))
    sentences = [
        Message(
            "link_holds",
            "Anyone with the link can read {row_count:count row} of {names:quoted_list 30}.",
            row_count=len(table),
            names=names,
        )
    ]
    if test_rows := find_shared_test_rows(contents.scene):
        note = Message(
            "link_holds_test_rows",
            "It also holds the label and features of the test file's {row_count:count row}.",
            row_count=len(test_rows.table),
        )
        sentences.append(note)
    if contents.omitted_names:
        note = Message(
            "link_omits_columns",
            "Not in the link: {names:quoted_list 6}.",
            names=contents.omitted_names,
        )
        sentences.append(note)
    if contents.omitted_row_count:
        note = Message(
            "link_omits_rows",
            "It omits {row_count:count row} without a vote.",
            row_count=contents.omitted_row_count,
        )
        sentences.append(note)
    return sentences


def describe_exports(scene: Scene) -> list[Message]:
    if scene.roles.names:
        naming = Message(
            "export_row_names",
            "Every export except the script names rows by {name:quoted}.",
            name=scene.roles.names,
        )
    else:
        naming = Message("export_row_numbers", "Rows are named by their numbers.")
    contents = Message(
        "export_contents",
        "Pictures show the points. The rest hold the label and features of the voting rows.",
    )
    if not scene.shows_test_rows:
        return [contents, naming]
    test_rows = Message(
        "export_test_rows", "Pictures, the offline page and a project also hold the test rows."
    )
    return [contents, test_rows, naming]
