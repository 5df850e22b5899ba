"""Every page, route and command, on each size of market."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import requests

import loadstone
from benchmarks.server import CALLBACKS, LOADSTONE, Server, page_request, running
from benchmarks.timing import median_seconds, ms, print_table, seconds
from dashboard.api.openapi import PREFIX
from dashboard.pages import PAGES
from loadstone.questions import QUESTIONS

Folders = Mapping[str, Path]
_COMMANDS = (
    "table",
    "table --format csv --model ff3 --months 48",
    "summary",
    "alpha",
    "stock {ticker}",
    "industries",
    "portfolio {holdings}",
    "fund {ticker} --start first",
    "factors",
    "premia",
    "residualize {ticker} market",
    "overlap",
    "risk",
    "exposures {ticker}",
    "macro",
    "backtest beta",
    "backtest risk",
    "status",
)


@contextmanager
def fresh_server(
    folder: Path, command: tuple[str, ...] = (*LOADSTONE, "serve")
) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"LOADSTONE_CACHE": cache, "LOADSTONE_DATA": str(folder)}
        with running(command, env) as server:
            yield server


def unseen_settings(folder: Path, seed: int) -> Iterator[str]:
    """Monthly settings that no cache has met, each one control away from the last."""
    chance = random.Random(seed)
    seen: set[str] = set()
    controls: dict[str, list] = {
        "model": ["capm", "ff3", "carhart"],
        "months": [24, 36, 60, 120],
        "end": loadstone.open(folder).factor_returns().index[-60:].astype(str).tolist(),
        "errors": ["ols", "hc3", "newey-west"],
    }
    settings: dict[str, object] = {}
    while len(seen) < 1000:
        name = chance.choice(list(controls))
        settings[name] = chance.choice(controls[name])
        if (query := urlencode(sorted(settings.items()))) not in seen:
            seen.add(query)
            yield query


def _holdings(folder: Path) -> list[dict[str, Any]]:
    tickers = loadstone.open(folder).loadings().index[:500]
    return [{"ticker": ticker, "value": 1000 + rank} for rank, ticker in enumerate(tickers)]


def _replies(folder: Path, seed: int) -> dict[str, str]:
    rows, times = _holdings(folder), {}
    ticker, settings = rows[0]["ticker"], unseen_settings(folder, seed)
    with fresh_server(folder) as server, requests.Session() as session:

        def page(path: str, query: str) -> bool:
            own = {"rows": rows} if path == "/portfolio" else None
            address = f"{path}?{query}{f'&ticker={ticker}' * (path == '/fund')}"
            return session.post(server.url + CALLBACKS, json=page_request(address, own)).ok

        def route(name: str, query: str) -> bool:
            own, taken = QUESTIONS[name], QUESTIONS[name].options.model_fields
            subject = f"/{ticker}" * (own.subject not in (None, "holdings"))
            given = urlencode([pair for pair in parse_qsl(query) if pair[0] in taken])
            address = f"{server.url}{PREFIX}{name}{subject}?{given}"
            return (
                session.post(address, json=rows).ok
                if name == "portfolio"
                else session.get(address).ok
            )

        asks = {each.path: partial(page, each.path) for each in PAGES}
        for name, ask in (
            asks | {PREFIX + name: partial(route, name) for name in QUESTIONS}
        ).items():
            cold, warm = seconds(partial(ask, "")), median_seconds(partial(ask, ""), 5)
            changed = statistics.median(seconds(partial(ask, next(settings))) for _ in range(5))
            times[name] = f"{ms(cold)} / {ms(changed)} / {ms(warm)}" if ask("") else "no data"
    return times


def replies(folders: Folders, seed: int) -> None:
    times = {size: _replies(folder, seed) for size, folder in folders.items()}
    rows = (
        [f"`{name}`", *(own[name] for own in times.values())] for name in next(iter(times.values()))
    )
    print_table("Replies, in ms: first / with new settings / repeated", ["Address", *times], rows)


def commands(folders: Folders) -> None:
    def timed(command: list[str]) -> str:
        work = partial(subprocess.run, command, capture_output=True)
        if not work().stdout and "-c" not in command:
            return "no data"
        return ms(median_seconds(work, 3))

    with tempfile.TemporaryDirectory() as scratch:
        columns = []
        for folder in folders.values():
            rows, holdings = _holdings(folder), Path(scratch, "holdings.csv")
            holdings.write_text(
                "ticker,value\n" + "".join(f"{r['ticker']},{r['value']}\n" for r in rows)
            )
            filled = (
                each.format(ticker=rows[0]["ticker"], holdings=holdings) for each in _COMMANDS
            )
            own = [[*LOADSTONE, *each.split(), "--data", str(folder)] for each in filled]
            columns.append(
                [timed(each) for each in [[sys.executable, "-c", "import pandas, pyarrow"], *own]]
            )
    names = ["python -c 'import pandas, pyarrow'", *_COMMANDS]
    table = ([f"`{name}`", *times] for name, *times in zip(names, *columns, strict=True))
    print_table("Commands, whole process, in ms", ["Command", *folders], table)
