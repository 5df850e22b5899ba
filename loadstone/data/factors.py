"""The factors, and the models that are sets of them. A new one of either is defined here alone."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from loadstone import palette
from loadstone.errors import MissingDataError
from loadstone.palette import BLUE, GREEN, OLIVE, ORANGE, PINK, SKY
from loadstone.stats.orthogonal import sequential_transform

THREE_FACTOR_FILE = "F-F_Research_Data_Factors"
_FIVE_FACTOR_FILE = "F-F_Research_Data_5_Factors_2x3"


@dataclass(frozen=True)
class Factor:
    loading: str
    """The public name of a loading on it."""
    column: str
    """Its name in a snapshot's tables of factors."""
    label: str
    colour: str
    sides: tuple[str, str] = ("", "")
    """What a stock moves with when its loading is positive, and when negative."""
    file: str = THREE_FACTOR_FILE
    """Where French publishes it."""
    aliases: tuple[str, ...] = ()
    """Its other names, in files' headers and as users type it."""
    fund: str = ""
    """The fund whose return over cash it is, in place of anything of French's."""


MARKET = Factor("beta", "mkt", "Market", BLUE, aliases=("market", "mkt", "mkt-rf"))
SMB = Factor("smb", "smb", "Size (SMB)", ORANGE, ("small companies", "large companies"))
HML = Factor("hml", "hml", "Value (HML)", GREEN, ("value stocks", "growth stocks"))
WML = Factor(
    "wml",
    "wml",
    "Momentum (WML)",
    PINK,
    ("recent winners", "recent losers"),
    "F-F_Momentum_Factor",
    ("mom", "umd"),
)
SMB5 = replace(SMB, column="smb5", file=_FIVE_FACTOR_FILE)
RMW = Factor(
    "rmw",
    "rmw",
    "Profitability (RMW)",
    SKY,
    ("profitable firms", "unprofitable firms"),
    _FIVE_FACTOR_FILE,
)
CMA = Factor(
    "cma",
    "cma",
    "Investment (CMA)",
    OLIVE,
    ("cautious investors", "heavy investors"),
    _FIVE_FACTOR_FILE,
)


def _asset(name: str, label: str, fund: str, colour: str, *sides: str) -> Factor:
    return Factor(name, name, f"{label} ({fund})", colour, (sides[0], sides[1]), "", fund=fund)


ASSET_FACTORS = (
    _asset("duration", "Term", "IEF", palette.INDIGO, "Treasury bonds", "rising yields"),
    _asset("credit", "Credit", "HYG", palette.ROSE, "high-yield bonds", "widening credit spreads"),
    _asset(
        "developed", "Developed", "EFA", palette.TEAL, "foreign stocks", "US over foreign stocks"
    ),
    _asset("emerging", "Emerging", "EEM", palette.PURPLE, "emerging markets", "developed markets"),
    _asset(
        "commodities", "Commodities", "DBC", palette.BROWN, "commodities", "cheaper commodities"
    ),
    _asset("gold", "Gold", "GLD", palette.SAND, "gold", "a falling gold price"),
)


@dataclass(frozen=True)
class OwnFactors:
    """Factors that a user brought. With a market among them, they stand in for all of French's."""

    factors: tuple[Factor, ...]
    digest: str
    """Of the tables, so that results can be kept by their settings."""
    tables: dict[str, pd.DataFrame] = field(compare=False, repr=False)
    """Decimals under their `Factor.column` names, by the name of each frequency that was given."""
    vintage: str | None = field(compare=False)
    understood: str = field(compare=False)

    @property
    def has_market(self) -> bool:
        return MARKET in self.factors


