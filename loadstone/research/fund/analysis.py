"""A fund's regression: its tilts, what replicates it, and whether it has skill."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.estimated import factors_for
from loadstone.data.factor_tables import NO_FACTORS
from loadstone.data.frequency import months_of
from loadstone.data.provenance import provenance
from loadstone.data.settings import Fit, Settings, SuitedModel
from loadstone.data.window import Window, shared_window
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.series import growth_axis, lines, over_time
from loadstone.display.measures import named
from loadstone.display.measures.measure import PERCENT
from loadstone.display.measures.own import factor_measures
from loadstone.display.report import Report
from loadstone.errors import MissingDataError
from loadstone.palette import BLUE, GREY, VERMILION
from loadstone.readers.options import SeriesReading
from loadstone.research.estimates import estimate_columns, intervals
from loadstone.research.fund import wording
from loadstone.research.fund.report import fund_report
from loadstone.research.fund.style import Style, StyleOptions, analyse_style
from loadstone.research.subjects import (
    NAME_OR_FILE,
    Returns,
    Start,
    Subject,
    factor_tables,
    from_start,
    subject_of,
    suited,
)
from loadstone.research.suitability import suitable_model
from loadstone.stats.linking import growth, link
from loadstone.stats.orthogonal import r2_shares

_CONSTANT = 1e-9


class FundOptions(StyleOptions, SeriesReading, Start, SuitedModel, Fit):
    ticker: Annotated[Returns, NAME_OR_FILE] = Field(
        kw_only=False, description="A ticker that the data follows, or a file of prices or returns."
    )


class Fund(Answer, Style, words=wording.fund):
    name: str
    estimates: pd.Series
    """The loadings table's fields from `n_obs` to `adj_r2`, and `beta_capm`."""
    model_fits: bool
    """False where the fund holds classes of asset that the model lacks."""
    replication: pd.Series
    """The factor benchmark, per dollar: bills, the market, funds, and each long-short factor."""
    r2_shares: pd.Series
    return_split: pd.Series
    terms: pd.DataFrame
    growth: pd.DataFrame = on_request()
    """What 1 grew to by each month's end: `fund`, `replica` and `market`."""
    may_lack_dividends: bool
    """Whether nothing in the fund's file shows that it includes dividends."""
    is_bare_price: bool = on_request()
    """Whether the file even shows that it does not."""
    n_set_aside: int = on_request()
    """How many of the window's returns the checks against the market found false."""
    gaps: pd.Index = on_request()
    """The periods of the window that have no return."""

    def brief_figures(self) -> dict[str, Any]:
        fit = self.estimates[["n_obs", "r2", "adj_r2"]]
        return {**fit, "r2_shares": self.r2_shares, "return_split": self.return_split}

    def report(self) -> Report:
        return fund_report(self)

    def chart(self) -> Chart:
        labels = {"fund": self.name, "replica": "Its factor benchmark", "market": "The market"}
        drawn = lines(self.growth, labels, [VERMILION, GREY, BLUE])
        y = growth_axis(self.growth, "Growth of $1")
        return over_time("Growth of a dollar", drawn, y, height=390)


