"""Oversized and damaged files are rejected with a one-line error, in bounded memory and time."""

import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import psutil
import pytest
import xlwt
from PIL import Image

from knnviz.cli import main
from knnviz.errors import InputError
from knnviz.tables import limits
from knnviz.tables.io import workbook_guard
from knnviz.tables.io.reader import read
from knnviz.tables.io.workbook import list_sheet_names
from knnviz.tables.io.workbook_limits import get_workbook_limits
from knnviz.tables.io.workbook_reader import stream_workbook

_MEMORY_LIMITED_SCRIPT = """
import os, sys
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "2"
os.environ["RUST_BACKTRACE"] = "0"  # a backtrace makes the workbook reader slow to abort
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
from knnviz.cli import main
sys.exit(main(["predict", sys.argv[1], "--query", "1"]))
"""

# RLIMIT_DATA is far above max_memory_bytes, so that the guard must stop the child first.
_MEMORY_MEASURING_SCRIPT = """
import sys
import knnviz, psutil
from knnviz import read_table  # loads the lazy imports before the baseline is measured
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (5500 * 2**20,) * 2)

def get_peak_memory():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":
        # Here ru_maxrss would start at the peak of the process that runs the tests.
        return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
    import resource
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

before = get_peak_memory()
try:
    read_table(sys.argv[1])
except knnviz.InputError as error:
    print(type(error).__name__, error)
assert get_peak_memory() - before < 50 * 2**20
assert not psutil.Process().children()
if sys.platform == "linux":
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 3 * 2**20
"""


def save_to_bytes(document, *format_name):
    data = io.BytesIO()
    document.save(data, *format_name)
    return data.getvalue()


def build_xlsx_with_cell(cell):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active[cell] = "x", 1
    return save_to_bytes(workbook)


def build_xls_with_invalid_column():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("a")
    sheet.write(0, 0, "x")
    sheet.write(0xEEEE, 0xDD, "y")
    return save_to_bytes(workbook).replace(b"\xee\xee\xdd\x00", b"\xee\xee\xdd\xdd")


def build_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def build_repeated_cell_ods(rows, columns):
    row = (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value="1" '
        f'office:value-type="float" table:number-columns-repeated="{columns}"/></table:table-row>'
    )
    return build_ods(row)


def build_repeated_text_xml(rows):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell office:value-type="string"><text:p>{"x" * 10_000}</text:p>'
        "</table:table-cell></table:table-row>"
    )


def build_ods(*sheets):
    tables = "".join(
        f'<table:table table:name="{name}">{rows}</table:table>' for name, rows in enumerate(sheets)
    )
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{tables}</office:document-content>",
        }
    )


