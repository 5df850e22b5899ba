"""What a portfolio is measured against: one ticker, or a mix of them."""

import re
from dataclasses import dataclass
from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.window import Window
from loadstone.errors import InvalidInputError, MissingDataError, UnreadableFileError
from loadstone.options import Options, text
from loadstone.readers.holdings import parse_holdings
from loadstone.readers.options import ReadOptions
from loadstone.store.market_data import is_ticker, yahoo_ticker

EXAMPLE_MIX = "SPY 60%, AGG 40%"
_BONDS = "AGG"
_STOCKS_AND_BONDS = re.compile(r"(\d{1,3}) ?/ ?(\d{1,3})")
_THE_INDEX = re.compile(r"(?i)\b(the )?s ?&? ?p ?500\b")
_LONGEST, _ROUNDING = 300, 0.0005


class BenchmarkOptions(Options):
    benchmark: Annotated[str | None, text("TICKER|MIX")] = Field(
        default=None,
        title="Benchmark",
        description=f"What to compare with: a ticker, or a mix such as {EXAMPLE_MIX}, which 60/40 "
        "also means. By default SPY.",
    )


@dataclass(frozen=True, eq=False)
class Benchmark:
    weights: pd.Series
    """By ticker. What they leave is cash."""
    is_chosen: bool = False

    @property
    def name(self) -> str:
        if self.weights.tolist() == [1]:
            return self.weights.index[0]
        cash = {"cash": rest} if abs(rest := 1 - self.weights.sum()) > _ROUNDING else {}
        parts = {**self.weights, **cash}.items()
        return " + ".join(f"{100 * weight:.4g}% {ticker}" for ticker, weight in parts)


def benchmark_of(dataset: Dataset, window: Window, typed: str | None) -> Benchmark | None:
    """None if nothing was chosen and the data's own benchmark cannot be fitted."""
    weights = _weights(dataset, typed) if typed else pd.Series({dataset.data.benchmark: 1.0})
    returns = dataset.returns(window.settings.sampling)
    reasons = window.fit(window.excess(returns, weights.index)).reasons
    if len(reasons) and typed:
        raise MissingDataError(f"{reasons.index[0]} cannot be the benchmark: {reasons.iloc[0]}.")
    return None if len(reasons) else Benchmark(weights, bool(typed))


def _weights(dataset: Dataset, typed: str) -> pd.Series:
    refusal = InvalidInputError(
        f"The benchmark must be a ticker, or weights of up to 100% in all, as in {EXAMPLE_MIX}."
    )
    typed = _THE_INDEX.sub(dataset.data.benchmark, typed)
    if split := _STOCKS_AND_BONDS.fullmatch(typed):
        typed = f"{dataset.data.benchmark} {split[1]}%, {_BONDS} {split[2]}%"
    if is_ticker(yahoo_ticker(typed)) and " " not in typed:
        return pd.Series({dataset.ticker(typed): 1.0})
    if len(typed) > _LONGEST:
        raise refusal
    try:
        mix = parse_holdings(re.sub(r" \+ | ?/ ?", ", ", typed), ReadOptions(amounts="weights"))
    except UnreadableFileError:
        raise refusal from None
    held = [each for each in mix.positions if not each.is_cash]
    if not (held and mix.is_weights and all(each.value is not None for each in held)):
        raise refusal
    tickers = [dataset.ticker(each.ticker or each.name) for each in held]
    weights = pd.Series([each.value for each in held], tickers).groupby(level=0, sort=False).sum()
    if not 0 < weights.sum() <= 100 * (1 + _ROUNDING):
        raise refusal
    return weights / 100
