"""Where an answer came from, and whether that data is still fresh."""

from datetime import UTC, date, datetime
from typing import Required, TypedDict

import pandas as pd

from loadstone.data.dataset import Dataset
from loadstone.data.factors import MARKET
from loadstone.data.frequency import months_of
from loadstone.data.settings import Settings
from loadstone.data.window import Window
from loadstone.store.manifest import Manifest, Outcome

DEMO_NOTICES = {
    "sample": "Sample data: 20 stocks with factors to March 2017, not today's S&P 500.",
    "simulated": "Simulated data: every company and every return is fictional.",
}
# Daily prices may miss a long weekend and one failed night.
PRICE_DAYS = {"daily": 5, "weekly": 12, "monthly": 36}
# French publishes a month or two late, and sometimes three.
FACTOR_DAYS = 125
MEMBER_LIST, MEMBER_LIST_DAYS = "Constituents", 14


class Estimated(TypedDict, total=False):
    factors_estimated_from: str


class Own(TypedDict, total=False):
    factors: str
    own_factors: str
    factors_through: str
    french_vintage: str | None


class About(Estimated, Own, total=False):
    """The source, dates and settings behind an answer. It has only those that apply."""

    source: Required[str]
    snapshot: str
    prices_through: str
    notice: str
    model: str
    months: int
    start: str
    end: str
    frequency: str
    errors: str
    universe: str
    where: str
    factor: str
    weights: str
    returns: str
    risk_model: str
    forecast_date: str
    valuation_date: str


def provenance(dataset: Dataset | None, window: Window | None = None) -> About:
    """There is no dataset when users bring their own factors."""
    about = About(source="own files")
    if dataset is not None:
        manifest = dataset.manifest
        about = About(
            source=manifest.source,
            snapshot=manifest.id,
            prices_through=manifest.prices_through,
            factors_through=manifest.factors_through,
            french_vintage=manifest.french_vintage,
        )
        if manifest.is_demo:
            about["notice"] = DEMO_NOTICES[manifest.source]
    if window is not None:
        about = (
            about
            | estimates_used(window.estimated_from)
            | own_factors_used(window.settings)
            | {
                "model": window.settings.factor_model.name,
                "months": min(len(window.months), window.settings.months),
                "start": str(window.start),
                "end": window.through,
                "frequency": window.settings.frequency,
                "errors": window.settings.error_kind,
            }
        )
    return about


def own_factors_used(settings: Settings) -> Own:
    """For the `About` of an answer that may have used a user's factors."""
    model = settings.factor_model
    if model.own is None:
        return {}
    used = Own(factors="own files", own_factors=", ".join(each.label for each in model.supplied))
    if model.own.has_market:
        table = next(iter(model.own.tables.values()))
        last = months_of(table[MARKET.column].dropna().index)[-1]
        used |= {"french_vintage": model.own.vintage, "factors_through": str(last)}
    return used


def estimates_used(first_month: pd.Period | None) -> Estimated:
    """For the `About` of an answer that may have used estimated factors."""
    return {"factors_estimated_from": str(first_month)} if first_month else {}


def age_in_days(stamp: object, now: datetime | None = None) -> int:
    today = (now or datetime.now(UTC)).astimezone(UTC).date()
    return (today - date.fromisoformat(str(stamp)[:10])).days


def staleness(manifest: Manifest, now: datetime | None = None) -> str | None:
    """The banner's sentence, or None while the data is fresh. Demo data is never stale."""
    if manifest.is_demo:
        return None
    price_age, causes = age_in_days(manifest.prices_through, now), []
    listed = manifest.details.sources.get(MEMBER_LIST, Outcome(None)).fetched
    if price_age > PRICE_DAYS[manifest.details.price_frequency]:
        causes.append(f"prices end on {manifest.prices_through}, {price_age:,} days ago")
    if age_in_days(pd.Period(manifest.factors_through, "M").end_time, now) > FACTOR_DAYS:
        causes.append(f"French's factors end in {manifest.factors_through}")
    if listed and age_in_days(listed, now) > MEMBER_LIST_DAYS:
        causes.append(f"the list of members dates from {listed[:10]}")
    return f"The data is stale: {'; '.join(causes)}." if causes else None
