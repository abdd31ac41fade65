"""A browser, and the built site and JupyterLab served on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from monitoring import LAPTOP, record_errors
from playwright.sync_api import expect

from booktools.browser import launch_chromium, serve_directory

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
# Render off-screen cells too, and disable network requests and prompts.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as running:
        yield running


@pytest.fixture(scope="session")
def site_url():
    """The site's address. A page is at ``{site_url}/chapters/NAME.html``."""
    if not (SITE / "index.html").exists():
        pytest.fail("there is no site to test: run `make book` first")
    with serve_directory(SITE) as url:
        yield url


@pytest.fixture
def page(browser, site_url):
    """A page that must make no external request and log no error."""
    with browser.new_page(viewport=LAPTOP) as page:
        errors = record_errors(page, site_url)
        yield page
        assert errors == []


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """JupyterLab on a copy of the book: its ``url``, ``token`` and ``root_dir``.

    $JUPYTER_PYTHON names the interpreter of another environment to try.
    """
    home = tmp_path_factory.mktemp("jupyter")
    for directory in ("chapters", "data"):
        shutil.copytree(ROOT / directory, home / "book" / directory)
    shutil.copy(ROOT / "start-here.ipynb", home / "book")
    for plugin, values in SETTINGS.items():
        path = home / f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    environment = {
        f"JUPYTER_{name}_DIR": str(home) for name in ("CONFIG", "DATA", "RUNTIME")
    }
    command = [
        os.environ.get("JUPYTER_PYTHON", sys.executable),
        *["-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"],
        f"--config={ROOT / 'booktools/jupyterlab/jupyter_lab_config.py'}",
        *["--port=0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"],
    ]
    with subprocess.Popen(
        command, cwd=home / "book", env=os.environ | environment
    ) as server:
        try:
            while not list(home.glob("jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            yield json.loads(next(home.glob("jpserver-*.json")).read_text())
        finally:
            server.terminate()
