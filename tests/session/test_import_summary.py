"""The label's select, the import summary, rejected files, and the setup of each sheet."""

import msgspec
import pytest

from knnviz.scene.actions import (
    AddColumn,
    DeleteRows,
    DismissError,
    OpenFile,
    PasteCells,
    RetryRejectedFile,
    SetDatasetOption,
    SetFeatures,
    SetLabel,
    SetQueryValues,
    SetReadOptions,
)
from knnviz.scene.view_actions import SetColumnPage
from knnviz.session.import_summary import build_headline, build_import_summary
from knnviz.session.query_view import build_query_view
from knnviz.session.updates import build_update
from support.import_examples import ONE_CLASS, PETS, TWO_LABELS
from support.sessions import (
    apply_action,
    build_wide_csv,
    build_workbook,
    restore_on_new_server,
    start_session,
    upload_file,
)

PROSE = (
    "The nearest rows vote on the class of a query.\n"
    "If two of them are equally far, they share one vote.\n"
    "Scaling matters, as a large range would dominate the distance.\n"
)


@pytest.fixture
def session():
    session = start_session()
    upload_file(session, PETS)
    return session


def find_item(session, text):
    return next((item for item in build_import_summary(session).items if text in item.text), None)


def click_button(session, label):
    controls = [c for item in build_import_summary(session).items for c in item.controls]
    return apply_action(session, next(c.action for c in controls if c.label == label))


def get_select(details, label):
    return next(control for control in details.controls if control.label == label)


def upload_rejected_file(session, text):
    scene = session.scene
    session.dispatch_action(OpenFile(file_name="f", file_key=session.add_file(text.encode(), "f")))
    assert (session.scene, session.error.code) == (scene, "file_not_opened")
    return session.error.params["reason"]


def test_sample_has_a_label_select_and_no_summary():
    session = start_session()
    select = build_headline(session.scene).label_select
    assert (select.label, select.value) == ("Label", session.scene.roles.label)
    assert [option.value for option in select.options] == list(session.scene.table.names)
    assert build_import_summary(session) is None


def test_changing_the_label_keeps_the_chosen_features_and_the_query(session):
    apply_action(session, SetFeatures(("mass", "age", "coat")))
    apply_action(session, SetQueryValues({"mass": "7", "age": "6"}))
    scene = apply_action(session, SetLabel("coat"))
    assert (scene.roles.features, scene.to_settings().query) == (
        ("mass", "age"),
        {"mass": "7", "age": "6"},
    )


def test_previous_label_becomes_a_feature_unless_the_features_were_chosen(session):
    apply_action(session, SetQueryValues({"mass": "7"}))
    scene = apply_action(session, SetLabel("coat"))
    assert (scene.roles.features, scene.query["mass"]) == (("mass", "height", "age", "class"), "7")


def test_overview_names_the_label_the_features_and_their_units(session):
    assert build_import_summary(session).overview == (
        "5 rows. Predicting “class” from 4 features: mass (kg), height, age and coat."
    )


def test_excluded_column_has_a_reason_and_can_be_used(session):
    assert find_item(session, "an id or a name")
    assert "name" in click_button(session, "Use name").roles.features
    assert not find_item(session, "Left out")


def test_incomplete_rows_can_be_filled_and_left_out_again(session):
    assert find_item(session, "1 row with gaps in “height”")
    assert len(click_button(session, "Fill").get_dataset().points) == 5
    assert len(click_button(session, "Leave out").get_dataset().points) == 4


def test_fill_is_offered_if_no_row_is_complete():
    session = start_session()
    upload_file(session, "x,y,z,class\n,2,3,a\n2,,1,a\n8,9,,b\n,7,5,b\n4,,2,a\n3,1,,b\n")
    assert session.scene.find_dataset() is None
    assert len(click_button(session, "Fill").get_dataset().points) == 6


def test_column_named_by_a_warning_can_be_dropped():
    rows = [f"{-999 if i == 3 else i % 9},{i % 5},{i % 4},{'ab'[i % 2]}\n" for i in range(30)]
    session = start_session()
    upload_file(session, "x,y,z,class\n" + "".join(rows))
    assert click_button(session, "Drop x").roles.features == ("y", "z")
    assert not find_item(session, "999")


@pytest.mark.parametrize("label", ["colour", "shape"])
def test_label_question_stays_until_it_is_answered(label):
    session = start_session()
    upload_file(session, TWO_LABELS)
    apply_action(session, SetDatasetOption("fill", True))
    assert click_button(session, label).roles.label == label
    assert apply_action(session, SetReadOptions(decimal="comma")).roles.label == label
    restored = restore_on_new_server(session)
    restored.add_file(TWO_LABELS.encode(), "again")
    assert not find_item(session, "Which column") and not find_item(restored, "Which column")


