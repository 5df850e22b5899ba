"""Each way of starting a server, as a process."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import pytest
import requests

from benchmarks.server import LOADSTONE, PAGE, page_request, running

ROOT = Path(__file__).parents[2]


def assert_serves_a_styled_page(server):
    index = requests.get(server.url, timeout=30).text
    for address in re.findall(r'(?:href|src)="(/assets/[^"]+)"', index):
        assert requests.get(server.url + address, timeout=30).ok
    assert "/assets/loadstone.css" in index
    page = requests.post(server.url + PAGE, json=page_request("/"), timeout=60)
    assert "Market Overview" in page.text


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, "app.py", "serve"],
        [sys.executable, "-m", "gunicorn", "--bind", "127.0.0.1:{port}", "app:server"],
    ],
    ids=["python app.py", "gunicorn"],
)
def test_the_wsgi_entry_serves(command, data_folder):
    with running(command, os.environ | {"LOADSTONE_DATA": str(data_folder)}, ROOT) as server:
        assert_serves_a_styled_page(server)


def test_a_first_run_with_no_network_serves_the_sample_and_says_why(tmp_path, offline):
    command = [sys.executable, "app.py", "--data", tmp_path]
    for _ in ("the first start", "the next start tries again"):
        with running(command, os.environ | offline, ROOT) as server:
            health = requests.get(f"{server.url}/healthz", timeout=30).json()
            assert (health["source"], health["ready"]) == ("sample", False)
            deadline = time.monotonic() + 90
            while "reach" not in server.log() and time.monotonic() < deadline:
                time.sleep(0.2)
            assert "reach" in server.log()
            assert "Traceback" not in server.log()
    assert not (tmp_path / "current").exists()


def test_a_wheel_serves_from_outside_the_checkout(tmp_path, data_folder):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    # The dependencies, without the file that points at this checkout.
    venv.create(tmp_path / "python")
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    command = [tmp_path / "python/bin/python", *LOADSTONE[1:], "serve", "--data", data_folder]
    with running(command, os.environ | {"PYTHONPATH": path}, tmp_path) as server:
        assert_serves_a_styled_page(server)
    assert (tmp_path / "site/pipeline/checks/corrections.csv").exists()


@pytest.mark.parametrize("version", [(3, 10, 4), (3, 15, 0)])
def test_make_refuses_a_python_without_wheels_before_installing(tmp_path, version):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.version_info = {version}")
    command, env = ["make", "run", f"PYTHON={sys.executable}"], {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | env, capture_output=True)
    assert f"3.11 to 3.14, and this is 3.{version[1]}".encode() in done.stderr
    assert not (tmp_path / ".venv").exists()
