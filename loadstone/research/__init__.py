"""The questions. Each package has their options, functions and answers, and a `wording` module."""

from loadstone.research.alpha.screen import AlphaScreen
from loadstone.research.compare.analysis import Comparison
from loadstone.research.fund.analysis import Fund
from loadstone.research.index.loadings import Loadings
from loadstone.research.index.summary import Summary
from loadstone.research.portfolio.analysis import Portfolio
from loadstone.research.portfolio.benchmark import EXAMPLE_MIX
from loadstone.research.portfolio.capital import with_guessed_capital
from loadstone.research.portfolio.report import leading_figures, return_chart, sector_chart
from loadstone.research.portfolio.shock_request import EXAMPLE_SHOCK
from loadstone.research.risk.overview import RiskOverview
from loadstone.research.status.health import Status
from loadstone.research.stock.prices import ALL_YEARS
from loadstone.research.stock.profile import Stock

# All that pages may import from here: what they need to name the answers that they draw.
__all__ = [
    "ALL_YEARS",
    "EXAMPLE_MIX",
    "EXAMPLE_SHOCK",
    "AlphaScreen",
    "Comparison",
    "Fund",
    "Loadings",
    "Portfolio",
    "RiskOverview",
    "Status",
    "Stock",
    "Summary",
    "leading_figures",
    "return_chart",
    "sector_chart",
    "with_guessed_capital",
]
