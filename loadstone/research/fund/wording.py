"""A fund's answer, in words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from loadstone.data.factors import ASSET_FACTORS, MULTI_ASSET
from loadstone.display.answer import Wording
from loadstone.display.measures import Measure, show
from loadstone.research.wording import (
    SIGNIFICANCE,
    beta_phrase,
    joined,
    share_explained,
    tilt_sentence,
)

if TYPE_CHECKING:
    from loadstone.research.fund.analysis import Fund

_SHOWN_WEIGHT, _NOTABLE_LOADING = 0.005, 0.1
_DIVIDENDS = " Dividends {} missing, in which case this alpha is too low by their yield."


def fund(own: Fund) -> Wording:
    estimates, about, gaps = own.estimates, own.about, own.gaps
    dividends = (
        _DIVIDENDS.format("look" if own.is_bare_price else "may be") * own.may_lack_dividends
    )
    set_aside = f" A check against the market set aside {own.n_set_aside} of its returns."
    set_aside *= bool(own.n_set_aside)
    return Wording(
        f"From {about['start']} to {about['end']}, {own.name} had "
        f"{beta_phrase(own.terms, estimates['beta_capm'], about)}{_alpha(own)}{dividends}"
        f"{_tilts(own)}{set_aside}",
        {
            "replication": _replicating(own.replication, own.measures),
            "luck": _luck(own) + dividends,
            "style": _style(own) if len(own.styles) else "",
            "drift": _drift(own) if len(own.styles) else "",
            "gaps": f"{len(gaps):,} of the window's {len(gaps) + estimates['n_obs']:,} periods "
            f"have no return and were left out, the first being {str(gaps[0])[:10]}."
            if len(gaps)
            else "",
        },
    )


def _alpha(own: Fund) -> str:
    if pd.isna(alpha := own.estimates["alpha_annual"]):
        return ". It is one of the model's factors, or a mix of them, so it has no alpha."
    stated = f", and an alpha of {show('alpha_annual', alpha)} a year"
    if not own.model_fits:
        return f"{stated}, which says nothing of skill. {own.remarks['model']}"
    return f"{stated}{' that could be luck' * (not own.estimates['alpha_p'] < SIGNIFICANCE)}."


def _tilts(own: Fund) -> str:
    """Among several classes of asset, only the large ones are worth naming."""
    terms = own.terms
    if own.about["model"] == MULTI_ASSET:
        assets = terms.loc[[each.loading for each in ASSET_FACTORS]]
        is_large = assets["estimate"].abs() >= _NOTABLE_LOADING
        terms = pd.concat([terms.loc[["alpha_annual", "beta"]], assets[is_large]])
    return tilt_sentence(terms, own.measures, "It moved with")


def _replicating(replication: pd.Series, measures: Mapping[str, Measure]) -> str:
    replication = replication.round(2)
    bills, funds = replication["risk_free"], {each.loading: each.fund for each in ASSET_FACTORS}
    shown = replication.drop(["risk_free", "beta"])
    shown = shown[shown.abs() >= _SHOWN_WEIGHT]
    held = {"the market": replication["beta"]} | shown.filter(funds).rename(funds).to_dict()
    parts = [
        f"${abs(n):.2f} {'in' if n > 0 else 'short of'} {name}" for name, n in held.items() if n
    ]
    if bills:
        parts.append(f"${abs(bills):.2f} {'in Treasury bills' if bills > 0 else 'borrowed'}")
    bets = [
        f"${abs(loading):.2f} on {measures[str(name)].sides[loading < 0]}"
        for name, loading in shown.drop(funds, errors="ignore").items()
    ]
    with_bets = f", with long-short bets of {joined(bets)}" if bets else ""
    return f"A dollar in it behaved like {joined(parts)}{with_bets}."


def _luck(own: Fund) -> str:
    if not own.model_fits:
        return "This model cannot tell: its alpha holds what the assets that it lacks earned."
    if pd.isna(own.estimates["alpha_annual"]):
        return "The model explains all of its return."
    alpha = own.terms.loc["alpha_annual"]
    size, p_value = show("alpha_annual", alpha["estimate"]), show("alpha_p", alpha["p"])
    stated = f"Its alpha of {size} a year (p-value {p_value})"
    if not alpha["p"] < SIGNIFICANCE:
        verdict = (
            f"could be luck: over this period, only an alpha beyond "
            f"{alpha['high'] - alpha['estimate']:.1%} either way would stand out."
        )
    else:
        verdict = (
            "is unlikely to be luck if this fund was picked at random, but one fund in twenty "
            "passes that test by chance, and it is the survivors that get looked at."
        )
    return f"{stated} {verdict} Past alpha rarely persists."


def _style(own: Fund) -> str:
    largest = own.styles[own.styles["weight"] >= _SHOWN_WEIGHT].head(4)
    listed = [f"{each.weight:.0%} {each.name}" for each in largest.itertuples()]
    listed += ["others"] * bool(largest["weight"].sum() < 0.99)
    return (
        f"It behaves like {joined(listed)}. That mix "
        f"explains {share_explained(own.style_r2, '.1%')} of its variance, and the fund "
        f"{'beat' if own.selection_annual > 0 else 'trailed'} it by "
        f"{abs(own.selection_annual):.1%} a year."
    )


def _drift(own: Fund) -> str:
    if own.drift_index is None:
        return "Its history is too short to tell whether its style drifted."
    months = own.style_drift.index
    return (
        f"Its style has {'drifted' if own.has_drifted else 'not drifted much'}. The largest shift "
        f"is in {own.styles.at[own.drift_index, 'name']}, which was {own.drift_early:.0%} of the "
        f"mix in the first third of {months[0]} to {months[-1]}, and {own.drift_late:.0%} in the "
        "last third."
    )
