"""A cost of equity as live formulas, from the returns up. Each cell also holds today's result."""

from __future__ import annotations

from string import ascii_uppercase
from typing import TYPE_CHECKING

import pandas as pd

from loadstone.display.sheets import Cell, Heading, Row, Sheet, column_letter
from loadstone.research.stock.conventions import CONVENTIONS
from loadstone.research.valuation.options import BASES
from loadstone.stats.leverage import NORMAL_95

if TYPE_CHECKING:
    from loadstone.research.valuation.cost import CostOfEquity

_COMPANY_COLUMNS = (
    "ticker", "name", "n_obs", "beta_raw", "beta_se", "r2", "period_end", "debt", "cash", "equity",
    "debt_ratio", "is_lender", "beta_unlevered", "beta_unlevered_se",
)  # fmt: skip
_LETTERS = dict(zip(_COMPANY_COLUMNS, ascii_uppercase, strict=False))
_TYPED = ("debt", "cash", "equity", "is_lender")
_DIVISOR = "((1+(1-tax_rate)*{debt_ratio})*(1-{cash}/({debt}+{equity})))"
_COMPANY_FORMULAS = {
    "n_obs": "COUNT({own})",
    "beta_raw": 'IF({n_obs}<{least},"",IFERROR(SLOPE({own},{market}),""))',
    "beta_se": 'IF(ISNUMBER({r2}),ABS({beta_raw})*SQRT(MAX(1/{r2}-1,0)/({n_obs}-2)),"")',
    "r2": 'IF({n_obs}<{least},"",IFERROR(RSQ({own},{market}),""))',
    "debt_ratio": 'IF(COUNT({debt},{equity})=2,{debt}/{equity},"")',
    "beta_unlevered": 'IF(OR({is_lender},COUNT({r2},{debt},{cash},{equity})<4),"",'
    "IF({cash}<{debt}+{equity},{beta_raw}/" + _DIVISOR + ',""))',
    "beta_unlevered_se": "IF(ISNUMBER({beta_unlevered}),{beta_se}/" + _DIVISOR + ',"")',
}
_RELEVERING = "(1+(1-tax_rate)*debt_ratio)"
_CAN_RELEVER = "AND(COUNT(beta_unlevered_peers,debt_ratio)=2,NOT({is_lender}))"
_HOW = "Blue cells are inputs, here and on the other sheets. Everything else is a formula."


def sheets(cost: CostOfEquity) -> list[Sheet]:
    return [_summary(cost), _companies(cost), _returns(cost)]


def _own(name: str) -> str:
    return f"Companies!${_LETTERS[name]}$2"


def _peers(cost: CostOfEquity, name: str) -> str:
    letter = _LETTERS[name]
    return f"Companies!${letter}$3:${letter}${2 + max(len(cost.peers), 1)}"


def _summary(cost: CostOfEquity) -> Sheet:
    def line(name: str, formula: str = "", called: str = "") -> Row:
        cell = Cell(getattr(cost, name), name, formula, called or name, is_input=not formula)
        return [cost.measures[name].label, cell]

    unlevered, can_relever = _peers(cost, "beta_unlevered"), _can_relever()
    rows: list[Row] = [
        [Heading(f"Cost of equity: {cost.ticker}, on {cost.valuation_date}")],
        [_HOW],
        [],
        [Heading("Inputs"), Heading("")],
        line("risk_free"),
        line("premium"),
        line("tax", called="tax_rate"),
        [
            "Debt to equity, in place of its own",
            Cell(cost.given.debt_ratio, "debt_ratio", name="target_ratio", is_input=True),
        ],
        [*line("basis"), f"One of: {', '.join(BASES)}."],
        line("shared_noise"),
        [],
        [Heading("Results"), Heading("")],
        line("beta_raw", _own("beta_raw")),
        line("beta_se", _own("beta_se")),
        line("r2", _own("r2"), called="r_squared"),
        line("beta_adjusted", "2/3*beta_raw+1/3"),
        line("beta_unlevered", _own("beta_unlevered")),
        line("beta_unlevered_peers", f'IF(COUNT({unlevered})>0,MEDIAN({unlevered}),"")'),
        line("debt_ratio", f"IF(ISNUMBER(target_ratio),target_ratio,{_own('debt_ratio')})"),
        line("beta_relevered", f'IF({can_relever},beta_unlevered_peers*{_RELEVERING},"")'),
    ]
    picked = ("beta_used", "cost_of_equity", "cost_of_equity_low", "cost_of_equity_high")
    top = len(rows) + len(picked) + 3
    table = f"$A${top}:$G${top + len(BASES) - 1}"
    rows += [
        line(name, f"VLOOKUP(basis,{table},{column},FALSE)")
        for name, column in zip(picked, (2, 5, 6, 7), strict=True)
    ]
    rows += [[], [Heading(cost.measures[name].label) for name in ("basis", *cost.costs)]]
    return Sheet("Cost of equity", rows + _by_basis(cost, top), [36, *[14] * 6])


