"""The answers about one stock, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.frequency import FREQUENCIES, MONTHLY
from loadstone.data.settings import MIN_MONTHS
from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.wording import SIGNIFICANCE, beta_phrase, joined, tilt_sentence
from loadstone.store.market_data import FAILURE, POSSIBLE_SPLIT

if TYPE_CHECKING:
    from loadstone.research.stock.history import LoadingHistory
    from loadstone.research.stock.prices import Prices
    from loadstone.research.stock.profile import Stock

WITHOUT_SPLITS = "Without what could be a split"


def stock(own: Stock) -> Wording:
    beta = beta_phrase(own.terms, own.estimates["beta_capm"], own.about)
    betas, place = own.betas["beta"], own.sector_place.loc["beta"]
    peers = (
        f"Its beta is higher than that of {place['percentile']:.0%} of the {len(own.peers)} other "
        f"stocks in its sector, whose median is {show('beta', place['sector_median'])}."
    )
    return Wording(
        f"{own.ticker} has {beta}.{tilt_sentence(own.terms, own.measures)}{_doubt(own)}",
        {
            "ended": _ended(own),
            "few": _few(own),
            "source": _source(own.n_fund_returns, own.estimates["n_obs"]),
            "alpha": _no_verdict(own) or _alpha(own.terms.loc["alpha_annual"], own.estimates),
        },
        {
            "conventions": f"The same prices give betas from {show('beta', betas.min())} to "
            f"{show('beta', betas.max())}, depending on the window, the market and the other "
            "factors. To describe the past, quote the CAPM beta; to plan or hedge, use the "
            "forecast. Each site's figure is worked out here by its recipe, so the site itself "
            "may show a slightly different one.",
            "hedges": _hedges(own),
            "peers": peers if len(own.peers) else "No other modelled stock shares its sector.",
        },
    )


def _doubt(own: Stock) -> str:
    if WITHOUT_SPLITS not in own.sensitivity.index:
        return ""
    days = own.events["date"][own.events["kind"] == POSSIBLE_SPLIT]
    days = days[days >= pd.Timestamp(own.about["start"])].dt.strftime("%Y-%m-%d")
    return f" Its move on {' and on '.join(days)} could be a split that was never applied."


def _no_verdict(own: Stock) -> str:
    if WITHOUT_SPLITS not in own.sensitivity.index:
        return ""
    alphas = own.sensitivity["alpha_annual"]
    return (
        f"There is no verdict on its alpha, which is {show('alpha_annual', alphas.iloc[0])} a year "
        f"with what could be a split and {show('alpha_annual', alphas[WITHOUT_SPLITS])} without. "
        "To settle it, list the day in corrections.csv as a true move or a false move."
    )


def _ended(own: Stock) -> str:
    left = f"{own.ticker} has left the index"
    if own.left_index:
        left = f"{own.ticker} left the index on {own.left_index:%Y-%m-%d}"
    if not own.has_ended:
        return f"{left}." * bool(own.left_index)
    failures = own.events["date"][own.events["kind"] == FAILURE]
    failed = (f" It failed on {day:%Y-%m-%d}, which these figures leave out." for day in failures)
    window = f"The window ends with its last month-end price, in {own.about['end']}."
    return f"{left}. {window}{''.join(failed)}"


def _few(own: Stock) -> str:
    n_obs = own.estimates["n_obs"]
    return (
        f"The fit has only {n_obs:.0f} returns, so it is rough. The tables need {MIN_MONTHS}, and "
        f"leave {own.ticker} out."
    ) * bool(own.about["frequency"] == MONTHLY.name and n_obs < MIN_MONTHS)


def _source(n_fund_returns: int, n_obs: int) -> str:
    share = "All" if n_fund_returns == n_obs else f"{n_fund_returns} of the"
    return (
        f"{share} {n_obs:.0f} returns fitted {'comes' if n_fund_returns == 1 else 'come'} from an "
        "index fund's month-end holdings, with an estimate for dividends, because there are no "
        "usable prices for those months."
    ) * bool(n_fund_returns)


def _hedges(own: Stock) -> str:
    if own.hedges.empty:
        return "Nothing else has enough recent returns beside it."
    best = own.hedges.iloc[0]
    return (
        f"{'Selling' if best['hedge_ratio'] < 0 else 'Buying'} ${abs(best['hedge_ratio']):.2f} of "
        f"{best.name} for each $1 of {own.ticker} would have removed {best['risk_removed']:.0%} of "
        "its recent volatility. It was picked as the best of many, so expect a little less."
    )


def _alpha(alpha: pd.Series, own: pd.Series) -> str:
    q_value = f"q-value {show('alpha_q', own['alpha_q'])}"
    if alpha["p"] >= SIGNIFICANCE:
        verdict = "could well be luck"
    elif pd.isna(own["alpha_q"]):
        verdict = "is significant on its own, though past alpha rarely persists"
    elif own["alpha_q"] > SIGNIFICANCE:
        verdict = (
            f"is significant on its own, but among so many stocks it could be luck ({q_value})"
        )
    else:
        verdict = f"stands out even among all stocks ({q_value})"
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
        return Wording(f"{moved.ticker}'s loadings cannot be followed: {moved.why_empty}.")
    fits = {
        "rolling": f"up to {moved.about['months']} months before it. The band is a 95% interval",
        "expanding": "all the returns before it",
        "weighted": f"all the returns before it, and a return counts half as much for every "
        f"{sampling.half_life} {sampling.period}s of its age",
    }
    factor, last = moved.about["factor"], moved.compared.iloc[-1].dropna()
    ends = [f"{moved.measures[factor].format(value)} for {name}" for name, value in last.items()]
    return Wording(
        f"Each point is estimated from {fits[moved.kind]}."
        + (f" In {last.name} it is {joined(ends)}." if ends else ""),
        {
            "unfitted": f"These months have too few returns for {', '.join(moved.unfitted)}."
            * bool(moved.unfitted)
        },
    )


def prices(indexed: Prices) -> Wording:
    table = indexed.prices
    if indexed.ticker not in table or table.empty:
        return Wording(f"There are no prices for {indexed.ticker} in these years.")
    last_days = table.apply(pd.Series.last_valid_index)
    first, last = table.index[0], last_days.max()
    ends = ", ".join(
        f"{name} {table.at[day, name]:,.0f}" + f" (by {day:%Y-%m-%d}, its last)" * (day < last)
        for name, day in last_days.items()
    )
    return Wording(
        f"With dividends, 100 on {first:%Y-%m-%d} became, by {last:%Y-%m-%d}: {ends}.",
        {
            "monthly": "These are month-ends, since some come from an index fund's holdings."
            * indexed.is_monthly,
            "shortened": _shortened(indexed, first),
            "unpriced": f"There are no prices for {', '.join(indexed.unpriced)} on these days."
            * bool(indexed.unpriced),
        },
    )


def _shortened(indexed: Prices, first: pd.Timestamp) -> str:
    starts = f"It starts on {first:%Y-%m-%d}"
    if indexed.broken:
        return (
            f"{starts}, because earlier returns of {', '.join(indexed.broken)} have a gap that no "
            "price bridges."
        )
    latest = indexed.shortened_by
    return f"{starts}, when the prices of {latest} begin." if latest else ""
