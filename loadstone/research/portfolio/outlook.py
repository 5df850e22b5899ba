"""The loadings to expect in the months ahead, from the model that also gives the risk."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.frequency import DAILY, MONTHLY
from loadstone.data.settings import TODAY, Settings
from loadstone.data.window import Window, last_day, window_of
from loadstone.errors import LoadstoneError, MissingDataError
from loadstone.phrases import first_few
from loadstone.research.index.forecast import beta_forecasts
from loadstone.research.portfolio.benchmark import Benchmark
from loadstone.research.portfolio.held import HeldAtClose, holdings_at
from loadstone.research.risk.left_out import left_out_at

RECENT_MONTHS = 24
_AS_A_FUND = "factor "
_ONLY_BETA = "With no {}, only beta is a forecast. The other loadings are those of the window."


@dataclass(frozen=True, eq=False)
class Outlook:
    loadings: pd.DataFrame
    """Tickers by the model's loadings. `beta` is on the market alone, and NaN if unknown."""
    held: HeldAtClose | None
    """None while the data has no risk forecast for the end month."""
    estimated_from: pd.Period | None
    remarks: dict[str, str]

    def of(self, weights: pd.Series) -> pd.Series:
        """A holding with no forecast adds nothing, unless none has one."""
        return self.loadings.loc[weights.index].mul(weights, axis=0).sum(min_count=1)


def latest_window(dataset: Dataset, settings: Settings, months: int) -> Window:
    """The finest factors that the data has, as near to the view's last close as they reach."""
    for frequency in (DAILY, MONTHLY) if dataset.has_daily_prices else (MONTHLY,):
        for end in [settings.end] if settings.end_month else [TODAY, None]:
            with suppress(LoadstoneError):
                changes = {"frequency": frequency.name, "months": months, "end": end}
                return window_of(dataset, settings.but(errors=None, **changes))
    return window_of(dataset, settings)


def outlook(
    dataset: Dataset,
    weights: pd.Series,
    benchmark: Benchmark | None,
    settings: Settings,
    others: Iterable[str] = (),
) -> Outlook:
    """For the holdings, and for ``others`` that might join them."""
    tickers = weights.index.union(list(others), sort=False).unique()
    recent = latest_window(dataset, settings, RECENT_MONTHS)
    tilts = recent.factors.drop(columns="beta")
    series = tilts.add_prefix(_AS_A_FUND) if recent.settings.sampling is DAILY else None
    try:
        held = holdings_at(dataset, weights, benchmark, settings.end, tickers, series)
    except MissingDataError as absence:
        return _without_a_model(dataset, weights.index, tickers, settings, str(absence))

    remarks = {"left_out": left_out_at(dataset, held.day)}
    names = pd.Index([] if series is None else series.columns)
    is_forecast = series is not None and held.coverage.funds.r2[names].notna().all()
    drivers = [held.market, *(names if is_forecast else [])]
    covariances = pd.DataFrame({n: held.coverage.covariances(held.alone(n)) for n in drivers})
    beta = covariances.loc[tickers, held.market] / covariances.at[held.market, held.market]
    if not is_forecast:
        remarks["forecast"] = _ONLY_BETA.format("recent daily factors") * bool(tilts.shape[1])
        return Outlook(_past(dataset, tickers, settings).assign(beta=beta), held, None, remarks)
    slopes = np.linalg.lstsq(covariances.loc[drivers], covariances.loc[tickers].T, rcond=None)[0]
    loadings = pd.DataFrame(slopes.T, tickers, ["beta", *tilts.columns]).assign(beta=beta)
    return Outlook(loadings, held, recent.estimated_from if len(names) else None, remarks)


def _without_a_model(
    dataset: Dataset, held: pd.Index, tickers: pd.Index, settings: Settings, why: str
) -> Outlook:
    betas = beta_forecasts(dataset, last_day(dataset, settings))["beta_forecast"].reindex(tickers)
    said = _ONLY_BETA.format("risk model")
    if len(lacking := held[betas[held].isna()]):
        said += f" That beta leaves out {first_few(lacking)}, for lack of recent prices."
    remarks = {"no_risk": why, "forecast": said * bool(betas.count())}
    return Outlook(_past(dataset, tickers, settings).assign(beta=betas), None, None, remarks)


def _past(dataset: Dataset, tickers: pd.Index, settings: Settings) -> pd.DataFrame:
    window = window_of(dataset, settings)
    fit = window.fit(window.excess(dataset.returns(settings.sampling), tickers))
    return fit.coefficients[window.factors.columns]
