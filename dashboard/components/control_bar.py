"""The settings above every page. Each control offers only what the page and the data can answer."""

from collections.abc import Mapping

from dash import html

from dashboard.components.controls import month_labels, pick, window_labels
from dashboard.view import Content, Page, View
from loadstone.data.dataset import Dataset
from loadstone.data.estimated import can_estimate
from loadstone.data.factor_tables import usable_models
from loadstone.data.frequency import FREQUENCIES, MONTHLY
from loadstone.data.membership import usual_universe
from loadstone.data.settings import MIN_MONTHS, TODAY, Settings
from loadstone.market import Market

_UNDER_MORE = ("errors", "universe")


def control_bar(used: View, page: Page) -> list[Content]:
    """``used`` has the settings that the page could answer, which the controls show."""
    controls = {
        name: pick(used, Market.table, name, labels, default)
        for name, (labels, default) in _offers(used, page).items()
        if name in page.settings and (len(labels) > 1 or name in used.carried)
    }
    more = [controls.pop(name) for name in _UNDER_MORE if name in controls]
    is_open = any(name in used.carried and name in page.settings for name in _UNDER_MORE)
    folded = html.Details([html.Summary("More"), html.Div(more)], className="more", open=is_open)
    defaults = used.here(**dict.fromkeys(used.carried, ()))
    reset = html.A("Reset", href=defaults, className="reset no-print")
    is_changed = any(name in page.settings for name in used.carried)
    return [*controls.values(), *([folded] if more else []), *([reset] if is_changed else [])]


def corrections(used: View, page: Page, reasons: Mapping[str, str]) -> str:
    """What the page says about the settings that it could not use."""
    said = []
    for name, reason in reasons.items():
        if name in page.settings:
            labels, default = _offers(used, page)[name]
            title, value = Settings.model_fields[name].title, used.get(name, default)
            said.append(
                f"{reason} {title} is set to “{labels.get(value, value or 'Latest')}” instead."
            )
    return " ".join(said)


def _offers(view: View, page: Page) -> dict[str, tuple[Mapping[str, str], str]]:
    """By setting, its labels by value and its default."""
    dataset, settings, rules = view.dataset, view.settings, Settings.rules()
    suited = {"": "Best suited"} if page.suits_model else {}
    models = {name: each.label for name, each in usable_models(dataset).items()}
    universes = dict(rules["universe"].choices)
    if dataset.data.membership is None:
        del universes["then"]
    defaults = Settings()
    return {
        "model": (suited | models, next(iter(suited), defaults.model)),
        "months": (window_labels(settings), str(defaults.months)),
        "end": (page.ends(dataset) if page.ends else _ends(dataset, settings), ""),
        "frequency": (_frequencies(dataset), defaults.frequency),
        "errors": (rules["errors"].choices, settings.sampling.errors),
        "universe": (universes, usual_universe(dataset, settings.end_month)),
    }


def _frequencies(dataset: Dataset) -> dict[str, str]:
    known = FREQUENCIES[dataset.manifest.details.price_frequency]
    finest = MONTHLY if dataset.data.factors_daily is None else known
    return {
        name: name.capitalize()
        for name, each in FREQUENCIES.items()
        if each.per_year <= finest.per_year
    }


def _ends(dataset: Dataset, settings: Settings) -> dict[str, str]:
    months, last = dataset.member_months[MIN_MONTHS - 1 :], dataset.latest_month
    published = month_labels(months[months <= last], f"{last}, published")
    if not can_estimate(dataset, settings.factor_model):
        return published
    later = {str(month): f"{month}, estimated" for month in months[months > last][::-1]}
    return {TODAY: "Today, estimated", **later, **published}
