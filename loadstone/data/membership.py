"""Who was in the index, and when."""

from typing import cast

import numpy as np
import pandas as pd

from loadstone.data.dataset import Dataset, remembered
from loadstone.data.settings import TODAY, Settings
from loadstone.errors import MissingDataError
from loadstone.stats.least_squares import Mask
from loadstone.store.market_data import UNCLASSIFIED


def _covering(spells: pd.DataFrame, days: pd.DatetimeIndex) -> Mask:
    """Spells by days. A spell holds its first day and not its ``end``; a blank leaves it open."""
    starts, ends = (spells[name].to_numpy()[:, None] for name in ("start", "end"))
    return ~(starts > days.to_numpy()) & ~(ends <= days.to_numpy())


def membership_on(spells: pd.DataFrame, days: pd.DatetimeIndex) -> pd.DataFrame:
    """Days by every ticker that was ever a member: whether it was one."""
    position, tickers = pd.factorize(spells["ticker"])
    held = np.zeros((len(tickers), len(days)), dtype=bool)
    for row, covered in zip(position, _covering(spells, days), strict=True):
        held[row] |= covered
    return pd.DataFrame(held.T, days, tickers)


@remembered
def monthly_membership(dataset: Dataset) -> pd.DataFrame | None:
    """Whether each was a member as each month began; None if the data has no such history."""
    spells, months = dataset.data.membership, dataset.months
    return None if spells is None else membership_on(spells, months.to_timestamp()).set_axis(months)


def comings_and_goings(dataset: Dataset, since: pd.Timestamp, day: pd.Timestamp) -> pd.DataFrame:
    """By ticker, newest first: who joined or left after ``since``, up to ``day``."""
    columns = ["name", "sector", "event", "date"]
    if dataset.data.membership is None:
        return pd.DataFrame(columns=columns).rename_axis("ticker")
    events = (
        _described_spells(dataset)
        .rename_axis("ticker")
        .reset_index()
        .melt(["ticker", "name", "sector"], ["joined", "left"], "event", "date")
    )
    # One spell that runs on into another is no change.
    events = events[(events["date"] > since) & (events["date"] <= day)].drop_duplicates(
        ["ticker", "date"], keep=False
    )
    return events.set_index("ticker")[columns].sort_values("date", ascending=False)


def changing_universe(dataset: Dataset, settings: Settings) -> str:
    """A study through time takes the members of each month, wherever the data knows them."""
    usual = "current" if dataset.data.membership is None else "then"
    return universe_kind(dataset, settings.but(universe=settings.universe or usual))


def held_on(dataset: Dataset, settings: Settings, days: pd.DatetimeIndex) -> pd.DataFrame:
    """Days by tickers: whether each was in the `changing_universe`."""
    if changing_universe(dataset, settings) == "current":
        return pd.DataFrame(True, days, dataset.members)
    return membership_on(cast(pd.DataFrame, dataset.data.membership), days)


