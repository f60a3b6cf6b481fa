"""The explorer under Pyodide's restrictions, which a native subprocess imitates."""

import subprocess
import sys
from unittest.mock import patch

import pytest

from knnviz.scene.links import encode_link
from knnviz.scene.project import encode_project
from knnviz.tables.limits import SITE_LIMITS
from support.server import PROJECT_ROOT
from support.sessions import build_workbook, open_scene
from support.tables import CLEAN

_OPEN_INPUT_SCRIPT = """
import sys
from importlib.metadata import packages_distributions

# Python 3.14 ignores `__lazy_modules__`.
sys.set_lazy_imports_filter(lambda *_: False)
site_packages = {"knnviz", "numpy", "msgspec", "chardet", "python_calamine"}
sys.modules.update(dict.fromkeys(packages_distributions().keys() - site_packages))

import knnviz.host
knnviz.host.IS_PYODIDE = True

import knnviz.export.downloads
from knnviz.scene.actions import OpenFile, OpenLink
from knnviz.scene.samples import open_sample
from knnviz.session.session import Session
from knnviz.session.updates import build_update

session, data = Session(open_sample("digits")), sys.stdin.buffer.read()
build_update(session)
assert not {"chardet", "python_calamine"} & sys.modules.keys()
if data.startswith(b"v3."):
    session.dispatch_action(OpenLink(data.decode()))
else:
    session.dispatch_action(OpenFile(file_name="table", file_key=session.add_file(data, "table")))
print(session.error or f"{len(session.scene.table)} rows")
"""
_LONG_CSV = b"x,class\n" + b"1.5,a\n2.5,b\n" * (SITE_LIMITS.max_rows // 2) + b"3.5,a\n"


def open_in_site_runtime(data):
    """Return the row count of the file or link `data`, or the error that the page shows."""
    command = [sys.executable, "-X", "utf8", "-c", _OPEN_INPUT_SCRIPT]
    process = subprocess.run(command, input=data, capture_output=True, cwd=PROJECT_ROOT)
    assert process.returncode == 0, process.stderr.decode()
    return process.stdout.decode().strip()


def build_wide_link():
    header = "".join(f"x{index}," for index in range(SITE_LIMITS.max_columns))
    rows = (f"{index}.5," * SITE_LIMITS.max_columns + "ab"[index % 2] for index in range(4))
    with patch("knnviz.scene.links.MAX_LINK_LENGTH", 10**6):
        return encode_link(open_scene("\n".join([f"{header}class", *rows]))).encode()


def test_workbook_is_read_in_process():
    assert open_in_site_runtime(build_workbook({"pets": CLEAN})) == "4 rows"


@pytest.mark.parametrize(
    ("build_input", "expected_limit"),
    [
        (lambda: _LONG_CSV, "200,000 rows"),
        (lambda: encode_project(open_scene(_LONG_CSV)), "200,000 rows"),
        (build_wide_link, "2,000 columns"),
    ],
    ids=["file", "project", "link"],
)
def test_table_over_a_site_limit_is_refused_with_advice(build_input, expected_limit):
    error = open_in_site_runtime(build_input())
    assert f"limit of {expected_limit}. The installed knnviz app opens larger tables" in error
