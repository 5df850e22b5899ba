"""The answers about one stock, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.frequency import FREQUENCIES
from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.wording import SIGNIFICANCE, beta_phrase, tilt_sentence

if TYPE_CHECKING:
    from loadstone.research.stock.paths import LoadingHistory
    from loadstone.research.stock.prices import Prices
    from loadstone.research.stock.profile import Stock


def stock(own: Stock) -> Wording:
    beta = beta_phrase(own.terms, own.estimates["beta_capm"], own.about)
    betas, place = own.betas["beta"], own.sector_place.loc["beta"]
    peers = (
        f"Its beta is above {place['percentile']:.0%} of its {len(own.peers)} peers', whose "
        f"median is {show('beta', place['sector_median'])}."
    )
    return Wording(
        f"{own.ticker} has {beta}.{tilt_sentence(own.terms)}",
        {"alpha": _alpha(own.terms.loc["alpha_annual"], own.estimates)},
        {
            "conventions": f"The same prices give {show('beta', betas.min())} to "
            f"{show('beta', betas.max())}, depending on the window, the market and the other "
            "factors. These follow each site's recipe, so expect small differences.",
            "peers": peers if len(own.peers) else "No other modelled stock shares its sector.",
        },
    )


def _alpha(alpha: pd.Series, own: pd.Series) -> str:
    if alpha["p"] >= SIGNIFICANCE:
        verdict = "is within the reach of luck"
    elif pd.isna(own["alpha_q"]):
        verdict = "is significant on its own, though past alpha rarely persists"
    elif own["alpha_q"] > SIGNIFICANCE:
        verdict = f"is significant on its own, but not among all stocks (q {own['alpha_q']:.2f})"
    else:
        verdict = f"stands out even among all stocks (q {own['alpha_q']:.3f})"
    reading = f"Its alpha of {show('alpha_annual', alpha['estimate'])} a year {verdict}."
    if pd.isna(own["joined"]):
        return reading
    since = (
        "too recently for an alpha since joining"
        if pd.isna(own["alpha_since_joining"])
        else f"and its alpha since then is {show('alpha_annual', own['alpha_since_joining'])}"
    )
    return f"{reading} It joined the index on {own['joined']:%Y-%m-%d}, {since}."


def history(moved: LoadingHistory) -> Wording:
    sampling = FREQUENCIES[moved.about["frequency"]]
    if moved.path.empty:
        return Wording(f"{moved.ticker}'s history is too short to follow its loadings.")
    fits = {
        "rolling": f"the last {sampling.rolling_periods} {sampling.period}s, with a 95% interval",
        "expanding": "everything up to then",
        "weighted": f"the past, halving the weight every {sampling.half_life} {sampling.period}s",
    }
    return Wording(f"For {moved.ticker}, each point fits {fits[moved.kind]}.")


def prices(indexed: Prices) -> Wording:
    table = indexed.prices
    if indexed.ticker not in table or table.empty:
        return Wording(f"There are no prices for {indexed.ticker} in these years.")
    ends = ", ".join(f"{name} {last:,.0f}" for name, last in table.ffill().iloc[-1].items())
    return Wording(f"With dividends, 100 on {table.index[0]:%Y-%m-%d} became: {ends}.")