def build_shared_text_xlsx(rows):
    with zipfile.ZipFile(io.BytesIO(build_xlsx_with_cell("A2"))) as workbook:
        members = {name: workbook.read(name) for name in workbook.namelist()}
    cells = '<row><c t="s"><v>0</v></c></row>' * rows
    members["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 10_000}</t></si></sst>"
    return build_zip(members)


def build_shared_text_xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("a")
    for row in range(rows):
        sheet.write(row, 0, "x" * 10_000)
    return save_to_bytes(workbook)


# 250,000 rows exceed the memory limit. 25,000 fit in memory, and their text is counted.
EXPANDING_WORKBOOKS = {
    "repeated text": lambda: build_ods(build_repeated_text_xml(250_000)),
    "less repeated text": lambda: build_ods(build_repeated_text_xml(25_000)),
    "shared text": lambda: build_shared_text_xlsx(250_000),
    "less shared text": lambda: build_shared_text_xlsx(25_000),
    "shared text in an old workbook": lambda: build_shared_text_xls(25_000),
}

SMALL_FILES = {
    "empty": (lambda: b"", "empty"),
    "blank": (lambda: b"\n \n,,\n", "empty"),
    "header alone": (lambda: b"x,y,class\n", "no rows"),
    "picture": (lambda: save_to_bytes(Image.effect_noise((64, 64), 50), "PNG"), "picture"),
    "json": (lambda: b'[{"x": 1, "c": "a"}, {"x": 2, "c": "b"}]', "JSON"),
    "broken workbook": (lambda: build_xlsx_with_cell("B2")[:900], "damaged"),
    "other archive": (lambda: build_zip({"a.txt": "hello"}), "workbook"),
    "unclosed quote": (lambda: b'x,c\n1,a\n2,"b\n3,a\n4,b\n', "Line 3 opens a quote"),
    "late unclosed quote": (
        lambda: b"x,c\n" + b"1,a\n" * 999 + b'2,"b\n3,"a"\n',
        "Line 1001 opens",
    ),
    "extra cell": (lambda: b"x,c\n1,a\n2,b\n3,5,a\n4,b\n", "Line 4 has 3 cells"),
    "columns": (lambda: (b"1," * 10_000 + b"a\n") * 3, "10,000 columns"),
    "cell past the last column": (lambda: build_xlsx_with_cell("ZZZ2"), "10,000 columns"),
    "wide sheet": (
        lambda: build_repeated_cell_ods(3, 10_001),
        "more than the limit of 10,000 columns",
    ),
}

# These could exhaust memory, so each is read by a process with a memory limit.
LARGE_FILES = {
    "broken old workbook": (build_xls_with_invalid_column, "damaged"),
    "bytes": (lambda: b"1,a\n" * (50 * 2**20 + 1), "200 MB"),
    "unpacked bytes": (lambda: build_zip({"xl/a.xml": bytes(201 * 2**20)}), "200 MB"),
    "rows": (lambda: b"x,c\n" + b"1,a\n2,b\n" * 1_000_001, "2,000,000 rows"),
    "many rows": (lambda: b"x,c\n" + b"1,a\n" * 45_000_000, "2,000,000 rows"),
    "one endless line": (lambda: b"1," * 50_000_000, "10,000 columns"),
    "classes": (
        lambda: b"x,class\n" + b"".join(b"1.5,c%d\n" % n for n in range(9**6)),
        "100 classes",
    ),
    "far cell": (lambda: build_xlsx_with_cell("XFD1048576"), "10,000 columns"),
    "far corner": (lambda: build_xlsx_with_cell("ALL1048576"), "cells"),
    "repeated cells": (lambda: build_repeated_cell_ods(90_000, 1_000), "limit"),
    "tall sheet": (lambda: build_repeated_cell_ods(3_000_000, 1), "1,048,575 rows"),
    "full sheet": (
        lambda: build_repeated_cell_ods(11_000, 1_000),
        "spans more than the limit of 10,000,000",
    ),
    "shared text": (EXPANDING_WORKBOOKS["shared text"], "200 MB"),
}


@pytest.mark.parametrize(("build_file", "cause"), SMALL_FILES.values(), ids=SMALL_FILES)
def test_invalid_file_is_rejected(build_file, cause, tmp_path, capsys):
    file = tmp_path / "table"
    file.write_bytes(build_file())
    assert main(["predict", str(file), "--query", "1"]) == 2
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err


@pytest.mark.parametrize(("build_file", "cause"), LARGE_FILES.values(), ids=LARGE_FILES)
def test_large_file_is_rejected_in_bounded_memory(build_file, cause, tmp_path):
    file = tmp_path / "table"
    file.write_bytes(build_file())
    command = [sys.executable, "-c", _MEMORY_LIMITED_SCRIPT, file]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    file.unlink()
    assert (run.returncode, run.stdout) == (2, ""), run.stderr
    assert cause in run.stderr
    assert len(run.stderr.splitlines()) == 1


@pytest.mark.parametrize("build_file", EXPANDING_WORKBOOKS.values(), ids=EXPANDING_WORKBOOKS)
def test_expanding_workbook_does_not_grow_the_parent(build_file, tmp_path):
    file = tmp_path / "table"
    file.write_bytes(build_file())
    command = [sys.executable, "-c", _MEMORY_MEASURING_SCRIPT, file]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith("LimitExceededError") and "200 MB" in run.stdout


def test_text_limit_applies_to_all_sheets_together(monkeypatch):
    monkeypatch.setattr(limits, "get_max_unpacked_bytes", lambda: 2**20)
    sheet_xml = build_repeated_text_xml(60)
    list(stream_workbook(build_ods(sheet_xml), None))
    with pytest.raises(limits.LimitExceededError, match="1 MB"):
        list(stream_workbook(build_ods(sheet_xml, sheet_xml), None))


def build_file_with_cell(file_format, row_index, text):
    rows = [["x", "remark", "c"], *([str(n), "ok", "ab"[n % 2]] for n in range(1_000))]
    rows[row_index][1] = f'"{text}"' if file_format == "quoted csv" else text
    if file_format == "ods":
        cell_xml = (
            '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        )
        row_xmls = ("".join(map(cell_xml.format, row)) for row in rows)
        return build_ods("".join(f"<table:table-row>{xml}</table:table-row>" for xml in row_xmls))
    lines = [",".join(row) for row in rows]
    if file_format == "arff":
        lines[0] = "@attribute x real\n@attribute remark string\n@attribute c {a,b}\n@data"
    return "\n".join(lines).encode()


@pytest.mark.parametrize("row_index", [1, 900])
@pytest.mark.parametrize("file_format", ["csv", "quoted csv", "arff", "ods"])
def test_cell_length_limit_is_the_same_in_every_row(file_format, row_index):
    text = "é" * limits.MAX_CELL_LENGTH
    table, _ = read(build_file_with_cell(file_format, row_index, text))
    assert table["remark"].cells.get_text(row_index - 1) == text
    with pytest.raises(limits.LimitExceededError, match="100,000 characters"):
        read(build_file_with_cell(file_format, row_index, text + "é"))


def test_table_at_the_column_limit_is_read():
    assert len(read((b"1.5," * 9_999 + b"a\n") * 3)[0].columns) == 10_000


def test_oversized_sheet_after_the_table_is_not_loaded():
    workbook = openpyxl.Workbook()
    for row in [["x", "y"], [1.5, 2.5], [3.5, 4.5]]:
        workbook.active.append(row)
    workbook.create_sheet()["XFD2"] = 1
    assert read(save_to_bytes(workbook))[0].names == ("x", "y")


def test_oversized_sheet_is_not_skipped():
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD2"] = "x", 1
    other = workbook.create_sheet()
    for row in [["x", "y"], [1.5, 2.5], [3.5, 4.5]]:
        other.append(row)
    with pytest.raises(limits.LimitExceededError, match="10,000 columns"):
        read(save_to_bytes(workbook))


@pytest.fixture
def children(monkeypatch):
    """Each process that is started, with how many others were running then."""
    started, popen = {}, subprocess.Popen

    def record_process(*arguments, **options):
        others = sum(process.returncode is None for process in list(started))
        process = popen(*arguments, **options)
        started[process] = others
        return process

    monkeypatch.setattr(subprocess, "Popen", record_process)
    yield started
    assert not any(psutil.pid_exists(process.pid) for process in started)


def install_stub_child(code, monkeypatch):
    send_pid = "pickle.dump(os.getpid(), sys.stdout.buffer); sys.stdout.flush()"
    script = f"import os, pickle, sys, time; {send_pid}; {code}"
    monkeypatch.setattr(workbook_guard, "_CHILD_CODE", script)


def test_timeout_is_reported(monkeypatch, children):
    install_stub_child("time.sleep(60)", monkeypatch)
    monkeypatch.setattr(workbook_guard, "TIMEOUT_SECONDS", 0)
    with pytest.raises(limits.LimitExceededError, match="limit of 0 seconds"):
        read(build_xlsx_with_cell("A2"))
    assert list_sheet_names(build_xlsx_with_cell("A2")) == []


def test_timeout_applies_while_sending_the_file(monkeypatch, children):
    install_stub_child("time.sleep(60)", monkeypatch)
    monkeypatch.setattr(workbook_guard, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(limits.LimitExceededError, match="seconds"):
        read(build_xlsx_with_cell("A2") + bytes(2**22))


def test_child_crash_is_reported_as_parse_error(monkeypatch, children):
    install_stub_child("sys.exit(3)", monkeypatch)
    with pytest.raises(InputError, match="cannot be opened as a workbook"):
        read(build_xlsx_with_cell("A2"))


def test_one_child_reads_all_sheets(children):
    read(build_ods(build_repeated_text_xml(3), "", build_repeated_text_xml(4)))
    assert len(children) == 1


@pytest.fixture
def set_upload_megabytes():
    yield lambda megabytes: limits.set_upload_limit(megabytes * 2**20)
    limits.set_upload_limit(limits.MAX_BYTES)


@pytest.mark.parametrize(
    ("upload_megabytes", "expected"),
    [(1, (20, 256)), (10, (40, 256)), (100, (200, 800)), (200, (200, 1600)), (900, (200, 1600))],
)
def test_workbook_limits_follow_the_upload_limit(set_upload_megabytes, upload_megabytes, expected):
    set_upload_megabytes(upload_megabytes)
    actual = get_workbook_limits()
    assert (actual.max_unpacked_bytes // 2**20, actual.max_memory_bytes // 2**20) == expected


@pytest.mark.parametrize(
    "build_file",
    [lambda: build_zip({"xl/a.xml": bytes(21 * 2**20)}), EXPANDING_WORKBOOKS["repeated text"]],
    ids=["unpacked size", "memory"],
)
def test_workbook_error_names_the_lowered_limits(set_upload_megabytes, build_file):
    set_upload_megabytes(1)
    with pytest.raises(limits.LimitExceededError, match=r" 20 MB when unpacked.* 256 MB of memory"):
        read(build_file())


@pytest.mark.parametrize(("upload_megabytes", "max_count"), [(10, 1), (200, 2)])
def test_concurrent_children_are_limited(
    children, set_upload_megabytes, upload_megabytes, max_count
):
    set_upload_megabytes(upload_megabytes)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(list_sheet_names, [build_xlsx_with_cell("A2")] * 6)) == [["Sheet"]] * 6
    assert max(children.values()) < max_count
