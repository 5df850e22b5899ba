"""Markets with their risk models published."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.research.portfolio.benchmark import Benchmark
from loadstone.research.portfolio.held import holdings_at
from loadstone.research.portfolio.risk import portfolio_risk
from loadstone.research.portfolio.shock_request import USUAL_SHOCK
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store
from pipeline.index_fund import reconcile
from pipeline.risk import publish_risk


def without_risk(data, folder):
    store = Store(folder)
    store.publish(Snapshot.of(data, "folder", reconcile(data)[0]))
    return Dataset(store.latest(), store)


def with_risk(data, folder):
    dataset = without_risk(data, folder)
    publish_risk(dataset.store, dataset.snapshot, lambda message: None)
    return dataset


def risk_of(dataset, weights, benchmark=None, end=None, shock=USUAL_SHOCK):
    """The risk part of a portfolio's answer, which needs no loadings and so no long history."""
    against = benchmark and Benchmark(pd.Series({benchmark: 1.0}), is_chosen=True)
    return portfolio_risk(holdings_at(dataset, weights, against, end), shock, capital=np.nan)


def with_the_models_betas(dataset, weights, end):
    """The forecast as it would be if no holding had a forecast beta of its own."""
    none = pd.DataFrame({"beta_forecast": []})
    with patch("loadstone.research.portfolio.held.beta_forecasts", return_value=none):
        return holdings_at(dataset, weights, None, end)


def bare(data, n_stocks, n_days=None):
    """A few members, with nothing but prices and French's monthly factors."""
    tickers = data.prices.dropna(axis=1).columns[:n_stocks]
    return replace(
        data,
        securities=data.securities.loc[tickers].assign(
            sector="Unclassified", industry="Unclassified"
        ),
        prices=data.prices[tickers].iloc[-(n_days or len(data.prices)) :],
        **dict.fromkeys(("factors_daily", "membership", "market_caps", "book_equity", "macro")),
    )


def is_positive_definite(matrix):
    return np.allclose(matrix, matrix.T) and np.linalg.eigvalsh(matrix).min() > 0