def fund(dataset: Dataset | None, options: FundOptions) -> Fund:
    """A fund's loadings, alpha and style, from its prices or returns."""
    factors = factor_tables(dataset, options.settings.factor_model.own)
    if dataset is None and options.factors is None:
        raise MissingDataError(NO_FACTORS)
    subject = subject_of(dataset, options.ticker, options, factors)
    settings, own = suited(options.settings, [subject]), subject.own
    table = factors_for(dataset, settings)
    window = _window(subject, table, settings, options.start)
    returns = subject.returns(settings.sampling, table.index).reindex(window.factors.index)
    # Less a rate that moves, a constant would pass for a return that varies.
    if returns.count() > 2 and returns.std() < _CONSTANT:
        raise MissingDataError(
            f"{subject.name} cannot be modelled: its returns never vary from {window.start} to "
            f"{window.end}."
        )
    itself = None if own else pd.Series({subject.name: 1.0})
    suitability = suitable_model(dataset, window, returns, options.model is not None, itself)
    if suitability.model != settings.model:
        settings = settings.but(model=suitability.model)
        window = _window(subject, factors_for(dataset, settings), settings, options.start)
        returns = returns.reindex(window.factors.index)
    excess = window.excess(returns.to_frame(subject.name))
    fit = window.fit(excess)
    if len(fit.reasons):
        raise MissingDataError(
            f"{subject.name} cannot be modelled from {window.start} to {window.end}: "
            f"{fit.reasons.iloc[0]}."
        )
    capm = window.fit_capm(excess).coefficients["beta"].iloc[0]
    estimates = estimate_columns(fit, window.per_year).astype(object).iloc[0].rename(None)
    estimates["beta_capm"] = capm
    terms = intervals(fit, subject.name, window.per_year)
    # Such as a fund that defines a factor: its alpha and its errors would be rounding.
    if estimates["residual_volatility"] < _CONSTANT:
        estimates[estimates.index.str.contains("^alpha_|_t$")] = np.nan
        terms.loc["alpha_annual"], terms[["t", "p"]] = np.nan, np.nan
    loadings = fit.coefficients.iloc[0].drop("alpha").rename(None)
    parts = (window.factors * loadings).assign(risk_free=window.risk_free)
    replica, market = parts.sum(axis=1), window.factors["beta"] + window.risk_free
    style, said = analyse_style(dataset, subject, window.months, options, factors)
    file = own.file if own else None
    supplied = settings.factor_model.own
    understood = (*(file.understood if file else ()), *([supplied.understood] if supplied else ()))
    return Fund(
        **vars(style),
        about=provenance(dataset, window),
        own_measures=named(style.style_drift.columns, PERCENT)
        | factor_measures(settings.factor_model),
        remarks=said
        | {
            "model": suitability.sentence,
            "checks": subject.findings(window.months),
            "warnings": " ".join(file.warnings if file else ()),
            "understood": " ".join(understood),
        },
        may_lack_dividends=file is not None and not file.is_adjusted,
        is_bare_price=file is not None and file.is_adjusted is False,
        n_set_aside=int(own.breaks_in(window.months)["is_false"].sum()) if own else 0,
        name=subject.name,
        estimates=estimates,
        model_fits=suitability.fits,
        replication=_replication(window, loadings),
        r2_shares=r2_shares(excess[subject.name], window.factors),
        return_split=link(parts.assign(rest=returns - replica).dropna()),
        terms=terms,
        growth=_growth(pd.DataFrame({"fund": returns, "replica": replica, "market": market})),
        gaps=returns.index[returns.isna()],
    )


def _window(subject: Subject, table: pd.DataFrame, settings: Settings, start: str | None) -> Window:
    known, least = subject.monthly.dropna().index, settings.sampling.least_months
    if len(known) < least:
        raise MissingDataError(
            f"{subject.name} has too little history: {len(known)} of the {least} monthly "
            "returns needed."
        )
    # A first or last month that was set aside stays in the window, so that it is reported.
    if subject.own:
        known = known.union(months_of(subject.own.breaks_in(subject.monthly.index).index).unique())
    months, stretched = from_start(pd.period_range(known[0], known[-1]), settings, start)
    window = shared_window(months, table, stretched)
    # How many returns are enough depends on the window's real length.
    return replace(window, settings=settings.but(months=max(len(window.months), least)))


def _replication(window: Window, loadings: pd.Series) -> pd.Series:
    held = window.gross(loadings)
    bought = ["beta", *(each.loading for each in window.settings.factor_model.factors if each.fund)]
    return pd.concat([pd.Series({"risk_free": 1 - held[bought].sum()}), held])


def _growth(returns: pd.DataFrame) -> pd.DataFrame:
    """On the periods that all have, from 1 at the end of the month before."""
    grown = growth(returns.dropna())
    grown = grown.groupby(months_of(grown.index)).last()
    opening = pd.DataFrame(1.0, grown.index[:1] - 1, grown.columns)
    return pd.concat([opening, grown]).rename_axis("month")
