"""A portfolio to try, from stocks that the data holds."""

from loadstone.data.dataset import Dataset
from loadstone.readers.holdings.model import CASH, Holding, Holdings

_FAMILIAR = ("AAPL", "MSFT", "NVDA", "JPM", "XOM", "JNJ", "PG", "HD", "CAT", "KO")
_VALUES = (18_000.0, 15_000.0, 12_000.0, 11_000.0, 9_000.0, 8_000.0, 8_000.0, 7_000.0, 7_000.0)
_CASH_VALUE = 5_000.0


def example_holdings(dataset: Dataset) -> Holdings:
    """Familiar stocks if there are any, and otherwise those with the longest recent history."""
    counts = dataset.monthly_returns.tail(60).reindex(columns=dataset.members).count()
    longest = counts.index[counts == counts.max()]
    tickers = dict.fromkeys([*(each for each in _FAMILIAR if each in longest), *longest])
    names = dataset.data.securities["name"]
    stocks = [Holding(t, names[t], value) for t, value in zip(tickers, _VALUES, strict=False)]
    return Holdings((*stocks, Holding(CASH, "Cash", _CASH_VALUE)), ("An example portfolio.",))
