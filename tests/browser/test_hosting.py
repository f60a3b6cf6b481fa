"""The deployments that docs/hosting.md describes."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from support.browser import VIEWPORT, AppPage
from support.proxy import FaultInjectingProxy
from support.server import PROJECT_ROOT, find_free_port, run_server

pytestmark = pytest.mark.app_only

_NGINX_MAIN_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr emerg; events {}
http {
    access_log off; proxy_buffering off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    include site.conf;
}"""
# Community Cloud embeds an app in an iframe, under a path prefix that its proxy strips.
_COMMUNITY_CLOUD_SITE_CONFIG = """server {
    listen 80;
    location = / {
        default_type text/html;
        return 200 '<iframe src="/~/+/" width="1340" height="740"></iframe>';
    }
    location /~/+/ {
        proxy_pass SERVER/;
        proxy_http_version 1.1;
        proxy_set_header Host $http_host;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection upgrade;
    }
}"""
_COMMUNITY_CLOUD_OPTIONS = {
    "runner.fastReruns": "true",
    "browser.gatherUsageStats": "true",
    "server.runOnSave": "true",
    "server.enableXsrfProtection": "true",
    "client.showErrorDetails": "false",
}
# About 3 s into an outage, Streamlit posts this message, whether or not it opens its dialog.
_RECORD_ERROR_DIALOG = """() => addEventListener("message", ({ data }) => {
    window.hasReportedErrorDialog ||= data.type === "CLIENT_ERROR_DIALOG";
})"""


@pytest.fixture
def run_nginx(tmp_path):
    executable = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not executable and not os.environ.get("KNNVIZ_REQUIRE_TOOLS"):
        pytest.skip("nginx is not installed")

    @contextmanager
    def serve_site(site_config):
        port = find_free_port()
        (tmp_path / "site.conf").write_text(
            site_config.replace("listen 80", f"listen 127.0.0.1:{port}")
        )
        (tmp_path / "nginx.conf").write_text(_NGINX_MAIN_CONFIG)
        process = subprocess.Popen([executable, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"])
        try:
            for _ in range(100):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()

    return serve_site


def get_backend_port(app):
    """Return the backend port that nginx stored in the sticky-session cookie."""
    cookies = app.page.context.cookies()
    return next(cookie["value"] for cookie in cookies if cookie["name"] == "knnviz")


def test_session_fails_over_to_the_second_server(browser, server, run_nginx):
    site_config = (PROJECT_ROOT / "docs/nginx.conf").read_text()
    with ExitStack() as stack:
        first_server = stack.enter_context(run_server())
        ports = [url.rpartition(":")[2] for url in (first_server.url, server.url)]
        site_config = (
            site_config.replace("8501", "FIRST")
            .replace("8502", ports[1])
            .replace("FIRST", ports[0])
        )
        url = stack.enter_context(run_nginx(site_config))
        app = AppPage(stack.enter_context(browser.new_context()).new_page(), url)
        assert get_backend_port(app) == ports[0]
        with build_opener(ProxyHandler({})).open(url) as response:
            assert response.headers["Set-Cookie"].startswith(f"knnviz={ports[1]};")
        app.upload_file("x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
        app.edit_cell(0, 2, "before")
        app.choose_setting("Metric", "Manhattan")
        app.type_query(x=0, y=1)
        app.set_k(1)
        app.wait_until_idle()

        first_server.process.kill()
        app.edit_cell(1, 2, "during")
        app.wait_until_idle()
        assert get_backend_port(app) == ports[1]
        expect(app.verdict).to_have_text("before, 1 of 1 vote")
        expect(app.caption).to_contain_text("Manhattan")
        assert app.download_file("Download").splitlines()[1:3] == [b"1,1,before", b"2,1,during"]
        app.choose_setting("Metric", "Chebyshev")
        expect(app.caption).to_contain_text("Chebyshev")
        app.click_button("Undo")
        expect(app.caption).to_contain_text("Manhattan")
        app.click_button("Undo")
        expect(app.get_cell(1, 2)).to_have_value("a")
        assert app.script_errors == []


def test_typing_continues_through_an_outage(browser, server):
    proxy = FaultInjectingProxy(server.url)
    with browser.new_context(viewport=VIEWPORT) as context:
        page = context.new_page()
        app = AppPage(page, proxy.url)
        app.upload_file("x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
        app.get_cell(0, 2).fill("")
        page.evaluate(_RECORD_ERROR_DIALOG)
        proxy.reject_connections()
        page.keyboard.type("before ", delay=100)
        page.wait_for_function("window.hasReportedErrorDialog")
        page.keyboard.type("during ", delay=100)
        expect(page.get_by_role("dialog")).to_have_count(0)
        proxy.restore_network()
        page.keyboard.type("after", delay=100)
        page.keyboard.press("Enter")
        assert app.download_csv_lines()[1] == "1,1,before during after"
        assert app.script_errors == []


def test_page_works_with_community_cloud_options_and_path_prefix(browser, run_nginx):
    flags = [f"--{name}={value}" for name, value in _COMMUNITY_CLOUD_OPTIONS.items()]
    command = [sys.executable, "-m", "streamlit", "run", "streamlit_app.py", *flags]
    with (
        run_server(*command) as backend,
        run_nginx(_COMMUNITY_CLOUD_SITE_CONFIG.replace("SERVER", backend.url)) as url,
        browser.new_context(viewport=VIEWPORT) as context,
    ):
        # Block the telemetry requests that browser.gatherUsageStats=true enables.
        context.route(lambda target: not target.startswith(url), lambda route: route.abort())
        host_page = context.new_page()
        host_page.goto(url)
        frame = host_page.frame_locator("iframe")
        expect(frame.get_by_test_id("verdict")).to_have_text("Action, 2 of 3 votes")
        frame.get_by_role("button", name="Share").click()
        frame.get_by_label("Ask it as a question").fill("Which genre?")
        expect(frame.get_by_text("The link opens with the answer hidden")).to_be_visible()
        expect(frame.get_by_role("button", name="Copy link")).to_be_enabled()

        app = AppPage(host_page, frame.get_by_label("Link to this scene").input_value())
        app.click_button("Reveal")
        app.upload_file("x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
        app.toggle_expander("Choose k")
        app.choose_setting("Metric", "Manhattan")
        expect(app.caption).to_contain_text("Manhattan distance is measured on x and y")
        expect(app.page.locator(".kv-matrix table")).to_be_visible()
        assert app.script_errors == []
