"""A file of prices or returns, daily or monthly: one fund, or several indices."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.tseries.offsets import MonthEnd

from loadstone.data import months, split_evidence
from loadstone.phrases import first_few
from loadstone.readers.dated import by_date
from loadstone.readers.french import HIGHEST_RATE, MISSING_CODES
from loadstone.readers.grid import Grid, Source, read_grid
from loadstone.readers.options import UNSTATED, AmbiguousFileError, ReadOptions
from loadstone.readers.series import ADJUSTED, CLOSE, RETURN, DatedSeries, read_series
from loadstone.stats.sampling import PERIODS_PER_YEAR, sampling_of
from loadstone.store.calendar import month_end_prices

# A year's volatility, were the numbers decimals: funds stay under the first, and a reading over
# the second can only be percent.
_CREDIBLE, _INCREDIBLE = 0.8, 2.0
_UNITS = {1: "decimals", 100: "in percent", 10_000: "in basis points"}
_OVER_BILLS = r"(over|above|less|minus|net of) (the )?(\w+.month )?(risk.?f|t\w*.?bill|cash)"
_FORMS = {
    "excess": rf"(?i)excess|(\b|_)(e?xret|exc|xs)(\b|_)|[-_ ]rf\b|ret_?e\b|^risk.pre|{_OVER_BILLS}",
    "log": r"(?i)(\b|_)d?(log|ln)(\b.|_|ret|1p)|[_(](log|ln)\b|log(ret|arithmic)|continuously comp",
    "cumulative": r"(?i)(\b|_)(cum(ulative|\.|_| |ret)|itd\b)|since inception|total gain",
}
_UNUSABLE = {
    "spans several periods": r"(?i)ytd|year.to.date|trailing|rolling|annuali[sz]ed",
    "is net of a benchmark": r"(?i)(excess|active|relative) .*(bench|index\b.|s&p)|active return",
    "moves with deposits and withdrawals": r"(?i)^(beginning|ending|account) balance",
}
_REMEDY = "a fit needs each period's own return, or prices (if it holds those, set the kind option)"
# FRED's, Yahoo's and the Treasury's names for rates.
RATE_CODE = r"^(d?gs|dtb|tb)\d|^(fedfunds|dff|sofr|effr|\^(tnx|irx|fvx|tyx)|\d+ ?(mo|yr?|years?))$"
# Not a high-yield or floating-rate fund, or bills' returns.
_RATE = re.compile(
    r"(?i)(?<!high.|free.|ting.)(?<![a-z])(yield|rate|yt[mw])s?(?![a-z]|.*(ret|fund\b|etf|ind|bond))"
    f"|{RATE_CODE}"
)
_BARE_PRICE = r"(?i)(price|capital).?(return|index|change|only)|retx| \^|exclud\w* div"


@dataclass(frozen=True, eq=False)
class History:
    name: str
    values: pd.DataFrame
    """By date, oldest first: prices, or simple returns as decimals."""
    kind: str
    """``prices`` or ``returns``."""
    options: ReadOptions
    understood: tuple[str, ...]
    warnings: tuple[str, ...]
    excess: frozenset[str]
    """The series from which the risk-free rate has been subtracted already."""
    is_adjusted: bool | None
    """Whether its figures hold splits and dividends; None if the file does not say."""
    evidence: dict[str, split_evidence.Evidence]
    series: DatedSeries

    @property
    def frequency(self) -> str:
        return sampling_of(self.values.dropna(how="all").index)

    @property
    def monthly_returns(self) -> pd.DataFrame:
        """By monthly period. A month that the file does not cover in full is NaN."""
        if self.kind == "prices":
            return month_end_prices(self.values.dropna(how="all")).pct_change()
        return (months.as_given if self.frequency == "monthly" else months.compounded)(self.values)

    def check_single(self) -> None:
        if len(names := list(self.values.columns)) > 1:
            raise AmbiguousFileError(f"{self.name} holds {len(names)} series", "column", names)


def read_history(
    source: Source | pd.Series, name: str | None = None, options: ReadOptions = UNSTATED
) -> History:
    """From a path, a file's content, or a pandas table indexed by date."""
    if isinstance(source, pd.Series):
        source = source.to_frame(name := name or str(source.name or "Series"))
    grid = read_grid(source, name, options)
    table = by_date(*(series := read_series(grid)).figures)
    values = table.mask(table.isin(MISSING_CODES))
    if options.column and options.column.lower() != series.label.lower():
        values = values.loc[:, values.columns.str.lower() == options.column.lower()]
    if values.columns.empty:
        raise grid.which_column("has no such series", list(table))
    if len(known := values.dropna(how="all")) < 2:
        raise grid.error("needs numbers on at least two dates")
    if (frequency := sampling_of(known.index)) not in ("daily", "weekly", "monthly"):
        raise grid.error(f"has {frequency} dates, and a fit needs daily, weekly or monthly ones")
    forms = {name: _forms(grid, series, name, known) for name in values}
    stated = options.kind and options.kind.split("-")[-1]
    kind = stated or _kind(grid, series, known, set.union(*forms.values()))
    may_be_balance = not stated and kind == "prices" and not re.search("(?i)clos|pri", series.label)
    if may_be_balance and series.beside("flows") is not None:
        raise grid.error(f"has a balance that moves with deposits and withdrawals: {_REMEDY}")
    if frequency == "monthly":
        values = _dated_by_month_end(grid, values, kind)
    values, warnings = _one_row_a_date(grid, values), []
    if (values > (0 if kind == "prices" else -np.inf)).sum().max() < 2:
        raise grid.error(f"needs {kind} on at least two dates")
    span = f"{values.first_valid_index():%F} to {values.last_valid_index():%F}"
    if kind == "returns":
        values = _simple_returns(grid, series, values, forms)
    elif (is_void := (values <= 0).any(axis=1)).any():
        values = values.where(values > 0)
        warnings = [f"Prices of zero or less were left out, the first on {is_void.idxmax():%F}."]
    is_bare = re.search(_BARE_PRICE, f"{series.label} {values.columns[0]}")
    lacks = is_bare or (series.field == CLOSE and "adj" in series.label.lower())
    is_adjusted = False if lacks else kind == "returns" or series.field == ADJUSTED or None
    grid.say(f"{len(known):,} {frequency} {kind} of {first_few(values.columns, 4)}, {span}.")
    evidence = split_evidence.in_file(*series.figures, series.beside) if kind == "prices" else {}
    excess = frozenset(name for name in values if "excess" in forms[name])
    said = tuple(grid.understood), tuple(warnings), excess, is_adjusted
    history = History(grid.name, values, kind, options, *said, evidence, series)
    if frequency == "monthly" and history.monthly_returns.isna().all(axis=None):
        raise grid.error("has no prices at the ends of two months in a row, and so no return")
    return history


