"""The answers about risk, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.risk_models import (
    BLEND,
    CARHART,
    CHOSEN_ON,
    CROSS_SECTIONAL,
    SCORED_MODELS,
    STYLE_WORDS,
)
from loadstone.display.answer import Wording
from loadstone.display.measures import show
from loadstone.research.size import SMALL_SIZE
from loadstone.research.wording import share_explained, unplaced_sentence
from loadstone.stats.risk.characteristics import SIZE
from loadstone.stats.risk.macro import CREDIT, CURVE, GROWTH, INFLATION, MACRO_FACTORS, OIL, RATES
from loadstone.stats.risk.model import MARKET
from loadstone.stats.risk.scoring import N_HOLDINGS, N_PORTFOLIOS

if TYPE_CHECKING:
    from loadstone.research.risk.exposures import StockExposures
    from loadstone.research.risk.macro import MacroSensitivities
    from loadstone.research.risk.macro_screen import MacroScreen
    from loadstone.research.risk.overview import RiskOverview
    from loadstone.research.risk.scoreboard import RiskScoreboard

BEFORE_CHOOSING = "Before it was chosen"
_DIAGNOSED = {CROSS_SECTIONAL: "the cross-sectional model", CARHART: "Carhart"}
_SURPRISES = {
    GROWTH: "industrial growth",
    INFLATION: "inflation",
    RATES: "the ten-year yield",
    CURVE: "the yield curve",
    CREDIT: "the credit spread",
    OIL: "the price of oil",
}
_MEANINGS = (
    "A surprise in growth or inflation is a month's figure less its forecast, and any other is a "
    "month's change. Rates are the ten-year Treasury yield, and the curve is that less the "
    "two-year yield. Credit is the extra yield that riskier companies' bonds pay."
)
_LEANINGS = STYLE_WORDS | {SMALL_SIZE: STYLE_WORDS[SIZE][::-1]}


def overview(risk: RiskOverview) -> Wording:
    kept, volatility = risk.scree.dropna(subset="resembles"), risk.factor_moves["volatility_annual"]
    headline = (
        f"On {risk.about['forecast_date']}, the index's forecast volatility was "
        f"{show('volatility_annual', risk.index_volatility)} a year."
    )
    if len(others := volatility.drop(MARKET).dropna()):
        headline += (
            f" Apart from the market, the riskiest factor was {others.idxmax()}, at "
            f"{show('volatility_annual', others.max())}."
        )
    return Wording(
        headline,
        {
            "moves": "The market factor is what all stocks have in common, so it is close to the "
            "index without being the same. A sector's or style's return is what it earned beyond "
            "the other factors. Small size is small companies against large ones, as SMB is."
        },
        {
            "scree": f"The statistical model keeps the {len(kept)} components that are larger "
            f"than chance would give. They explain {kept['variance_share'].sum():.0%} of the "
            "typical member's variance.",
            "missed": " ".join(
                _missed(*each) for each in risk.residual_screes.groupby("risk_model")
            ),
        },
    )


def _missed(name: str, scree: pd.DataFrame) -> str:
    found = scree.dropna(subset="resembles")
    if found.empty:
        return f"What {_DIAGNOSED[name]} leaves unexplained has no pattern that stands above noise."
    first = found.iloc[0]
    industry = first["leading_industry"]
    where = f" is in {industry}, and" if pd.notna(industry) else ""
    return (
        f"Of what {_DIAGNOSED[name]} leaves unexplained, {found['variance_share'].sum():.0%} comes "
        f"from stocks moving together. The largest such group{where} is led by "
        f"{first['leading_stocks']}."
    )


def exposures(own: StockExposures) -> Wording:
    volatility = show("volatility_annual", own.volatility_annual)
    headline = f"{own.ticker}'s forecast volatility is {volatility} a year"
    if len(styles := own.exposures.loc[own.exposures["family"] == "style", "exposure"]):
        style = styles.abs().idxmax()
        headline += f", and it leans most toward {_LEANINGS[style][bool(styles[style] < 0)]}"
    method = (
        "An exposure to a style says how far the stock's own trait, such as its size, is from the "
        "index's, in standard deviations. A trait that is not yet known counts as zero."
        if own.r2 is None
        else f"These come from a regression on the factors' returns, with an R² of {own.r2:.0%}."
    )
    return Wording(f"{headline}.", {"method": method})


def _surprise(factor: str, shock: str) -> str:
    return f"a surprise of {shock} in {_SURPRISES[factor]}"


def macro(moved: MacroSensitivities) -> Wording:
    table, about, members = moved.sensitivities, moved.about, moved.members
    subject = table["subject"].iloc[0] if members is None else "the average sector"
    clarity = table["effect"].abs() / (table["effect_high"] - table["effect"])
    finding = ", and no sensitivity is clearly different from zero."
    if clarity.max() > 1:
        top = table.loc[clarity.idxmax()]
        finding = (
            f". The clearest link is that {_surprise(top['factor'], top['shock'])} has gone with a "
            f"return of {show('effect', top['effect'])} for {top['subject']}."
        )
    absent = ", ".join(name.lower() for name in MACRO_FACTORS if name not in set(table["factor"]))
    return Wording(
        f"Over {moved.n_obs} months with data, from {about['start']} to {about['end']}, macro "
        f"surprises explain {share_explained(moved.macro_r2)} of {subject}'s "
        f"monthly variance{finding}"
        + ("" if members is None else unplaced_sentence(members, "sector", about)),
        {
            "caution": "Each effect is that of one surprise, with the others held still. The "
            "effects come from the past and are imprecise: one in twenty will look real by luck. "
            f"Luck alone would seem to explain {table['factor'].nunique() / (moved.n_obs - 1):.0%} "
            "of the variance.",
            "unfitted": " ".join(
                f"{name} has no macro sensitivities: {why}." for name, why in moved.unfitted.items()
            ),
            "absent": f"Left out for lack of data: {absent}." * bool(absent),
            "averages": "This data's yields and oil prices are monthly averages, so the stocks' "
            "returns are measured between monthly averages too." * moved.is_between_averages,
        },
        {"meanings": _MEANINGS},
    )


def macro_screen(screen: MacroScreen) -> Wording:
    about, ends = screen.about, screen.stocks["effect"].iloc[[0, -1]]
    best, worst = (f"{show('effect', effect)} for {ticker}" for ticker, effect in ends.items())
    found = screen.stocks["effect"][screen.stocks["discovery"]]
    verdict = "none stands out from luck by itself"
    if len(found):
        remain = f"{len(found):,} remain{'s' * (len(found) == 1)}"
        verdict = f"{remain}: {(found > 0).sum():,} up and {(found < 0).sum():,} down"
    left_out = len(screen.excluded)
    return Wording(
        f"From {about['start']} to {about['end']}, {_surprise(screen.factor, screen.shock)} has "
        f"gone with returns from {best} to {worst}. After correcting for testing "
        f"{screen.n_stocks:,} stocks, {verdict}.",
        {
            "luck": f"One at a time, {screen.n_significant:,} look significant. Stocks move "
            f"together, so luck alone gives {screen.n_luck_low:,} to {screen.n_luck_high:,}.",
            "caution": "Each effect includes the market's own move, and holds the other surprises "
            "still. The ends of any ranking are partly luck, so expect less of them in future. The "
            "correction covers this surprise alone.",
            "excluded": f"Left out for too few returns: {left_out:,}." * bool(left_out),
        },
    )


def scoreboard(scored: RiskScoreboard) -> Wording:
    about, gain = scored.about, 1 - scored.active_loss_ratio
    return Wording(
        f"Over the {about['months']} forecasts from {about['start']} to {about['end']}, "
        f"Loadstone's blend of models forecast active risk with a loss {abs(gain):.0%} "
        f"{'smaller' if gain > 0 else 'larger'} than plain skfolio's. The ratio of the two has a "
        f"90% interval of {scored.active_loss_ratio_low:.2f} to "
        f"{scored.active_loss_ratio_high:.2f}, and the blend's bias was "
        f"{scored.scoreboard.at[BLEND, 'active_bias']:.2f}.",
        {
            "method": "Each month-end's forecast is scored on the next month's daily returns, for "
            f"{N_PORTFOLIOS} random portfolios of up to {N_HOLDINGS} members (total), the same "
            "less the index (active), and each sector less the index. Plain skfolio is that "
            "library's cross-sectional model, unadjusted.",
            "scale": "Loss measures how far the forecasts were from what happened, so lower is "
            "better. A bias above 1 means that risk was understated. Active risk is the risk of "
            "straying from the index.",
            "selection": _selection(scored.stages, scored.years),
            "partial": " ".join(
                f"{SCORED_MODELS[name]} covers only {n} of the months, so its row is not strictly "
                "comparable."
                for name, n in scored.scoreboard["n_forecasts"].items()
                if n < about["months"]
            ),
        },
    )


def _selection(stages: pd.DataFrame, years: pd.DataFrame) -> str:
    chosen = f"The blend's recipe was chosen on the S&P 500 of {CHOSEN_ON[0]} to {CHOSEN_ON[1]}"
    if BEFORE_CHOOSING not in stages.index:
        return f"{chosen}, so expect less of it at other times."
    before, ratios = stages.loc[BEFORE_CHOOSING], years["active_loss_ratio"]
    return (
        f"{chosen}. Before that, its active loss was {before['active_loss_ratio']:.2f} of plain "
        f"skfolio's. It did better in {(ratios < 1).sum()} of all {len(ratios)} years. Its worst "
        f"was {ratios.idxmax()}, when that ratio was {ratios.max():.2f}."
    )
