"""How a stock's loadings moved, beside those of other stocks, funds or its industry."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import months_of
from loadstone.data.membership import labels, universe_month
from loadstone.data.provenance import provenance
from loadstone.data.settings import MAX_MONTHS, TODAY, Period, Settings
from loadstone.data.window import end_of_history, why_unfitted, window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import (
    SERIES_COLOURS,
    Chart,
    axis,
    colour_of,
    dates,
    reference_rules,
)
from loadstone.display.figures.series import band, lines, over_time
from loadstone.display.measures import named
from loadstone.display.measures.own import factor_measures
from loadstone.errors import MissingDataError
from loadstone.options import choice, one_of, text
from loadstone.research.index.fits import fit_tickers
from loadstone.research.index.panel import rolling_panel
from loadstone.research.industries.comparison import LEVELS
from loadstone.research.industries.trends import group_mean, group_members
from loadstone.research.stock import wording
from loadstone.research.subjects import MOST_OTHERS, OTHERS, Ticker
from loadstone.research.weights import stock_weights
from loadstone.stats.rolling import rolling_regress
from loadstone.store.market_data import UNCLASSIFIED


class HistoryOptions(Period, Ticker):
    path: Annotated[
        str, one_of({"rolling": "Rolling", "expanding": "Expanding", "weighted": "Weighted"})
    ] = Field(
        default="rolling", description="Fit a sliding window, everything so far, or a fading past."
    )
    factor: Annotated[str, text("NAME")] = Field(
        default="beta", description="The loading to chart and compare."
    )
    vs: Annotated[Sequence[str], OTHERS] = Field(
        default=(),
        description=f"Up to {MOST_OTHERS} others to compare with: tickers, or the word industry "
        "or sector for the mean of the stock's own.",
    )


class LoadingHistory(Answer, words=wording.history, main_table="path", is_table=True):
    path: pd.DataFrame
    """By month. A rolling path also has each loading's `_margin`: half its 95% interval."""
    compared: pd.DataFrame
    """The chosen loading of the stock and of each of the others, on the same months."""
    ticker: str = on_request()
    kind: str = on_request()
    unfitted: list[str] = on_request()
    """Those of the others that have no estimate in these months."""
    why_empty: str | None = on_request()

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return self.tables() if self.compared.shape[1] > 1 else {"path": self.path}

    def chart(self, years: int | None = None) -> Chart | None:
        """Of the whole history, or of its last ``years``."""
        if self.path.empty:
            return None
        name, shown = self.about["factor"], slice(years and -12 * years - 1, None)
        path, compared = self.path.iloc[shown], self.compared.iloc[shown]
        own, loading, colour = path[name], self.measures[name], colour_of(name)
        shaded, y = [], axis(loading)
        if (margin := path.get(f"{name}_margin")) is not None:
            shaded = band(dates(own.index), own - margin, own + margin, "", colour)
            # The first fits' wide intervals would flatten every line.
            room = 1.3 * margin.median()
            y["range"] = [compared.min(axis=None) - room, compared.max(axis=None) + room]
        colours = [colour, *(each for each in SERIES_COLOURS if each != colour)]
        traces = lines(compared, colours=colours)
        traces[0]["line"]["width"] = 2.75
        title = f"{loading.label} through time"
        return over_time(title, [*shaded, *traces], y, reference_rules("y", loading), height=320)