def held_through(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    """The same for each period of returns, by who was a member on its first day."""
    periods = dataset.returns(settings.sampling).index
    days = settings.sampling.first_days(periods)
    return held_on(dataset, settings, days).set_axis(periods).sort_index(axis=1)


def usual_universe(dataset: Dataset, end: pd.Period | None) -> str:
    is_past = end is not None and end < dataset.latest_month
    return "then" if is_past and dataset.data.membership is not None else "current"


def universe_kind(dataset: Dataset, settings: Settings) -> str:
    if settings.universe == "then" and dataset.data.membership is None:
        raise MissingDataError(
            "This data has no history of index membership: choose today's members, "
            "or refresh from a source with a membership table."
        )
    return settings.universe or usual_universe(dataset, settings.end_month)


def _last_month(dataset: Dataset, settings: Settings) -> pd.Period:
    return dataset.monthly_returns.index[-1] if settings.end == TODAY else dataset.latest_month


def universe_month(dataset: Dataset, settings: Settings) -> pd.Period | None:
    """The month whose members and `labels` the settings choose, or None for today's."""
    is_then = universe_kind(dataset, settings) == "then"
    return settings.end_month or _last_month(dataset, settings) if is_then else None


def universe(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    return members(dataset, universe_month(dataset, settings))


@remembered
def labels(dataset: Dataset, month: pd.Period | None) -> pd.DataFrame:
    """Each security's `name`, `sector` and `industry`: today's, or the fund's at a month's end."""
    return _as_at(dataset, month, dataset.data.securities[["name", "sector", "industry"]])


def _as_at(dataset: Dataset, month: pd.Period | None, stocks: pd.DataFrame) -> pd.DataFrame:
    if month is None or (fund := dataset.index_fund) is None:
        return stocks
    known = fund.months[(fund.months["month"] <= month) & fund.months["cap"].notna()]
    then = known.drop_duplicates("ticker", keep="last").set_index("ticker").reindex(stocks.index)
    return stocks.assign(**{name: then[name].fillna(stocks[name]) for name in ("name", "sector")})


@remembered
def members(dataset: Dataset, month: pd.Period | None) -> pd.DataFrame:
    """Those at a month's end, or today's: `name`, `sector`, `industry`, and when each `joined`."""
    stocks, spells = labels(dataset, None), dataset.data.membership
    if spells is None:
        return stocks.loc[dataset.members].assign(joined=pd.NaT)
    spells = _described_spells(dataset)
    if month is None:
        held = spells[spells["end"].isna() & ~spells.index.duplicated(keep="last")]
        return stocks.loc[dataset.members].assign(joined=held["joined"])
    held = spells[_covering(spells, pd.DatetimeIndex([month.end_time.normalize()]))[:, 0]]
    return _as_at(
        dataset, month, held.loc[~held.index.duplicated(keep="last"), [*stocks, "joined"]]
    )


@remembered
def _described_spells(dataset: Dataset) -> pd.DataFrame:
    """By ticker, the one that ended last coming last, each with what is known of its company."""
    spells = cast(pd.DataFrame, dataset.data.membership).sort_values(["ticker", "end"])
    spells = spells.set_index("ticker")
    known = dataset.data.securities.reindex(spells.index)
    # A symbol that came back later may have meant another company at the time.
    is_own = known["name"].notna() & ~spells.index.duplicated(keep="last")
    # A history that opens with everyone in place does not say that they all joined that day, and
    # where an index fund's first month-end corrects it, nobody came or went.
    openings = [spells["start"].min()]
    if (fund := dataset.index_fund) is not None:
        openings.append(fund.months["date"].min())
    return spells.assign(
        name=known["name"].where(is_own, spells["name"]),
        sector=known["sector"].where(known["sector"].notna(), spells["sector"]),
        industry=known["industry"].fillna(UNCLASSIFIED),
        joined=spells["start"].mask(spells["start"].isin(openings)),
        left=spells["end"].mask(spells["end"].isin(openings)),
    )


@remembered
def monthly_sectors(dataset: Dataset) -> pd.DataFrame:
    """At each month's end, by ticker. The latest stands in until an index fund has given one."""
    latest, months = _latest_sectors(dataset), dataset.months
    sectors = np.tile(latest.to_numpy(object), (len(months), 1))
    if (fund := dataset.index_fund) is not None:
        known = fund.months.dropna(subset="sector")
        known = known[known["sector"] != known.groupby("ticker")["sector"].shift()]
        rows, columns = (
            months.get_indexer(known["month"]),
            latest.index.get_indexer(known["ticker"]),
        )
        for row, column, sector in zip(rows, columns, known["sector"], strict=True):
            sectors[row:, column] = sector
    return pd.DataFrame(sectors, months, latest.index, dtype=object)


def _latest_sectors(dataset: Dataset) -> pd.Series:
    sectors, spells = dataset.data.securities["sector"], dataset.data.membership
    if spells is None:
        return sectors
    described = _described_spells(dataset)["sector"]
    return sectors.combine_first(described[~described.index.duplicated(keep="last")])
