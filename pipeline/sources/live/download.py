"""A night's download, in which each service fails on its own and keeps its last good data."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from loadstone.errors import LoadstoneError
from pipeline.progress import Progress
from pipeline.retention import last_live_snapshot
from pipeline.sources.contract import Fetched, Order
from pipeline.sources.live import constituents
from pipeline.sources.live.assembly import Assembly
from pipeline.sources.live.errands import Errands
from pipeline.sources.live.french_and_fred import FRED, FRENCH, fetch_fred, fetch_french
from pipeline.sources.live.fundamentals import Fundamentals
from pipeline.sources.live.past import Past
from pipeline.sources.live.prices import Harvest, Harvester
from pipeline.sources.live.roster import draw_up
from pipeline.sources.live.schedule import Schedule
from pipeline.sources.live.web import Failure
from pipeline.sources.live.yahoo import Yahoo

_LEAST_DOWNLOADED = 0.9
_TWO_YEARS = 504
_FRENCH_LAG_MONTHS = 4
_FRENCH_TO_COME = "French's site failed, so some of the factors are still to come."


class DownloadError(LoadstoneError):
    """Too much is missing to publish."""


def fetch_live(order: Order) -> Iterator[Fetched]:
    world, progress = order.world, order.progress
    past = Past(last_live_snapshot(order.store), world.now())
    _require_later_clock(past)
    progress(Progress("Downloading the list of members"))
    listed, list_outcome = constituents.fetch_constituents(world, past)
    progress(Progress("Downloading French's factors"))
    factors = fetch_french(world, past)
    if listed is None or factors.monthly is None:
        problems = [] if listed is not None else [str(list_outcome.problem)]
        if factors.monthly is None:
            problems.append(f"French's site failed: {factors.outcomes[FRENCH].problem}")
        raise _unpublished(problems)

    # A clock that is years fast must not cut off history that Yahoo no longer serves.
    year = min(past.today.year, (factors.monthly.index[-1] + _FRENCH_LAG_MONTHS).year)
    roster, schedule = draw_up(listed, order.followed, past, year), Schedule(past)
    yahoo = Yahoo(world, str(order.store.folder))
    harvester = Harvester(roster, yahoo, schedule, order.corrections)
    figures = Fundamentals.stored(past, roster.renames)
    errands = Errands(roster, yahoo, schedule, harvester, figures, progress)
    errands.run_essential()
    _require_cross_section(harvester.harvest(), listed.index, yahoo)
    progress(Progress("Downloading FRED's series"))
    macro, macro_outcome = fetch_fred(world, past)
    outcomes = {constituents.SOURCE: list_outcome, **factors.outcomes, FRED: macro_outcome}
    assembly = Assembly(past, listed, factors, macro, outcomes, errands)

    if past.snapshot is None:
        yield assembly.fetched("Funds, former members and fundamentals are still to come.")
    errands.run_rest()
    french = _FRENCH_TO_COME if factors.is_unfinished else None
    unfinished = " ".join(filter(None, [errands.unfinished(), french])) or None
    yield assembly.fetched(unfinished)
    if not unfinished:
        yahoo.drop_checkpoints()


def _require_later_clock(past: Past) -> None:
    today = f"{past.today:%Y-%m-%d}"
    if past.snapshot and today < (through := past.snapshot.manifest.prices_through):
        raise DownloadError(
            f"Nothing was published: this machine's clock says {today}, "
            f"and the data has prices through {through}."
        )


def _unpublished(problems: list[str]) -> DownloadError:
    if sum(each.endswith(Failure.UNREACHABLE) for each in problems) > 1:
        problems = ["the data sources could not be reached, so check the network connection"]
    return DownloadError(f"Nothing was published: {'; '.join(problems)}.")


def _require_cross_section(harvest: Harvest, members: pd.Index, yahoo: Yahoo) -> None:
    downloaded = [ticker for ticker in members if ticker in harvest.histories]
    if len(downloaded) < _LEAST_DOWNLOADED * len(members):
        causes = Counter(str(harvest.failures[ticker]) for ticker in members.drop(downloaded))
        cause = yahoo.given_up or causes.most_common(1)[0][0]
        raise DownloadError(
            f"Nothing was published: Yahoo {cause}, and only {len(downloaded)} of {len(members)} "
            "members were downloaded (the next refresh resumes from there)."
        )
    n_long = sum(harvest.prices[ticker].count() >= _TWO_YEARS for ticker in downloaded)
    if n_long < _LEAST_DOWNLOADED * len(downloaded):
        yahoo.drop_checkpoints()
        raise DownloadError(
            f"Nothing was published: Yahoo sent two years of prices for only {n_long} "
            f"of {len(members)} members."
        )