def history(dataset: Dataset, options: HistoryOptions) -> LoadingHistory:
    """A stock's loadings at each month-end of its whole history, and others' to compare."""
    ticker, settings = dataset.ticker(options.ticker), options.settings
    if ended := end_of_history(dataset, ticker, settings):
        settings = settings.but(end=ended)
    factor = choice("factor", options.factor, settings.factor_model.loadings)
    others = dict(_other(dataset, settings, ticker, each) for each in options.vs)
    tickers = pd.Index([ticker, *(each for held in others.values() for each in held)]).unique()
    if options.path == "rolling":
        estimates = _rolling(dataset, settings, tickers)
    else:
        estimates = _expanding(dataset, settings, tickers, is_fading=options.path == "weighted")
    path = _while_listed(dataset, settings, ticker, estimates)
    equal = stock_weights(dataset, "equal")
    means = {name: group_mean(estimates[factor], held, equal) for name, held in others.items()}
    compared = pd.DataFrame({ticker: path[factor]} | means, path.index)
    unfitted = [name for name in others if name != ticker and not compared[name].count()]
    return LoadingHistory(
        about=provenance(dataset, window_of(dataset, settings))
        | {"months": settings.months, "factor": factor},
        own_measures=named(compared) | factor_measures(settings.factor_model),
        path=path,
        compared=compared.drop(columns=unfitted),
        ticker=ticker,
        kind=options.path,
        unfitted=unfitted,
        why_empty=_why_empty(dataset, settings, ticker) if path.empty else None,
    )


def _why_empty(dataset: Dataset, settings: Settings, ticker: str) -> str:
    fit = fit_tickers(dataset, settings, pd.Index([ticker])).model
    return why_unfitted(dataset, window_of(dataset, settings), fit)[ticker]


def _other(
    dataset: Dataset, settings: Settings, ticker: str, asked: str
) -> tuple[str, pd.DataFrame]:
    """Its name, and months by the tickers that it averages: for a ticker, just that one."""
    if (level := asked.strip().lower()) not in LEVELS:
        other = dataset.ticker(asked)
        return other, pd.DataFrame(True, dataset.months, [other])
    name = labels(dataset, universe_month(dataset, settings)).at[ticker, level]
    if name == UNCLASSIFIED or (held := group_members(dataset, settings, level, name)).empty:
        raise MissingDataError(f"This data records no {LEVELS[level].lower()} for {ticker}.")
    return name, held


def _rolling(dataset: Dataset, settings: Settings, tickers: pd.Index) -> dict[str, pd.DataFrame]:
    """Each loading and its margin, as months by tickers."""
    panel, names = rolling_panel(dataset, settings, tickers), settings.factor_model.loadings
    estimates = {
        name + ending: panel[name + ending] for ending in ("", "_margin") for name in names
    }
    if settings.end == TODAY:
        # The last window may start in the middle of a month, which the panel's never do.
        fit = fit_tickers(dataset, settings.but(errors="ols"), tickers).model
        last = fit.coefficients.join(fit.margins().add_suffix("_margin"))
        for name, table in estimates.items():
            table.loc[window_of(dataset, settings).end] = last[name]
    return estimates


def _expanding(
    dataset: Dataset, settings: Settings, tickers: pd.Index, is_fading: bool
) -> dict[str, pd.DataFrame]:
    """Each loading, as months by tickers."""
    whole, sampling = window_of(dataset, settings.but(months=MAX_MONTHS)), settings.sampling
    estimates = rolling_regress(
        whole.excess(dataset.returns(sampling), tickers),
        whole.factors,
        None,
        min_obs=settings.min_obs,
        half_life=sampling.half_life if is_fading else None,
    ).coefficients
    months = whole.period_months.rename("month")
    estimates = estimates.set_axis(months)[~months.duplicated(keep="last")]
    return {name: estimates[name] for name in whole.factors}


def _while_listed(
    dataset: Dataset, settings: Settings, ticker: str, estimates: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    """One ticker's estimates, from its first to the last month in which it has a return."""
    own = {name: table[ticker].to_numpy() for name, table in estimates.items()}
    months = estimates["beta"].index
    traded = dataset.returns(settings.sampling).get(ticker, pd.Series(np.nan, months)).dropna()
    is_listed = months.isin(months_of(traded.index))[::-1].cumsum()[::-1] > 0
    return pd.DataFrame(own, months)[is_listed & (np.isfinite(own["beta"]).cumsum() > 0)]
