"""A few requests work at once, and the rest wait their turn. `/healthz` never waits."""

import threading

from flask import Flask, g, request

# Each needs memory, and more of them would only share the same cores.
_AT_ONCE = 4
THREADS = 32
"""For the server. Those that are not at work cost little, and keep one free for `/healthz`."""


def register(server: Flask) -> None:
    turns = threading.Semaphore(_AT_ONCE)

    @server.before_request
    def wait() -> None:
        g.has_turn = request.path != "/healthz" and turns.acquire()

    @server.teardown_request
    def leave(_: BaseException | None) -> None:
        if g.pop("has_turn", False):
            turns.release()
