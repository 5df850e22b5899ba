"""Factor loadings of the S&P 500. Start with `open`, or bring your own data to `regress`."""

from loadstone.display.export import save
from loadstone.errors import LoadstoneError
from loadstone.market import Market, fund, open, residualize
from loadstone.stats.checked import regress, rolling_regress
from loadstone.version import __version__

__all__ = [
    "LoadstoneError",
    "Market",
    "__version__",
    "fund",
    "open",
    "regress",
    "residualize",
    "rolling_regress",
    "save",
]
