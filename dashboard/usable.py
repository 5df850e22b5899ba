"""Settings follow a visitor from page to page, and not every page or data can answer them all."""

from dataclasses import replace
from urllib.parse import urlencode

from dashboard.view import Page, View
from dashboard.view_cache import revision
from loadstone.data.settings import Settings
from loadstone.errors import LoadstoneError

# Each is tried beside those before it.
_ORDER = ("frequency", "months", "model", "errors", "universe", "end")


def within_reach(asked: View, page: Page) -> tuple[View, dict[str, str]]:
    """The view with the nearest settings that the page can answer, and why each was changed."""
    if not asked.carried:
        return asked, {}
    key = ("usable", revision(asked.dataset), page.needs, *asked.carried.items())
    kept, reasons = asked.dataset.remember(key, lambda: _settled(asked, page))
    if not reasons:
        return asked, {}
    others = {name: values for name, values in asked.params.items() if name not in asked.carried}
    return replace(asked, query=urlencode(kept | others, doseq=True)), reasons


def _settled(asked: View, page: Page) -> tuple[dict[str, str], dict[str, str]]:
    if not _problem(asked, page, asked.carried):
        return asked.carried, {}
    if _problem(asked, page, {}):
        # The page fails whatever the settings are, and will say why itself.
        page = replace(page, needs=None)
    kept: dict[str, str] = {}
    reasons = {}
    for name in (each for each in _ORDER if each in asked.carried):
        value = asked.carried[name]
        if not (reason := _problem(asked, page, kept | {name: value})):
            kept[name] = value
            continue
        reasons[name] = reason
        least = Settings.among(kept).sampling.least_months
        if name == "months" and value.isdecimal() and len(value) < 3 and int(value) < least:
            kept[name] = str(least)
    return kept, reasons


def _problem(asked: View, page: Page, settings: dict[str, str]) -> str:
    view = replace(asked, query=urlencode(settings), own={})
    try:
        _ = view.settings, page.needs and view.ask(page.needs)
    except LoadstoneError as error:
        return str(error)
    return ""
