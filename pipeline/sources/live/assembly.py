"""What has been downloaded so far, put together as data to publish."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from loadstone.phrases import first_few
from loadstone.store.manifest import Outcome, RefreshRecord
from loadstone.store.market_data import FORMER, MEMBER, MarketData
from pipeline.checks.events import event_table
from pipeline.sources.contract import Fetched
from pipeline.sources.live import fundamentals, membership
from pipeline.sources.live.errands import Errands
from pipeline.sources.live.french_and_fred import Factors
from pipeline.sources.live.funds import BENCHMARK
from pipeline.sources.live.past import Past
from pipeline.sources.live.prices import Harvest
from pipeline.sources.live.schedule import Topic
from pipeline.sources.live.web import FetchError

PRICES = "Yahoo prices"


@dataclass(frozen=True, eq=False)
class Assembly:
    past: Past
    listed: pd.DataFrame
    factors: Factors
    macro: pd.DataFrame | None
    outcomes: dict[str, Outcome]
    """Of the services other than Yahoo."""
    errands: Errands

    def fetched(self, unfinished: str | None) -> Fetched:
        harvest, figures = self.errands.prices.harvest(), self.errands.figures
        spells, schedule = self.errands.roster.spells, self.errands.schedule
        prices, securities = _price_table(harvest, self.listed.index), harvest.securities
        is_kept = (securities["role"] == MEMBER) | securities.index.isin(prices.columns)
        securities = securities[is_kept]
        figures.take_in_news()
        data = MarketData(
            securities=securities,
            prices=prices,
            factors_monthly=self.factors.monthly,
            factors_daily=self.factors.daily,
            membership=_membership(spells, securities, prices),
            market_caps=self._market_caps(harvest, securities),
            book_equity=figures.book_equity(securities),
            macro=self.macro,
            events=event_table(harvest.events),
            benchmark=BENCHMARK,
        )
        record = RefreshRecord(
            sources=self.outcomes | self._yahoo_outcomes(harvest),
            unpriced={t: f"no prices: Yahoo {error}" for t, error in harvest.failures.items()},
            unfinished=unfinished,
        )
        memory = {"listed": self.listed, "spells": spells, "schedule": schedule.table()}
        return Fetched(data, self.factors.vintage, record, memory | figures.tables)

    def _market_caps(self, harvest: Harvest, securities: pd.DataFrame) -> pd.DataFrame | None:
        figures, members = (
            self.errands.figures,
            self.listed.index.intersection(list(harvest.histories)),
        )
        are_counts_in = all(self.errands.schedule.has(each, Topic.SHARES) for each in members)
        # With the first counts half in, the largest members could be taken for middling ones.
        if not are_counts_in and "market_caps" not in figures.tables:
            return None
        companies = securities["company"][securities["role"].isin([MEMBER, FORMER])]
        return figures.market_caps(harvest.histories, companies)

    def _yahoo_outcomes(self, harvest: Harvest) -> dict[str, Outcome]:
        past, figures, source = self.past, self.errands.figures, fundamentals.SOURCE
        problem = _problem(figures.failures)
        return {
            PRICES: past.fresh(_problem(harvest.failures)),
            source: past.fresh(problem) if figures.news else past.kept(source, problem),
        }


def _price_table(harvest: Harvest, members: pd.Index) -> pd.DataFrame:
    """Up to the last day that most members have, so that a few cannot make the rest look fresh."""
    prices = pd.concat(harvest.prices, axis=1, sort=True).rename_axis("date")
    n_priced = prices[members.intersection(prices.columns)].count(axis=1)
    prices = prices.loc[: n_priced.index[2 * n_priced >= len(members)][-1]]
    return prices.dropna(axis=1, how="all")


def _membership(
    spells: pd.DataFrame, securities: pd.DataFrame, prices: pd.DataFrame
) -> pd.DataFrame:
    """Finished spells let go of symbols whose prices are another company's."""
    tickers = spells["ticker"]
    first_priced = prices.notna().idxmax().reindex(tickers).to_numpy()
    is_outsider = tickers.isin(securities.index[~securities["role"].isin([MEMBER, FORMER])])
    is_reused = (is_outsider & spells["end"].notna()) | (spells["end"] <= first_priced)
    return membership.retire(spells, is_reused)


def _problem(failures: Mapping[str, FetchError]) -> str | None:
    by_cause: dict[str, list[str]] = {}
    for ticker, error in failures.items():
        by_cause.setdefault(str(error), []).append(ticker)
    parts = (f"for {first_few(tickers)}, it {cause}" for cause, tickers in by_cause.items())
    return "; ".join(parts) or None
