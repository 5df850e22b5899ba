"""Which stocks move most with one macro surprise, and whether that is more than luck."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.membership import universe, universe_kind
from loadstone.data.settings import MIN_MONTHS, End, Months, Universe
from loadstone.data.surprises import macro_returns, surprises
from loadstone.data.window import NO_PRICES
from loadstone.display.answer import Answer
from loadstone.display.figures.bars import bars
from loadstone.display.figures.base import Chart
from loadstone.errors import MissingDataError
from loadstone.options import between, one_of
from loadstone.palette import BLUE, GREY
from loadstone.research.risk import wording
from loadstone.research.risk.macro import macro_window, shocks_of
from loadstone.research.wording import SIGNIFICANCE
from loadstone.stats.risk import macro

_EACH_END = 8


class MacroScreenOptions(Universe, End, Months):
    on: Annotated[str, one_of({name.lower(): name for name in macro.MACRO_FACTORS})] = Field(
        default="rates", title="Rank stocks by", description="The surprise to rank the stocks by."
    )
    rate: Annotated[float, between(0.01, 0.2)] = Field(
        default=SIGNIFICANCE, description="The share of finds that may be false."
    )


class MacroScreen(Answer, words=wording.macro_screen, main_table="stocks"):
    factor: str
    shock: str
    n_stocks: int
    n_significant: int
    n_luck_low: int
    n_luck_high: int
    n_discoveries: int
    discovery_rate: float
    stocks: pd.DataFrame
    """The largest gain first."""
    excluded: pd.DataFrame

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return {"most_extreme": self._ends().drop(columns=["sector", "industry", "n_obs", "p"])}

    def chart(self) -> Chart:
        ends = self._ends()
        colours = [BLUE if is_found else GREY for is_found in ends["discovery"]]
        description = f"With {self.factor.lower()} {self.shock}; grey may be luck"
        return bars(description, ends["effect"], "effect", colours)

    def _ends(self) -> pd.DataFrame:
        return self.stocks.drop(self.stocks.index[_EACH_END:-_EACH_END])


@remembered
def macro_screen(dataset: Dataset, options: MacroScreenOptions) -> MacroScreen:
    """Every stock by its sensitivity to one macro surprise, with a correction for luck."""
    settings, name = options.settings, options.on.capitalize()
    window, about = macro_window(dataset, settings)
    if name not in window:
        raise MissingDataError(
            f"This data lacks FRED's series for {options.on}: "
            f"choose from {', '.join(window).lower()}."
        )
    members, is_averaged = universe(dataset, settings), surprises(dataset).is_averaged
    returns = macro_returns(dataset).loc[window.index].reindex(columns=members.index)
    fit = macro.fit_sensitivities(returns, window, MIN_MONTHS)
    if len(fit.reasons) == len(members):
        raise MissingDataError(f"No member has {MIN_MONTHS} returns up to {window.index[-1]}.")
    size, shock = shocks_of(dataset, window).loc[name]
    effect, margin = fit.coefficients[name] * size, macro.margins(fit, is_averaged)[name] * size
    tested, (fewest, most) = macro.screened(fit, name, is_averaged, SIGNIFICANCE)
    stocks = members[["name", "sector", "industry"]].assign(
        n_obs=fit.n_obs, effect=effect, effect_low=effect - margin, effect_high=effect + margin
    )
    stocks = stocks.join(tested, how="inner").assign(discovery=tested["q"] <= options.rate)
    reasons = fit.reasons.mask(~fit.reasons.index.isin(dataset.priced), NO_PRICES)
    return MacroScreen(
        about=about | {"universe": universe_kind(dataset, settings)},
        factor=name,
        shock=shock,
        n_stocks=len(stocks),
        n_significant=int(np.sum(stocks["p"] < SIGNIFICANCE)),
        n_luck_low=fewest,
        n_luck_high=most,
        n_discoveries=int(stocks["discovery"].sum()),
        discovery_rate=options.rate,
        stocks=stocks.sort_values("effect", ascending=False).rename_axis("ticker"),
        excluded=members.loc[reasons.index, ["name"]].assign(reason=reasons).rename_axis("ticker"),
    )
