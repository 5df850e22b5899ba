"""A fund's regression in plain words: its tilts, what replicates it, and whether it has skill."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.readers.french import FrenchFactors, read_french
from loadstone.readers.history import History
from loadstone.research.answer import Answer, page_only, provenance
from loadstone.research.dataset import Dataset
from loadstone.research.estimates import estimate_columns, intervals
from loadstone.research.fund.style import DEFAULT_STYLE_WINDOW, Style, Styles, analyse_style
from loadstone.research.measures import measure, show
from loadstone.research.reading import beta_phrase, tilt_sentence
from loadstone.research.returns import with_spread_risk_free
from loadstone.research.settings import MIN_DAILY_MONTHS, MIN_MONTHS, Settings
from loadstone.research.subjects import Subject, from_start, subject_of
from loadstone.research.window import Window, shared_window
from loadstone.stats.linking import growth, link
from loadstone.stats.orthogonal import r2_shares


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Fund(Answer):
    name: str
    estimates: pd.Series
    """The loadings table's fields from `n_obs` to `adj_r2`, and `beta_capm`."""
    replication: pd.Series
    """The factor benchmark, per dollar: bills, the market, and each long-short factor."""
    r2_shares: pd.Series
    return_split: pd.Series
    style_weights: pd.Series
    """Empty where there is no style analysis, and a note then says why."""
    style_r2: float
    selection_annual: float
    selection_se: float
    style_start: str | None
    style_end: str | None
    terms: pd.DataFrame
    styles: pd.DataFrame
    """By index: its `name` and `weight`."""
    style_drift: pd.DataFrame = page_only()
    """Months by indices: the weights over the sliding window that ends with each month."""
    growth: pd.DataFrame = page_only()
    """What 1 grew to by each month's end: `fund`, `replica` and `market`."""
    style_growth: pd.DataFrame = page_only()
    """The same for `fund` and `style_mix`, on the style's months."""
    readings: dict[str, str] = page_only()
    """The sentences on `replication`, `luck` and `style`, with which the notes begin."""
    understood: tuple[str, ...] = page_only()

    def brief_figures(self) -> dict[str, Any]:
        fit = self.estimates[["n_obs", "r2", "adj_r2"]]
        return {**fit, "r2_shares": self.r2_shares, "return_split": self.return_split}


def fund(
    dataset: Dataset | None,
    series: str | History,
    settings: Settings,
    *,
    start: str | None = None,
    factors: FrenchFactors | Path | str | None = None,
    styles: Styles = None,
    style_window: int | str | None = DEFAULT_STYLE_WINDOW,
) -> Fund:
    """A followed ticker, or a file from `read_history`.

    Parameters
    ----------
    start
        A month, or ``"first"`` for the whole history, in place of ``settings.months``.
    factors
        The user's own French files, or their folder. With them there need be no dataset.
    styles
        By default the first preset whose funds the data holds.
    """
    subject = subject_of(dataset, series)
    french = read_french(factors) if isinstance(factors, Path | str) else factors
    table = _factor_table(dataset, french, settings)
    window = _window(subject, table, settings, start)
    returns = subject.daily(table.index) if settings.is_daily else subject.monthly
    returns = returns.reindex(window.factors.index)
    excess = window.excess(returns.to_frame(subject.name))
    fit = window.fit(excess)
    if len(fit.reasons):
        raise MissingDataError(
            f"{subject.name} cannot be modelled from {window.start} to {window.end}: "
            f"{fit.reasons.iloc[0]}."
        )
    per_year = settings.periods_per_year
    terms = intervals(fit, subject.name, per_year)
    capm = window.fit_capm(excess).coefficients["beta"].iloc[0]
    estimates = estimate_columns(fit, per_year).astype(object).iloc[0].rename(None)
    estimates["beta_capm"] = capm
    loadings = fit.coefficients.iloc[0].drop("alpha").rename(None)
    parts = (window.factors * loadings).assign(risk_free=window.risk_free)
    replica, market = parts.sum(axis=1), window.factors["beta"] + window.risk_free
    replication = pd.concat([pd.Series({"risk_free": 1 - loadings["beta"]}), loadings])

    monthly = subject.monthly.reindex(window.months)
    style = analyse_style(dataset, monthly, styles, style_window)
    readings = {
        "replication": _replicating(replication),
        "luck": _luck(terms),
        "style": style.reading,
    }
    file = series if isinstance(series, History) else None
    understood = (*(file.understood if file else ()), *(french.understood if french else ()))
    notes = (
        *readings.values(),
        *style.notes,
        *(file.warnings if file else ()),
        *_gaps(returns),
        " ".join(understood),
    )
    about = provenance(dataset, window)
    if french:
        through = str(french.monthly["mkt"].last_valid_index())
        about |= {
            "factors": "own files",
            "french_vintage": french.vintage,
            "factors_through": through,
        }
    return Fund(
        headline=(
            f"From {window.start} to {window.end}, {subject.name} had "
            f"{beta_phrase(terms, capm, settings)}, and an alpha of "
            f"{show('alpha_annual', estimates['alpha_annual'])} a year"
            f"{' that could be luck' * (not estimates['alpha_p'] < 0.05)}."
            f"{tilt_sentence(terms, 'It moved with')}"
        ),
        about=about,
        notes=tuple(filter(None, notes)),
        name=subject.name,
        estimates=estimates,
        replication=replication,
        r2_shares=r2_shares(excess[subject.name], window.factors),
        return_split=link(parts.assign(rest=returns - replica).dropna()),
        **_style_fields(style, monthly),
        terms=terms,
        growth=_growth(pd.DataFrame({"fund": returns, "replica": replica, "market": market})),
        readings=readings,
        understood=understood,
    )


