"""How far a refresh has got, and how a terminal shows it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from loadstone.store.activity import State

_PLAIN_LINES_PER_STEP = 10


@dataclass(frozen=True)
class Progress:
    message: str
    done: int = 0
    total: int = 0
    """Zero where the step cannot be counted."""
    outcome: State | None = None
    """Set on the last message of a refresh, which its summary repeats."""


OnProgress = Callable[[Progress], None]


def quietly(progress: Progress) -> None:
    """The listener for callers that show no progress."""


@contextmanager
def terminal_progress() -> Iterator[OnProgress]:
    """A bar on standard error, or a few plain lines where that is a log."""
    if not sys.stderr.isatty():
        yield _print_plainly
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
    )
    # Rich moves standard output above the bar, which must not take it away from a pipe.
    console, is_shared = Console(stderr=True), sys.stdout.isatty()
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=is_shared) as bar:
        task = bar.add_task("Starting", total=None, count="")

        def show(step: Progress) -> None:
            bar.tasks[0].total = step.total or None
            count = f"{step.done}/{step.total}" if step.total else ""
            bar.update(task, description=step.message, completed=step.done, count=count)

        yield show


def _print_plainly(step: Progress) -> None:
    if not step.outcome and step.done % max(1, step.total // _PLAIN_LINES_PER_STEP) == 0:
        count = f" ({step.done}/{step.total})" if step.total else ""
        print(f"{step.message}{count}", file=sys.stderr, flush=True)
