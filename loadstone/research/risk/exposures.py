"""A stock's exposures from its characteristics."""

import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.risk_forecasts import forecast_provenance
from loadstone.data.settings import End
from loadstone.data.window import MONTHLY_ONLY
from loadstone.display.answer import Answer, on_request
from loadstone.errors import MissingDataError
from loadstone.research.portfolio.held import holdings_at
from loadstone.research.risk import wording
from loadstone.research.risk.left_out import left_out_at
from loadstone.research.size import toward_small
from loadstone.research.subjects import Ticker
from loadstone.stats.risk.characteristics import family
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS


class ExposureOptions(End, Ticker):
    """Funds, and stocks that were never members, get their exposures by regression."""


class StockExposures(Answer, words=wording.exposures, main_table="exposures"):
    ticker: str
    volatility_annual: float
    specific_volatility: float
    exposures: pd.DataFrame
    """By factor. A style is in standard deviations from the index, with its rank among members."""
    r2: float | None = on_request()
    """Of the regression behind a fund's exposures."""


@remembered
def stock_exposures(dataset: Dataset, options: ExposureOptions) -> StockExposures:
    """A stock's exposures from its characteristics, and its forecast volatility."""
    ticker = dataset.ticker(options.ticker)
    if ticker in dataset.monthly_only:
        raise MissingDataError(
            f"{ticker} has no exposures, which need daily prices: {MONTHLY_ONLY}."
        )
    held = holdings_at(dataset, pd.Series({ticker: 1.0}), None, options.end)
    coverage, position = held.coverage, held.positions["portfolio"]
    r2 = coverage.funds.r2.get(ticker)
    if r2 is not None and pd.isna(r2):
        raise MissingDataError(
            f"{ticker} has no exposures at {held.day:%Y-%m-%d}: "
            f"it has under {MIN_FUND_DAYS} recent returns."
        )
    names = held.factor_returns.columns
    everyone = toward_small(coverage.exposures[names])
    own, members = everyone.loc[ticker], everyone.loc[held.stored.index_weights(held.day).index]
    table = pd.DataFrame(
        {"family": names.map(family), "exposure": own, "percentile": members.le(own).mean()}
    ).rename_axis("factor")
    is_style = table["family"] == "style"
    table["percentile"] = table["percentile"].where(is_style)

    return StockExposures(
        about=forecast_provenance(dataset, held.day),
        remarks={"left_out": left_out_at(dataset, held.day)},
        ticker=ticker,
        r2=r2,
        volatility_annual=held.volatility(held.weights),
        specific_volatility=max(coverage.by_own_risk(position).sum(), 0) ** 0.5,
        exposures=table[is_style | (own.abs() > 1e-9)],
    )
