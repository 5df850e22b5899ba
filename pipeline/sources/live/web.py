"""Requests that end in a reply or a named failure, after a bounded wait."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, TypeVar

import requests
import tenacity

from pipeline.sources.contract import World

Result = TypeVar("Result")


class Failure(StrEnum):
    UNREACHABLE = "could not be reached"
    TOO_SLOW = "did not answer in time"
    RATE_LIMITED = "is limiting the rate of requests"
    BROKEN = "answered with an error"
    REFUSED = "refused the request"
    GARBLED = "sent something other than the data"
    ASKED_ENOUGH = "takes only so many requests at a time"
    UNKNOWN = "has no such history, so the symbol may be delisted"


class FetchError(Exception):
    """Its text completes a sentence that starts with the service's name."""

    def __init__(self, failure: Failure, detail: str = "") -> None:
        super().__init__(f"{failure} ({detail})" if detail else failure.value)
        self.failure = failure


Pauses = Mapping[Failure, Sequence[float]]
"""Seconds to wait before each further try, by what went wrong."""

_PAUSES: Pauses = {
    Failure.RATE_LIMITED: (5, 20),
    Failure.BROKEN: (2, 8),
    Failure.TOO_SLOW: (2,),
    # Enough for a dropped connection, and short, since there may be no network at all.
    Failure.UNREACHABLE: (0.25, 1),
}
_CONNECT_SECONDS, _REPLY_SECONDS = 3.05, 30.0


def retried(call: Callable[[], Result], pauses: Pauses, world: World) -> Result:
    def pause(state: tenacity.RetryCallState) -> float | None:
        error = state.outcome.exception() if state.outcome else None
        own = pauses.get(error.failure, ()) if isinstance(error, FetchError) else ()
        return own[state.attempt_number - 1] if state.attempt_number <= len(own) else None

    retrying = tenacity.Retrying(
        retry=lambda state: pause(state) is not None,
        wait=lambda state: pause(state) or 0,
        sleep=world.sleep,
    )
    return retrying(call)


@contextmanager
def parsing() -> Iterator[None]:
    """Libraries raise anything at all on a reply of the wrong shape."""
    try:
        yield
    except FetchError:
        raise
    except Exception as error:
        raise FetchError(Failure.GARBLED) from error


def over_transport(session: requests.Session, world: World) -> requests.Session:
    if world.transport is not None:
        session.mount("https://", world.transport)
        session.mount("http://", world.transport)
    return session


class CheckedSession(requests.Session):
    """Raises `FetchError`, which pandas-datareader passes on where it would hide the cause."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world
        over_transport(self, world)

    def get(self, url: Any, **options: Any) -> requests.Response:
        # pandas-datareader's address for French is plain HTTP, which could be rewritten.
        secure = url.replace("http://", "https://", 1)
        options["timeout"] = (_CONNECT_SECONDS, _REPLY_SECONDS)
        return retried(lambda: self._get_once(secure, options), _PAUSES, self._world)

    def _get_once(self, url: str, options: dict[str, Any]) -> requests.Response:
        try:
            reply = _within(_REPLY_SECONDS, lambda: self.request("GET", url, **options))
        except (requests.ReadTimeout, TimeoutError) as error:
            raise FetchError(Failure.TOO_SLOW) from error
        except requests.RequestException as error:
            raise FetchError(Failure.UNREACHABLE) from error
        if (status := reply.status_code) != 200:
            other = Failure.BROKEN if status >= 500 else Failure.REFUSED
            raise FetchError(Failure.RATE_LIMITED if status == 429 else other, f"HTTP {status}")
        return reply


def _within(seconds: float, call: Callable[[], Result]) -> Result:
    """A timeout of requests bounds each read, not a reply that trickles or a stuck name lookup."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future.result(seconds)
