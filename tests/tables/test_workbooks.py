"""Workbooks: the choice of sheet, merged and hidden cells, and formulas."""

import io
import zipfile

import openpyxl
import pandas as pd
import psutil
import pytest
import xlwt

from knnviz.errors import InputError
from knnviz.tables.inference.roles import suggest_roles
from knnviz.tables.io.reader import read
from knnviz.tables.io.workbook import iter_sheet_grids, list_sheet_names
from knnviz.tables.io.workbook_guard import stream_guarded_workbook
from knnviz.tables.io.workbook_reader import stream_workbook
from support.tables import NAMES, ROWS, read_rows

BIRDS = [
    ["wing", "tail", "bird"],
    [10, 20, "tit"],
    [12, 25, "tit"],
    [18, 30, "jay"],
    [24, 33, "jay"],
]
SHEET_PATH = "xl/worksheets/sheet1.xml"


def save_workbook(workbook):
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def build_xlsx(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def build_file(extension, rows_by_sheet):
    if extension == "xls":
        workbook = xlwt.Workbook()
        for name, rows in rows_by_sheet.items():
            sheet = workbook.add_sheet(name)
            for row_index, row in enumerate(rows):
                for column_index, value in enumerate(row):
                    sheet.write(row_index, column_index, value)
        return save_workbook(workbook)
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine={"xlsx": "openpyxl", "ods": "odf"}[extension]) as writer:
        for name, rows in rows_by_sheet.items():
            frame = pd.DataFrame([dict(enumerate(row)) for row in rows])
            frame.to_excel(writer, sheet_name=name, header=False, index=False)
    return buffer.getvalue()


def edit_member(data, path, edit):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, edit(content.decode()) if name == path else content)
    return buffer.getvalue()


def build_ods(table_xml):
    content = f'<office:document-content><table:table table:name="a &amp; b">{table_xml}'
    content += "</table:table></office:document-content>"
    return edit_member(build_file("ods", {"a": BIRDS}), "content.xml", lambda _: content)


def build_formula_file(value_xml="<v/>", cell_type="n"):
    data = save_workbook(build_xlsx([[*BIRDS[0], "span"], *([*row, 777] for row in BIRDS[1:])]))
    formula_xml = f't="{cell_type}"><f>A2*2</f>{value_xml}'
    return edit_member(data, SHEET_PATH, lambda xml: xml.replace('t="n"><v>777</v>', formula_xml))


def read_notes(data):
    return {note.code: str(note) for note in list(iter_sheet_grids(data, None))[-1].notes}


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_first_sheet_with_a_table_is_read(extension):
    pets = [[None, *row] for row in [["Our pets"], [], [*NAMES, None, "Remarks"], *ROWS]]
    about = [["About this file"], ["Weighed by", "a vet"], ["Year", 2026]]
    sheets = {"About": about, "Empty": [], "Pets": pets, "More": [NAMES, ROWS[0]]}
    data = build_file(extension, sheets)
    assert list_sheet_names(data) == list(sheets)
    assert read_rows(data) == (NAMES, ROWS)
    assert read_rows(data, sheet="More") == (NAMES, ROWS[:1])
    with pytest.raises(InputError, match="The sheets are “About”"):
        read_rows(data, sheet="Birds")


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_grid_starts_at_a1_and_is_padded(extension):
    rows = [[None], [None], [None, "x", "y"], [None], [None, 0.1 + 0.2], [None, 2.0, True]]
    (grid,) = iter_sheet_grids(build_file(extension, {"a": rows}), None)
    assert grid.line_numbers.tolist() == [1, 2, 3, 4, 5, 6]
    assert [",".join(grid.get_row(index)) for index in range(6)] == (
        [",,", ",,", ",x,y", ",,", ",0.3,", ",2,TRUE"]
    )


def test_hidden_sheet_is_skipped_and_merged_cells_are_filled():
    workbook = build_xlsx(BIRDS)
    sheet = workbook.create_sheet("Shown")
    workbook.active.sheet_state = "hidden"
    for row in [[], ["x", "sort"], [1, "a"], [2], [3, "b"], [5], [8]]:
        sheet.append([None, None, *row])
    sheet.merge_cells("D3:D4")
    sheet.merge_cells("D5:D6")
    data = save_workbook(workbook)
    table, report = read(data)
    notes = " ".join(map(str, report.notes))
    assert table["sort"].cells.to_list() == ["a", "a", "b", "b", ""]
    assert "1 hidden sheet" in notes
    assert "2 merged cells" in notes
    assert [grid.sheet for grid in iter_sheet_grids(data, None)] == ["Shown", "Sheet"]
    assert list(read_notes(data)) == ["hidden_sheet_used"]


