"""A real server in a process of its own, and the requests that a browser would send it."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil
import requests

LOADSTONE = (sys.executable, "-m", "loadstone_cli")
PAGE, CALLBACKS = "/page", "/_dash-update-component"
_START_SECONDS = 120


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    output: IO[bytes]

    def log(self) -> str:
        return Path(self.output.name).read_text()

    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(
    command: Sequence[str | Path], env: Mapping[str, str], cwd: Path | None = None
) -> Iterator[Server]:
    """``command`` listens on the port in ``PORT``, or in place of ``{port}``."""
    port = free_port()
    arguments = [str(each).format(port=port) for each in command]
    with tempfile.NamedTemporaryFile() as output:
        process = subprocess.Popen(
            arguments, env={**env, "PORT": str(port)}, cwd=cwd, stdout=output, stderr=output
        )
        server = Server(f"http://127.0.0.1:{port}", process, output)
        try:
            _wait_until_alive(server)
            yield server
        finally:
            process.terminate()
            process.wait(30)


def _wait_until_alive(server: Server) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(requests.RequestException):
            requests.get(f"{server.url}/healthz", timeout=_START_SECONDS)
            return
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{server.log()}")


def page_request(address: str, own: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The body that the browser posts to `PAGE` for a page."""
    path, _, query = address.partition("?")
    return {"path": path, "query": query, "own": own or {}}
