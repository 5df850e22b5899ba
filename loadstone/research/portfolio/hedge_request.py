"""The hedge that was asked for: its targets, and the instruments that may be traded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from loadstone.data.dataset import Dataset
from loadstone.data.factors import ASSET_FACTORS, MULTI_ASSET, FactorSet
from loadstone.data.settings import End
from loadstone.data.window import last_day, window_of
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import Rule, between
from loadstone.research.portfolio.typed_terms import TERM_END, terms_in
from loadstone.stats.risk.portfolio import MIN_FUND_DAYS

_TARGET = between(-10.0, 10.0)
_LONGEST, _MOST_INSTRUMENTS = 300, 20
_NUMBER = r"[-+]?[\d.]+(?:,\d+)?"
_TERM = re.compile(rf"([a-z][a-z_ -]*?) ?(?:[=: ]|to) ?({_NUMBER}){TERM_END}")
_USUAL_INSTRUMENTS = {
    "smb": ("IWM",),
    "hml": ("IWD", "IWF"),
    "wml": ("MTUM",),
    "rmw": ("QUAL", "IWM"),
    "cma": ("IWD", "IWF", "USMV"),
} | {each.loading: (each.fund,) for each in ASSET_FACTORS}


def _as_text(name: str, given: Any) -> str:
    """Python may give a mapping of targets, or a list of instruments."""
    if isinstance(given, Mapping):
        given = [f"{key}={value}" for key, value in given.items()]
    typed = ", ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    if len(typed) > _LONGEST:
        raise InvalidInputError(f"The {name} option may be up to {_LONGEST} characters long.")
    return typed.strip()


class HedgeOptions(End):
    target_beta: Annotated[float | None, _TARGET] = Field(
        default=None, description="The beta that the hedge leaves; 0 if no target is given."
    )
    target: Annotated[str | Mapping[str, float] | None, Rule("TEXT", _as_text)] = Field(
        default=None,
        title="Targets",
        description="The loadings that the hedge leaves, such as: beta=0, wml=0.",
    )
    hedge_with: Annotated[str | list[str] | None, Rule("TICKERS", _as_text)] = Field(
        default=None,
        title="Using",
        description="What to trade, such as SPY,MTUM; by default SPY and a fund for each target.",
    )


@dataclass(frozen=True)
class HedgeRequest:
    targets: dict[str, float]
    """NaN for one that is to stay as it is."""
    instruments: list[str]
    is_asked: bool


def hedge_request(dataset: Dataset, options: HedgeOptions, model: FactorSet) -> HedgeRequest:
    typed = str(options.target or "").strip(",; ")
    typed = f"beta={typed}" if re.fullmatch(_NUMBER, typed) else typed
    targets = _parse_targets(typed, model) if typed else {}
    beta = options.target_beta
    if beta is not None and targets.setdefault("beta", beta) != beta:
        raise InvalidInputError("Beta has two different targets: give one.")
    is_asked = bool(targets or options.hedge_with)
    targets = targets or {"beta": 0.0}
    if named := re.findall(r"[^,;\s]+", str(options.hedge_with or "")):
        if len(named) > _MOST_INSTRUMENTS:
            raise InvalidInputError(f"A hedge may use up to {_MOST_INSTRUMENTS} instruments.")
        instruments = list(dict.fromkeys(map(dataset.ticker, named)))
        if idle := [each for each in instruments if not _is_trading(dataset, each, options)]:
            raise MissingDataError(f"A hedge needs a recent quarter of daily prices for {idle[0]}.")
        # Once bought, an instrument with too little history would not be modelled.
        window = window_of(dataset, options.settings)
        returns = dataset.returns(options.settings.sampling)
        if len(why := window.fit(window.excess(returns, instruments)).reasons):
            raise MissingDataError(f"{why.index[0]} cannot be used in a hedge: {why.iloc[0]}.")
        return HedgeRequest(targets, instruments, is_asked)
    usual = [each for name in targets for each in _USUAL_INSTRUMENTS.get(name, ())]
    instruments = [
        each
        for each in dict.fromkeys([dataset.data.benchmark, *usual])
        if _is_trading(dataset, each, options)
    ]
    # Selling a momentum fund also sells the market, which nobody asked for.
    return HedgeRequest({"beta": np.nan} | targets, instruments, is_asked)


def model_of_targets(options: HedgeOptions) -> str | None:
    """A target for a class of asset calls for the model that has it, even once it is met."""
    words = set(re.findall("[a-z]+", str(options.target or "").lower()))
    names = {n for each in ASSET_FACTORS for n in (each.loading, each.label.split()[0].lower())}
    return MULTI_ASSET if words & names else None


def _is_trading(dataset: Dataset, ticker: str, options: End) -> bool:
    if not dataset.has_daily_prices or ticker not in dataset.priced:
        return False
    returns = dataset.daily_returns[ticker].loc[: last_day(dataset, options.settings)]
    return returns.iloc[-2 * MIN_FUND_DAYS :].count() >= MIN_FUND_DAYS


def _parse_targets(typed: str, model: FactorSet) -> dict[str, float]:
    loadings = model.loadings
    names = {label.lower().partition(" (")[0]: name for name, label in model.labels.items()}
    names |= {alias: each.loading for each in model.factors for alias in each.aliases}
    names |= {name: name for name in loadings}
    targets: dict[str, float] = {}
    for term in terms_in(typed, _TERM, "target", "write it as in beta=0, momentum=0"):
        if (name := names.get(term[1])) is None:
            raise InvalidInputError(
                f"This model has no loading called {term[1][:40]!r}: "
                f"choose from {', '.join(loadings)}."
            )
        if name in targets:
            raise InvalidInputError(f"The targets name {term[1]} twice.")
        targets[name] = _TARGET.check("target", term[2])
    return targets