def _factor_table(
    dataset: Dataset | None, french: FrenchFactors | None, settings: Settings
) -> pd.DataFrame:
    if french is None:
        if dataset is None:
            raise MissingDataError(
                "There are no factors: run `loadstone refresh`, or give a folder of French's files."
            )
        return dataset.factors(settings.frequency)
    if not settings.is_daily:
        return french.monthly
    if french.daily is None:
        raise MissingDataError(
            "Daily fits need French's daily files, which that folder lacks: choose monthly returns."
        )
    return with_spread_risk_free(french.daily, french.monthly)


def _window(subject: Subject, table: pd.DataFrame, settings: Settings, start: str | None) -> Window:
    known = subject.monthly.dropna().index
    if len(known) < (1 if settings.is_daily else MIN_MONTHS):
        raise MissingDataError(
            f"{subject.name} has too little history: {len(known)} of the {MIN_MONTHS} monthly "
            "returns needed."
        )
    months, stretched = from_start(pd.period_range(known[0], known[-1]), settings, start)
    window = shared_window(months, table, stretched)
    # How many returns are enough depends on the window's real length.
    length = max(len(window.months), MIN_DAILY_MONTHS if settings.is_daily else MIN_MONTHS)
    return replace(window, settings=replace(settings, months=length))


def _style_fields(style: Style, monthly: pd.Series) -> dict[str, Any]:
    months = style.returns.index
    table = pd.DataFrame({"name": pd.Series(style.names, dtype="str"), "weight": style.weights})
    return {
        "style_weights": style.weights,
        "style_r2": style.r2,
        "selection_annual": style.selection_annual,
        "selection_se": style.selection_se,
        "style_start": str(months[0]) if len(months) else None,
        "style_end": str(months[-1]) if len(months) else None,
        "styles": table.sort_values("weight", ascending=False, kind="stable").rename_axis("style"),
        "style_drift": style.drift,
        "style_growth": _growth(
            pd.DataFrame({"fund": monthly, "style_mix": style.returns.reindex(monthly.index)})
        ),
    }


def _growth(returns: pd.DataFrame) -> pd.DataFrame:
    """On the periods that all have, from 1 at the end of the month before."""
    grown = growth(returns.dropna())
    if isinstance(grown.index, pd.DatetimeIndex):
        grown = grown.groupby(grown.index.to_period("M")).last()
    opening = pd.DataFrame(1.0, grown.index[:1] - 1, grown.columns)
    return pd.concat([opening, grown]).rename_axis("month")


def _replicating(replication: pd.Series) -> str:
    bills = replication["risk_free"]
    parts = [
        f"${replication['beta']:.2f} in the market",
        f"${abs(bills):.2f} {'in Treasury bills' if bills >= 0 else 'borrowed'}",
    ]
    bets = [
        f"${abs(loading):.2f} on {measure(name).sides[loading < 0]}"
        for name, loading in replication.drop(["risk_free", "beta"]).items()
    ]
    with_bets = f", with long-short bets of {', '.join(bets)}" if bets else ""
    return f"Each dollar is replicated by {' and '.join(parts)}{with_bets}."


def _luck(terms: pd.DataFrame) -> str:
    alpha = terms.loc["alpha_annual"]
    stated = f"Its alpha of {show('alpha_annual', alpha['estimate'])} a year (p {alpha['p']:.3f})"
    if not alpha["p"] < 0.05:
        verdict = (
            f"could be luck: over this period, only one beyond "
            f"{alpha['high'] - alpha['estimate']:.1%} either way would stand out."
        )
    else:
        verdict = (
            "is unlikely to be luck if this fund was picked at random, but one fund in twenty "
            "passes that test by chance, and it is the survivors that get looked at."
        )
    return f"{stated} {verdict} Past alpha rarely persists."


def _gaps(returns: pd.Series) -> list[str]:
    missing = returns.index[returns.isna()]
    if missing.empty:
        return []
    return [
        f"{len(missing):,} of the window's {len(returns):,} periods have no return and were left "
        f"out, the first being {str(missing[0])[:10]}."
    ]
