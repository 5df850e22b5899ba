"""How a command starts and ends, whatever becomes of its streams and whichever signal stops it.

This is imported before anything slow, so it uses the standard library alone.
"""

import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

FAILED = 1
NO_RISK_MODELS = 3
"""The loadings were published, and the risk stage failed."""
UNFINISHED = 4
"""A snapshot was published, and the next refresh has more to download."""
OUTPUT_LOST = 74
_SIGNALLED = 128
_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

Command = Callable[[], Any]
"""Returns what `sys.exit` takes."""


def run_as_process(load: Callable[[], Command]) -> NoReturn:
    """Exit with the status of the command that ``load`` imports."""
    if sys.stdout is not sys.__stdout__:
        # Called from another program, whose streams and signals are its own.
        sys.exit(load()())
    # Nothing needs undoing yet, and an import can turn an interruption into any error.
    _on_stop(lambda number, _: os._exit(_SIGNALLED + number))
    output = _guard_streams()
    # Our matrices are small: more threads only spin, which costs CPU time from the import onward.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting garbage among modules that are all here to stay only slows the start.
    gc.disable()
    command = load()
    gc.freeze()
    gc.enable()
    status = _stoppable(command)
    print(end="", flush=True)
    # A reader that leaves early, such as `head`, has all that it wants.
    if output.failure and output.failure.errno != errno.EPIPE:
        print(f"Could not write to standard output: {output.failure.strerror}.", file=sys.stderr)
        status = status or OUTPUT_LOST
    sys.exit(status)


def _stoppable(command: Command) -> Any:
    """Every stop unwinds as Ctrl-C does, removing unfinished files and ending child processes."""
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        stops.append(number)
        # A parent passes on a Ctrl-C that its child has already heard.
        if len(stops) == 1 or number == signal.SIGINT:
            raise KeyboardInterrupt

    _on_stop(stop)
    try:
        status = command()
    except BaseException:
        if not stops:
            raise
        status = FAILED
    _on_stop(signal.SIG_IGN)
    return _SIGNALLED + stops[0] if stops and status else status


def _on_stop(handler: Any) -> None:
    for number in _STOPS:
        # As nohup asks, for one.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


class _Outlet(io.RawIOBase):
    """Keeps a stream's first failure for the end, so that printing cannot stop the work."""

    def __init__(self, stream: Any) -> None:
        # The stream closes its file when nothing refers to it.
        self._stream, self._raw = stream, getattr(stream.buffer, "raw", stream.buffer)
        self.failure: OSError | None = None

    def write(self, content: Any) -> int | None:
        try:
            return self._raw.write(content)
        except OSError as error:
            self.failure = self.failure or error
            return len(content)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()


def _guard_streams() -> _Outlet:
    """Returns the outlet of standard output."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Otherwise the next file to be opened would take the closed stream's number.
            with suppress(OSError):
                os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    outlets = []
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        outlets.append(outlet := _Outlet(stream))
        guarded = io.TextIOWrapper(
            io.BufferedWriter(outlet), stream.encoding, "backslashreplace", line_buffering=True
        )
        setattr(sys, name, guarded)
    return outlets[0]