def test_details_show_detected_options_kinds_and_first_rows(session):
    details = build_import_summary(session).details
    assert get_select(details, "Separator").options[0].title == "Detected: comma"
    mass = details.preview[1]
    assert (mass.kind_select.value, mass.unit, mass.cells[:2]) == ("number", "kg", ["4 kg", "5 kg"])
    scene = apply_action(session, details.preview[3].kind_select.create_action("category"))
    assert scene.table["age"].kind == "category"


def test_guessed_encoding_is_marked_as_correctable():
    session = start_session()
    upload_file(session, "Größe,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n".encode("cp1252"))
    assert find_item(session, "encoding").is_correctable


@pytest.mark.parametrize("text", ["x\n1\n2\n3\n", ONE_CLASS, PROSE])
def test_unusable_table_is_rejected_and_the_summary_acts_on_the_open_file(session, text):
    summary, source = build_import_summary(session), session.scene.origin.source
    upload_rejected_file(session, text)
    assert build_import_summary(session) == summary
    scene = apply_action(session, get_select(summary.details, "Separator").create_action("comma"))
    assert (scene.origin.source.key, scene.origin.source.options.separator) == (source.key, "comma")
    assert (session.rejected_file, list(session.files)) == (None, [source.key])


def test_table_with_one_class_opens_with_another_label(session):
    assert "“class”" in str(upload_rejected_file(session, ONE_CLASS))
    action = session.rejected_file.rejection.label_select.create_action("y")
    assert apply_action(session, action).roles.label == "y"


def test_rejected_file_opens_with_its_own_read_options(session):
    upload_rejected_file(session, "x@y@class\n1@2@a\n2@1@a\n8@9@b\n")
    rejection = session.rejected_file.rejection
    assert rejection.label_select is None
    action = get_select(rejection.details, "Separator").create_action("@")
    assert apply_action(session, action).table.names == ("x", "y", "class")


def test_dismissed_rejection_cannot_be_retried(session):
    upload_rejected_file(session, ONE_CLASS)
    scene = apply_action(session, DismissError())
    assert apply_action(session, RetryRejectedFile(label="y")) is scene


def test_unusable_table_pasted_into_the_editor_is_rejected(session):
    scene, file_key = session.scene, session.add_file(ONE_CLASS.encode(), "paste")
    session.dispatch_action(PasteCells(1, 0, "Pasted table", file_key))
    assert (session.scene, session.error.code) == (scene, "file_not_opened")


def test_open_table_may_be_edited_down_to_one_class(session):
    assert apply_action(session, DeleteRows([1, 2])).get_dataset().classes == ("dog",)


def test_each_sheet_remembers_its_setup():
    session, data = start_session(), build_workbook({"Pets": PETS, "Grid": TWO_LABELS})
    upload_file(session, data)
    apply_action(session, SetReadOptions(decimal="comma"))
    apply_action(session, SetLabel("coat"))
    apply_action(session, SetFeatures(("mass", "age")))
    apply_action(session, SetDatasetOption("fill", True))
    pets = apply_action(session, SetQueryValues({"mass": "7", "age": "6"}))
    assert apply_action(session, SetReadOptions(sheet="Grid")).origin.options.decimal is None
    grid = apply_action(session, SetFeatures(("y",)))
    restored = restore_on_new_server(session)
    restored.add_file(data, "again")
    for expected in (pets, grid):
        scene = apply_action(restored, SetReadOptions(sheet=expected.origin.sheet))
        assert scene.to_settings() == expected.to_settings()
        assert scene.origin.options == expected.origin.options


def test_lists_of_a_wide_table_are_capped():
    session = start_session()
    upload_file(session, build_wide_csv(12, 450))
    assert len(build_query_view(session.get_results()).fields) <= 202
    apply_action(session, SetFeatures(("gene 0", "gene 1")))
    summary = build_import_summary(session)
    assert len(find_item(session, "not chosen").controls) == 4
    assert len(summary.details.preview) + summary.details.omitted_column_count == 451

    def list_page_names():
        page = msgspec.json.decode(build_update(session).table)
        return [column["name"] for column in page["columns"]]

    apply_action(session, SetColumnPage(150))
    assert list_page_names() == [f"gene {index}" for index in range(100, 200)]
    apply_action(session, AddColumn())
    assert list_page_names()[-2:] == ["column 451", "class"]
