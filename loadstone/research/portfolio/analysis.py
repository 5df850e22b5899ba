"""A portfolio's loadings, what drives them, and how they differ from a benchmark's."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.readers.holdings import HoldingsLike, as_holdings
from loadstone.readers.wording import first_few
from loadstone.research.answer import Answer, page_only, provenance
from loadstone.research.dataset import Dataset
from loadstone.research.measures import show
from loadstone.research.portfolio.attribution import Attribution, attribute
from loadstone.research.portfolio.hedge import size_hedge
from loadstone.research.portfolio.positions import Positions, resolve
from loadstone.research.reading import beta_phrase, tilt_sentence
from loadstone.research.settings import Settings
from loadstone.research.universe import universe
from loadstone.research.window import Window, window_of
from loadstone.stats.combination import combine, combined_excess
from loadstone.stats.least_squares import ALPHA
from loadstone.stats.linking import growth
from loadstone.stats.orthogonal import r2_shares
from loadstone.stats.regression import Regression

_HINDSIGHT = (
    "Returns are those of today's weights, rebalanced monthly: they are not what the account "
    "earned, and they flatter holdings that were chosen for having risen."
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Portfolio(Answer):
    """Results cover the modelled holdings plus cash. With weights alone, dollars are NaN."""

    total: float
    cash: float
    cash_weight: float
    modelled_share: float
    loadings: pd.Series
    beta_capm: float
    r2: float
    r2_shares: pd.Series
    benchmark: str | None
    """None if the data has no benchmark; `active_terms` is then empty."""
    return_start: str
    return_end: str
    total_return: float
    wiped_out: str | None
    """The month in which these weights lost everything, and where the return therefore stops."""
    return_split: pd.Series
    """The parts of `total_return`; `unpublished` is there only if some month has no factors."""
    cash_return_contribution: float
    hedge_with: str
    target_beta: float
    hedge_beta: float
    hedge_weight: float
    hedge_value: float
    hedge_shares: float
    holdings: pd.DataFrame
    """Each `_contribution` column sums to the portfolio's figure."""
    unmodelled: pd.DataFrame
    terms: pd.DataFrame
    active_terms: pd.DataFrame
    """The portfolio less the benchmark."""
    sector_weights: pd.DataFrame
    monthly_split: pd.DataFrame
    """Each month's return and its parts, not linked."""
    weights: pd.Series = page_only()
    """By ticker, as shares of the modelled holdings plus cash."""
    return_paths: pd.DataFrame = page_only()
    """Each part's linked contribution so far, by month."""
    understood: tuple[str, ...] = page_only()
    """What the reader made of the input. The notes end with it."""
    hedge_reading: str = page_only()

    main_table: ClassVar[str] = "holdings"

    def brief_figures(self) -> dict[str, Any]:
        shown = ("total", "cash", "modelled_share", "r2", "total_return", "return_split")
        figures = {name: getattr(self, name) for name in shown}
        return {name: v for name, v in figures.items() if isinstance(v, pd.Series) or pd.notna(v)}

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        columns = ["name", "value", "weight", *self.loadings.index, "return_contribution"]
        tables = self.tables() | {"holdings": self.holdings[columns].dropna(axis=1, how="all")}
        return {name: table for name, table in tables.items() if name != "monthly_split"}


def portfolio(
    dataset: Dataset,
    holdings: HoldingsLike,
    settings: Settings,
    *,
    benchmark: str | None = None,
    start: str | None = None,
    through: str | None = None,
    target_beta: float | str | None = 0,
    hedge_with: str | None = None,
) -> Portfolio:
    """Each holding is fitted on its own months of the window, and the loadings are added up.

    ``start`` and ``through`` bound the months whose return is split; they leave the fit alone.
    """
    given = as_holdings(holdings)
    positions, window = resolve(dataset, given, settings), window_of(dataset, settings)
    weights, names = positions.weights, settings.factor_model.loadings
    against = _benchmark(dataset, window, benchmark)
    tickers = weights.index.union([against] if against else [], sort=False)
    excess = window.excess(dataset.returns(settings.frequency), tickers)
    fit = window.fit(excess)
    terms = _terms(fit, weights, settings)
    active = terms.iloc[:0]
    if against:
        active = _terms(fit, weights.sub(pd.Series({against: 1.0}), fill_value=0), settings)
    beta_capm = window.fit_capm(excess[weights.index]).coefficients["beta"] @ weights
    shares = r2_shares(combined_excess(fit, weights, window.factors), window.factors)

    own = fit.coefficients.loc[weights.index, names]
    earned = attribute(dataset, positions, own, window, start, through)
    paths, by_month = earned.paths, earned.by_month
    hedge = size_hedge(dataset, positions, settings, target_beta, hedge_with)
    table = pd.concat(
        [
            positions.holdings,
            fit.n_obs[weights.index],
            own,
            own.mul(weights, axis=0).add_suffix("_contribution"),
            earned.by_holding.rename("return_contribution"),
        ],
        axis=1,
    )
    notes = (
        *positions.notes,
        *_against(against, active),
        hedge.reading,
        _HINDSIGHT,
        *earned.notes,
        *_short_histories(table["n_obs"], len(window.factors)),
        " ".join(given.understood),
    )
    return Portfolio(
        headline=_headline(positions, terms, beta_capm, settings) + _wipe_out(earned),
        about=provenance(dataset, window),
        notes=tuple(filter(None, notes)),
        total=positions.total,
        cash=positions.cash,
        cash_weight=positions.cash_weight,
        modelled_share=positions.modelled_share,
        loadings=terms.loc[names, "estimate"].rename(None).rename_axis(None),
        beta_capm=beta_capm,
        r2=shares.sum(skipna=False),
        r2_shares=shares,
        benchmark=against,
        return_start=str(paths.index[0]),
        return_end=str(paths.index[-1]),
        total_return=growth(by_month.sum(axis=1)).iloc[-1] - 1,
        wiped_out=earned.wiped_out and str(earned.wiped_out),
        return_split=paths.iloc[-1].rename(None),
        cash_return_contribution=earned.cash,
        hedge_with=hedge.instrument,
        target_beta=hedge.target,
        hedge_beta=hedge.beta,
        hedge_weight=hedge.weight,
        hedge_value=hedge.value,
        hedge_shares=hedge.shares,
        holdings=table.rename_axis("ticker"),
        unmodelled=positions.unmodelled,
        terms=terms,
        active_terms=active,
        sector_weights=_sector_weights(dataset, positions, settings),
        monthly_split=by_month.add_suffix("_return").assign(total_return=by_month.sum(axis=1)),
        weights=weights,
        return_paths=paths,
        understood=given.understood,
        hedge_reading=hedge.reading,
    )


