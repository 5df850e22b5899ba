"""A refresh now and then every night, for containers, which have no cron."""

import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from pipeline.process import NO_RISK_MODELS, OUTPUT_LOST

NEW_YORK = ZoneInfo("America/New_York")
# Late enough for Yahoo to have settled the day's closes and dividends.
_HOUR = 2
_RETRY = timedelta(hours=2)


def next_run(now: datetime, has_failed: bool) -> datetime:
    local = now.astimezone(NEW_YORK)
    night = local.replace(hour=_HOUR, minute=0, second=0, microsecond=0)
    if night <= local:
        night += timedelta(days=1)
    return min(night, local + _RETRY) if has_failed else night


def run_nightly(command: Sequence[str]) -> None:
    """Each refresh is a process of its own, so that no crash or leak outlives its night."""
    while True:
        with subprocess.Popen(command) as child:
            try:
                status = child.wait()
            finally:
                child.terminate()
                child.wait()
        ended = datetime.now(NEW_YORK)
        due = next_run(ended, has_failed=status not in (0, NO_RISK_MODELS, OUTPUT_LOST))
        print(f"Next refresh: {due:%Y-%m-%d %H:%M} in New York.", file=sys.stderr, flush=True)
        # Short naps keep the appointment on a machine that was suspended, or whose clock is reset.
        while ended - _RETRY < datetime.now(NEW_YORK) < due:
            time.sleep(30)
