"""Past crises, replayed on today's exposures."""

import numpy as np
import pandas as pd

from loadstone.data.factors import MODELS
from loadstone.data.frequency import DAILY, MONTHLY, last_days_of, months_of
from loadstone.data.settings import DEFAULT_MONTHS, MIN_MONTHS
from loadstone.errors import MissingDataError
from loadstone.research.portfolio.held import HeldAtClose
from loadstone.stats.linking import growth
from loadstone.stats.regression import regress
from loadstone.stats.risk.model import MIN_DAYS, WINDOW_DAYS

EPISODES = {
    "2008": pd.Period("2008", "Y"),
    "March 2020": pd.Period("2020-03", "M"),
    "2022": pd.Period("2022", "Y"),
}
OWN_FACTORS, NOT_COVERED = "this model's factors", "no factors reach it"
POORLY_EXPLAINED = 0.5
_SLACK = pd.Timedelta(days=5)


def replays(held: HeldAtClose) -> pd.DataFrame:
    rows = []
    for episode in EPISODES.values():
        source, returns = _through_own_factors(held, episode) or _through_french(held, episode)
        wealth = growth(returns)
        falls = wealth / wealth.cummax().clip(lower=1) - 1
        gains = wealth.iloc[-1] - 1
        rows.append(
            {
                "replay_return": gains["portfolio"],
                "replay_benchmark_return": gains["benchmark"],
                "replay_drawdown": falls["portfolio"].min(),
                "replayed_with": source,
                "return_then": _actual_return(held, episode),
            }
        )
    return pd.DataFrame(rows, pd.Index(list(EPISODES), name="episode"))


def _actual_return(held: HeldAtClose, episode: pd.Period) -> float:
    """Of today's weights, bought as it began. NaN unless every holding traded all through."""
    if held.day < episode.end_time - _SLACK:
        return np.nan
    months = pd.period_range(episode.start_time, episode.end_time, freq="M")
    weights = held.weights[held.weights != 0]
    returns = held.dataset.monthly_returns.reindex(index=months, columns=weights.index)
    return float(((1 + returns).prod(skipna=False) - 1) @ weights)


def _spans(days: pd.DatetimeIndex, episode: pd.Period) -> bool:
    return len(days) > 0 and days[0] <= episode.start_time and days[-1] >= episode.end_time - _SLACK


def _through_own_factors(held: HeldAtClose, episode: pd.Period) -> tuple[str, pd.DataFrame] | None:
    if not _spans(held.factor_returns.index, episode):
        return None
    days = held.factor_returns[episode.start_time : episode.end_time].index
    returns = {}
    for side, weights in held.sides.items():
        rest, own = _split_off_unexplained(held, weights, held.dataset.daily_returns, days)
        returns[side] = held.implied_returns(held.coverage.position(rest))[days] + own
    return OWN_FACTORS, pd.DataFrame(returns)


def _through_french(held: HeldAtClose, episode: pd.Period) -> tuple[str, pd.DataFrame]:
    """Today's exposures become French loadings through the returns that they imply."""
    for frequency, length, least in (
        (DAILY, WINDOW_DAYS, MIN_DAYS),
        (MONTHLY, DEFAULT_MONTHS, MIN_MONTHS),
    ):
        try:
            table = held.dataset.factors(frequency)
            factors = MODELS["carhart" if "wml" in table else "ff3"].returns(table)
        except MissingDataError:
            continue
        dates = last_days_of(factors.index)
        factors, dates = factors[dates <= held.day], dates[dates <= held.day]
        # A period counts only if it began after the model's own factors did.
        recent = factors[dates >= held.factor_returns.index[0]].iloc[int(frequency is MONTHLY) :]
        if not _spans(dates, episode) or len(recent := recent.iloc[-length:]) < least:
            continue
        then = factors[(dates >= episode.start_time) & (dates <= episode.end_time)]
        actual, returns = held.dataset.returns(frequency), {}
        for side, weights in held.sides.items():
            rest, own = _split_off_unexplained(held, weights, actual, then.index)
            position = held.coverage.position(rest)
            implied = held.implied_returns(position)
            if frequency is MONTHLY:
                implied = (1 + implied).clip(lower=0).groupby(months_of(implied.index)).prod() - 1
            # The market factor's return includes the bill rate, and French's does not.
            bills = position.exposures[0] * table["rf"]
            fit = regress(implied.reindex(recent.index) - bills[recent.index], recent)
            loadings = fit.coefficients.iloc[0, 1:].fillna(0)
            returns[side] = then @ loadings + bills[then.index] + own
        return f"French's {frequency.name} factors", pd.DataFrame(returns)
    return NOT_COVERED, pd.DataFrame(np.nan, [0], list(held.sides))


def _split_off_unexplained(
    held: HeldAtClose, weights: pd.Series, actual: pd.DataFrame, periods: pd.Index
) -> tuple[pd.Series, pd.Series | float]:
    """The weights left to the factors, and the actual returns of funds that they barely explain.

    Equity factors would say that long bonds came through 2022 unharmed.
    """
    r2 = held.coverage.funds.r2
    unexplained = [ticker for ticker in r2.index[r2 < POORLY_EXPLAINED] if ticker in weights]
    if not unexplained:
        return weights, 0.0
    own = actual[unexplained].reindex(periods).dropna(axis=1)
    return weights.drop(own.columns), own @ weights[own.columns]