def test_error_cell_keeps_its_text():
    (grid,) = iter_sheet_grids(save_workbook(build_xlsx([["x", "y"], [1, "#DIV/0!"]])), None)
    assert grid.get_row(1) == ["1", "#DIV/0!"]


def test_hidden_columns_have_no_role_and_hidden_rows_count():
    rows = [["wing", "old", "tail", "bird", "class"]]
    rows += [[wing, 50 - tail, tail, bird, "pq"[tail % 2]] for wing, tail, bird in BIRDS[1:]]
    workbook = build_xlsx([["Birds"], *rows])
    workbook.active.column_dimensions["B"].hidden = True
    workbook.active.column_dimensions.group("E", "XFD", hidden=True)
    for row_number in (4, 5, 90):
        workbook.active.row_dimensions[row_number].hidden = True
    data = save_workbook(workbook)
    table, _ = read(data)
    roles, notes = suggest_roles(table), read_notes(data)
    assert (len(table), roles.label, roles.features) == (4, "bird", ("wing", "tail"))
    assert "B (“old”) and E (“class”)." in notes["hidden_columns_excluded"]
    assert "2 hidden rows, starting at row 4" in notes["hidden_rows_included"]


def test_ods_hidden_cells_and_formulas_follow_repeat_counts():
    cells = '<table:table-cell office:value-type="float" office:value="1" '
    cells += 'table:formula="of:=1/1&gt;0" table:number-columns-repeated="4"/>'
    formula = '<table:table-cell table:formula="of:=[.A1]"/>'
    empty_result = '<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>'
    data = build_ods(
        '<table:table-column table:number-columns-repeated="2"/>'
        '<table:table-column table:visibility="collapse"/><table:table-column/>'
        f'<table:table-row table:number-rows-repeated="3">{cells}</table:table-row>'
        '<table:table-row table:visibility="filter" table:number-rows-repeated="2">'
        f"{cells}{formula}{empty_result}</table:table-row>"
    )
    (grid,) = iter_sheet_grids(data, "a & b")
    notes = read_notes(data)
    assert {index: entry.role for index, entry in grid.declarations.items()} == {2: "hidden"}
    assert "2 hidden rows, starting at row 4" in notes["hidden_rows_included"]
    assert "formulas in E," in notes["formula_values_missing"]


@pytest.mark.parametrize("value_xml", ["", "<v/>", "<v></v>", "<v>0</v>"])
def test_formula_without_cached_value_is_noted(value_xml):
    notes = read_notes(build_formula_file(value_xml))
    assert "formulas in D (“span”)" in notes["formula_values_missing"]


@pytest.mark.parametrize(("value_xml", "cell_type"), [("<v>0.5</v>", "n"), ("<v></v>", "str")])
def test_formula_with_cached_value_is_not_noted(value_xml, cell_type):
    assert read_notes(build_formula_file(value_xml, cell_type)) == {}


def test_cached_zero_is_a_result_unless_it_is_a_placeholder():
    data = build_formula_file("<v>0</v>")
    mixed = edit_member(data, SHEET_PATH, lambda xml: xml.replace("<v>0</v>", "<v>3</v>", 1))
    calculated = edit_member(
        data, "xl/workbook.xml", lambda xml: xml.replace("fullCalcOnLoad", "a")
    )
    assert read_notes(mixed) == read_notes(calculated) == {}


@pytest.mark.parametrize(
    "rows", [[["x", "y", "c"], ["=1+1", "=2+2", "a"], ["=3", "=4", "b"]], [["=1", "=2"]]]
)
def test_sheet_of_uncached_formulas_is_rejected(rows):
    with pytest.raises(InputError, match=r"formulas in A.* and B.*save it again"):
        read(save_workbook(build_xlsx(rows)))
    with pytest.raises(InputError, match="formulas"):
        read(build_file("xlsx", {"About": [["Birds"], ["Weighed in May"]], "Data": rows}))


def test_damaged_sheet_is_skipped_unless_it_is_the_only_one():
    data = build_file("xlsx", {"Broken": BIRDS, "Birds": BIRDS})
    data = edit_member(data, SHEET_PATH, lambda xml: xml[: xml.index("</row>")])
    _, report = read(data)
    assert (report.sheet, [note.code for note in report.notes]) == ("Birds", ["sheet_skipped"])
    with pytest.raises(InputError, match="damaged"):
        read_rows(data, sheet="Broken")


def test_closing_the_generator_ends_the_child():
    earlier_children = set(psutil.Process().children())
    grids = iter_sheet_grids(build_file("xlsx", {"a": BIRDS, "b": BIRDS}), None)
    next(grids)
    (child,) = set(psutil.Process().children()) - earlier_children
    grids.close()
    assert not child.is_running()


def test_reading_without_a_subprocess_gives_the_same_items():
    data = build_formula_file()
    assert list(stream_workbook(data, None)) == list(stream_guarded_workbook(data, None))
