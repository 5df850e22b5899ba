"""A night's download, in which each service fails on its own and keeps its last good data."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from loadstone.errors import LoadstoneError
from loadstone.readers.wording import first_few
from loadstone.store.manifest import Outcome, RefreshRecord
from loadstone.store.market_data import FORMER, MEMBER, MarketData
from pipeline.checks.events import event_table
from pipeline.progress import Progress
from pipeline.retention import last_live_snapshot
from pipeline.sources.contract import Fetched, Order
from pipeline.sources.live import constituents, fundamentals, libraries, membership
from pipeline.sources.live.fundamentals import Fundamentals
from pipeline.sources.live.funds import BENCHMARK
from pipeline.sources.live.past import Past
from pipeline.sources.live.prices import Harvest, Harvester
from pipeline.sources.live.roster import draw_up
from pipeline.sources.live.schedule import Schedule
from pipeline.sources.live.web import Failure, FetchError
from pipeline.sources.live.yahoo import Yahoo

PRICES = "Yahoo prices"
LEAST_DOWNLOADED = 0.9
_TWO_YEARS = 504
_FRENCH_LAG_MONTHS = 4


class DownloadError(LoadstoneError):
    """Too much is missing to publish."""


def fetch_live(order: Order) -> Iterator[Fetched]:
    world, progress = order.world, order.progress
    past = Past(last_live_snapshot(order.store), world.now())
    if past.snapshot and f"{past.today:%Y-%m-%d}" < past.snapshot.manifest.prices_through:
        raise DownloadError(
            f"Nothing was published: this machine's clock says {past.today:%Y-%m-%d}, "
            f"and the data has prices through {past.snapshot.manifest.prices_through}."
        )
    progress(Progress("Downloading the list of members"))
    listed, list_outcome = constituents.fetch_constituents(world, past)
    progress(Progress("Downloading French's factors"))
    factors = libraries.fetch_french(world, past)
    if listed is None or factors.monthly is None:
        french = f"French's site failed: {factors.outcomes[libraries.FRENCH].problem}"
        causes = [str(list_outcome.problem)] * (listed is None)
        causes += [french] * (factors.monthly is None)
        if sum(cause.endswith(Failure.UNREACHABLE) for cause in causes) > 1:
            causes = ["the data sources could not be reached, so check the network connection"]
        raise DownloadError(f"Nothing was published: {'; '.join(causes)}.")

    # A clock that is years fast must not cut off history that Yahoo no longer serves.
    year = min(past.today.year, (factors.monthly.index[-1] + _FRENCH_LAG_MONTHS).year)
    roster, schedule = draw_up(listed, order.followed, past, year), Schedule(past)
    yahoo = Yahoo(world, f"{order.store.folder} {past.snapshot and past.snapshot.manifest.id}")
    harvest = Harvester(roster, yahoo, schedule, order.corrections).run(progress)
    _require_cross_section(harvest, listed.index)
    progress(Progress("Downloading FRED's series"))
    macro, macro_outcome = libraries.fetch_fred(world, past)

    prices = _price_table(harvest, listed.index)
    securities = harvest.securities
    securities = securities[(securities["role"] == MEMBER) | securities.index.isin(prices.columns)]
    stocks = securities[securities["role"].isin([MEMBER, FORMER])]
    data = MarketData(
        securities=securities,
        prices=prices,
        factors_monthly=factors.monthly,
        factors_daily=factors.daily,
        membership=_membership(roster.spells, securities, prices),
        macro=macro,
        events=event_table(harvest.events),
        benchmark=BENCHMARK,
    )
    outcomes = {
        constituents.SOURCE: list_outcome,
        PRICES: past.fresh(_problem(harvest.failures)),
        **factors.outcomes,
        libraries.FRED: macro_outcome,
    }
    unpriced = {
        ticker: f"no prices: Yahoo {error}"
        for ticker, error in harvest.failures.items()
        if ticker not in prices
    }
    figures = Fundamentals.stored(past, roster.renames)

    def with_fundamentals(outcome: Outcome) -> Fetched:
        caps = figures.market_caps(harvest.histories, stocks["company"])
        memory = {"listed": listed, "spells": roster.spells, "asked": schedule.table()}
        return Fetched(
            replace(data, market_caps=caps, book_equity=figures.book_equity()),
            factors.vintage,
            RefreshRecord(sources=outcomes | {fundamentals.SOURCE: outcome}, unpriced=unpriced),
            memory | figures.tables,
        )

    yield with_fundamentals(past.kept(fundamentals.SOURCE, None))
    # These take twice as many requests as the prices did, and the loadings need none of them.
    due = [
        ticker
        for ticker in stocks.index
        if ticker in harvest.histories and schedule.is_due(ticker, fundamentals.TOPIC)
    ]
    if due:
        failures = figures.download(due, yahoo, schedule, progress)
        problem, has_news = _problem(failures), len(failures) < len(due)
        outcome = past.fresh(problem) if has_news else past.kept(fundamentals.SOURCE, problem)
        yield with_fundamentals(outcome)


def _require_cross_section(harvest: Harvest, members: pd.Index) -> None:
    downloaded = [ticker for ticker in members if ticker in harvest.histories]
    if len(downloaded) < LEAST_DOWNLOADED * len(members):
        missing = members.difference(downloaded)
        cause = Counter(str(harvest.failures[ticker]) for ticker in missing).most_common(1)[0][0]
        raise DownloadError(
            f"Nothing was published: Yahoo {cause}, and only {len(downloaded)} of {len(members)} "
            "members were downloaded (the next refresh resumes from there)."
        )
    n_long = sum(harvest.prices[ticker].count() >= _TWO_YEARS for ticker in downloaded)
    if n_long < LEAST_DOWNLOADED * len(downloaded):
        raise DownloadError(
            f"Nothing was published: Yahoo sent two years of prices for only {n_long} "
            f"of {len(members)} members."
        )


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
