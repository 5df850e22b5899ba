"""A series from a user's file, made comparable with the market and checked against it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from loadstone.data import weeks
from loadstone.data.frequency import (
    DAILY,
    FREQUENCIES,
    MONTHLY,
    WEEKLY,
    Frequency,
    last_days_of,
    months_of,
)
from loadstone.errors import MissingDataError, UnreadableFileError
from loadstone.readers.history import History
from loadstone.readers.options import AmbiguousFileError
from loadstone.research.rates import sign_of_a_rate
from loadstone.stats.breaks import DESCRIPTIONS, POSSIBLE_SPLIT, breaks_in, periods_late, suspects
from loadstone.stats.sampling import day_numbers
from loadstone.store.calendar import SPARE_DAYS, weekdays_left

FactorTables = tuple[pd.DataFrame, pd.DataFrame | None]
"""French's monthly factors and his daily ones."""
_CHOICES = "real keeps it as a true return, and splits leaves that return out of the fit"
# A smaller doubt is pointed out, and does not hold up the answer.
_WORTH_ASKING = 0.18


@dataclass(frozen=True, eq=False)
class OwnSeries:
    file: History
    """Of this series alone, with its dates and its risk-free rate put right."""
    repairs: tuple[str, ...]
    breaks: pd.DataFrame
    """By the last day of each period in doubt: the `finding`, `is_asked` and `is_false`."""

    def returns(self, frequency: Frequency, periods: pd.Index | None = None) -> pd.Series:
        """By default on the periods that the file covers. A weekly file's months end on Fridays."""
        returns = _returns(self.file, frequency, periods)
        false = frequency.periods_of(self.breaks.index[self.breaks["is_false"]])
        returns = returns.mask(returns.index.isin(false))
        return returns if periods is None else returns.reindex(periods)

    def breaks_in(self, months: pd.PeriodIndex) -> pd.DataFrame:
        return self.breaks[months_of(self.breaks.index).isin(months)]

    def findings(self, months: pd.PeriodIndex) -> str:
        """What was done to the months in use. A doubt that only the user can settle is raised."""
        said = list(self.repairs)
        for finding, is_asked, is_false in self.breaks_in(months).itertuples(index=False):
            if is_asked and not (is_false or self.file.is_adjusted):
                raise AmbiguousFileError(f"{finding} ({_CHOICES})", "jumps")
            said.append(f"{finding}. It was {'set aside' if is_false else 'kept'}.")
        return " ".join(said)


def _returns(file: History, frequency: Frequency, days: pd.Index | None = None) -> pd.Series:
    values, is_prices = file.values, file.kind == "prices"
    if frequency is MONTHLY and file.frequency == WEEKLY.name:
        growth = 1 + _returns(file, WEEKLY)
        return growth.groupby(months_of(growth.index)).prod(min_count=1) - 1
    if frequency is MONTHLY:
        return file.monthly_returns.iloc[:, 0]
    if file.frequency not in (frequency.name, DAILY.name):
        raise MissingDataError(
            f"{file.name} is not {frequency.name}: choose {file.frequency} returns."
        )
    if frequency is DAILY:
        # Between trading days, so that a missing price empties both of its days.
        values = values if days is None else values.reindex(days)
    elif is_prices or file.frequency == WEEKLY.name:
        values = weeks.closes(values)
    else:
        values = weeks.compounded(values)
    return values.iloc[:, 0].pct_change() if is_prices else values.iloc[:, 0]


def checked(file: History, name: str, factors: FactorTables | None) -> OwnSeries:
    """Without factors at the file's frequency, the market counts as flat."""
    if (values := file.values[[name]]).count().iloc[0] < 2:
        raise MissingDataError(f"{file.name} has no history for {name}.")
    file = replace(file, values=values.loc[values.first_valid_index() : values.last_valid_index()])
    if (frequency := FREQUENCIES.get(file.frequency)) is None:
        raise UnreadableFileError(
            f"{name} has {file.frequency} dates, unlike the rest of its file."
        )
    repairs = []
    if frequency is WEEKLY:
        file = replace(file, values=_dated_by_friday(file))
        repairs.append(f"{name} is weekly, so it is fitted from Friday to Friday.")
    table = pd.DataFrame({"mkt": [], "rf": []})
    with suppress(MissingDataError):
        table = frequency.factors(*factors) if factors else table
    returns, market = _returns(file, frequency), table["mkt"] + table["rf"]
    beside = market.reindex(returns.index)
    if _may_be_logarithms(file, returns, beside):
        doubt = f"{name} moves with the market as the logarithm of a price would"
        raise AmbiguousFileError(doubt, "kind", ["prices", "log-prices"])
    if sign := sign_of_a_rate(file, factors[0] if factors else None):
        doubt = f"{name} looks like a yield or a rate, which a fit cannot use, since {sign}"
        raise AmbiguousFileError(f"{doubt}. If it is a price after all", "kind", ["prices"])
    late = periods_late(returns.to_numpy(), beside.to_numpy())
    if late and not file.options.first_of_month:
        file = replace(file, values=_moved(file.values, frequency, -late), evidence={})
        repairs.append(
            f"The returns of {name} follow the market's one {frequency.period} "
            f"{'late' if late > 0 else 'early'}, so its dates were moved by that much."
        )
    if name in file.excess and factors:
        if file.kind == "prices":
            file = replace(file, values=file.values.pct_change(), kind="returns")
        file = replace(file, values=file.values.add(_rates(file, table["rf"]), axis=0))
    returns = _returns(file, frequency).dropna()
    return OwnSeries(file, tuple(repairs), _breaks(file, returns, market, frequency))


