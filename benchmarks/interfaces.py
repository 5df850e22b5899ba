"""Every page on each size of market, and every question through each interface."""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import requests

import loadstone
from benchmarks.server import LOADSTONE, PAGE, Server, page_request, running
from benchmarks.timing import median_seconds, ms, print_table, process_cost, seconds
from dashboard.api.openapi import PREFIX
from dashboard.pages import PAGES
from loadstone.questions import QUESTIONS, Question

Folders = Mapping[str, Path]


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
            return session.post(server.url + PAGE, json=page_request(address, own)).ok

        for name, ask in {each.path: partial(page, each.path) for each in PAGES}.items():
            cold, warm = seconds(partial(ask, "")), median_seconds(partial(ask, ""), 5)
            changed = statistics.median(seconds(partial(ask, next(settings))) for _ in range(5))
            times[name] = f"{ms(cold)} / {ms(changed)} / {ms(warm)}" if ask("") else "no data"
    return times


def pages(folders: Folders, seed: int) -> None:
    times = {size: _replies(folder, seed) for size, folder in folders.items()}
    rows = (
        [f"`{name}`", *(own[name] for own in times.values())] for name in next(iter(times.values()))
    )
    print_table("Pages, in ms: first / with new settings / repeated", ["Address", *times], rows)


def _arguments(question: Question, tickers: list[str], holdings: Path) -> dict[str, str | Path]:
    """The least that a question needs."""
    own: dict[str, dict[str, str | Path]] = {
        "portfolio": {"holdings": holdings},
        "compare": {"first": tickers[0], "second": tickers[1]},
        "residualize": {"series": tickers[0], "on": "market"},
    }
    return own.get(question.name, {question.subject: tickers[0]} if question.subject else {})


def _over_http(server: Server, question: Question, given: dict[str, str | Path]) -> None:
    address, others = server.url + PREFIX + question.name, dict(given)
    subject = others.pop(question.subject or "", None)
    if isinstance(subject, Path):
        reply = requests.post(address, data=subject.read_bytes())
    else:
        reply = requests.get(address + f"/{subject}" * bool(subject), params=urlencode(others))
    reply.raise_for_status()


def questions(folder: Path) -> None:
    """Python opens the data anew for each, so it pays for loading the tables that it needs."""
    rows, table = _holdings(folder), []
    with tempfile.TemporaryDirectory() as scratch, fresh_server(folder) as server:
        holdings = Path(scratch, "holdings.csv")
        pd.DataFrame(rows).to_csv(holdings, index=False)
        for name, question in QUESTIONS.items():
            given = _arguments(question, [row["ticker"] for row in rows], holdings)
            start = time.process_time()
            try:
                question.ask(loadstone.open(folder).dataset, given)
            except loadstone.LoadstoneError:
                table.append([f"`{name}`", *["no data"] * 3])
                continue
            in_python, before = time.process_time() - start, server.cpu_seconds()
            _over_http(server, question, given)
            over_http = server.cpu_seconds() - before
            words = [*LOADSTONE, *name.split("/"), *given.values(), "--data", folder]
            # A stale status is an answer too, though its exit code is not zero.
            command = process_cost(words, may_fail=not question.is_fixed).cpu_seconds
            table.append([f"`{name}`", *map(ms, (in_python, over_http, command))])
    print_table("Questions, in ms of CPU", ["Question", "Python", "HTTP", "Command"], table)
