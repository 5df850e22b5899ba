"""The whole nightly job, with its terminal output: the loadings first, then the risk models."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.refresh.lock import failure_sentence
from pipeline.process import FAILED, NO_RISK_MODELS
from pipeline.progress import OnProgress, Progress
from pipeline.refresh import RefreshReport, RiskStageError, refresh, refresh_risk

_PLAIN_LINES_PER_STEP = 10


def run_refresh(
    source: str,
    folder: Path,
    *,
    skip_risk: bool = False,
    risk_only: bool = False,
    allow_less: bool = False,
) -> int:
    """Returns the exit status."""
    try:
        with terminal_progress() as progress:
            if risk_only:
                refresh_risk(source, folder, progress)
            else:
                refresh(
                    source,
                    folder,
                    progress,
                    published=_summary_printer(),
                    with_risk=not skip_risk,
                    allow_less=allow_less,
                )
    except (Exception, KeyboardInterrupt) as error:
        print(failure_sentence(error), file=sys.stderr)
        return NO_RISK_MODELS if isinstance(error, RiskStageError) else FAILED
    return 0


def _summary_printer() -> Callable[[RefreshReport], None]:
    """When slow extras bring a second snapshot, only its news is printed."""
    said: set[str] = set()

    def say(report: RefreshReport) -> None:
        for line in report.summary:
            if line not in said:
                print(line, flush=True)
        said.update(report.summary)

    return say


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
    if not step.is_outcome and step.done % max(1, step.total // _PLAIN_LINES_PER_STEP) == 0:
        count = f" ({step.done}/{step.total})" if step.total else ""
        print(f"{step.message}{count}", file=sys.stderr, flush=True)