def _may_be_logarithms(file: History, returns: pd.Series, market: pd.Series) -> bool:
    """Unrounded, and with a beta that is a stock's once it is multiplied by their level."""
    levels, both = file.values.iloc[:, 0].dropna(), pd.concat([returns, market], axis=1).dropna()
    if file.kind != "prices" or file.options.kind or file.is_adjusted or len(both) < 12:
        return False
    if levels.max() > 15 or levels.min() < 2 or np.allclose(levels, levels.round(3), rtol=1e-6):
        return False
    (own, shared), (_, theirs) = both.cov().to_numpy()
    is_calm = own * levels.mean() ** 2 < 9 * theirs and shared < 0.4 * theirs
    return bool(is_calm and shared * levels.mean() > 0.6 * theirs and shared**2 > own * theirs / 4)


def _dated_by_friday(file: History) -> pd.DataFrame:
    """Weekly bars are labelled with a Sunday or a Monday, and hold the following Friday's close."""
    values = file.values.dropna()
    fridays = weeks.fridays_of(values.index)
    early = (fridays - values.index).days
    if (early >= 4).mean() > 0.5:
        # A last row from later in the week shows how far that week had run.
        is_last = ~fridays.duplicated(keep="last")
        return values.set_axis(fridays.where((early >= 3) & ~fridays.duplicated(), values.index))[
            is_last
        ]
    if (early <= 0).mean() < 0.5:
        raise UnreadableFileError(
            f"{file.name} has weeks that end before Friday, and so do not line up with the "
            "factors' weeks: use Fridays' prices, or daily ones."
        )
    return values


def _moved(values: pd.DataFrame, frequency: Frequency, periods: int) -> pd.DataFrame:
    if frequency is DAILY:
        return values.shift(periods)
    if frequency is WEEKLY:
        return values.set_axis(values.index + pd.Timedelta(weeks=periods))
    left = weekdays_left(values.index)
    # A month that was still running does not become a whole one.
    values = values.iloc[:-1] if left[-1] > SPARE_DAYS >= left[0] else values
    return values.set_axis(last_days_of(values.index.to_period("M") + periods))


def _rates(file: History, rates: pd.Series) -> np.ndarray:
    """The risk-free rate of each row, which is unknown past French's last."""
    if rates.empty:
        raise MissingDataError(f"Excess returns as in {file.name} need French's daily files.")
    return rates.reindex(FREQUENCIES[file.frequency].periods_of(file.values.index)).to_numpy()


def _breaks(
    file: History, returns: pd.Series, market: pd.Series, frequency: Frequency
) -> pd.DataFrame:
    beside, stated = market.reindex(returns.index).to_numpy(), file.options.jumps
    # Returns are seldom unadjusted, so only the market can speak against them.
    is_judged = stated != "real" and (file.kind == "prices" or not np.isnan(beside).all())
    large = suspects(returns.to_numpy(), beside, frequency.name)
    if known := file.evidence.get(str(returns.name)):
        large = large.informed(**known.on(day_numbers(returns.index[large.positions])))
    found = breaks_in([large])[0] if is_judged else []
    periods = returns.index[[each.position for each in found]]
    findings = [
        f"The move of {each.size:+.0%} in {returns.name} at {str(period)[:10]} "
        + DESCRIPTIONS[each.kind]
        for each, period in zip(found, periods, strict=True)
    ]
    is_false = [each.is_false or (each.kind == POSSIBLE_SPLIT and bool(stated)) for each in found]
    is_asked = [n.kind == POSSIBLE_SPLIT and abs(n.size) > _WORTH_ASKING for n in found]
    columns = {"finding": findings, "is_asked": is_asked, "is_false": is_false}
    return pd.DataFrame(columns, last_days_of(periods)).astype({"is_false": bool})
