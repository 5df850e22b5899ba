"""The Python interface: open the data, and ask it questions."""

import logging
from collections.abc import Callable, Sequence
from inspect import Parameter, Signature, get_annotations, getdoc
from pathlib import Path
from typing import Any, Concatenate

import pandas as pd

from loadstone import questions
from loadstone.data.dataset import Dataset
from loadstone.data.factor_tables import published
from loadstone.data.membership import held_through
from loadstone.data.provenance import staleness
from loadstone.data.settings import DEFAULT_MONTHS, Settings
from loadstone.display.measures import measure
from loadstone.questions import Given, Question, Reply
from loadstone.research.fund.analysis import Fund
from loadstone.research.index.panel import PanelOptions, loadings_history
from loadstone.research.own_factors import with_own_factors
from loadstone.research.residuals.residualize import Residualized
from loadstone.research.risk.covariance import covariance
from loadstone.research.subjects import Returns
from loadstone.store.store import Store, data_folder

_UNITS = """Beside `headline`, `notes` and `about`, it has these attributes. Returns, weights and
    volatilities are decimals, and a figure that the data cannot give is NaN or None."""


def _docstring(question: Question) -> str:
    fields, rules = question.options.model_fields, question.options.rules()
    lines = [f"{getdoc(question.function)}\n", *(["Parameters", "----------"] if fields else [])]
    lines += [
        f"{name}\n    {rules[name].explain(each.description)}" for name, each in fields.items()
    ]
    lines.append(f"\nReturns\n-------\n{question.answer.__name__}\n    {_UNITS}\n")
    described = {name: measure(name) for name in question.answer.exported()}
    lines += [f"    - {name}: {each.label}. {each.explanation}" for name, each in described.items()]
    return "\n".join(lines)


def _method(question: Question[Given, Reply]) -> Callable[Concatenate["Market", Given], Reply]:
    """With the signature and docstring of the question's options, for editors and notebooks."""
    fields = question.options.model_fields
    # Its arguments, then its own options, may be given in order. Inherited ones need their names.
    own = list(get_annotations(question.options))
    ordered, signature = list(dict.fromkeys([*question.arguments, *own])), []
    for name in dict.fromkeys([*ordered, *fields]):
        kind = Parameter.POSITIONAL_OR_KEYWORD if name in ordered else Parameter.KEYWORD_ONLY
        default = Parameter.empty if fields[name].is_required() else fields[name].default
        signature.append(Parameter(name, kind, default=default, annotation=fields[name].annotation))

    def ask(self: "Market", /, *args: Any, **given: Any) -> Reply:
        if len(args) > len(ordered) or given.keys() & ordered[: len(args)]:
            raise TypeError(f"{question.name} takes {', '.join(ordered) or 'nothing'} by position.")
        return question.ask(self.dataset, dict(zip(ordered, args, strict=False)) | given)

    ask.__name__ = ask.__qualname__ = question.method
    ask.__doc__ = _docstring(question)
    signature.insert(0, Parameter("self", Parameter.POSITIONAL_ONLY))
    vars(ask).update(
        question=question, __signature__=Signature(signature, return_annotation=question.answer)
    )
    return ask


