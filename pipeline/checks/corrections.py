"""What prices alone cannot tell: the shipped list of corrections, and the user's own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from loadstone.errors import UnreadableFileError
from loadstone.readers.grid import read_grid
from loadstone.readers.headers import DATE, TICKER, NamedTable, key
from loadstone.readers.options import AmbiguousFileError
from loadstone.store.market_data import FAILURE, FALSE_MOVE, yahoo_ticker
from pipeline.checks.events import Event

CORRECTIONS_FILE = "corrections.csv"
TRUE_MOVE, BAD_PRICE = "true move", "bad price"
TRUE_REVISION = "true revision"
"""Yahoo's refused change to past returns that starts on `date` is right."""
_ACTIONS = (FALSE_MOVE, TRUE_MOVE, BAD_PRICE, TRUE_REVISION, FAILURE)
_COLUMNS = {
    "ticker": TICKER,
    "date": DATE,
    **{name: (name,) for name in ("action", "move", "note")},
}
_PERCENT = re.compile(r"([+-]?\d+(?:[.,]\d+)?) ?%")
# Wide enough for a week's or a month's true return on top of the false one.
_SAME_MOVE = 0.15
_LONGEST_STEP = pd.Timedelta(days=35)


@dataclass(frozen=True)
class Correction:
    ticker: str
    date: pd.Timestamp
    action: str
    move: float | None
    """The return that it is about. Prices that show another have been mended at the source."""
    note: str


def read_corrections(folder: Path) -> list[Correction]:
    """A user's row replaces a shipped one for the same ticker and date."""
    paths = (Path(__file__).with_name(CORRECTIONS_FILE), folder / CORRECTIONS_FILE)
    rows = (row for path in paths if path.exists() for row in _read(path))
    return list({(row.ticker, row.date): row for row in rows}.values())


def _read(path: Path) -> list[Correction]:
    table = NamedTable(read_grid(path), _COLUMNS, ["ticker", "date", "action"])
    try:
        days = table.dates("date")
    except AmbiguousFileError as error:
        raise UnreadableFileError(f"{error.doubt}: write dates as YYYY-MM-DD.") from None
    corrections = []
    texts = (table.texts(name, str).fillna("") for name in ("ticker", "action", "move", "note"))
    cells = zip(days, *texts, strict=True)
    for row, (day, ticker, written, move, note) in zip(table.rows, cells, strict=True):
        if not (ticker or written):
            continue
        action = next((each for each in _ACTIONS if key(each) == key(written)), None)
        percent = _PERCENT.fullmatch(move)
        if not ticker or pd.isna(day) or action is None or (move and not percent):
            raise UnreadableFileError(
                f"Row {row + 1} of {path} needs a ticker, a date, an action "
                f"({', '.join(_ACTIONS)}) and either no move or one such as -53%."
            )
        size = float(percent[1].replace(",", ".")) / 100 if percent else None
        corrections.append(Correction(yahoo_ticker(ticker), pd.Timestamp(day), action, size, note))
    return corrections


def correct(own: pd.Series, corrections: Sequence[Correction]) -> tuple[pd.Series, list[Event]]:
    """Apply one ticker's corrections to its prices, which have no gaps."""
    own, events = own.copy(), []
    for each in corrections:
        at = own.index.searchsorted(each.date)
        if at == len(own) or own.index[at] - each.date > _LONGEST_STEP:
            continue
        day, growth = own.index[at], own.iloc[at] / own.iloc[max(at - 1, 0)]
        if each.move is not None and abs((1 + each.move) / growth - 1) > _SAME_MOVE:
            continue
        detail = f"The price moved {growth - 1:+.0%}. {each.note}".strip()
        if each.action == BAD_PRICE and day == each.date:
            own = own.drop(day)
            events.append(Event(each.ticker, day, None, BAD_PRICE, "set aside", detail))
        elif each.action == FALSE_MOVE and at:
            # So that a chart of the prices does not jump.
            own.iloc[:at] *= growth
            events.append(Event(each.ticker, day, None, FALSE_MOVE, "return set aside", detail))
        elif each.action == TRUE_MOVE and at:
            events.append(Event(each.ticker, day, None, TRUE_MOVE, "kept", detail))
    return own, events
