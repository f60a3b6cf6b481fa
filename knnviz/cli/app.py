"""`knnviz app`: serve the page."""

# Streamlit is imported only after the file is validated and the environment variable is set.
__lazy_modules__ = ["streamlit.web.cli"]

import argparse
import os

from streamlit.web.cli import main as streamlit_main

from knnviz.analysis.request import REQUEST_ENV_VAR, Request
from knnviz.cli.arguments import build_request
from knnviz.cli.loading import load_file, open_project
from knnviz.paths import STREAMLIT_SCRIPT
from knnviz.site_url import SITE_URL_ENV_VAR, get_site_url
from knnviz.tables.io.reader import read_file_bytes
from knnviz.tables.io.unsupported_formats import is_project


def run_app(arguments: argparse.Namespace) -> None:
    request = build_request(arguments)
    if request.path:
        _check_file(request)
    if arguments.site_url is not None:
        os.environ[SITE_URL_ENV_VAR] = arguments.site_url
    get_site_url()  # rejects an invalid URL before the server starts
    os.environ[REQUEST_ENV_VAR] = request.to_json()
    streamlit_main(
        ["run", str(STREAMLIT_SCRIPT), *arguments.streamlit_options], prog_name="streamlit"
    )


def _check_file(request: Request) -> None:
    """Reject an invalid file before a browser opens. A project may have no training rows yet."""
    data = read_file_bytes(request.path)
    if is_project(data):
        open_project(request, data)
    else:
        load_file(request, data)
