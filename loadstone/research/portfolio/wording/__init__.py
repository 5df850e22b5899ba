"""A portfolio's answer, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loadstone.display.answer import Wording
from loadstone.research.portfolio.wording import ahead, behind, owned
from loadstone.research.portfolio.wording.phrases import is_partial, modelled

if TYPE_CHECKING:
    from loadstone.research.portfolio.analysis import Portfolio

_HINDSIGHT = (
    "The return is what today's shares would have made if they had been held without trading, as "
    "a share of their value at the start. It is not what the account earned, and it flatters "
    "holdings that were chosen for having risen."
)
_FORECASTS = (
    "Beta is how far the portfolio moves when the market moves by 1. Volatility is the size of a "
    "typical year's move. Tracking error is the size of a typical year's gap to the benchmark. All "
    "three are forecasts. A realised figure is what today's weights did over the last year."
)
_SECTORS_FIRST = (
    "A sector's risk includes the styles that come with it, such as the low beta of utilities. A "
    "style's risk is what is left beyond the sectors."
)
_REPLAYS = (
    "Each crisis is replayed on how the {}holdings behave today, which can be far from what they "
    "did back then."
)
_PARTIAL = "This is for the modelled part alone: the other holdings count as cash."


def portfolio(own: Portfolio) -> Wording:
    opening = (owned.classes(own), owned.coverage(own), ahead.beta_and_shock(own))
    summary, estimated = " ".join(filter(None, opening)), own.about.get("factors_estimated_from")
    return Wording(
        f"{summary} {ahead.risks(own)}".strip(),
        {
            "base": owned.base(own),
            "shock": ahead.shock(own),
            "largest_risk": ahead.largest_risk(own),
            "return": behind.returned(own),
            "hedge": ahead.hedge(own),
            "history": behind.history(own),
            "benchmark": behind.against_benchmark(own),
            "currency": f"Amounts are in {own.currency}. Returns and risks are in US dollars, and "
            "leave out the exchange rate." * (own.currency != "USD"),
            "forecasts": _FORECASTS * bool(own.risk_benchmark),
            "hindsight": _HINDSIGHT,
            "gaps": behind.gaps(own.unlisted),
            "short_histories": behind.short_histories(own),
            "funds": ahead.funds(own.fund_r2),
            "sectors_first": _SECTORS_FIRST * bool(own.risk_benchmark),
            **owned.inside_funds(own),
        },
        {
            "summary": summary,
            "replays": _REPLAYS.format(modelled(own)),
            "partial": _PARTIAL * is_partial(own),
            "exposures": ahead.exposures(own),
            "not_forecast": behind.not_forecast(own),
            "fee": owned.fee(own),
            "sectors": owned.sectors(own),
            "estimated": f"French's factors from {estimated} on are Loadstone's estimates."
            * bool(estimated),
        },
    )
