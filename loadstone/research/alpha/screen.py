"""Is any stock's alpha more than luck?"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.settings import Settings
from loadstone.data.window import window_of
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.options import between, one_of
from loadstone.research.alpha import charts, wording
from loadstone.research.index.fits import is_calibrated, universe_fits
from loadstone.research.index.loadings import loadings
from loadstone.research.index.survivorship import Survivorship, survivorship
from loadstone.research.wording import SIGNIFICANCE
from loadstone.stats import multiple_testing
from loadstone.stats.least_squares import Floats, Mask

DEFAULT_RATE = 0.05
_BESIDE = ("alpha_shrunk", "joined", "alpha_since_joining", "alpha_capm")


class AlphaOptions(Settings):
    rate: Annotated[float, between(0.01, 0.2)] = Field(
        default=DEFAULT_RATE,
        title="Error rate allowed",
        description="The share of finds that may be false; for Romano-Wolf, the chance of any.",
    )
    correction: Annotated[str, one_of(wording.CORRECTIONS)] = Field(
        default="bh", title="Correction", description="The correction for testing many stocks."
    )


class AlphaScreen(Answer, words=wording.alpha, main_table="stocks"):
    n_stocks: int
    n_excluded: int
    n_significant: int
    n_expected: float
    n_luck_low: int
    n_luck_high: int
    n_discoveries: int
    discovery_rate: float
    correction: str
    is_calibrated: bool
    """Whether the corrected p-values come from the bootstrap."""
    smallest_q: float
    joint_p: float
    true_alpha_spread: float
    t_needed: float
    """The discoveries are exactly the stocks whose `alpha_t_screen` is beyond this either way."""
    alpha_detectable: float
    stocks: pd.DataFrame
    """Strongest evidence first. `alpha_capm` is `alpha_annual` plus the `alpha_from_` columns."""
    excluded: pd.DataFrame
    envelope: pd.DataFrame = on_request()
    """By ticker, lowest first: `alpha_t_screen`, and the `low` and `high` of luck at its rank."""
    hindsight: Survivorship = on_request()

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        corrected = "alpha_q" if self.correction == "bh" else "alpha_p_family"
        columns = ["name", "alpha_annual", "alpha_t_screen", corrected, "discovery", "joined"]
        return {"most_extreme": self.stocks[columns].head(wording.TOP)}

    def chart(self, link: str | None = None) -> Chart:
        return charts.volcano(self, link)


@dataclass(frozen=True, eq=False)
class _LuckSummary:
    """What the screen needs of the draws, which are too large to keep."""

    count_range: tuple[int, int]
    envelope: Floats
    romano_wolf: Floats
    joint_p: float


def alpha_screen(dataset: Dataset, options: AlphaOptions) -> AlphaScreen:
    """Which alphas, if any, are more than luck."""
    settings, rate, correction = options.settings, options.rate, options.correction
    table, luck = loadings(dataset, settings), _luck(dataset, settings)
    stocks = table.stocks
    adjusted = stocks["alpha_q"].to_numpy() if correction == "bh" else luck.romano_wolf
    is_discovery = adjusted <= rate
    calibrated = correction != "bh" or is_calibrated(settings, table.about["months"])
    judged, t_needed = _screening_t(
        dataset, settings, rate, correction if calibrated else None, is_discovery
    )
    verdicts = {
        "alpha_p_family": luck.romano_wolf,
        "alpha_t_screen": judged,
        "significant": stocks["alpha_p"].to_numpy() < SIGNIFICANCE,
        "discovery": is_discovery,
    }
    beside = {name: stocks[name] for name in _BESIDE} | _capm_alpha_sources(dataset, settings)
    screened = pd.DataFrame({**stocks.loc[:, :"alpha_q"], **verdicts, **beside}, stocks.index)
    low, high = luck.count_range
    alphas, errors = stocks["alpha_annual"].to_numpy(), stocks["alpha_se"].to_numpy()
    order = np.argsort(judged)
    envelope = {"alpha_t_screen": judged[order], "low": luck.envelope[0], "high": luck.envelope[1]}
    return AlphaScreen(
        about=table.about,
        own_measures=table.own_measures,
        n_stocks=len(stocks),
        n_excluded=len(table.excluded),
        n_significant=int(verdicts["significant"].sum()),
        n_expected=SIGNIFICANCE * len(stocks),
        n_luck_low=low,
        n_luck_high=high,
        n_discoveries=int(is_discovery.sum()),
        discovery_rate=rate,
        correction=correction,
        is_calibrated=calibrated,
        smallest_q=float(adjusted.min()),
        joint_p=luck.joint_p,
        true_alpha_spread=multiple_testing.true_alpha_variance(alphas, errors) ** 0.5,
        t_needed=t_needed,
        alpha_detectable=t_needed * float(np.median(errors)),
        stocks=screened.take(np.argsort(-np.abs(judged))),
        excluded=table.excluded,
        envelope=pd.DataFrame(envelope, stocks.index[order]),
        hindsight=survivorship(dataset, settings),
    )


@remembered
def _luck(dataset: Dataset, settings: Settings) -> _LuckSummary:
    from scipy.special import stdtrit

    stocks = loadings(dataset, settings).stocks
    luck = universe_fits(dataset, settings).luck
    draws = luck.null_t
    counts = (np.abs(draws) > stdtrit(_freedom(stocks, settings), 1 - SIGNIFICANCE / 2)).sum(axis=1)
    low, high = np.quantile(counts, [0.025, 0.975], method="nearest")
    by_rank = np.sort(np.sort(luck.screened[1], axis=1).T.copy(), axis=1).T
    outside = round(0.025 * len(draws))
    return _LuckSummary(
        count_range=(int(low), int(high)),
        envelope=by_rank[[outside - 1, -outside]].astype(float),
        romano_wolf=multiple_testing.romano_wolf(*luck.screened),
        joint_p=multiple_testing.joint_p_value(luck.t_stats, draws),
    )


def _freedom(stocks: pd.DataFrame, settings: Settings) -> Floats:
    return stocks["n_obs"].to_numpy() - len(settings.factor_model.loadings) - 1


def _screening_t(
    dataset: Dataset, settings: Settings, rate: float, bootstrap: str | None, is_found: Mask
) -> tuple[Floats, float]:
    """The t that a ``bootstrap`` correction, or Student's, ranks each stock by, and the bar."""
    from scipy.special import stdtrit

    if bootstrap is None:
        # A t from a short history means less, so it becomes the full-window t with the same p.
        stocks = loadings(dataset, settings).stocks
        freedom, plain = _freedom(stocks, settings), stocks["alpha_t"].to_numpy()
        alike = np.copysign(stdtrit(freedom.max(), stocks["alpha_p"].to_numpy() / 2), plain)
        bar = -stdtrit(freedom.max(), rate * (is_found.sum() + 1) / len(stocks) / 2)
        return np.where(freedom == freedom.max(), plain, alike), float(bar)
    judged, draws = universe_fits(dataset, settings).luck.screened
    if bootstrap == "bh":
        return judged, multiple_testing.pooled_bar(draws, rate, int(is_found.sum()))
    return judged, multiple_testing.romano_wolf_bar(draws, rate, is_found)


@remembered
def _capm_alpha_sources(dataset: Dataset, settings: Settings) -> dict[str, Floats]:
    """The part of each CAPM alpha that was another factor: the loading times its own CAPM alpha."""
    window, fits = window_of(dataset, settings), universe_fits(dataset, settings)
    model, capm = fits.model.batch, fits.capm.batch
    # Each stock meets the factors on its own periods, so that the parts add up exactly.
    premia = window.factors.to_numpy().T @ (capm.influence(0) * capm.valid) * window.per_year
    parts = (model.coefficients[1:] * premia)[:, np.isfinite(model.r2)]
    named = zip(window.factors, parts, strict=True)
    return {f"alpha_from_{name}": part for name, part in named if name != "beta"}
