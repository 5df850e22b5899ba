"""The factors, and the models that are sets of them. A new one of either is defined here alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from loadstone.errors import MissingDataError
from loadstone.palette import BLUE, GREEN, OLIVE, ORANGE, PINK, SKY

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


@dataclass(frozen=True)
class FactorSet:
    label: str
    factors: tuple[Factor, ...]

    @property
    def loadings(self) -> list[str]:
        return [each.loading for each in self.factors]

    def missing_from(self, table: pd.DataFrame) -> list[Factor]:
        return [each for each in self.factors if each.column not in table]

    def returns(self, table: pd.DataFrame) -> pd.DataFrame:
        """The factors, named after their loadings, on the periods that have them all."""
        if missing := self.missing_from(table):
            raise MissingDataError(
                f"{self.label} needs French's {missing[0].file}, which this data lacks: "
                "choose another model, or refresh from a source that has it."
            )
        values = np.column_stack([table[each.column] for each in self.factors])
        is_whole = ~np.isnan(values).any(axis=1)
        return pd.DataFrame(values[is_whole], table.index[is_whole], self.loadings)


MODELS = {
    "capm": FactorSet("CAPM", (MARKET,)),
    "ff3": FactorSet("FF3", (MARKET, SMB, HML)),
    "carhart": FactorSet("Carhart", (MARKET, SMB, HML, WML)),
    "ff5": FactorSet("FF5", (MARKET, SMB5, HML, RMW, CMA)),
    "ff6": FactorSet("FF6", (MARKET, SMB5, HML, RMW, CMA, WML)),
}
FACTORS = tuple(dict.fromkeys(each for model in MODELS.values() for each in model.factors))
FACTOR_LABELS = {each.loading: each.label for each in FACTORS}
"""What to call a factor's own return, by the name of the loading on it."""
FACTOR_COLUMNS = (*(each.column for each in FACTORS), "rf")
