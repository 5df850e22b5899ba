"""Is any stock's alpha more than luck?"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from loadstone.errors import InvalidInputError
from loadstone.research.answer import Answer, page_only
from loadstone.research.dataset import Dataset, remembered
from loadstone.research.fits import (
    excess_returns,
    is_calibrated,
    universe_luck,
)
from loadstone.research.loadings import loadings
from loadstone.research.measures import show
from loadstone.research.settings import Settings, choice
from loadstone.research.survivorship import survivorship
from loadstone.research.window import window_of
from loadstone.stats import multiple_testing
from loadstone.stats.least_squares import Floats, Mask

SIGNIFICANCE = 0.05
DEFAULT_RATE = 0.05
MAX_RATE = 0.2
CORRECTIONS = {"bh": "Benjamini-Hochberg", "romano-wolf": "Romano-Wolf"}
_TOP = 20


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AlphaScreen(Answer):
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
    envelope: pd.DataFrame = page_only()
    """By ticker, lowest first: `alpha_t_screen`, and the `low` and `high` of luck at its rank."""

    main_table: ClassVar[str] = "stocks"

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        corrected = "alpha_q" if self.correction == "bh" else "alpha_p_family"
        columns = ["name", "alpha_annual", "alpha_t_screen", corrected, "discovery", "joined"]
        return {"most_extreme": self.stocks[columns].head(_TOP)}


@dataclass(frozen=True, eq=False)
class _LuckSummary:
    """What the screen needs of the draws, which are too large to keep."""

    count_range: tuple[int, int]
    envelope: Floats
    romano_wolf: Floats
    joint_p: float


def alpha_screen(
    dataset: Dataset, settings: Settings, rate: float | str = DEFAULT_RATE, correction: str = "bh"
) -> AlphaScreen:
    """Screen at a false-discovery ``rate``, or for Romano-Wolf, a family-wise one."""
    rate, correction = _checked_rate(rate), choice("correction", correction, CORRECTIONS)
    table, luck = loadings(dataset, settings), _luck(dataset, settings)
    stocks = table.stocks
    adjusted = stocks["alpha_q"].to_numpy() if correction == "bh" else luck.romano_wolf
    is_discovery = adjusted <= rate
    calibrated = correction != "bh" or is_calibrated(settings, table.about["months"])
    judged, t_needed = _screening_t(
        dataset, settings, rate, correction if calibrated else None, is_discovery
    )
    screened = pd.concat(
        [
            stocks.loc[:, "name":"alpha_q"].assign(
                alpha_p_family=luck.romano_wolf, alpha_t_screen=judged, discovery=is_discovery
            ),
            stocks[["alpha_shrunk", "joined", "alpha_since_joining", "alpha_capm"]],
            _capm_alpha_sources(dataset, settings).loc[stocks.index],
        ],
        axis=1,
    ).rename_axis("ticker")
    n_significant = int((stocks["alpha_p"] < SIGNIFICANCE).sum())
    low, high = luck.count_range
    n_found = int(is_discovery.sum())
    finds = {0: "No single stock's alpha", 1: "One stock's alpha"}
    verdict = finds.get(n_found, f"{n_found} stocks' alphas") + " can be told from luck"
    if luck.joint_p < SIGNIFICANCE and not n_found:
        verdict += ", though taken together the alphas are larger than luck would make them"
    left_out = f" {len(table.excluded):,} more could not be modelled." * bool(len(table.excluded))
    spread = multiple_testing.true_alpha_variance(stocks["alpha_annual"], stocks["alpha_se"]) ** 0.5
    detectable = t_needed * stocks["alpha_se"].median()
    ranked = screened["alpha_t_screen"].sort_values()
    return AlphaScreen(
        headline=(
            f"{verdict}. {n_significant} of {len(stocks):,} stocks look "
            f"significant on their own, and luck alone gives {low} to {high}.{left_out}"
        ),
        about=table.about,
        notes=(
            _testing_reading(len(stocks), adjusted.min(), rate, correction),
            f"The screen is blunt: the typical stock would need an alpha of {detectable:.0%} a "
            f"year (a t of {t_needed:.1f}) to be found. Finding none does not prove there is none.",
            " ".join([survivorship(dataset, settings).reading, *_joiners_reading(stocks)]),
        ),
        n_stocks=len(stocks),
        n_excluded=len(table.excluded),
        n_significant=n_significant,
        n_expected=SIGNIFICANCE * len(stocks),
        n_luck_low=low,
        n_luck_high=high,
        n_discoveries=n_found,
        discovery_rate=rate,
        correction=correction,
        is_calibrated=calibrated,
        smallest_q=float(adjusted.min()),
        joint_p=luck.joint_p,
        true_alpha_spread=spread,
        t_needed=t_needed,
        alpha_detectable=detectable,
        stocks=screened.sort_values("alpha_t_screen", key=abs, ascending=False),
        excluded=table.excluded,
        envelope=ranked.to_frame().assign(low=luck.envelope[0], high=luck.envelope[1]),
    )


def _checked_rate(rate: float | str) -> float:
    try:
        if 0.01 <= float(rate) <= MAX_RATE:
            return float(rate)
    except ValueError:
        pass
    raise InvalidInputError(f"The rate must be from 0.01 to {MAX_RATE}, not {str(rate)[:40]!r}.")


@remembered
def _luck(dataset: Dataset, settings: Settings) -> _LuckSummary:
    from scipy.special import stdtrit

    stocks = loadings(dataset, settings).stocks
    luck = universe_luck(dataset, settings)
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
    judged, draws = universe_luck(dataset, settings).screened
    if bootstrap == "bh":
        return judged, multiple_testing.pooled_bar(draws, rate, int(is_found.sum()))
    return judged, multiple_testing.romano_wolf_bar(draws, rate, is_found)


@remembered
def _capm_alpha_sources(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    """The part of each CAPM alpha that was another factor: the loading times its own CAPM alpha."""
    window = window_of(dataset, settings)
    excess, factors = excess_returns(dataset, settings), window.factors
    stocks, is_observed = loadings(dataset, settings).stocks, excess.notna().to_numpy()
    parts = {}
    for name in factors.columns.drop("beta"):
        # Each stock meets the factor on its own months, so that the parts add up exactly.
        seen = pd.DataFrame(np.where(is_observed, factors[[name]], np.nan), *excess.axes)
        premium = window.fit_capm(seen).coefficients["alpha"]
        parts[f"alpha_from_{name}"] = stocks[name] * premium * settings.periods_per_year
    return pd.DataFrame(parts, index=stocks.index)


def _testing_reading(n_stocks: int, smallest: float, rate: float, correction: str) -> str:
    allowance = (
        f"letting {rate:.0%} of finds be false"
        if correction == "bh"
        else f"allowing a {rate:.0%} chance of any false find"
    )
    return (
        f"A 5% test fires by chance for one stock in twenty, so among {n_stocks:,} expect about "
        f"{SIGNIFICANCE * n_stocks:.0f}. {CORRECTIONS[correction]} corrects for "
        f"that, {allowance}. The best stock needs a rate of {smallest:.1%} to pass."
    )


def _joiners_reading(stocks: pd.DataFrame) -> list[str]:
    is_joiner = stocks["joined"].notna()
    if is_joiner.all() or not is_joiner.any():
        return []
    means = stocks["alpha_annual"].groupby(is_joiner).mean()
    top = is_joiner[stocks["alpha_annual"].nlargest(_TOP).index]
    return [
        f"The {is_joiner.sum()} stocks that joined after the window began average "
        f"{show('alpha_annual', means[True])}, the rest {show('alpha_annual', means[False])}, "
        f"and joiners hold {top.sum()} of the top {len(top)} places."
    ]