def _benchmark(dataset: Dataset, window: Window, chosen: str | None) -> str | None:
    ticker = dataset.ticker(chosen) if chosen else dataset.data.benchmark
    returns = dataset.returns(window.settings.frequency)
    reasons = window.fit(window.excess(returns, [ticker])).reasons
    if len(reasons) and chosen:
        raise MissingDataError(f"{ticker} cannot be the benchmark: {reasons.iloc[0]}.")
    return None if len(reasons) else ticker


def _terms(fit: Regression, weights: pd.Series, settings: Settings) -> pd.DataFrame:
    table = combine(fit, weights)
    table.loc[ALPHA, ["estimate", "low", "high", "se"]] *= settings.periods_per_year
    return table.rename(index={ALPHA: "alpha_annual"}).rename_axis("term")


def _sector_weights(dataset: Dataset, positions: Positions, settings: Settings) -> pd.DataFrame:
    """Against the index's caps at the time, where the data has them. Funds count as such."""
    own = positions.holdings.groupby("sector")["weight"].sum()
    if positions.cash_weight:
        own["Cash"] = positions.cash_weight
    table, caps = own.to_frame(), dataset.data.market_caps
    if caps is not None:
        if settings.end:
            caps = caps[caps["date"] <= pd.Period(settings.end).end_time]
        recent = caps[caps["date"] > caps["date"].max() - pd.DateOffset(years=1)]
        latest = recent.sort_values("date").groupby("ticker")["market_cap"].last()
        by_sector = latest.groupby(universe(dataset, settings)["sector"]).sum()
        if by_sector.sum() > 0:
            table = pd.DataFrame({"weight": own, "index_weight": by_sector / by_sector.sum()})
            table = table.fillna(0).assign(active_weight=lambda t: t["weight"] - t["index_weight"])
    return table.sort_values("weight", ascending=False, kind="stable").rename_axis("sector")


def _headline(positions: Positions, terms: pd.DataFrame, capm: float, settings: Settings) -> str:
    left_out = positions.unmodelled
    n_unvalued = int(left_out["share"].isna().sum())
    covered = "all of the portfolio"
    if len(left_out):
        # Rounding must not make a part look like the whole.
        share = min(positions.modelled_share, 0.999 if left_out["share"].any() else 1)
        covered = f"{show('modelled_share', share)} of the {'known ' * bool(n_unvalued)}value"
        covered += f", leaving out {len(left_out):,} holding{'s' * (len(left_out) > 1)}"
        covered += f" ({n_unvalued:,} of unknown value)" * bool(n_unvalued)
    return (
        f"The portfolio has {beta_phrase(terms, capm, settings)}.{tilt_sentence(terms)} "
        f"This covers {covered}."
    )


def _wipe_out(earned: Attribution) -> str:
    if earned.wiped_out is None:
        return ""
    return (
        f" These weights would have been wiped out in {earned.wiped_out}, by a loss of "
        f"{-earned.by_month.iloc[-1].sum():.0%} in that month, so their return stops there."
    )


def _against(benchmark: str | None, active: pd.DataFrame) -> list[str]:
    if benchmark is None:
        return ["This data has no prices for a benchmark: `loadstone add SPY` fetches them."]
    beta = active.loc["beta", "estimate"]
    leaning = tilt_sentence(active, f"It moves more than {benchmark} does with")
    return [
        f"Its beta is {abs(beta):.2f} {'above' if beta > 0 else 'below'} {benchmark}'s.{leaning}"
    ]


def _short_histories(n_obs: pd.Series, n_periods: int) -> list[str]:
    short = n_obs.index[n_obs < n_periods]
    if short.empty:
        return []
    return [f"Fitted on less than the whole window, for lack of returns: {first_few(short)}."]
