"""Every route and parameter of `/api/v1/`. Each route is one method of `Market`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from loadstone.market import Market
from loadstone.readers.options import CHOICES
from loadstone.research.alpha import CORRECTIONS, MAX_RATE
from loadstone.research.answer import Answer
from loadstone.research.factors import SPANS
from loadstone.research.industries import LEVELS
from loadstone.research.models import MODELS
from loadstone.research.settings import MAX_MONTHS, MIN_DAILY_MONTHS, PERIODS_PER_YEAR, UNIVERSES
from loadstone.stats.standard_errors import ERRORS

PREFIX = "/api/v1/"
Schema = dict[str, Any]


def _text(description: str, **more: Any) -> Schema:
    return {"type": "string", "description": description, **more}


def _one_of(description: str, choices: Iterable[str]) -> Schema:
    return _text(description, enum=list(choices))


def _many(description: str) -> Schema:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def _month(description: str) -> Schema:
    return _text(description, pattern=r"^\d{4}-\d{2}$")


SETTINGS = {
    "model": _one_of("The factor model; carhart by default.", MODELS),
    "months": {
        "type": "integer",
        "minimum": MIN_DAILY_MONTHS,
        "maximum": MAX_MONTHS,
        "description": "The window's length; 60 by default, and at least 24 for monthly returns.",
    },
    "end": _month("The window's last month; the latest by default."),
    "frequency": _one_of("Monthly by default.", PERIODS_PER_YEAR),
    "errors": _one_of("By default ols for monthly returns and hc3 for daily.", ERRORS),
    "universe": _one_of("Today's members, or those of the end month.", UNIVERSES),
}
READING = {
    **{name: _one_of("Settles an ambiguous file.", choices) for name, choices in CHOICES.items()},
    "sheet": _text("A workbook's sheet."),
    "column": _text("One series of several."),
}
_START = _text("The first month, or first, in place of months.")
COMMON = {
    "format": _text("The same as ending the path in .json, .csv, .xlsx or .parquet."),
    "table": _text("One of the answer's tables, in place of the main one."),
    "snapshot": _text("A snapshot's id, to keep several requests on the same data."),
}


@dataclass(frozen=True)
class Route:
    ask: Callable[..., Answer]
    parameters: dict[str, Schema] = field(default_factory=dict)
    argument: str | None = None
    """The parameter that follows in the path, as in ``stock/NVDA``."""
    body: str | None = None
    """The parameter that a POST's body gives, so that private data stays out of addresses."""
    is_fixed: bool = True
    """Whether the snapshot and the address settle the answer, so that it can have an ETag."""


ROUTES = {
    "table": Route(
        Market.table, {**SETTINGS, "where": _many("A condition such as beta<0.8; may be repeated.")}
    ),
    "summary": Route(Market.summary, SETTINGS),
    "alpha": Route(
        Market.alpha,
        {
            **SETTINGS,
            "rate": {"type": "number", "minimum": 0.01, "maximum": MAX_RATE},
            "correction": _one_of("Benjamini-Hochberg by default.", CORRECTIONS),
        },
    ),
    "stock": Route(Market.stock, SETTINGS, argument="ticker"),
    "industries": Route(
        Market.industries,
        {
            **SETTINGS,
            "factor": _text("A loading of the model, or alpha."),
            "group": _many("A sector or sub-industry; may be repeated."),
            "level": _one_of("Which groups to list when none is named.", LEVELS),
        },
    ),
    "portfolio": Route(
        Market.portfolio,
        {
            **SETTINGS,
            "benchmark": _text("A ticker; SPY by default."),
            "start": _month("The first month whose return is split."),
            "through": _month("The last month whose return is split."),
            "since": _month("Attribute from then to the last close."),
            "target_beta": {"type": "number", "description": "The beta that the hedge leaves."},
            "hedge_with": _text("A ticker; SPY by default."),
            "shock": _text("Such as: market -10%, rates +1 point."),
            **READING,
        },
        body="holdings",
    ),
    "fund": Route(
        Market.fund,
        {
            **SETTINGS,
            "start": _START,
            "styles": _text("broad, sectors, or tickers with commas."),
            "style_window": {"type": "integer", "description": "Months in each drift fit."},
            **READING,
        },
        argument="ticker",
        body="ticker",
    ),
    "residualize": Route(
        Market.residualize,
        {**SETTINGS, "on": _many("A factor or ticker; may be repeated."), "start": _START},
        argument="series",
    ),
    "overlap": Route(
        Market.overlap,
        {
            **SETTINGS,
            "series": _many("A factor or ticker, in order; may be repeated."),
            "explain": _text("A ticker to fit on each version."),
            "start": _START,
        },
    ),
    "factors": Route(Market.factors, {**SETTINGS, "span": _one_of("The period.", SPANS)}),
    "premia": Route(Market.premia, SETTINGS),
    "backtest/beta": Route(Market.backtest_beta, SETTINGS),
    "risk": Route(Market.risk, SETTINGS),
    "exposures": Route(Market.exposures, SETTINGS, argument="ticker"),
    "macro": Route(Market.macro, {**SETTINGS, "ticker": _text("By default, each sector.")}),
    "backtest/risk": Route(Market.backtest_risk, {"end": SETTINGS["end"]}),
    "status": Route(Market.status, is_fixed=False),
    "securities": Route(Market.securities),
}
