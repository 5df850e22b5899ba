"""The few index funds that track an original best, judged on returns that they did not see."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import MONTHLY, WEEKLY, last_days_of, months_of
from loadstone.data.funds import fees, fund_facts
from loadstone.data.provenance import provenance
from loadstone.data.settings import End
from loadstone.data.window import last_day
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.series import growth_axis, lines, over_time
from loadstone.display.measures import amounts_in
from loadstone.display.measures.clone import OUT_OF_SAMPLE
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import between, rate, several
from loadstone.palette import BLUE, VERMILION
from loadstone.readers.options import ReadOptions
from loadstone.research.clone import wording
from loadstone.research.clone.original import Original, original_of
from loadstone.research.investments import TICKER_OR_FILE, Investment
from loadstone.research.subjects import subject_of
from loadstone.stats.cloning import Trial, choose_mix, walk_forward
from loadstone.stats.linking import growth

MOST_FUNDS, MOST_CANDIDATES, TESTED_YEARS = 4, 200, 3
_FITTED_YEARS = {WEEKLY: 2, MONTHLY: 4}


class CloneOptions(ReadOptions, End):
    original: Annotated[Investment, TICKER_OR_FILE] = Field(
        kw_only=False, description="A ticker, a file of prices or returns, or holdings."
    )
    funds: Annotated[int, between(1, MOST_FUNDS)] = Field(
        default=MOST_FUNDS, title="Funds, at most", description="The most funds in the clone."
    )
    candidates: Annotated[Sequence[str], several("TICKER")] = Field(
        default=(), description="Your own funds to choose from, such as a plan's menu."
    )
    fee: Annotated[float | str | None, rate(0.0001, 0.1, "0.75%")] = Field(
        default=None, title="Its fee", description="The original's yearly fee, such as 0.75%."
    )


class Clone(Answer, words=wording.clone, main_table="clone_funds"):
    name: str
    weights: pd.Series
    tracking_error_annual: float
    """Out of sample: NaN where the history is too short for a test."""
    tracking_error_fitted: float
    tracking_r2: float
    lead_annual: float
    lead_se: float
    original_fee: float
    """A holding whose fee is not known adds nothing."""
    clone_fee: float
    fee_saved: float
    fee_saved_value: float
    clone_funds: pd.DataFrame
    clone_trials: pd.DataFrame
    growth: pd.DataFrame = on_request()
    """What 1 grew to in the `fund` and in each year's `clone`, over the tested years."""
    unknown_fees: list[str] = on_request()

    def brief_figures(self) -> dict[str, Any]:
        figures = self.figures().items()
        return {n: each for n, each in figures if isinstance(each, float) and pd.notna(each)}

    def chart(self) -> Chart | None:
        if self.growth.empty:
            return None
        labels = {"fund": self.name, "clone": "Clones made a year ahead"}
        drawn = lines(self.growth, labels, [VERMILION, BLUE])
        return over_time("Growth of a dollar", drawn, growth_axis(self.growth, "Growth of $1"))


