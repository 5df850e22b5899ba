"""A portfolio's answer, and a comparison's, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone.display.answer import Answer, Wording
from loadstone.display.measures import measure, show
from loadstone.display.text import part_label
from loadstone.readers.wording import first_few
from loadstone.research.portfolio.hedge import CASH_TRADE
from loadstone.research.portfolio.replays import POORLY_EXPLAINED
from loadstone.research.wording import beta_phrase, joined, tilt_sentence
from loadstone.stats.risk.model import MARKET
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio
    from loadstone.research.portfolio.attribution import Stretch
    from loadstone.research.portfolio.compare import Comparison
    from loadstone.research.portfolio.positions import Positions

_HINDSIGHT = (
    "The return is that of today's shares, as if they had been held without trading, on their "
    "value at the start. It is not what the account earned, and it flatters holdings that were "
    "chosen for having risen."
)
_FORECASTS = (
    "Beta is how far the portfolio moves with the market, whose own is 1. Volatility is the size "
    "of a typical year's move, and tracking error that of its gap to the benchmark. All three are "
    "forecasts; realised figures are for today's weights over the last year."
)
_SECTORS_FIRST = "A sector counts with the styles that come with it; a style counts beyond that."
_WORTH_NAMING, _MOST_NAMED = 0.005, 3


def portfolio(own: Portfolio) -> Wording:
    summary = " ".join(filter(None, [_owned(own), _coverage(own), _could_do(own)]))
    expected = (
        f"The forecast volatility is {show('volatility_annual', own.volatility_annual)} a year, "
        f"and the tracking error {show('volatility_annual', own.tracking_error_annual)} against "
        f"{own.risk_benchmark}."
    ) * bool(own.risk_benchmark)
    estimated = own.about.get("factors_estimated_from")
    short = own.holdings.index[own.holdings["n_obs"] < own.n_periods]
    tilts = tilt_sentence(own.terms, own.measures, "They moved with")
    history = (
        f"From {own.about['start']} to {own.about['end']}, today's weights had "
        f"{beta_phrase(own.terms, own.beta_capm, own.about)}.{tilts}"
    )
    return Wording(
        " ".join(filter(None, [summary, expected])),
        {
            "base": _base(own),
            "shock": _shock(own),
            "largest_risk": _largest_risk(own),
            "return": _return(own),
            "hedge": _hedge(own),
            "history": history,
            "benchmark": _against(own),
            "currency": f"Amounts are in {own.currency}. Returns and risks are in US dollars, and "
            "leave out the exchange rate." * (own.currency != "USD"),
            "forecasts": _FORECASTS * bool(own.risk_benchmark),
            "hindsight": _HINDSIGHT,
            "gaps": "These earn nothing in the part of the period for which they have no prices: "
            f"{first_few(own.unlisted)}." * bool(own.unlisted),
            "short_histories": "Fitted on less than the whole window, for lack of returns: "
            f"{first_few(short)}." * bool(len(short)),
            "funds": _funds(own.fund_r2),
            "sectors_first": _SECTORS_FIRST * bool(own.risk_benchmark),
        },
        {
            "summary": summary,
            "replays": "A crisis also moved sectors and styles, so it can cost more or less than "
            "beta alone suggests.",
            "fee": _fee(own),
            "sectors": _sectors(own),
            "estimated": f"French's factors from {estimated} on are Loadstone's estimates."
            * bool(estimated),
        },
    )


def _money(answer: Answer, amount: float) -> str:
    return answer.measures["value"].format(amount)


def _size(own: Portfolio, weight: float) -> str:
    """An amount where there are amounts, and otherwise a share of the capital."""
    return _money(own, weight * own.capital) if np.isfinite(own.capital) else show("weight", weight)


def _uncapitalised(label: str) -> str:
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def _owned(own: Portfolio) -> str:
    classes = own.asset_classes["weight"]
    largest = classes[classes.abs().nlargest(_MOST_NAMED).index]
    parts = [
        f"{abs(weight):.0%} {'borrowed ' * (weight < 0)}{_uncapitalised(name)}"
        for name, weight in largest[largest.abs() >= _WORTH_NAMING].items()
    ]
    subject = f"The portfolio of {_money(own, own.capital)}" if own.capital > 0 else "The portfolio"
    weights = pd.concat([own.holdings["weight"], own.unmodelled["weight"]])
    long, short = weights.clip(lower=0).sum(), -weights.clip(upper=0).sum()
    if short >= _WORTH_NAMING:
        return f"{subject} is {long:.0%} long and {short:.0%} short."
    return f"{subject} is {joined(parts)}."


def _could_do(own: Portfolio) -> str:
    if np.isnan(own.beta_forecast):
        return f"Over the window it had {beta_phrase(own.terms, own.beta_capm, own.about)}."
    beta = f"Its forecast beta is {show('beta', own.beta_forecast)}"
    if own.shocks.empty:
        return f"{beta}."
    return f"{beta}, and {_supposed(own.shocks)} would {_outcome(own, own.shock_effect)}."


def _supposed(shocks: pd.DataFrame) -> str:
    if list(shocks.index) == [MARKET]:
        size = shocks["shock"].iloc[0]
        return f"a {size[1:]} {'fall' if size[0] == '-' else 'rise'} in the market"
    return joined([f"{name.lower()} {size}" for name, size in shocks["shock"].items()])


def _outcome(own: Portfolio, effect: float) -> str:
    if abs(effect) < 0.0005:
        return "cost it about nothing"
    return f"{'cost' if effect < 0 else 'gain'} it about {_size(own, abs(rounded(own, effect)))}"


def rounded(own: Portfolio, weight: float) -> float:
    """An amount to the dollar would claim too much for a forecast."""
    return float(f"{weight * own.capital:.3g}") / own.capital if own.capital > 0 else weight


def _shock(own: Portfolio) -> str:
    if own.shocks.empty:
        return ""
    low, high = (
        f"a {'loss' if each < 0 else 'gain'} of {_size(own, abs(rounded(own, each)))}"
        for each in (own.shock_low, own.shock_high)
    )
    usual = show("shock_effect", own.shocks["benchmark_effect"].sum())
    return (
        f"With {_supposed(own.shocks)}, expect {show('shock_effect', own.shock_effect)}, against "
        f"{usual} for {own.risk_benchmark}."
        + f" Four times in five, such a month should end between {low} and {high}."
        * (low != high)
    )


def _base(own: Portfolio) -> str:
    if np.isnan(own.capital):
        return "Percentages are of the whole portfolio. Give its capital to see amounts too."
    return f"Percentages are of the capital, {_money(own, own.capital)}."


def _coverage(own: Portfolio | Positions) -> str:
    if (left_out := own.unmodelled).empty:
        return ""
    n_unvalued, count = int(left_out["weight"].isna().sum()), len(left_out)
    others = f"{count:,} holdings" if count > 1 else "holding"
    # Rounding must not make a part look like the whole.
    share = min(own.modelled_share, 0.999 if left_out["weight"].any() else 1)
    return (
        f"The figures cover {show('modelled_share', share)} of the {'known ' * bool(n_unvalued)}"
        f"value, and count no risk for the other {others}"
        f"{f' ({n_unvalued:,} of unknown value)' * bool(n_unvalued)}."
    )


def _fee(own: Portfolio) -> str:
    if not own.expense_ratio:
        return ""
    amount = f", or {_size(own, own.expense_ratio)}" * bool(own.capital > 0)
    return f"Its funds' fees come to {show('expense_ratio', own.expense_ratio)} a year{amount}."


def _sectors(own: Portfolio) -> str:
    gaps = own.sector_weights.get("active_weight", pd.Series()).dropna()
    if gaps.empty:
        return ""
    name = gaps.abs().idxmax()
    if abs(gaps[name]) < 0.015:
        return "Its US stocks are spread across sectors much as the index is."
    return (
        f"Its US stocks differ most from the index in {name}, with {abs(gaps[name]):.0%} of the "
        f"capital {'more' if gaps[name] > 0 else 'less'} there."
    )


def _largest_risk(own: Portfolio) -> str:
    if not (words := own.largest_active_risk):
        return ""
    holding = own.largest_active_holding
    leader = f", led by {holding}" if holding and f"{holding}'s" not in words else ""
    return (
        f"The largest part of the tracking error ({own.largest_active_share:.0%} of it) is "
        f"{words}{leader}."
    )


def _against(own: Portfolio) -> str:
    benchmark, active = own.benchmark, own.active_terms
    if benchmark is None:
        return "This data has no prices for a benchmark: `loadstone add SPY` fetches them."
    beta = active.loc["beta", "estimate"]
    leaning = tilt_sentence(active, own.measures, "They moved more than the benchmark did with")
    side = "above" if beta > 0 else "below"
    return f"That beta was {abs(beta):.2f} {side} the one of {benchmark}.{leaning}"


def _hedge(own: Portfolio) -> str:
    if own.trades.empty:
        return "A hedge needs recent daily prices for the market and the holdings."
    trades, aims = own.trades["weight"].drop(CASH_TRADE), own.targets.dropna()
    if trades.empty:
        return "The forecast loadings are at their targets, so there is nothing to trade."
    shown = aims.map(measure("beta").format).rename(lambda n: _uncapitalised(own.measures[n].label))
    is_still = shown["loading_now"] == shown["loading_target"]
    is_still &= not is_still.all()
    moves = [f"{name} from {now} to {to}" for name, (now, to, _) in shown[~is_still].iterrows()]
    kept = [f"{name} at {now}" for name, now in shown.loc[is_still, "loading_now"].items()]
    keeping = f" while keeping {joined(kept)}" if kept else ""
    orders = [
        f"{_order(weight, own.holdings['weight'].get(ticker, 0))} {_size(own, abs(weight))} "
        f"{'of' if own.capital > 0 else 'of the capital in'} {ticker}"
        for ticker, weight in trades.items()
    ]
    after = (
        f" The forecast volatility would go from {show('volatility_annual', own.volatility_annual)}"
        f" to {show('volatility_annual', own.hedged_volatility)}."
    ) * bool(own.risk_benchmark)
    return f"To take the forecast {joined(moves)}{keeping}, {joined(orders)}.{after}"


def _order(trade: float, held: float) -> str:
    return "buy" if trade > 0 else "sell" if held + trade > -1e-9 else "sell short"


def _return(own: Portfolio) -> str:
    start, end = own.return_start, own.return_end
    when = (
        f"{'On' if len(start) > 7 else 'In'} {start}" if start == end else f"From {start} to {end}"
    )
    amount = (
        f"{'gained' if own.total_gain >= 0 else 'lost'} {_money(own, abs(own.total_gain))}"
        if np.isfinite(own.total_gain)
        else ""
    )
    if np.isnan(own.total_return):
        return (
            f"{when}, today's shares {amount or 'have no return'}. At times they were worth less "
            "than what was owed against them, so no percentage can be given: choose a later start."
        )
    figure, parts = measure("return_contribution").format, own.return_split
    made = (
        f"{amount}, or {figure(own.total_return)}"
        if amount
        else f"returned {figure(own.total_return)}"
    )
    usual = f", against {figure(own.benchmark_return)} for {own.benchmark}" * bool(own.benchmark)
    driver = parts.abs().idxmax()
    source = (
        "what the factors do not explain"
        if driver == "rest"
        else {"beta": "the market", "risk_free": "interest"}.get(driver)
        or _uncapitalised(part_label(driver, own.measures))
    )
    largest = f"The largest part is {source} ({figure(parts[driver])})."
    return f"{when}, today's shares {made}{usual}. {largest}"


def cut_short(period: Stretch) -> str:
    return f"The return stops at {period.dates[1]}, where this data's factors end." * bool(
        period.is_cut_short
    )


def month_ends_only(tickers: pd.Index) -> str:
    return (
        f"The data has only month-end values for {first_few(tickers)}, so each month's return "
        "counts on its last day."
    ) * bool(len(tickers))


def _funds(r2: pd.Series) -> str:
    sentences = {
        "The risk of {} comes from a regression on the index, sectors and styles.": r2.notna(),
        "Equity factors explain under half of {}, so replays use actual returns where there "
        "were any.": r2 < POORLY_EXPLAINED,
        f"With under {MIN_FUND_DAYS} recent returns, a typical stock's risk stands in for "
        "{}.": r2.isna(),
    }
    return " ".join(
        words.format(first_few(r2.index[is_so]))
        for words, is_so in sentences.items()
        if is_so.any()
    )


def caveats(name: str, book: Positions) -> str:
    """What one side of a comparison leaves out or assumes."""
    names = ("warnings", "capital", "remainder", "renamed")
    left_out = f"Not modelled: {first_few(book.unmodelled.index)}." * bool(len(book.unmodelled))
    said = [_coverage(book), left_out, *(book.remarks.get(each) for each in names)]
    return f"{name}: {words}" if (words := " ".join(filter(None, said))) else ""


def comparison(both: Comparison) -> Wording:
    table = both.side_by_side
    first, *others = table.index
    changes = {"beta_forecast": "a forecast beta", "volatility_annual": "a forecast volatility"}
    known = [name for name in changes if table[name].notna().all()] or ["beta"]

    def figures(name: str) -> str:
        return joined(
            [f"{changes.get(n, 'a past beta')} of {show(n, table.at[name, n])}" for n in known]
        )

    def briefly(name: str) -> str:
        return f"{name} has {joined([show(n, table.at[name, n]) for n in known])}"

    sentences = [f"{first} has {figures(first)}; {'; '.join(map(briefly, others))}."]
    if table["shock_effect"].notna().all():
        unit = "shock_value" if table["shock_value"].notna().all() else "shock_effect"
        moves = [f"{both.measures[unit].format(v)} for {name}" for name, v in table[unit].items()]
        sentences.append(f"With {both.shock}, expect {joined(moves)}.")
    against = f" Tracking error is against {both.risk_benchmark}." * bool(both.risk_benchmark)
    return Wording(
        summary := " ".join(sentences),
        {
            "base": f"Each one's percentages are of its own capital.{against} Returns are those "
            f"of today's shares, from {both.return_start} to {both.return_end}.",
            "trades": f"The trades would give {first} the weights of the other.",
        },
        {"summary": summary},
    )