def _forms(grid: Grid, series: DatedSeries, name: str, known: pd.DataFrame) -> set[str]:
    """What the user, or else the header, or else the title, says that returns are."""
    if grid.options.kind:
        return set(grid.options.kind.split("-")[:-1])
    header, own = series.label or name, known[name]
    problems = [each for each, words in _UNUSABLE.items() if re.search(words, header)]
    said = (header, name, "" if re.search("(?i)nav|adj|ret", header) else series.title)
    is_rate = any(map(_RATE.search, said)) and own.max() < HIGHEST_RATE and (own < 0).mean() < 0.1
    for problem in problems + ["is a yield or a rate"] * bool(is_rate):
        others = [each for each in known if each != name and not _RATE.search(each)]
        raise grid.which_column(f"has {grid.quote(header)}, which {problem}", others, _REMEDY)
    title = series.title if re.search("(?i)return|performance", series.title) else ""
    text = header if any(re.search(words, header) for words in _FORMS.values()) else title
    return {form for form, words in _FORMS.items() if re.search(words, text)}


def _dated_by_month_end(grid: Grid, values: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Yahoo labels a month with its first day, but some prices are really of that day."""
    if kind == "prices" and grid.options.first_of_month == "as-dated":
        return values.set_axis(values.index.where(values.index.day > 4, values.index - MonthEnd()))
    if (values.index.day[:-1] == 1).all():
        grid.say("Each date on the 1st stands for the end of that month.")
        values.index = values.index.where(values.index.day > 1, values.index + MonthEnd(0))
    return values.sort_index(kind="stable")


def _simple_returns(
    grid: Grid, series: DatedSeries, values: pd.DataFrame, forms: dict[str, set[str]]
) -> pd.DataFrame:
    summed = [name for name in values if "cumulative" in forms[name]]
    steps = values.assign(**{name: values[name].dropna().diff() for name in summed})
    returns = values / _scale(grid, series, steps.dropna(how="all"))
    for name, own in returns.items():
        own = np.expm1(own.clip(upper=50)) if "log" in forms[name] else own
        is_checked = not grid.options.kind and len(own) > 23 and own.max() > 0.02
        if is_checked and (own.autocorr() < 0.3 if name in summed else own.autocorr() > 0.8):
            doubt = ("column", list(values)) if len(forms) > 1 else ("kind",)
            sign = "is too jumpy to be cumulative" if name in summed else "drifts as returns do not"
            raise AmbiguousFileError(f"{grid.name}: {name} {sign}", *doubt)
        if name in summed:
            first, steps = own.first_valid_index(), (1 + own).pct_change().clip(-1e6, 1e6)
            # The first figure is one period's return only if it is the size of one.
            own = steps.mask((own.index == first) & own.abs().between(1e-12, 4 * steps.std()), own)
        elif 0.6 < values[name].min() < 1 < values[name].max() < 1.5 and not grid.options.unit:
            raise grid.error(f"has {name}, which may be 1 plus returns: subtract the 1")
        returns[name] = own
        if forms[name]:
            grid.say(f"They are {' '.join(sorted(forms[name]))} returns.")
    for day in returns.index[((returns < -1) | (returns > 100)).any(axis=1)][:1]:
        problem = "loses over" if returns.loc[day].min() < -1 else "gains 100 times"
        remedy = "check whether these are returns, and in what unit"
        raise grid.error(f"{problem} all that was invested on {day:%F}: {remedy}")
    return returns


def _one_row_a_date(grid: Grid, table: pd.DataFrame) -> pd.DataFrame:
    if table.index.is_unique:
        return table
    dates = table.groupby(level=0)
    # A download can catch the last day twice as it trades; elsewhere nothing says which is right.
    if (differs := (dates.max() > dates.min()).any(axis=1)).iloc[:-1].any():
        remedy = "keep one row a date, or add a Ticker column if they are different series"
        raise grid.error(f"has different numbers for {differs.idxmax():%F}: {remedy}")
    grid.say("A date that appears twice was kept once, with its later row.")
    return dates.last()


def _kind(grid: Grid, series: DatedSeries, known: pd.DataFrame, forms: set[str]) -> str:
    if series.has_percent_signs or re.search("(?i)perf.*%", f"{series.label} {known.columns[0]}"):
        return "returns"
    values = known.to_numpy()
    numbers = values[np.isfinite(values)]
    has_losses = (numbers < 0).mean() >= 0.1
    moves = np.abs(np.diff(np.log(np.where(values > 0, values, np.nan)), axis=0))
    # "Total return" also names an index's level.
    is_level = np.median(numbers) >= 3 and np.isfinite(moves).any() and np.nanmedian(moves) < 0.25
    if "cumulative" in forms:
        # Growth from 1 or 100 is an index; a cumulative return starts near zero.
        first, step = known.iloc[0].max(), known.diff().iloc[:12].abs().max().max()
        is_index = first > 3 * step >= 0 and abs(np.log10(first) % 2 - 1) > 0.95
        return "prices" if is_index else "returns"
    if series.field in (RETURN, None) and (has_losses or (series.field and not is_level)):
        return "returns"
    if series.field != RETURN and not has_losses and (series.field or is_level):
        return "prices"
    raise AmbiguousFileError(f"{grid.name}: {numbers[-1]:g} could be a price or a return", "kind")


def _scale(grid: Grid, series: DatedSeries, known: pd.DataFrame) -> int:
    header = " ".join([series.label, *known, *re.findall(r"\(%\)|in percent", series.title)])
    per_year = PERIODS_PER_YEAR.get(sampling_of(known.index), 12)
    volatility = 1.48 * known.where(known != 0).abs().median().max() * per_year**0.5
    lowest, gain = known.min().min(), known.mean().max() * per_year
    # A workbook stores 5% as 0.05, whatever its header says.
    says_percent = grid.separator and re.search(r"(?i)%|percent|pct\b", header)
    if series.has_percent_signs or grid.options.unit:
        scale = 100 if series.has_percent_signs or grid.options.unit == "percent" else 1
    elif re.search(r"(?i)\bbps?\b|basis points", header):
        scale = 10_000
    elif volatility > (_CREDIBLE if says_percent or lowest < -1 else _INCREDIBLE):
        scale = 100
    elif not says_percent and volatility < _CREDIBLE and -1 <= lowest < 0 and gain < 1:
        scale = 1
    else:
        raise AmbiguousFileError(f"{grid.name}: {lowest:g} could be percent or decimal", "unit")
    grid.say(f"Returns are {_UNITS[scale]}.")
    return scale