class Market:
    """One snapshot, unaffected by later refreshes. A question refuses an option it does not use."""

    table = _method(questions.TABLE)
    summary = _method(questions.SUMMARY)
    changes = _method(questions.CHANGES)
    alpha = _method(questions.ALPHA)
    stock = _method(questions.STOCK)
    history = _method(questions.HISTORY)
    prices = _method(questions.PRICES)
    cost_of_equity = _method(questions.COST_OF_EQUITY)
    industries = _method(questions.INDUSTRIES)
    trends = _method(questions.TRENDS)
    portfolio = _method(questions.PORTFOLIO)
    compare = _method(questions.COMPARE)
    fund = _method(questions.FUND)
    clone = _method(questions.CLONE)
    factors = _method(questions.FACTORS)
    premia = _method(questions.PREMIA)
    sorts = _method(questions.SORTS)
    residualize = _method(questions.RESIDUALIZE)
    overlap = _method(questions.OVERLAP)
    risk = _method(questions.RISK)
    exposures = _method(questions.EXPOSURES)
    macro = _method(questions.MACRO)
    macro_screen = _method(questions.MACRO_SCREEN)
    backtest_beta = _method(questions.BACKTEST_BETA)
    backtest_factors = _method(questions.BACKTEST_FACTORS)
    backtest_risk = _method(questions.BACKTEST_RISK)
    securities = _method(questions.SECURITIES)
    status = _method(questions.STATUS)

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def __repr__(self) -> str:
        manifest = self.dataset.manifest
        return (
            f"<Market: {manifest.source} data, prices through {manifest.prices_through}, "
            f"factors through {manifest.factors_through}>"
        )

    def loadings(
        self, model: str | None = None, months: int = DEFAULT_MONTHS, **options: Any
    ) -> pd.DataFrame:
        """The rows of `table`, which documents the options, as a plain DataFrame by ticker.

        Alphas and volatilities are annual decimals. A stock that cannot be modelled has no row,
        and a figure that it lacks is NaN. ``attrs`` has the settings, dates and source.
        """
        options |= {"model": model, "months": months}
        table = self.table(**options)
        table.stocks.attrs = dict(table.about)
        return table.stocks

    def covariance(self, end: str | None = None, model: str | None = None) -> pd.DataFrame:
        """The forecast covariance of decimal returns, a year, among all members with a price.

        Parameters
        ----------
        end
            The month at whose last close the forecast was made, for that day's members. By
            default it is the latest, for today's.
        model
            The risk model: blend (the default), cross-sectional, statistical, hybrid, carhart or
            macro.
        """
        return covariance(self.dataset, end, model)

    def loadings_history(
        self, model: str | None = None, months: int = DEFAULT_MONTHS, **options: Any
    ) -> pd.DataFrame:
        """The estimates of `loadings` at every month's end, by (month, ticker).

        Each month has the members at its end, fitted on the ``months`` up to it, so shift it by a
        month before setting it against returns. It also takes ``end``, ``frequency``, ``factors``
        and ``universe``. Only monthly returns have standard errors here.
        """
        options |= {"model": model, "months": months}
        given = PanelOptions(**with_own_factors(options, PanelOptions))
        return loadings_history(self.dataset, given.settings)

    def membership(self) -> pd.DataFrame:
        """Months by every ticker that was ever in the index: True if it was as the month began."""
        return held_through(self.dataset, Settings(universe="then"))

    def returns(self, frequency: str = "monthly", universe: str | None = None) -> pd.DataFrame:
        """Simple returns with dividends, as decimals, by period of the ``frequency`` and ticker.

        NaN means that a ticker had no true price at one end of the period. Where the data has
        an index fund's holdings, a member's monthly return then comes from those.

        By default it has every ticker, with funds and with stocks before they joined the index.
        For research pass ``universe="then"``, which has a stock only while it was a member.
        ``universe="current"`` has today's members throughout.
        """
        settings = Settings(frequency=frequency, universe=universe)
        returns = self.dataset.returns(settings.sampling)
        if settings.universe is None:
            return returns.copy()
        held = held_through(self.dataset, settings)
        return returns.reindex(columns=held.columns).where(held)

    def factor_returns(self, model: str = "carhart", frequency: str = "monthly") -> pd.DataFrame:
        """A ``model``'s factors, named after their loadings, and the risk-free rate ``rf``.

        They are decimals for each period of the ``frequency``. One that lacks a factor is left out.
        Asset classes are their funds' returns over cash, before a window nets them.
        """
        settings = Settings(model=model, frequency=frequency)
        table = published(self.dataset, settings.sampling, settings.factor_model)
        return settings.factor_model.returns(table).join(table["rf"])


def open(folder: str | Path | None = None) -> Market:
    """The latest whole snapshot in ``folder``, else in ``LOADSTONE_DATA`` or your data folder.

    It logs a warning if the data is stale, and raises `LoadstoneError` if there is none.
    """
    store = Store.to_read(data_folder(folder))
    snapshot = store.latest()
    if stale := staleness(snapshot.manifest):
        logging.getLogger(__name__).warning("%s", stale)
    return Market(Dataset(snapshot, store))


def fund(returns: Returns, **options: Any) -> Fund:
    """`Market.fund`, which documents the options, with no snapshot: it needs ``factors``.

    ``returns`` is a `Path` or a dated pandas table, of prices or returns. A gap is left out.
    """
    return questions.FUND.ask(None, options | {"ticker": returns})


def residualize(returns: Returns, on: Returns | Sequence[Returns], **options: Any) -> Residualized:
    """`Market.residualize`, which documents the options, with no snapshot.

    Each series is a `Path` or a dated pandas table. Monthly returns are taken as given, with no
    risk-free rate subtracted, on the months that all of them have.
    """
    return questions.RESIDUALIZE.ask(None, options | {"series": returns, "on": on})