def clone(dataset: Dataset, options: CloneOptions) -> Clone:
    """At most four cheap index funds that behave like a fund or a portfolio."""
    original = original_of(dataset, options.original, ReadOptions.among(options), options.settings)
    frequency, returns = original.frequency, original.returns.dropna()
    returns = returns[last_days_of(returns.index) <= _last_day(dataset, options)]
    per_year = frequency.per_year
    n_fitted = _FITTED_YEARS[frequency] * per_year
    if len(returns) < n_fitted // 2:
        raise MissingDataError(
            f"{original.name} has too little history to clone: {len(returns)} of the "
            f"{n_fitted // 2} {frequency.name} returns needed."
        )
    returns = returns.tail(n_fitted + TESTED_YEARS * per_year)
    tickers = _candidates(dataset, options, original)
    candidates = dataset.returns(frequency).reindex(index=returns.index, columns=tickers)
    recent = returns.tail(n_fitted)
    weights = choose_mix(recent, candidates.tail(n_fitted), options.funds)
    if weights.empty:
        raise MissingDataError(
            f"None of the funds to choose from has every return from {str(recent.index[0])[:10]} "
            f"to {str(recent.index[-1])[:10]}."
        )
    trials = walk_forward(returns, candidates, options.funds, n_fitted, per_year, TESTED_YEARS)
    tested = pd.DataFrame(
        {"fund": returns, "clone": pd.concat([returns[:0], *(each.returns for each in trials)])}
    ).dropna()
    lead, months = tested["fund"] - tested["clone"], months_of(returns.index)
    ahead = (1 + tested["fund"]) / (1 + tested["clone"]) - 1
    fitted_lead = recent - candidates.tail(n_fitted)[weights.index].dot(weights)
    own_fees, facts = fees(dataset, weights.index), fund_facts(dataset)
    paid = original.fees if options.fee is None else pd.Series({original.name: options.fee})
    original_fee, clone_fee = float(paid.sum(min_count=1)), float(own_fees @ weights)
    names = facts["name"].combine_first(dataset.data.securities["name"])
    funds = pd.DataFrame({"name": names[weights.index], "weight": weights, "fee": own_fees})
    window = pd.period_range(months[0], months[-1])
    return Clone(
        about=provenance(dataset)
        | {"start": str(months[-len(recent)]), "end": str(months[-1]), "frequency": frequency.name},
        own_measures=amounts_in(original.currency) | OUT_OF_SAMPLE,
        remarks=original.remarks
        | {"checks": original.subject.findings(window) if original.subject else ""},
        name=original.name,
        weights=weights.rename_axis("ticker"),
        tracking_error_annual=lead.std() * per_year**0.5,
        tracking_error_fitted=fitted_lead.std() * per_year**0.5,
        tracking_r2=1 - lead.var() / (tested["fund"].var() or np.nan),
        lead_annual=_compounded(ahead, per_year),
        lead_se=ahead.sem() * per_year,
        original_fee=original_fee,
        clone_fee=clone_fee,
        fee_saved=original_fee - clone_fee,
        fee_saved_value=(original_fee - clone_fee) * original.value,
        clone_funds=funds.assign(value=weights * original.value)
        .dropna(axis=1, how="all")
        .rename_axis("ticker"),
        clone_trials=_trials(trials, lead, ahead, per_year),
        growth=_growth(tested),
        unknown_fees=[*paid.index[paid.isna()], *own_fees.index[own_fees.isna()]],
    )


def _last_day(dataset: Dataset, options: CloneOptions) -> pd.Timestamp:
    """The last day of its month, since a month's label may be later than its last close."""
    return last_day(dataset, options.settings) + pd.offsets.MonthEnd(0)


def _candidates(dataset: Dataset, options: CloneOptions, original: Original) -> list[str]:
    typed = re.findall(r"[^\s,;]+", " ".join(map(str, options.candidates)))
    if len(typed) > MOST_CANDIDATES:
        raise InvalidInputError(f"A clone chooses among {MOST_CANDIDATES} funds at most.")
    facts = fund_facts(dataset)
    named = [subject_of(dataset, each).name for each in typed] or facts.index[facts["for_clones"]]
    if tickers := [each for each in dict.fromkeys(named) if each != original.ticker]:
        return tickers
    raise MissingDataError(
        "This data has no index funds to clone with: a live `loadstone refresh` downloads them."
    )


def _compounded(ahead: pd.Series, per_year: int) -> float:
    """A year's worth. A mean of the gaps would flatter the more volatile side."""
    return max((1 + ahead).prod(), 0) ** (per_year / len(ahead)) - 1 if len(ahead) else np.nan


def _trials(trials: list[Trial], lead: pd.Series, ahead: pd.Series, per_year: int) -> pd.DataFrame:
    rows = [
        (
            *(str(period)[:10] for period in each.returns.index[[0, -1]]),
            wording.mix(each.weights),
            lead[each.returns.index].std() * per_year**0.5,
            _compounded(ahead[each.returns.index], per_year),
        )
        for each in trials
        if len(each.returns)
    ]
    columns = ["held_from", "held_to", "clone_mix", "tracking_error_annual", "lead_annual"]
    return pd.DataFrame(rows, columns=columns)


def _growth(returns: pd.DataFrame) -> pd.DataFrame:
    """From 1 at the end of the period before."""
    if returns.empty:
        return returns.rename_axis("date")
    days = last_days_of(returns.index)
    opening = pd.DataFrame(1.0, days[:1] - (days[1:] - days[:-1]).min(), returns.columns)
    return pd.concat([opening, growth(returns).set_axis(days)]).rename_axis("date")