@dataclass(frozen=True)
class FactorSet:
    label: str
    factors: tuple[Factor, ...]
    own: OwnFactors | None = None

    @property
    def name(self) -> str:
        return next(name for name, each in MODELS.items() if each.label == self.label)

    @property
    def loadings(self) -> list[str]:
        return [each.loading for each in self.factors]

    @property
    def labels(self) -> dict[str, str]:
        """What to call each factor's own return, by the name of the loading on it."""
        return {each.loading: each.label for each in self.factors}

    @property
    def funds(self) -> list[str]:
        return [each.fund for each in self.factors if each.fund]

    @property
    def supplied(self) -> list[Factor]:
        """Those whose returns are the user's."""
        if self.own is None:
            return []
        names = [each.loading for each in self.own.factors]
        return [f for f in self.factors if f.loading in names or (self.own.has_market and f.file)]

    @property
    def french(self) -> "FactorSet":
        """The part that comes from the data's copy of French's files."""
        supplied = self.supplied
        return FactorSet(self.label, tuple(f for f in self.factors if f.file and f not in supplied))

    def joined(self, own: OwnFactors, takes_all: bool) -> "FactorSet":
        """With the user's factors. Of a whole set under French's names, a model takes its own."""
        is_chosen_from = own.has_market and not takes_all
        added = [f for f in own.factors if not (is_chosen_from and f.file)]
        more = {f.loading: f for f in added if f.loading not in self.loadings}
        # The market with others beside it is not CAPM, which answers show beside their model.
        named = MODELS[OWN] if more and self.factors == (MARKET,) else self
        return FactorSet(named.label, (*self.factors, *more.values()), own)

    def missing_from(self, table: pd.DataFrame) -> list[Factor]:
        return [each for each in self.factors if each.column not in table]

    def returns(self, table: pd.DataFrame) -> pd.DataFrame:
        """The factors, named after their loadings, on the periods that have them all."""
        if missing := self.missing_from(table):
            raise MissingDataError(
                f"{self.label} needs {missing[0].label}, which your factors lack at this frequency."
                if missing[0] in self.supplied
                else f"{self.label} needs French's {missing[0].file}, which this data lacks: "
                "choose another model, or refresh from a source that has it."
            )
        values = np.column_stack([table[each.column] for each in self.factors])
        is_whole = ~np.isnan(values).any(axis=1)
        return pd.DataFrame(values[is_whole], table.index[is_whole], self.loadings)

    def netting(self, returns: pd.DataFrame) -> pd.DataFrame | None:
        """The matrix that leaves each fund less its fit on the factors before it, intercept kept.

        Otherwise foreign stocks would take a share of the market's loading. It changes neither
        alpha nor R². None for a model that has no funds.
        """
        if not self.funds:
            return None
        if len(returns) <= len(self.factors):
            raise MissingDataError(
                f"{self.label} has only {len(returns)} returns here, since its funds are younger "
                "than French's factors: choose a later or longer window."
            )
        matrix = sequential_transform(returns)
        is_netted = [bool(each.fund) for each in self.factors]
        return matrix.where(np.tile(is_netted, (len(matrix), 1)), np.eye(len(matrix)))


CARHART, MULTI_ASSET, OWN = "carhart", "multi-asset", "own"
MODELS = {
    "capm": FactorSet("CAPM", (MARKET,)),
    "ff3": FactorSet("FF3", (MARKET, SMB, HML)),
    CARHART: FactorSet("Carhart", (MARKET, SMB, HML, WML)),
    "ff5": FactorSet("FF5", (MARKET, SMB5, HML, RMW, CMA)),
    "ff6": FactorSet("FF6", (MARKET, SMB5, HML, RMW, CMA, WML)),
    MULTI_ASSET: FactorSet("Multi-asset", (MARKET, SMB, HML, WML, *ASSET_FACTORS)),
    OWN: FactorSet("Custom", (MARKET,)),
}
FACTORS = tuple(dict.fromkeys(f for model in MODELS.values() for f in model.factors if f.file))
"""French's."""
FACTOR_LABELS = {each.loading: each.label for each in (*FACTORS, *ASSET_FACTORS)}
"""The `FactorSet.labels` of every built-in factor."""
FACTOR_COLUMNS = (*(each.column for each in FACTORS), "rf")
