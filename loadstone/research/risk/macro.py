"""How stocks and sectors have moved with macro surprises."""

from dataclasses import dataclass

import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.research.answer import Answer, provenance
from loadstone.research.dataset import Dataset, remembered
from loadstone.research.measures import show
from loadstone.research.settings import DEFAULT_MONTHS, MIN_MONTHS, Settings
from loadstone.research.universe import universe, universe_kind, unplaced_reading
from loadstone.stats.regression import regress
from loadstone.stats.risk import macro
from loadstone.stats.risk.macro import MACRO_FACTORS, OIL, Surprises

# A point of credit spread is a crisis, far beyond what a straight line can describe.
_SHOCKS = {OIL: (0.1, "+10%"), macro.CREDIT: (0.001, "+0.1 point")}
_LEAST_COVERAGE = 0.75
# How much of a sensitivity to monthly averages shows in month-end returns.
_MONTH_END_SHARE = 0.75
_AVERAGED_NOTE = (
    "This data's yields and oil are monthly averages, so returns run between average prices too."
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MacroSensitivities(Answer):
    macro_r2: float
    """The stock's, or the mean of the sectors'."""
    sensitivities: pd.DataFrame
    """By `subject` and `factor`: the `effect` of a `shock`, the other surprises held still."""

    main_table = "sensitivities"


@remembered
def surprises(dataset: Dataset) -> Surprises:
    series = dataset.data.macro
    found = None if series is None or not series.count().any() else macro.macro_surprises(series)
    if found is None or found.table.empty:
        raise MissingDataError(
            "This needs FRED's macro series, which this data lacks: "
            "refresh from a source that has them."
        )
    return found


@remembered
def macro_returns(dataset: Dataset) -> pd.DataFrame:
    """Everything's monthly returns, timed as the surprises are."""
    returns = dataset.monthly_returns
    if not (surprises(dataset).is_averaged and dataset.has_daily_prices):
        return returns
    averaged = macro.monthly_changes(dataset.data.prices, is_averaged=True).reindex(returns.index)
    return averaged.where(returns.notna() & returns.shift().notna())


def surprise_window(dataset: Dataset, end: pd.Period, n_months: int) -> pd.DataFrame:
    """The last ``n_months`` up to ``end`` that have every series, apart from any patchy one."""
    finished = dataset.monthly_returns.index[1:]
    table = surprises(dataset).table.reindex(finished[finished <= end])
    recent = table.dropna(how="all").iloc[-max(n_months, DEFAULT_MONTHS) :]
    is_usable = (recent.notna().mean() >= _LEAST_COVERAGE) & (recent.std() > 0)
    table = table.loc[:, is_usable].dropna().iloc[-n_months:]
    if len(table) < MIN_MONTHS or table.empty:
        raise MissingDataError(
            f"Macro sensitivities need {MIN_MONTHS} months of both prices and FRED's series, "
            f"and this data has fewer up to {end}."
        )
    return table


@remembered
def macro_sensitivities(
    dataset: Dataset, ticker: str | None = None, settings: Settings | None = None
) -> MacroSensitivities:
    """A stock's or fund's sensitivities or, with no ticker, each sector's (equal-weighted)."""
    settings = settings or Settings()
    end = pd.Period(settings.end or dataset.data.prices.index[-1], "M")
    window = surprise_window(dataset, end, DEFAULT_MONTHS if settings.is_daily else settings.months)
    returns = macro_returns(dataset).loc[window.index]
    about = {"months": len(window), "start": str(window.index[0]), "end": str(window.index[-1])}
    apart = ""
    if ticker:
        returns = returns.reindex(columns=[dataset.ticker(ticker)])
    else:
        kind, members = universe_kind(dataset, settings), universe(dataset, settings)
        about["universe"] = kind
        sectors, apart = members["sector"], unplaced_reading(members, "sector", kind)
        returns = returns.reindex(columns=sectors.index).T.groupby(sectors).mean().T
    fit = regress(returns, window, min_obs=MIN_MONTHS)
    unfitted = [f"{name} has no macro sensitivities: {why}." for name, why in fit.reasons.items()]
    if len(unfitted) == len(fit.series):
        raise MissingDataError(unfitted[0])

    is_averaged = surprises(dataset).is_averaged
    shocks = pd.DataFrame(
        [_SHOCKS.get(name, (0.01, "+1 point")) for name in window],
        window.columns,
        ["size", "label"],
    )
    sizes = shocks["size"].copy()
    if is_averaged and not dataset.has_daily_prices:
        sizes[~sizes.index.isin([macro.GROWTH, macro.INFLATION])] /= _MONTH_END_SHARE
    effect = (fit.coefficients[window.columns] * sizes).stack()
    margin = (macro.margins(fit, is_averaged)[window.columns] * sizes).stack()
    table = pd.DataFrame(
        {"effect": effect, "effect_low": effect - margin, "effect_high": effect + margin}
    )
    table = table.dropna().rename_axis(["subject", "factor"]).reset_index()
    table.insert(2, "shock", table["factor"].map(shocks["label"]))
    table["macro_r2"] = table["subject"].map(fit.r2)

    notes = [
        "Each effect holds the other surprises still. They come from the past, are imprecise, "
        f"and one interval in twenty misses zero by luck. Luck alone gives an R² near "
        f"{window.shape[1] / (len(window) - 1):.0%}.",
        *unfitted,
    ]
    if absent := [name for name in MACRO_FACTORS if name not in window]:
        notes.append(f"Left out for lack of data: {', '.join(absent).lower()}.")
    if is_averaged and dataset.has_daily_prices:
        notes.append(_AVERAGED_NOTE)
    return MacroSensitivities(
        headline=f"Over {fit.n_obs.max()} months with data, "
        + f"from {about['start']} to {about['end']}, "
        + _headline(table, fit.r2.mean(), fit.series[0] if ticker else "the average sector")
        + apart,
        about=provenance(dataset) | about,
        notes=tuple(notes),
        macro_r2=float(fit.r2.mean()),
        sensitivities=table,
    )


def _headline(table: pd.DataFrame, r2: float, subject: str) -> str:
    explained = f"macro surprises explain {r2:.0%} of {subject}'s monthly variance"
    clarity = table["effect"].abs() / (table["effect_high"] - table["effect"])
    if not clarity.max() > 1:
        return f"{explained}, and no sensitivity is clearly different from zero."
    top = table.loc[clarity.idxmax()]
    return (
        f"{explained}; most clearly, {top['factor'].lower()} {top['shock']} has gone with "
        f"{show('effect', top['effect'])} for {top['subject']}."
    )
