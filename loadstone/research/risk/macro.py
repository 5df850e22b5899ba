"""How stocks and sectors have moved with macro surprises."""

from typing import Annotated

import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import universe, universe_kind
from loadstone.data.provenance import About, provenance
from loadstone.data.settings import MIN_MONTHS, End, Months, Settings, Universe
from loadstone.data.surprises import macro_returns, surprise_window, surprises
from loadstone.data.window import MONTHLY_ONLY, last_day
from loadstone.display.answer import Answer, on_request
from loadstone.errors import MissingDataError
from loadstone.options import text
from loadstone.research.risk import wording
from loadstone.stats.risk import macro
from loadstone.stats.risk.macro import OIL

# A point of credit spread is a crisis, far beyond what a straight line can describe.
_SHOCKS = {OIL: (0.1, "+10%"), macro.CREDIT: (0.001, "+0.1 point")}
# How much of a sensitivity to monthly averages shows in month-end returns.
_MONTH_END_SHARE = 0.75


class MacroOptions(Universe, End, Months):
    ticker: Annotated[str | None, text("TICKER")] = Field(
        default=None, kw_only=False, description="A stock or fund; by default, each sector."
    )


class MacroSensitivities(Answer, words=wording.macro, main_table="sensitivities"):
    macro_r2: float
    """The stock's, or the mean of the sectors'."""
    sensitivities: pd.DataFrame
    """By `subject` and `factor`: the `effect` of a `shock`, the other surprises held still."""
    n_obs: int = on_request()
    members: pd.DataFrame | None = on_request()
    """The stocks behind the sectors; None for one ticker."""
    unfitted: dict[str, str] = on_request()
    is_between_averages: bool = on_request()


def macro_window(dataset: Dataset, settings: Settings) -> tuple[pd.DataFrame, About]:
    window = surprise_window(dataset, last_day(dataset, settings).to_period("M"), settings.months)
    first, last = (str(month) for month in window.index[[0, -1]])
    return window, provenance(dataset) | {"months": len(window), "start": first, "end": last}


def shocks_of(dataset: Dataset, window: pd.DataFrame) -> pd.DataFrame:
    """By surprise: the `size` that turns a slope into an effect, and its `label`."""
    rows = [_SHOCKS.get(name, (0.01, "+1 point")) for name in window]
    shocks = pd.DataFrame(rows, window.columns, ["size", "label"])
    if surprises(dataset).is_averaged and not dataset.has_daily_prices:
        shocks.loc[~shocks.index.isin([macro.GROWTH, macro.INFLATION]), "size"] /= _MONTH_END_SHARE
    return shocks


@remembered
def macro_sensitivities(dataset: Dataset, options: MacroOptions) -> MacroSensitivities:
    """How a stock, or each sector with equal weights, has moved with macro surprises."""
    settings = options.settings
    window, about = macro_window(dataset, settings)
    returns, members = macro_returns(dataset).loc[window.index], None
    if options.ticker:
        returns = returns.reindex(columns=[dataset.ticker(options.ticker)])
    else:
        members, about["universe"] = universe(dataset, settings), universe_kind(dataset, settings)
        returns = returns.reindex(columns=members.index).T.groupby(members["sector"]).mean().T
    fit = macro.fit_sensitivities(returns, window, MIN_MONTHS)
    if len(fit.reasons) == len(fit.series):
        reason = fit.reasons.iloc[0]
        if fit.series[0] in dataset.monthly_only and surprises(dataset).is_averaged:
            reason = f"this data's monthly averages need daily prices, and {MONTHLY_ONLY}"
        raise MissingDataError(f"{fit.series[0]} has no macro sensitivities: {reason}.")
    is_averaged, shocks = surprises(dataset).is_averaged, shocks_of(dataset, window)
    sizes = shocks["size"]
    effect = (fit.coefficients[window.columns] * sizes).stack()
    margin = (macro.margins(fit, is_averaged)[window.columns] * sizes).stack()
    table = pd.DataFrame(
        {"effect": effect, "effect_low": effect - margin, "effect_high": effect + margin}
    )
    table = table.dropna().rename_axis(["subject", "factor"]).reset_index()
    table.insert(2, "shock", table["factor"].map(shocks["label"]))
    table["macro_r2"] = table["subject"].map(fit.r2)

    return MacroSensitivities(
        about=about,
        macro_r2=float(fit.r2.mean()),
        sensitivities=table,
        n_obs=int(fit.n_obs.max()),
        members=members,
        unfitted=fit.reasons.to_dict(),
        is_between_averages=is_averaged and dataset.has_daily_prices,
    )
