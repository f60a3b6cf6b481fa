"""The wheel works outside the checkout, and is private by default."""

import os
import subprocess
import sys
import zipfile

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from support.browser import AppPage
from support.server import PROJECT_ROOT, run_server

pytestmark = pytest.mark.app_only

# Runs the CLI, and creates the marker file "spilled" if it opens a temporary file.
_TEMPFILE_AUDIT_SCRIPT = """
import sys
sys.addaudithook(lambda event, _: event == "tempfile.mkstemp" and open("spilled", "w").close())
from knnviz.cli import main
main()
"""


@pytest.fixture(scope="module")
def popen_options(tmp_path_factory):
    """Options that make a subprocess import knnviz from a freshly built wheel."""
    directory = tmp_path_factory.mktemp("installed")
    wheel = next(
        WheelBuilder(str(PROJECT_ROOT)).build(directory=str(directory), versions=["standard"])
    )
    zipfile.ZipFile(wheel).extractall(directory / "site")
    (directory / "pets.csv").write_text("mass,age,pet\n1,1,cat\n2,1,cat\n9,8,dog\n9,9,dog\n")
    return {"cwd": directory, "env": os.environ | {"PYTHONPATH": str(directory / "site")}}


def test_installed_cli_uses_bundled_data_and_predicts(popen_options):
    def run_python(*arguments):
        command = [sys.executable, *arguments]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **popen_options)
        return result.stdout

    assert "bundled" in run_python("-c", "from knnviz import paths; print(paths.DATA_DIRECTORY)")
    output = run_python("-m", "knnviz", "predict", "pets.csv", "--query", "1,2")
    assert output.startswith("cat, 2 of 3")


def test_installed_server_binds_to_loopback_and_keeps_uploads_in_memory(popen_options, browser):
    arguments = ["app", "pets.csv", "--metric", "manhattan"]
    command = [sys.executable, "-c", _TEMPFILE_AUDIT_SCRIPT, *arguments]
    with run_server(*command, **popen_options) as (url, process), browser.new_context() as context:
        app = AppPage(context.new_page(), url)
        expect(app.caption).to_contain_text("Manhattan distance is measured on mass and age")
        app.select_option("Sample", "Iris")
        expect(app.caption).to_contain_text("petal")
        app.upload_file("x,y,c\n" + "1.5,2,a\n3,4.5,b\n" * 200_000)
        expect(app.caption).to_contain_text("x and y")
        connections = psutil.Process(process.pid).net_connections()
    endpoints = [(connection.laddr, connection.raddr) for connection in connections]
    assert {address.ip for pair in endpoints for address in pair if address} == {"127.0.0.1"}
    assert not (popen_options["cwd"] / "spilled").exists()
