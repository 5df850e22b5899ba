"""``python -m pipeline.watchlist FOLDER``: what the dashboard's fetch button runs.

Tickers come on standard input, where no list of processes shows them. Each line of output is JSON:
the progress so far, and at last what was `added`, the `snapshot` that has it, and a `message`.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipeline.process import Command, run_as_process

_BUSY = "A refresh is running, so nothing was fetched: try again when it has finished."


def _say(**news: Any) -> None:
    print(json.dumps(news), flush=True)


def _load() -> Command:
    from loadstone.errors import LoadstoneError
    from loadstone.store.activity import read_activity
    from pipeline.refresh.attempt import failure_sentence
    from pipeline.watchlist import parse_tickers
    from pipeline.watchlist.add import add_tickers

    def fetch() -> None:
        folder = Path(sys.argv[1])
        failures: dict[str, LoadstoneError] = {}
        try:
            wanted = parse_tickers(sys.stdin)
            if (activity := read_activity(folder)) and activity.state == "running":
                raise LoadstoneError(_BUSY)
            report = add_tickers(
                wanted, folder, lambda step: _say(**asdict(step)), on_failure=failures.__setitem__
            )
        except Exception as error:
            _say(added=[], message=failure_sentence(error), has_failures=True)
        else:
            _say(
                added=[ticker for ticker in wanted if ticker not in failures],
                snapshot=report.snapshot.manifest.id,
                message=" ".join([*map(str, failures.values()), *report.summary]),
                has_failures=bool(failures),
            )

    return fetch


if __name__ == "__main__":
    run_as_process(_load)