def _can_relever() -> str:
    return _CAN_RELEVER.format(is_lender=_own("is_lender"))


def _by_basis(cost: CostOfEquity, top: int) -> list[Row]:
    def margin(name: str, error: str) -> str:
        betas, noise = _peers(cost, name), f"AVERAGE({_peers(cost, error)})^2"
        apart = f"MAX(IF(COUNT({betas})>1,VAR({betas}),0),(1-shared_noise)*{noise})"
        return f"{NORMAL_95}*SQRT(shared_noise*{noise}+PI()/2*{apart}/COUNT({betas}))"

    own, levered = f"TINV(0.05,{_own('n_obs')}-2)*beta_se", _peers(cost, "beta_raw")
    formulas = {
        "raw": ("beta_raw", own),
        "adjusted": ("beta_adjusted", f"2/3*{own}"),
        "peers": (f'IF(COUNT({levered})>0,MEDIAN({levered}),"")', margin("beta_raw", "beta_se")),
        "relevered": (
            "beta_relevered",
            f"{margin('beta_unlevered', 'beta_unlevered_se')}*{_RELEVERING}",
        ),
    }
    rows: list[Row] = []
    for row, (basis, (beta, half)) in enumerate(formulas.items(), start=top):
        texts = [beta, *(f'IF(ISNUMBER(B{row}),B{row}{sign}{half},"")' for sign in "-+")]
        texts += [
            f'IF(COUNT(risk_free,{at}{row})=2,risk_free+premium*{at}{row},"")' for at in "BCD"
        ]
        values = cost.costs.reindex([basis]).iloc[0].items()
        cells = (Cell(v, name, text) for (name, v), text in zip(values, texts, strict=True))
        rows.append([basis, *cells])
    return rows


def _companies(cost: CostOfEquity) -> Sheet:
    def returns_of(ticker: str) -> str:
        letter = column_letter(1 + cost.period_returns.columns.get_loc(ticker))
        return f"Returns!${letter}$2:${letter}${1 + len(cost.period_returns)}"

    rows: list[Row] = [[Heading(cost.measures[name].label) for name in _COMPANY_COLUMNS]]
    companies = pd.concat([cost.company, cost.peers]).reset_index().to_dict("records")
    for row, company in enumerate(companies, start=2):
        places = {name: f"{letter}{row}" for name, letter in _LETTERS.items()} | {
            "own": returns_of(company["ticker"]),
            "market": returns_of(cost.period_returns.columns[0]),
            "least": str(CONVENTIONS[cost.convention].min_obs),
        }
        formulas = {name: each.format(**places) for name, each in _COMPANY_FORMULAS.items()}
        rows.append(
            [
                Cell(company[name], name, formulas.get(name, ""), is_input=name in _TYPED)
                for name in _COMPANY_COLUMNS
            ]
        )
    return Sheet("Companies", rows, [9, 30, 9, 9, 9, 9, 13, 19, 19, 19, 13, 13, 13, 13])


def _returns(cost: CostOfEquity) -> Sheet:
    returns = cost.period_returns
    rows: list[Row] = [[Heading(name) for name in ("Period", *returns)]]
    for period, *values in returns.itertuples():
        rows.append(
            [Cell(period, "date"), *(Cell(v, "return", is_input=pd.notna(v)) for v in values)]
        )
    return Sheet("Returns", rows, [12, *[10] * returns.shape[1]])
