"""The universe as a whole."""

import pandas as pd

from loadstone.data.caps import monthly_caps
from loadstone.data.dataset import Dataset, remembered
from loadstone.data.settings import Settings
from loadstone.data.window import last_day
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.distributions import histogram
from loadstone.research.alpha.screen import DEFAULT_RATE
from loadstone.research.index import wording
from loadstone.research.index.loadings import Loadings, loadings
from loadstone.research.index.survivorship import Survivorship, survivorship
from loadstone.research.wording import SIGNIFICANCE
from loadstone.stats.cross_section import Groups


class Summary(Answer, Survivorship, words=wording.summary):
    n_stocks: int
    n_excluded: int
    n_significant: int
    n_expected: float
    n_discoveries: int
    mean_r2_capm: float
    mean_r2: float
    r2_lift: float
    adj_r2_lift: float
    medians: pd.Series
    sectors: pd.DataFrame
    excluded: pd.DataFrame
    spread: pd.DataFrame = on_request()
    """Each estimate's median and outer tenths, and the share of stocks above its usual value."""
    stocks: pd.DataFrame = on_request()
    index_shares: pd.Series = on_request()
    """Each modelled stock's share of their market value, for those that have one."""

    def chart(self) -> Chart:
        return histogram("beta", self.stocks["beta"])


@remembered
def summary(dataset: Dataset, settings: Settings) -> Summary:
    """The index as a whole, with its average alpha with and without hindsight."""
    table, hindsight = loadings(dataset, settings), survivorship(dataset, settings)
    stocks, model = table.stocks, settings.factor_model
    estimates = [*model.loadings, "alpha_annual"]
    fits = {name: stocks[name].mean() for name in ("r2_capm", "r2", "adj_r2_capm", "adj_r2")}
    spread = _spread(table, [*estimates, "beta_capm", "beta_forecast"])
    month = last_day(dataset, settings).to_period("M")
    caps = monthly_caps(dataset).loc[month].reindex(stocks.index).dropna()
    return Summary(
        about=table.about,
        own_measures=table.own_measures,
        n_stocks=len(stocks),
        n_excluded=len(table.excluded),
        n_significant=int((stocks["alpha_p"] < SIGNIFICANCE).sum()),
        n_expected=SIGNIFICANCE * len(stocks),
        n_discoveries=int((stocks["alpha_q"] <= DEFAULT_RATE).sum()),
        **vars(hindsight),
        mean_r2_capm=fits["r2_capm"],
        mean_r2=fits["r2"],
        r2_lift=fits["r2"] - fits["r2_capm"],
        adj_r2_lift=fits["adj_r2"] - fits["adj_r2_capm"],
        medians=spread["median"].iloc[: len(estimates)].rename(None).rename_axis(None),
        sectors=_sectors(stocks, estimates, hindsight),
        excluded=table.excluded,
        spread=spread,
        stocks=stocks,
        index_shares=caps / caps.sum(),
    )


def _spread(table: Loadings, names: list[str]) -> pd.DataFrame:
    shown, usual = table.stocks[names], [table.measures[name].reference for name in names]
    median, low, high = shown.quantile([0.5, 0.1, 0.9]).to_numpy()
    above = (shown.to_numpy() > usual).mean(axis=0)
    columns = {"median": median, "low_tenth": low, "high_tenth": high, "share_above": above}
    return pd.DataFrame(columns, pd.Index(names, name="term"))


def _sectors(stocks: pd.DataFrame, estimates: list[str], hindsight: Survivorship) -> pd.DataFrame:
    sectors = Groups(stocks["sector"])
    table = {
        "n_stocks": sectors.sizes,
        **{name: sectors.mean(stocks[name]) for name in estimates},
        **hindsight.by_sector,
        **{name: sectors.mean(stocks[name]) for name in ("r2_capm", "r2")},
    }
    return pd.DataFrame(table, sectors.names)
