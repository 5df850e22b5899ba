"""The options that many questions share. Each question inherits exactly those that it uses."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, model_validator

from loadstone.data.factors import CARHART, MODELS, OWN, FactorSet, OwnFactors
from loadstone.data.frequency import FREQUENCIES, MONTHLY, Frequency
from loadstone.errors import InvalidInputError
from loadstone.options import Options, Rule, between, month, one_of
from loadstone.stats.standard_errors import ERRORS

DEFAULT_MONTHS, MIN_MONTHS, MAX_MONTHS = 60, MONTHLY.least_months, 1200
TODAY = "today"


class Setting(Options):
    @property
    def settings(self) -> "Settings":
        """These settings, with the defaults of those that the question does not take."""
        return Settings.among(self)


_MODEL = one_of({name: each.label for name, each in MODELS.items()})


class Model(Setting):
    model: Annotated[str, _MODEL] = Field(
        default=CARHART, title="Model", description="The factor model."
    )
    # `research.own_factors` has read them by the time that they arrive here.
    factors: Annotated[
        Path | str | pd.DataFrame | OwnFactors | None,
        Rule("FILE|FOLDER", schema=None, takes_files=True),
    ] = Field(
        default=None,
        description="Your own factors' returns. With a Mkt-RF column they replace French's, and "
        "without one they are added to the model.",
    )


class SuitedModel(Setting):
    """For one fund or portfolio. Inherit it before `Model`, whose default it replaces."""

    model: Annotated[Any, _MODEL] = Field(
        default=None, title="Model", description="The factor model; by default the one that suits."
    )


class Months(Setting):
    months: Annotated[int, between(1, MAX_MONTHS)] = Field(
        default=DEFAULT_MONTHS,
        title="Window",
        description=f"The window's length in months: at least {MIN_MONTHS} for monthly returns.",
    )

    @model_validator(mode="before")
    @classmethod
    def _is_long_enough(cls, given: dict[str, Any]) -> dict[str, Any]:
        sampling = FREQUENCIES.get(str(given.get("frequency")).strip().lower(), MONTHLY)
        least, months = sampling.least_months, str(given.get("months", DEFAULT_MONTHS))
        if months in map(str, range(1, least)):
            raise InvalidInputError(
                f"With {sampling.name} returns, the window must be from {least} to {MAX_MONTHS} "
                f"months long, not {months}."
            )
        between(least, MAX_MONTHS).check("months", months)
        return given


class End(Setting):
    end: Annotated[str | None, month(TODAY)] = Field(
        default=None,
        title="Ending",
        description="The last month to use, or today. By default it is French's last; "
        "his factors are estimated for any later end.",
    )

    @property
    def end_month(self) -> pd.Period | None:
        """The month that was named, if one was."""
        return None if self.end in (None, TODAY) else pd.Period(self.end, "M")


class Sampling(Setting):
    frequency: Annotated[str, one_of({name: name.capitalize() for name in FREQUENCIES})] = Field(
        default=MONTHLY.name, title="Returns", description="How often returns are measured."
    )


class Errors(Setting):
    errors: Annotated[str | None, one_of(ERRORS)] = Field(
        default=None,
        title="Errors",
        description="The standard errors; by default ols for monthly returns, and else hc3.",
    )


class Universe(Setting):
    universe: Annotated[
        str | None, one_of({"current": "Today's members", "then": "In the index then"})
    ] = Field(
        default=None,
        title="Stocks",
        description="Today's members, or the companies that were in the index at the end month, "
        "as a past view has by default.",
    )


# Fields are listed from the last base to the first.
class Period(Sampling, End, Months, Model):
    """Which factors, over which returns."""


class Fit(Errors, Period):
    """How to fit one series."""


class Settings(Universe, Fit):
    """How to fit the index's stocks."""

    @property
    def factor_model(self) -> FactorSet:
        model, own = MODELS[self.model], self.factors
        assert own is None or isinstance(own, OwnFactors)
        if self.model == OWN and not (own and own.has_market):
            raise InvalidInputError(
                "Your own model needs factors with a Mkt-RF column: to add others to the market "
                "alone, choose capm."
            )
        return model if own is None else model.joined(own, takes_all=self.model == OWN)

    @property
    def sampling(self) -> Frequency:
        return FREQUENCIES[self.frequency]

    @property
    def error_kind(self) -> str:
        return self.errors or self.sampling.errors

    @property
    def min_obs(self) -> int:
        return self.sampling.min_obs(self.months)


class Lenient(Settings):
    """For a company that is gone, and so will never have the usual least number of returns."""

    @property
    def min_obs(self) -> int:
        return super().min_obs * 3 // 4
