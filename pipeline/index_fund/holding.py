"""A stretch of the fund's rows that are all one company's."""

from dataclasses import dataclass, field

import numpy as np

from pipeline.index_fund.spellings import bare_symbol


@dataclass(eq=False)
class Holding:
    rows: np.ndarray
    """Row numbers of `positions`, oldest first."""
    months: set[int]
    """As ordinals."""
    spellings: list[str]
    """The fund's tickers for it, latest first. So are `names`."""
    names: list[str]
    ticker: str | None = None
    unlike: set[str] = field(default_factory=set)
    """The priced tickers whose returns show that they are another company."""

    @property
    def symbols(self) -> list[str]:
        return [bare_symbol(each) for each in self.spellings]

    def absorb(self, earlier: "Holding") -> None:
        self.rows = np.sort(np.r_[earlier.rows, self.rows])
        self.months |= earlier.months
        self.spellings += earlier.spellings
        self.names += earlier.names
        self.unlike |= earlier.unlike
        self.ticker = self.ticker or earlier.ticker

    def may_follow(self, earlier: "Holding") -> bool:
        return (
            not (self.ticker and earlier.ticker)
            and self.months.isdisjoint(earlier.months)
            and self.ticker not in earlier.unlike
            and earlier.ticker not in self.unlike
        )
