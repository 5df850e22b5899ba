"""Factor loadings of the S&P 500. Start with `open`, or bring your own data to `regress`."""

from loadstone.errors import LoadstoneError
from loadstone.export import save
from loadstone.market import Market, open
from loadstone.own import fund, residualize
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
