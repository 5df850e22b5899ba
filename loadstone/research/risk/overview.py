"""What the factors did, how they move together, and what the models miss."""

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.risk_forecasts import forecast_at, forecast_provenance, forecasts
from loadstone.data.risk_models import STATISTICAL
from loadstone.data.settings import End
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart, axis, colour_of, rule
from loadstone.display.figures.series import lines, over_time
from loadstone.display.measures import MEASURES, named
from loadstone.research.risk import wording
from loadstone.research.risk.left_out import left_out_at
from loadstone.research.size import resemblance_toward_small, toward_small
from loadstone.stats.linking import growth
from loadstone.stats.risk.characteristics import family
from loadstone.stats.risk.model import DAYS_PER_YEAR

_SPANS = {"return_day": 1, "return_month": 21, "return_year": DAYS_PER_YEAR}
_MISSED_SHOWN = 5


class RiskOverview(Answer, words=wording.overview, main_table="factor_moves"):
    index_volatility: float
    n_components: int
    factor_moves: pd.DataFrame
    """By factor: returns over the last 1, 21 and 252 trading days, and forecast volatility."""
    factor_correlations: pd.DataFrame
    scree: pd.DataFrame
    """By component. Noise fills the band from zero to `noise_edge`."""
    missed_components: pd.DataFrame
    """The largest components of each `risk_model`'s residuals that stand above the noise."""
    factor_paths: pd.DataFrame = on_request()
    """Days by factors: the return so far over the last year."""
    residual_screes: pd.DataFrame = on_request()
    """Every component of the models' residuals, noise included."""

    def chart(self) -> Chart:
        paths = self.factor_paths[self.factor_moves.index[self.factor_moves["family"] != "sector"]]
        drawn = lines(paths, colours=[colour_of(name) for name in paths])
        title = "The market and the styles over the last year"
        return over_time(title, drawn, axis("return_year"), [rule("y", 0)])


@remembered
def risk_overview(dataset: Dataset, options: End) -> RiskOverview:
    """What the risk model's factors did, how they move together, and what the models miss."""
    stored = forecasts(dataset)
    day = stored.day(options.end)
    model, weights = forecast_at(dataset, day), stored.index_weights(day)
    fitted = stored.named_returns(model, day).iloc[-DAYS_PER_YEAR:]
    names, returns = fitted.columns, toward_small(fitted)
    covariance = toward_small(toward_small(model.factor_covariance.loc[names, names]).T)
    volatility = np.sqrt(np.diag(covariance).clip(1e-16))
    moves = pd.DataFrame(
        {
            "family": names.map(family).to_numpy(),
            **{name: (1 + returns.iloc[-n:]).prod(min_count=n) - 1 for name, n in _SPANS.items()},
            "volatility_annual": volatility,
        }
    ).rename_axis("factor")
    index_volatility = float(model.of(weights.index).variances(weights.to_numpy())) ** 0.5

    screes = stored.tables["screes"]
    screes = screes[screes["day"] == day].drop(columns="day")
    screes["resembles"] = screes["resembles"].map(resemblance_toward_small, na_action="ignore")
    scree = screes[screes["model"] == STATISTICAL].drop(columns="model").set_index("component")
    missed = screes[screes["model"] != STATISTICAL].rename(columns={"model": "risk_model"})
    is_shown = missed["resembles"].notna() & (missed["component"] <= _MISSED_SHOWN)
    return RiskOverview(
        about=forecast_provenance(dataset, day),
        own_measures=named(moves.index.difference(list(MEASURES))),
        remarks={"left_out": left_out_at(dataset, day)},
        index_volatility=index_volatility,
        n_components=int(scree["resembles"].count()),
        factor_moves=moves,
        factor_correlations=(covariance / np.outer(volatility, volatility)).rename_axis("factor"),
        scree=scree,
        missed_components=missed[is_shown].reset_index(drop=True),
        factor_paths=growth(returns) - 1,
        residual_screes=missed.reset_index(drop=True),
    )
