"""How a stock's loadings moved."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.provenance import provenance
from loadstone.data.settings import MAX_MONTHS, End, Model, Sampling
from loadstone.data.window import window_of
from loadstone.display.answer import Answer, on_request
from loadstone.options import one_of
from loadstone.research.stock import wording
from loadstone.research.subjects import Ticker
from loadstone.stats.rolling import rolling_regress


class HistoryOptions(Sampling, End, Model, Ticker):
    path: Annotated[
        str, one_of({"rolling": "Rolling", "expanding": "Expanding", "weighted": "Weighted"})
    ] = Field(
        default="rolling", description="Fit a sliding window, everything so far, or a fading past."
    )


class LoadingHistory(Answer, words=wording.history, main_table="path", is_table=True):
    path: pd.DataFrame
    """By month. A rolling path also has each loading's `_margin`: half its 95% interval."""
    ticker: str = on_request()
    kind: str = on_request()


def history(dataset: Dataset, options: HistoryOptions) -> LoadingHistory:
    """A stock's loadings at each month-end of its whole history."""
    ticker, kind, sampling = dataset.ticker(options.ticker), options.path, options.settings.sampling
    whole = window_of(dataset, options.settings.but(months=MAX_MONTHS))
    excess = whole.excess(dataset.returns(sampling), [ticker])
    fits = rolling_regress(
        excess,
        whole.factors,
        sampling.rolling_periods if kind == "rolling" else None,
        min_obs=2 * sampling.rolling_periods // 3,
        half_life=sampling.half_life if kind == "weighted" else None,
    )
    months, names = whole.period_months, list(whole.factors)
    values = fits.coefficients.to_numpy()[:, 1:]
    if kind == "rolling":
        values = np.hstack([values, fits.margins().to_numpy()[:, 1:]])
        names += [f"{name}_margin" for name in names]
    has_begun = np.logical_or.accumulate(np.isfinite(values[:, 0]))
    is_listed = np.logical_or.accumulate(excess[ticker].notna().to_numpy()[::-1])[::-1]
    is_shown = ~months.duplicated(keep="last") & has_begun & months.isin(months[is_listed])
    path = pd.DataFrame(values, months.rename("month"), names)[is_shown]
    return LoadingHistory(about=provenance(dataset, whole), path=path, ticker=ticker, kind=kind)
