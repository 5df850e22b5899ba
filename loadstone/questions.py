"""The one table of questions. Commands, routes, OpenAPI and `Market`'s methods come from it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, cast

from loadstone.data.dataset import Dataset
from loadstone.data.settings import End, Settings
from loadstone.display.answer import Answer
from loadstone.options import Options
from loadstone.research.alpha.screen import AlphaOptions, alpha_screen
from loadstone.research.changes.recent import ChangeOptions, changes
from loadstone.research.clone.analysis import CloneOptions, clone
from loadstone.research.compare.analysis import CompareOptions, compare
from loadstone.research.factors.beta_backtest import BacktestOptions, beta_backtest
from loadstone.research.factors.estimate_backtest import EstimateOptions, estimate_backtest
from loadstone.research.factors.performance import FactorOptions, factor_returns
from loadstone.research.factors.premia import PremiaOptions, premia
from loadstone.research.factors.sorts import SortOptions, sorts
from loadstone.research.fund.analysis import FundOptions, fund
from loadstone.research.index.loadings import TableOptions, table
from loadstone.research.index.summary import summary
from loadstone.research.industries.comparison import IndustryOptions, industries
from loadstone.research.industries.trends import trends
from loadstone.research.own_factors import with_own_factors
from loadstone.research.portfolio.analysis import PortfolioOptions, portfolio
from loadstone.research.residuals.overlap import OverlapOptions, overlap
from loadstone.research.residuals.residualize import ResidualOptions, residualize
from loadstone.research.risk.exposures import ExposureOptions, stock_exposures
from loadstone.research.risk.macro import MacroOptions, macro_sensitivities
from loadstone.research.risk.macro_screen import MacroScreenOptions, macro_screen
from loadstone.research.risk.overview import risk_overview
from loadstone.research.risk.scoreboard import risk_scoreboard
from loadstone.research.status.health import status
from loadstone.research.status.securities import securities
from loadstone.research.stock.history import HistoryOptions, history
from loadstone.research.stock.prices import PriceOptions, prices
from loadstone.research.stock.profile import StockOptions, stock
from loadstone.research.valuation.cost import cost_of_equity
from loadstone.research.valuation.options import CostOptions

Given = ParamSpec("Given")
Reply = TypeVar("Reply", bound=Answer)


@dataclass(frozen=True)
class Question(Generic[Given, Reply]):
    name: str
    """Its route, and with a space for the slash, its command."""
    takes: Callable[Given, Options]
    function: Callable[[Any, Any], Reply]
    """From a `Dataset` and the options to the answer. Its docstring is the help."""
    example: str = ""
    is_fixed: bool = True
    """Whether the snapshot and the options settle the answer."""

    @property
    def method(self) -> str:
        """Its name in Python."""
        return self.name.replace("/", "_").replace("-", "_")

    @property
    def options(self) -> type[Options]:
        return cast(type[Options], self.takes)

    @property
    def answer(self) -> type[Reply]:
        return self.function.__annotations__["return"]

    @property
    def arguments(self) -> list[str]:
        """The options that a command takes without a flag."""
        return [name for name, each in self.options.model_fields.items() if each.kw_only is False]

    @property
    def subject(self) -> str | None:
        """The argument that it cannot do without: a route has it in its path or its body."""
        fields = self.options.model_fields
        return next((name for name in self.arguments if fields[name].is_required()), None)

    def ask(self, dataset: Dataset | None, given: dict[str, Any]) -> Reply:
        """The answer is the caller's own: changing it changes no later one."""
        return deepcopy(
            self.function(dataset, self.options(**with_own_factors(given, self.options)))
        )


TABLE = Question("table", TableOptions, table, "--where 'beta<0.8' --output low.xlsx")
SUMMARY = Question("summary", Settings, summary, "--end 2019-12")
CHANGES = Question("changes", ChangeOptions, changes, "--since month")
ALPHA = Question("alpha", AlphaOptions, alpha_screen, "--rate 0.1 --model ff6")
STOCK = Question("stock", StockOptions, stock, "NVDA --table inputs --output nvda.csv")
HISTORY = Question("history", HistoryOptions, history, "NVDA --months 36 --vs industry")
PRICES = Question("prices", PriceOptions, prices, "NVDA --vs AMD --years 5")
COST_OF_EQUITY = Question(
    "cost-of-equity",
    CostOptions,
    cost_of_equity,
    "KO --peers PEP,KDP --premium 4.5% --output ko.xlsx",
)
INDUSTRIES = Question("industries", IndustryOptions, industries, "--factor hml --group Utilities")
TRENDS = Question("trends", IndustryOptions, trends, "--group Energy --weights cap")
PORTFOLIO = Question(
    "portfolio", PortfolioOptions, portfolio, "positions.csv --target 'beta=0, wml=0'"
)
COMPARE = Question("compare", CompareOptions, compare, "positions.csv 'VTI 60%, BND 40%' SPY")
FUND = Question("fund", FundOptions, fund, "QQQ --start first --styles sectors")
CLONE = Question("clone", CloneOptions, clone, "FDGRX --funds 2")
FACTORS = Question("factors", FactorOptions, factor_returns, "--model ff6 --span all")
PREMIA = Question("premia", PremiaOptions, premia, "--months 120")
SORTS = Question("sorts", SortOptions, sorts, "--on smb --start first --weights cap")
RESIDUALIZE = Question("residualize", ResidualOptions, residualize, "hml market wml --start first")
OVERLAP = Question("overlap", OverlapOptions, overlap, "market hml wml --explain NVDA")
RISK = Question("risk", End, risk_overview, "--end 2020-03")
EXPOSURES = Question("exposures", ExposureOptions, stock_exposures, "NVDA")
MACRO = Question("macro", MacroOptions, macro_sensitivities, "XOM --months 120")
MACRO_SCREEN = Question("macro-screen", MacroScreenOptions, macro_screen, "--on oil --months 120")
BACKTEST_BETA = Question("backtest/beta", BacktestOptions, beta_backtest, "--end 2019-12")
BACKTEST_FACTORS = Question("backtest/factors", EstimateOptions, estimate_backtest, "--model ff6")
BACKTEST_RISK = Question("backtest/risk", End, risk_scoreboard, "--format csv")
SECURITIES = Question("securities", Options, securities, "--format csv")
STATUS = Question("status", Options, status, "--format json", is_fixed=False)

QUESTIONS = {each.name: each for each in list(globals().values()) if isinstance(each, Question)}
