"""The universe as a whole."""

import numpy as np
import pandas as pd

from loadstone.data.caps import monthly_caps
from loadstone.data.dataset import Dataset, remembered
from loadstone.data.settings import Settings
from loadstone.data.window import last_day
from loadstone.display.answer import Answer, on_request
from loadstone.display.figures.base import Chart
from loadstone.display.figures.distributions import histogram
from loadstone.display.measures import measure
from loadstone.research.index import wording
from loadstone.research.index.alpha import DEFAULT_RATE
from loadstone.research.index.loadings import loadings
from loadstone.research.index.survivorship import Survivorship, survivorship
from loadstone.research.wording import SIGNIFICANCE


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
    fits = stocks[["r2_capm", "r2", "adj_r2_capm", "adj_r2"]].mean()
    names = [*estimates, "beta_capm", "beta_forecast"]
    shown, usual = stocks[names], [measure(name).reference for name in names]
    spread = pd.DataFrame(
        np.vstack([shown.quantile([0.5, 0.1, 0.9]), (shown.to_numpy() > usual).mean(axis=0)]).T,
        names,
        ["median", "low_tenth", "high_tenth", "share_above"],
    )
    by_sector = stocks.groupby("sector")
    sectors = by_sector[[*estimates, "r2_capm", "r2"]].mean()
    sectors = pd.DataFrame(
        {"n_stocks": by_sector.size(), **sectors[estimates], **hindsight.by_sector, **sectors},
        index=sectors.index,
    )
    month = last_day(dataset, settings).to_period("M")
    caps = monthly_caps(dataset).loc[month].reindex(stocks.index).dropna()
    return Summary(
        about=table.about,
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
        medians=spread["median"][estimates].rename(None),
        sectors=sectors.rename_axis("sector"),
        excluded=table.excluded,
        spread=spread.rename_axis("term"),
        stocks=stocks,
        index_shares=caps / caps.sum(),
    )
