"""A refresh as a command: what it prints, and its exit status."""

import sys
from pathlib import Path
from typing import Any

from pipeline.process import FAILED, NO_RISK_MODELS, UNFINISHED
from pipeline.progress import terminal_progress
from pipeline.refresh import RefreshReport, RiskStageError, refresh, refresh_risk
from pipeline.refresh.attempt import failure_sentence

_RESUME = "The next refresh goes on from there, and is best left for two hours."


def run_refresh(
    source: str, folder: Path, *, skip_risk: bool = False, risk_only: bool = False, **options: Any
) -> int:
    said: set[str] = set()
    unfinished = None

    def say(report: RefreshReport) -> None:
        """When slow extras bring a second snapshot, only its news is printed."""
        nonlocal unfinished
        unfinished = report.snapshot.manifest.details.unfinished
        for line in report.summary:
            if line not in said:
                print(line, flush=True)
        said.update(report.summary)

    try:
        with terminal_progress() as progress:
            if risk_only:
                refresh_risk(source, folder, progress)
            else:
                refresh(source, folder, progress, published=say, with_risk=not skip_risk, **options)
    except (Exception, KeyboardInterrupt) as error:
        print(failure_sentence(error), file=sys.stderr)
        if not isinstance(error, RiskStageError):
            return FAILED
        if not unfinished:
            return NO_RISK_MODELS
    if unfinished:
        print(f"The refresh is unfinished. {unfinished} {_RESUME}", file=sys.stderr)
    return UNFINISHED if unfinished else 0
