import threading
from concurrent.futures import ThreadPoolExecutor

from flask import Flask

from dashboard import turns


def test_health_is_answered_while_every_turn_is_taken_and_a_failure_frees_its_turn():
    server, started, may_end = Flask("busy"), threading.Semaphore(0), threading.Event()
    turns.register(server)
    server.add_url_rule("/healthz", "health", lambda: "alive")

    @server.get("/slow")
    def slow():
        started.release()
        may_end.wait()
        raise RuntimeError

    with ThreadPoolExecutor(9) as pool:
        replies = [pool.submit(server.test_client().get, "/slow") for _ in range(9)]
        try:
            assert all(started.acquire(timeout=30) for _ in range(4))
            assert server.test_client().get("/healthz").text == "alive"
            assert not started.acquire(blocking=False)
        finally:
            may_end.set()
    assert [each.result().status_code for each in replies] == [500] * 9
