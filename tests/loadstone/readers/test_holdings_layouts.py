"""Layouts of brokers and fund companies, with invented amounts: read rightly, or refused."""

import csv
import io
import re

import pandas as pd
import pytest

from loadstone.errors import UnreadableFileError
from loadstone.readers.holdings import (
    as_holdings,
    holdings_from_rows,
    parse_holdings,
    read_holdings,
)
from tests.support.files import UPLOADS, workbook

LAYOUTS = UPLOADS.with_name("layouts")
BOTH = {"AAPL": 6000, "KO": 4000}
EXPECTED = {
    "13f_puts": {"NVDA derivative": 6e6, "PLTR derivative": 3e6, "KO": 1e6},
    "13f_xml": "CUSIPs and no tickers",
    "advisorshares": BOTH | {"": 500},
    "aj_bell": {"AAPL": 4500, "TSCO foreign listing": 2000, "CASH": 500},
    "all_in_cad": {"AAPL": 6000, "MSFT": 4000},
    "alpaca": {"AAPL": 6000, "KO": -4000, "BTCUSD": 900},
    "ameriprise": {"AAPL": 6000, "": 4000, "CASH": 500},
    "ameritrade_transactions": "list of trades",
    "ark_names": {"TSLA": 8000, "ROKU": 1000, "CASH": 1000},
    "baron": BOTH | {"CASH": 500},
    "brookstone": {"CASH": 200_000, "SPYM": 6_800_000, "AGG": 3_000_000},
    "chase_lots": BOTH,
    "commsec": "codes of an unknown exchange",
    "constituents_feed": BOTH,
    "cost_value": {"NVDA": 20_000, "KO": 8000},
    "crypto": {"STX cryptoasset": 4000, "DASH cryptoasset": 3000, "KO": 3000},
    "currency_held_in": "several currencies",
    "degiro": "has ISINs and no tickers",
    "direxion": {"AAPL": 6000, "ICESEMI": 24_000, "CASH": 4000},
    "empower_brokerage": BOTH | {"CASH": 500},
    "etrade_gains": "list of trades",
    "etrade_lots": BOTH | {"CASH": 500},
    "etrade_qty": {"AAPL": 20, "KO": 50},
    "etrade_stock_plan": {"AAPL": 6000},
    "fidelity_brokeragelink": BOTH | {"FXAIX": 2000, "CASH": 500},
    "fidelity_statement": BOTH | {"CASH": 500},
    "first_trust": BOTH | {"HO.FP": 1500, "CASH": 500},
    "foreign_ticker": {
        "MRK": 1000,
        "MRK foreign listing": 3000,
        "BA foreign listing": 4000,
        "TSCO foreign listing": 2000,
    },
    "french_positions": BOTH,
    "global_x": {"AAPL": 6000, "CSL AU": 3500, "CASH": 500},
    "hargreaves": {"BA foreign listing": 3000, "TSCO foreign listing": 2000, "CASH": 250},
    "healthequity": {"VIIIX": 5250, "VBMPX": 1900},
    "ibkr_flex": {"AAPL": 6000, "STX": -1000, "ES derivative": 350_000},
    "ibkr_holdings_page": {"AAPL": 6000, "KO": -4000},
    "ibkr_portfolio_analyst": BOTH | {"SPY": 12_000, "AAPL 260821C00320000": -300, "CASH": 1500},
    "ibkr_statement": BOTH | {"CASH": 2000},
    "ibkr_trades_added": BOTH,
    "interactive_investor": {"AAPL": 4500, "BA foreign listing": 2000},
    "invesco": BOTH,
    "invesco_plural": BOTH,
    "ishares_canada": {"T foreign listing": 6000, "L foreign listing": 4000},
    "ishares_germany": {"AAPL": 6000, "DTE foreign listing": 3500, "CASH": 500},
    "ishares_world": {"AAPL": 6000, "DTE foreign listing": 3500, "CASH": 500},
    "itrade": "several currencies",
    "jpmorgan": {"AAPL": 6000, "BND": 3500, "AAPL bond": 990, "CASH": 500},
    "lpl": BOTH | {"CASH": 500},
    "lyxor": {"AAPL": 60, "MC foreign listing": 40},
    "m1": BOTH,
    "manzil": {"AAPL": 60, "KO": 39, "CASH": 1},
    "merrill_edge": BOTH,
    "merrill_spaced": BOTH | {"CASH": 5000},
    "moomoo": BOTH | {"AAPL260821C320000": -300},
    "morgan_stanley": BOTH | {"CASH": 2500},
    "n_port": {"AAPL": 6000, "KO": -4000, "T bond": 990},
    "pence": "several currencies",
    "plan_activity": "list of trades",
    "plan_by_source": {"VOO": 9000, "VTI": 3000},
    "position_report": BOTH,
    "proshares": BOTH | {"": None, "CASH": 500},
    "proshares_family": "several funds",
    "quicken_lots": {"VTI": 13_500, "GLD": 3500, "": 2970, "CASH": 1010},
    "renamed": {"FB": 4000, "SQ": 3000, "KO": 3000},
    "revolut_trades": "list of trades",
    "robinhood_activity": "list of trades",
    "robinhood_page": "numbers among its tickers",
    "sahm": "several currencies",
    "schwab_etf": {"AAPL": 60, "KO": 39.5, "CASH": 0.5, "DMU6 derivative": 0},
    "schwab_transactions": "list of trades",
    "security_id": BOTH,
    "sharesies": "list of trades",
    "sigmasight": {"AAPL": 20, "KO": -50},
    "spdr": {"AAPL": 60.5, "ACN": 39, "CASH": 0.5},
    "t_rowe_price": {"POMIX": 350},
    "tastytrade": {"KO": 4000, "AAPL derivative": -350},
    "td_direct": {"AAPL": 6000, "T foreign listing": 4000, "CASH": 500},
    "thinkorswim": {"KO": 4000, "100 16 OCT 26 365 CALL": -500, "100 21 JAN 28 330 CALL": 2000},
    "thinkorswim_statement": {"AAPL": 20},
    "thinkorswim_two_rows": BOTH | {"MSFT": 0, "100 16 OCT 26 365 CALL": -1, "CASH": 500},
    "tiaa": {"VIIIX": 6000, "VBMPX": 4000},
    "tiaa_plans": {"VIIIX": 6000, "VBMPX": 4000},
    "tidal": {"MU": 6000, "••• TRS ••• NM": 3000, "CASH": 1000},
    "trading212_history": "list of trades",
    "trading212_pie": BOTH,
    "tradingview_positions": {"AAPL": 20, "KO": -50},
    "tradovate": "list of trades",
    "turbotax": "list of trades",
    "two_dates": {"KO": 10_000},
    "tws_portfolio": BOTH | {"US-T Govt Note 1.5 Jan30'30": 1970},
    "vaneck": BOTH | {"CASH": 500},
    "vanguard_529": {"Vanguard Target Enrollment 2040/2041 Portfolio": 4000},
    "vanguard_canada": {"AAPL": 6000, "T foreign listing": 4000},
    "vanguard_plan": {
        "Vanguard Total International Stock Index Fund": 6000,
        "Target Retire 2050 Trust": 4000,
    },
    "vanguard_plan_and_brokerage": {"VTI": 6000, "Target Retire Trust": 4000},
    "wealthsimple": "several currencies",
    "wealthsimple_activities": "list of trades",
    "webull_orders": "list of trades",
    "whalewisdom": BOTH | {"NVDA derivative": 3000, "XOM": 0},
    "yahoo_portfolio": {"AAPL": 3000, "KO": 4000},
    "zerodha": "not American tickers",
}
SPELLINGS = {
    "as it is": lambda cell: cell,
    "capitals": str.upper,
    "small letters": str.lower,
    "ISO dates": lambda cell: re.sub(r"^ *(\d\d)/(\d\d)/(\d{4})$", r"\3-\1-\2", cell),
    "European dates": lambda cell: re.sub(r"^ *(\d\d)/(\d\d)/(\d{4})$", r"\2.\1.\3", cell),
}


def check(read, expected):
    if isinstance(expected, str):
        with pytest.raises(UnreadableFileError, match=expected):
            read()
        return
    holdings = read()
    found = {each.ticker.upper(): each.value for each in holdings.positions}
    assert found == {ticker.upper(): value for ticker, value in expected.items()}
    assert holdings.warnings == ()
    assert holdings_from_rows(holdings.to_rows()) == holdings


@pytest.mark.parametrize("name", EXPECTED)
def test_a_layout_gives_the_same_however_it_is_saved(name):
    path = LAYOUTS / f"{name}.csv"
    check(lambda: read_holdings(path), EXPECTED[name])
    rows = list(csv.reader(io.StringIO(path.read_text("utf-8"))))
    check(lambda: read_holdings(workbook(rows)), EXPECTED[name])
    for separator, spell in zip(";\t|,;", SPELLINGS.values(), strict=True):
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(
            map(spell, n) for n in rows
        )
        check(lambda: parse_holdings(text.getvalue()), EXPECTED[name])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Sides.
        ("Ticker,Position,Value\nF,Long,5\nT,Short,3", {"F": 5, "T": -3}),
        ("Ticker,Book,Value\nF,Long,5\nT,Short,3\nTotal,,2", {"F": 5, "T": -3}),
        ("Ticker,L/S,Value\nF,L,5\nT,S,3", {"F": 5, "T": -3}),
        ("Ticker,Term,Value\nF,Long,5\nT,Short,3", {"F": 5, "T": 3}),
        (
            "Long positions\nSymbol,Value\nF,5\n\nShort positions\nSymbol,Value\nT,3",
            {"F": 5, "T": -3},
        ),
        ("Symbol,Value\nSHORTS\nT,3\nTotal short,3\nLONGS\nF,5", {"F": 5, "T": -3}),
        ("Symbol,Value\nF,5\nSecurities sold short\nT,3\nCash,9", {"F": 5, "T": -3, "CASH": 9}),
        ("Short-term holdings\nSymbol,Value\nT,3", {"T": 3}),
        ("Long/Short Fund\nSymbol,Value\nT,3", {"T": 3}),
        ("Longs:\nF $5\nShorts:\nT $3", {"F": 5, "T": -3}),
        ("Symbol,Value,Symbol,Value\nF,5,T,3", "side by side"),
        ("Symbol,Type,Value\nF,Long Stock,5\nT,Short Stock,3", {"F": 5, "T": -3}),
        (
            "Symbol,Asset Class,Value\nT,Equity - Short,3\nBSV,Short-Term Bond,1",
            {"T": -3, "BSV": 1},
        ),
        ("Symbol,Name,Value\nT,Telephone (short),3\nSH,ProShares Short,1", {"T": -3, "SH": 1}),
        ("Symbol,Short,Value\nF,N,5\nT,Y,3", {"F": 5, "T": -3}),
        ("Symbol,Long Qty,Short Qty,Value\nF,1,,5\nT,,1,3", {"F": 5, "T": -3}),
        ("Symbol,Value\nF,5\nShort Equity Positions,\nT,3", {"F": 5, "T": -3}),
        ("Ticker,LongShort,MV\nF,1,5\nT,-1,3", {"F": 5, "T": -3}),
        ("Ticker,Pos,Value\nF,L,5\nT,S,3", {"F": 5, "T": -3}),
        ("Ticker,Size,Value\nF,L,5\nT,S,3", {"F": 5, "T": 3}),
        ("Ticker,Side,Exposure\nF,B,5\nT,SS,3", {"F": 5, "T": -3}),
        ("ticker,is_long,value\nF,True,5\nT,False,3", {"F": 5, "T": -3}),
        ("Symbol,Quantity,Market Value\nF,1,5\nT,2S,3", {"F": 5, "T": -3}),
        ("Ticker,Value\nF,5\nCOMMON STOCKS SOLD SHORT - (50.0)%,\nT,3", {"F": 5, "T": -3}),
        ('Symbol,Fair Value\nF,5\n"Securities sold, not yet purchased",\nT,3', {"F": 5, "T": -3}),
        ("Ticker,Sign,Value\nF,1,5\nT,-1,3", {"F": 5, "T": -3}),
        ("Ticker,B/S,Market Value\nF,B,5\nT,S,3", {"F": 5, "T": -3}),
        ("Symbol,Account Type,Value\nF,Margin,5\nO,Cash,1\nT,Short,3", {"F": 5, "O": 1, "T": -3}),
        # Columns that only their cells give away.
        ("Symbol,Cur,Value\nF,USD,5\nT,CAD,3", "several currencies"),
        ("Symbol,Quote Currency,Value USD\nF,USD,5\nT,CAD,3", {"F": 5, "T foreign listing": 3}),
        ("Symbol,Traded On,Value\nF,NYSE,5\nBA,LSE,3", {"F": 5, "BA foreign listing": 3}),
        ("Symbol,Listed In,Value\nF,USA,5\nT,Canada,3", {"F": 5, "T foreign listing": 3}),
        ("Symbol,CUSIP,ISIN,Value\nDTE,,DE0005557508,3", {"DTE foreign listing": 3}),
        ("CUSIP,Identifier,Value\n037833100,AAPL,5", {"AAPL": 5}),
        ("Symbol,N/A,Value\nF,2026-07-31,5", {"F": 5}),
        ("Symbol,Sec Typ,Value\nF,STK,5\nT,OPT,3", {"F": 5, "T derivative": 3}),
        ("Symbol,Option,Value\nF,,5\nT,P,3", {"F": 5, "T derivative": 3}),
        ("dt,Symbol,Value\n2026-06-30,F,4\n2026-07-31,F,5", "on several dates"),
        ("Filing,Symbol,Value\nQ1 2026,F,4\nQ2 2026,F,5", "on several dates"),
        ("When,Symbol,Operation,Qty\n2026-01-05,F,Purchase,5", "list of trades"),
        ("Time,Symbol,Side,Qty\n2026-01-05,F,B,5\n2026-01-06,T,B,3\n2026-01-07,F,S,1", "trades"),
        ("Book,Symbol,Value\nAlpha Long,F,5\nAlpha Short,T,3", {"F": 5, "T": -3}),
        ("Asset,Symbol,Value\nStock,F,5\nOption,T,3", {"F": 5, "T derivative": 3}),
        ("Symbol,SEDOL,Value\nF,2615468,5\nBA,263494,3", {"F": 5, "BA foreign listing": 3}),
        ("Symbol,Long Value,Short Value\nF,5,\nT,,3", {"F": 5, "T": -3}),
        ("Symbol,Long Shares,Short Shares,Price\nF,5,0,2\nT,0,3,1", {"F": 10, "T": -3}),
        ("Symbol,Value\nF,15\nMargin loan,5", {"F": 15, "CASH": -5}),
        (
            "Symbol,Value\nF,6\nT,4\nEquities,10\nCash,1\nGrand Total,11",
            {"F": 6, "T": 4, "CASH": 1},
        ),
        # Columns whose cells only look like such a column's.
        ("Symbol,Value,Index\nF,5,Dow\nO,1,NASDAQ\nT,3,NASDAQ", {"F": 5, "O": 1, "T": 3}),
        ("Symbol,Value,Received\nF,2,2020-01-05\nF,3,2021-03-05", {"F": 5}),
        ("Symbol,Shares,Account Currency\nF,5,EUR", {"F": 5}),
        ("Symbol,Value,Notes\nF,5,Call 3 Feb\nT,3,put 5k more in", {"F": 5, "T": 3}),
        ("Symbol,Category,Value\nSHV,Ultra Short,5\nTLT,Very Long,3", {"SHV": 5, "TLT": 3}),
        ("Strategy,Symbol,Value\nEquity Long-Short,F,5", {"F": 5}),
        ("Symbol,Qty,Cost,Value", "lists no holdings"),
        # Vendors' spellings.
        ("NOK 40%\nKO 60%", {"NOK": 40, "KO": 60}),
        ("RIC,Value\nKO.N,5\nAAPL.O,3\nBAES.L,1", {"KO": 5, "AAPL": 3, "BAES.L": 1}),
        ("Ticker,Value\nKO UN Equity,5\nF_US_EQ,3\nREI.UN,1", {"KO": 5, "F": 3, "REI.UN": 1}),
        ("Symbol,Value\nMRK:xnys,5\nMRK:xetr,3", {"MRK": 5, "MRK:xetr": 3}),
        # Coins.
        ("BTC $5\nSTX $3\nKO $1", {"BTC cryptoasset": 5, "STX cryptoasset": 3, "KO": 1}),
        ("DASH $5\nSTX $3", {"DASH": 5, "STX": 3}),
        ("BTC $5\nKO $3", {"BTC": 5, "KO": 3}),
        ("Symbol,Name,Value\nSTX,Stacks,5\nDASH,DoorDash,3", {"STX cryptoasset": 5, "DASH": 3}),
        ("Symbol,Name,Value\nBTC,Grayscale Bitcoin Mini,5\nSTX,,3", {"BTC": 5, "STX": 3}),
        ("Coin,Symbol,Value\nConvex,CVX,5", {"CVX cryptoasset": 5}),
        ("Symbol,Account,Value\nT,Kraken,5\nF,IRA,3", {"T cryptoasset": 5, "F": 3}),
        ("Symbol,Name,Value\nCOIN,Coinbase,5", {"COIN": 5}),
        # What a row is.
        ("Symbol,Expiration Date,Value\nT,09/18/2026,5\nF,,3", {"T derivative": 5, "F": 3}),
        ("Symbol,Multiplier,Value\nCL,1000,5\nF,1,3", {"CL derivative": 5, "F": 3}),
        ("Ticker,Position,Value\nT,Long Puts,5\nF,Long Stock,3", {"T derivative": 5, "F": 3}),
        ("Ticker,Issuer,Value\nT,AT&T INC (PUT),5", {"T derivative": 5}),
        ("Symbol,Country of Listing,Value\nADM,GB,5\nF,US,3", {"ADM foreign listing": 5, "F": 3}),
        ("Ticker,Name,Value\nADM,Admiral (LSE:ADM),5", {"ADM foreign listing": 5}),
        ("Symbol,Description,Value\nF,Ford,5\n,Margin balance,-2", {"F": 5, "CASH": -2}),
        ("Symbol,Name,Value\nF,Ford,5\n,Other assets less liabilities,2", {"F": 5, "CASH": 2}),
        ("Symbol,Wallet,Value\nSTX,Crypto,5\nF,Main,3", {"STX cryptoasset": 5, "F": 3}),
        ("Symbol,Maturity,Value\nT,2031-05-15,5\nF,,3", {"T bond": 5, "F": 3}),
        ("Symbol,Quantity,Price,Value\nAZN,10,10000p,1000", {"AZN foreign listing": 1000}),
        ("Symbol,Value\nF,5\nT,3\nNet liquidation value,8", {"F": 5, "T": 3}),
        (
            "Symbol,ISIN,Value\nBA,GB0002634946,5\nACN,IE00B4BNMY34,3",
            {"BA foreign listing": 5, "ACN": 3},
        ),
        (
            "Symbol,Exchange,Value\nEL,NYSE Euronext Paris,5\nF,NYSE,3",
            {"EL foreign listing": 5, "F": 3},
        ),
        ("Symbol,Currency,Value (USD)\nMRK,EUR,5\nF,USD,3", {"MRK foreign listing": 5, "F": 3}),
        ("Symbol,Currency,Weight\nT,CAD,50\nF,USD,50", {"T foreign listing": 50, "F": 50}),
        ("Symbol,Country,Value\nADM,United Kingdom,5\nF,US,3", {"ADM foreign listing": 5, "F": 3}),
        ("Symbol,Exchange,Value\nSAP.DE,Xetra,5", {"SAP.DE": 5}),
        (
            "Symbol,Name,Value\nBAC,BANK AMER PFD SER L,5\nPFF,ISHARES PFD ETF,3",
            {"BAC preferred share": 5, "PFF": 3},
        ),
        (
            "Symbol,Name,Asset class,Value\nIBIT,Bitcoin Trust,Crypto,5\nSOL,Solana,Crypto,3",
            {"IBIT": 5, "SOL cryptoasset": 3},
        ),
        ("Symbol,Qty,Price,Value\nF,10,2,20\nT,1,2,200", {"F": 20, "T derivative": 200}),
        ("Stocks\nSymbol,Value\nF,5\n\nOptions\nSymbol,Value\nF,1", {"F": 5, "F derivative": 1}),
        (
            "Symbol,Name,Value\nF,Ford,5\nO,Realty Income,2\nMCK,Option Care,3",
            {"F": 5, "O": 2, "MCK": 3},
        ),
        ("Name,CUSIP,Value\nAPPLE INC,037833100,5", "CUSIPs and no tickers"),
        ("Symbol,Name,Value\nT,AT&T INC PUT,3\nPUTW,Write Put,5", {"T derivative": 3, "PUTW": 5}),
        ("Symbol,Details,Value\nT,PUT 25 EXP 01/15/27,3", {"T derivative": 3}),
        ("Symbol,Type,Value\nT,Listed Put,3\nF,Stocks/Options,5", {"T derivative": 3, "F": 5}),
        ("Level,Symbol,Value\nPosition,F,5\nTax Lot,F,3\nTax Lot,F,2", {"F": 5}),
        # Contracts that have no market value.
        ("Symbol,Notional,Value\nF,,5\nESZ6,90,\nTotal,,5", {"F": 5, "ESZ6 derivative": None}),
        ("Name,Exposure,Value\nF,5,5\nIndex swap,9,\nTotal,14,5", {"F": 5, "Index swap": None}),
        ("Symbol,Qty,Price,Notional,Value\nF,1,5,,5\nT,3,2,6,", {"F": 5, "T derivative": None}),
        # Positions on two rows, and rows that only look like them.
        ("Symbol,Name,Qty,Value\nF,Ford,,\n,,2,6\nT,Telephone,,\n,,1,3", {"F": 6, "T": 3}),
        ("Symbol,Name,Qty,Value\nF,,,\n,Ford,2,6\nTotal,,,6", {"F": 6}),
        ("Symbol,Qty,Price\nF,,\n\nFORD MOTOR CO,2,3", {"F": 6}),
        ("Symbol,Qty,Price\nF,,\nFORD MOTOR CO,-2,3", {"F": -6}),
        ("Symbol,Qty,Price,Value\nF,,,\n100 16 OCT 26 9 CALL,1,2,200", {"F derivative": 200}),
        ("Symbol,Name,Qty,Value\nF,Ford,,\n,Private fund,2,6", {"F": None, "": 6}),
        ("Symbol,Qty,Price,Value\nF,,,\nCash balance,6,1,6", {"F": None, "CASH": 6}),
        ("Ticker,Weight\nF,50\nPrivate fund,50", {"F": 50, "Private fund": 50}),
        # Which column.
        ("Symbol,Shares,Price,Purchase Date\nF,5,2,2020-01-15", {"F": 5}),
        (
            "Symbol,Currency,Market Value,Market Value (CAD)\nF,USD,5,7\nT,CAD,3,3",
            {"F": 7, "T foreign listing": 3},
        ),
        ("Fund Symbol,Holding Symbol,Value\nZZZ,F,5\nZZZ,T,3", {"F": 5, "T": 3}),
        ("Symbol,Qty,Price,Value,Worth now\nF,10,3,7,30\nT,2,5,4,10", {"F": 30, "T": 10}),
        ("Symbol,Qty,Price,Value,Cost\nF,10,3,70,30\nT,2,5,4,10", {"F": 70, "T": 4}),
        ("Symbol,Qty,Price,Value\nF,10,3,70\nT,2,5,4", "quantity times price does not give"),
        ("Symbol,Book Value,Market Value (Local),Market Value (USD)\nF,1,2,3", {"F": 3}),
        ("Symbol,Target Weight,Current Weight\nF,50,30\nT,50,70", {"F": 30, "T": 70}),
        ("Symbol,Value ($000)\nF,2", {"F": 2000}),
        ("Symbol,Market Value ($M)\nF,2", {"F": 2e6}),
        ("Symbol,Qty,Price,Value,Latest Price,Latest Value\nF,2,1,2,3,6", {"F": 6}),
        ("Symbol,Value (Jun 2026),Value (Jul 2026)\nF,5,6", "values for several dates"),
        ("Symbol;Change;Value\nF;0,33;6,000\nT;0;990", "in thousands or have decimals"),
        ("Symbol;Change;Value\nF;0,33;6.000\nT;0;990", {"F": 6000, "T": 990}),
        ("Symbol;Change;Value\nF;0,33;6,125", {"F": 6.125}),
        # Repeats.
        ("Symbol,Qty,Price,Value\nF,3,2,6\nT,2,2,4\nALL,5,,10", {"F": 6, "T": 4}),
        ("Symbol,Sector,Value\nF,A,2\nT,A,4\nXLY,,6\nO,B,3\nXLRE,,3", {"F": 2, "T": 4, "O": 3}),
        ("Symbol,Opened,Value\nF,2025-03-03,6\nF,2026-03-03,4\nF,,10\nT,,3", {"F": 10, "T": 3}),
        ("Symbol,Account,Value\nF,IRA,6\nF,Joint,4\nF,,10\nT,IRA,3\nT,,3", {"F": 10, "T": 3}),
        ("Symbol,Account,Value\nF,IRA,6\nF,Joint,4\nF,Combined,10", {"F": 10}),
        ("Symbol,Account,Value\nF,IRA,6\nF,Joint,6", {"F": 12}),
        ("Symbol,Lot,Value\nF,1,6\nF,2,4\nF,Total,10", {"F": 10}),
        ("Symbol,Qty,Value\nF,1,2\nT,1,4\nXLC,,6\nKO,1,4\nALL,,10", {"F": 2, "T": 4, "KO": 4}),
        ("Symbol,Value\nF,6123.45\nT,4000\nALL,10123.45", {"F": 6123.45, "T": 4000}),
        ("Symbol,Value\nCyclicals,6\nF,2\nT,4\nStaples,3\nKO,3", {"F": 2, "T": 4, "KO": 3}),
        (
            "Symbol,Value\nF,6172.85\nT,3703.71\nO,2469.14",
            {"F": 6172.85, "T": 3703.71, "O": 2469.14},
        ),
        ("Symbol,Value\nF,1\nT,994999\nALL,995001", {"F": 1, "T": 994999, "ALL": 995001}),
        ("Symbol,Qty,Value\nF,1,4\nVTI,,4", {"F": 4, "VTI": 4}),
        ("Filing Date,Ticker,Value\n2026-03-31,F,5\n2026-03-31,T,3\n2026-06-30,F,6", {"F": 6}),
        ("Year,Symbol,Value\n2025,F,5\n2026,F,6", "on several dates"),
        ("Period,Symbol,Value\n2026Q1,F,5\n2026Q2,F,6", "on several dates"),
        ("Fund,Ticker,Weight\nOne,F,60\nOne,T,40\nTwo,F,100", "several accounts"),
        ("Symbol,B/S,Qty,Price\nF,B,5,3\nF,S,5,3", "list of trades"),
        ("F $1,200k", {"F": 1.2e6}),
        ("Symbol,Acquired,Value\nF,,10\nF,2025-03-03,6\nF,2026-03-03,4", {"F": 10}),
        ("Symbol,Acquired,Value\nF,2024-03-03,10\nF,2025-03-03,6\nF,2026-03-03,4", {"F": 20}),
        ("Symbol,Value\nF,10\n,6\n,4\nT,3\n,3", {"F": 10, "T": 3}),
        ("Symbol,Value\nF,10\nF,6\nF,4\nT,3\nTotal,13", {"F": 10, "T": 3}),
        (
            "Symbol,Value\nTechnology,8\nHPQ,5\nIBM,3\nEnergy,2\nXOM,2\nTotal,10",
            {"HPQ": 5, "IBM": 3, "XOM": 2},
        ),
        ("Symbol,Value\nF,7\nT,3\nF,7\nT,4\nTotal,10.5", "total on line 6 does not match"),
        (
            "Symbol,Value\nF,7\nT,3\n\nLots\nSymbol,Acquired,Qty,Value\nF,2025-03-03,1,7",
            {"F": 7, "T": 3},
        ),
        (
            "As of 2026-07-31\nSymbol,Value\nF,7\n\nAs of 2026-06-30\nSymbol,Value\nF,5\nT,3",
            {"F": 7},
        ),
        (
            "Date,Symbol,Value\n2026-06-30,F,5\n2026-06-30,T,3\n2026-07-31,F,6\n2026-07-31,T,2",
            {"F": 6, "T": 2},
        ),
        ("Date,Symbol,Value\n2026-07-30,F,5\n2026-07-31,T,3", {"F": 5, "T": 3}),
        ("Date,Symbol,Shares\n2026-06-30,F,5\n2026-07-31,F,-3", "on several dates"),
        ("Account,Symbol,Weight\nIRA,F,60\nIRA,T,40\nJoint,F,100", "several accounts"),
        # Headings among weights, and the stocks that they could be taken for.
        ("Ticker,Weight\nIT,\nHPQ,60\nStaples,\nKO,40\nTotal,100", {"HPQ": 60, "KO": 40}),
        ("Ticker,Weight\nIT,60\nHPQ,35\nIBM,25\nKO,40", {"HPQ": 35, "IBM": 25, "KO": 40}),
        ("Ticker,Weight\nIT,0.6\nHPQ,0.6\nEnergy,0.4\nXOM,0.4", {"HPQ": 60, "XOM": 40}),
        ("IT:\nHPQ 60%\nIBM 35%\ncash 5%", {"HPQ": 60, "IBM": 35, "CASH": 5}),
        ("Ticker,Weight\nIT,50\nHPQ,30\nIBM,20", {"IT": 50, "HPQ": 30, "IBM": 20}),
        ("IT 10%\nHPQ 60%\nIBM 40%", {"IT": 10, "HPQ": 60, "IBM": 40}),
        ("Ticker,Name,Weight\nIT,Gartner,\nHPQ,HP,100", {"IT": None, "HPQ": 100}),
        # Trades, and lots that only look like them.
        ("Executed,Operation,Ticker,Shares,Price\n2026-01-05,BUY,F,10,2", "list of trades"),
        ("Datum;Typ;Ticker;Anzahl;Wert\n15.01.2026;Kauf;F;10;20", "list of trades"),
        (
            "Ticker,Purchased,Rating,Value\nF,2024-01-05,Buy,5\nT,2023-02-05,Sell,3",
            {"F": 5, "T": 3},
        ),
        (
            "Date,Symbol,Side,Qty,Price\n2026-06-30,F,Buy,5,9\n2026-07-31,T,Sell,3,9",
            "list of trades",
        ),
        ("Symbol,Action,Market Value\nF,Sell,5\nT,Buy,3", {"F": 5, "T": 3}),
        ("Symbol,Current Price,Quantity,Transaction Type\nF,10,5,BUY\nF,10,2,SELL", {"F": 30}),
        ("Date,Symbol,Type,Qty,Market Price\n2026-06-30,F,Sell,5,9", "list of trades"),
        ("Symbol,Name,Value\nF,Ford,5\n\nT,Telephone,n/a\nKO,Coke,3", {"F": 5, "T": None, "KO": 3}),
        ("Symbol,Name,Value\nF,Ford,5\n\nFee,Charged on,Sum due\nWire,Monday,3", {"F": 5}),
        # Typed.
        (
            "AAPL $100k\nF $1.2M\nT $2 million\ncash $1.5K",
            {"AAPL": 1e5, "F": 1.2e6, "T": 2e6, "CASH": 1500},
        ),
        ("$500 M", {"M": 500}),
        ("long NVDA 300k\nshort F 1.5m\ncash 2K", {"NVDA": 3e5, "F": -1.5e6, "CASH": 2000}),
        ("NVDA 300k, F -20k", {"NVDA": 3e5, "F": -2e4}),
        ("300k in NVDA", {"NVDA": 3e5}),
        ("My 401k\n3M, $5", {"3M": 5}),
        ("long NVDA 300000", "line 1: the number could be a weight, a value or shares"),
        ("long NVDA 10k shares", "is not a ticker with an amount"),
        ("AAPL 60%\nrest cash", {"AAPL": 60}),
        ("AAPL 60%, F 10%, the rest in cash", {"AAPL": 60, "F": 10}),
        ("AAPL 60%\nrest SPY", "only cash can be the rest"),
        ("AAPL $5\nSAP €4", "several currencies"),
    ],
)
def test_each_kind_of_evidence(text, expected):
    check(lambda: parse_holdings(text), expected)


@pytest.mark.parametrize("lines", ["F,6\nT,4\nALL,10", "F,6\nF,4\nF,10", "F,6\nT,3\nO,2\nXLY,11"])
def test_a_line_that_may_be_a_subtotal_stays_with_a_warning(lines):
    holdings = parse_holdings(f"Symbol,Value\n{lines}")
    assert sum(each.value for each in holdings.positions) >= 20
    assert "could be a subtotal" in holdings.warnings[0]


def test_a_line_outside_the_total_is_named():
    holdings = parse_holdings("Symbol,Value\nF,5\nT,3\nIndex swap,90\nTotal,8")
    assert [each.ticker for each in holdings.positions] == ["F", "T"]
    assert holdings.warnings == ("'Index swap' is outside the total, and is not modelled.",)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ticker,Weight,Notional Value\nAAPL,60%,6000\nKO,40%,4000", {"AAPL": 60, "KO": 40}),
        ("Symbol,Value,Gain,%\nAAPL,6000,600,11%\nKO,4000,200,5%", BOTH),
        ("Symbol,Value,Index Weight\nAAPL,6000,7%\nKO,4000,0.5%", BOTH),
        ("Fund,Name,Value\nAAPL,Apple,6000\n,,\nKO,Coca-Cola,4000\n\n\n", BOTH),
        ("ETF Symbol,Weight\nSPY,60%\n\n\nAGG,40%\n\n\n", {"SPY": 60, "AGG": 40}),
        ("Fund Ticker,Name,Weight\nSPY,SPDR,60%\nAGG,iShares,40%", {"SPY": 60, "AGG": 40}),
        ("Symbol,Value,Exit Date\nAAPL,6000,2099-01-31\nF,9,2020-01-31\nKO,4000,", BOTH),
        ("Ticker,Value,Weight\nAAPL,,60%\nKO,,40%", {"AAPL": 60, "KO": 40}),
        ("Ticker,Beta,Size (SMB),Value (HML)\nF,1.1,0.3,0.5\nT,0.6,0.1,0.4", "several columns"),
        ("Cash,500\n\nSymbol,Value\nAAPL,6000\nKO,4000\nCash,500", BOTH | {"CASH": 500}),
        ("Cash,500\n\nSymbol,Value\nAAPL,6000\nKO,4000\nSPAXX,70", BOTH | {"CASH": 570}),
        # The cash in the summary is the part that the weights leave.
        ("Cash,2500\n\nSymbol,Value,Weight\nAAPL,6000,48%\nKO,4000,32%", BOTH | {"CASH": 2500}),
        ("Symbol,Value\nAAPL,6000\nKO,4000\n\nName,Weight\nTechnology,60%\nStaples,40%", BOTH),
    ],
)
def test_columns_that_are_blank_or_hold_cash_or_only_look_like_amounts(text, expected):
    check(lambda: parse_holdings(text), expected)


def test_money_that_was_not_read_is_warned_of():
    assert read_holdings(LAYOUTS / "vanguard_fund.csv").warnings == (
        "By the file's own weights, 96% of the whole was read.",
    )
    largest = parse_holdings("Symbol,Value,Weight\nAAPL,6000,0.18\nKO,4000,0.12")
    assert " 30% of the whole" in largest.warnings[0]
    second = parse_holdings("Symbol,Value\nF,6\nT,4\n\nName,Symbol,Value\nFord,F,9")
    assert second.warnings == ("The table at line 5 was not read as holdings.",)
    beside = parse_holdings("Symbol,Value,Total Cash\nAAPL,6000,65000000000\nSPY,4000,")
    assert beside.warnings == ("A column of cash was not counted: give the cash its own line.",)
    assert read_holdings(LAYOUTS / "rbc.csv").warnings == beside.warnings
    assert [each.ticker for each in beside.positions] == ["AAPL", "SPY"]


@pytest.mark.parametrize(
    ("text", "blank"),
    [
        ("Symbol,Currency,Value\nAAPL,USD,6000\nCash,USD,--\nKO,USD,4000", "CASH"),
        ("Symbol,Shares,Value\nAAPL,20,6000\nKO,50,4000\nMSFT,,\n,70,10000", "MSFT"),
    ],
)
def test_a_line_with_no_amount_changes_none_of_its_neighbours(text, blank):
    found = {each.ticker: each.value for each in parse_holdings(text).positions}
    assert not found.pop(blank, None)
    assert found == BOTH


@pytest.mark.parametrize(
    ("header", "value", "held"),
    [
        ("Value", 1430, (100, "shares")),
        ("Value", 20000, (20000, "dollars")),
        ("Market Value", 1430, (1430, "dollars")),
    ],
)
def test_a_value_that_is_the_cost_gives_way_to_the_shares(header, value, held):
    (found,) = parse_holdings(f"Symbol,Qty,Entry Price,{header}\nNVDA,100,14.3,{value}").positions
    assert (found.value, found.unit) == held


def test_a_currency_a_date_and_a_name_are_kept():
    assert read_holdings(LAYOUTS / "all_in_cad.csv").currency == "CAD"
    assert read_holdings(LAYOUTS / "hargreaves.csv").currency == "GBP"
    assert parse_holdings("Symbol,Value\nF,5\n\nAll amounts are in AUD").currency == "AUD"
    assert parse_holdings("Symbol,Value,Currency\nF,5,THB").currency == "THB"
    assert parse_holdings("Symbol,Value,Account Currency\nF,5,CAD").currency == "CAD"
    assert "only the latest, 2026-07-31" in str(read_holdings(LAYOUTS / "two_dates.csv").understood)
    assert read_holdings(LAYOUTS / "ark_names.csv").positions[1].name == "ROKU INC"


def test_control_characters_are_dropped_on_every_way_in():
    symbol = "\x1b]0;TITLE\x07\x9b2J\u202e"
    table = pd.DataFrame({"Symbol": [symbol], "Name": [symbol], "Value": [5]})
    for given in (table.to_csv(index=False), table.to_parquet(), table, {symbol: 5}):
        (held,) = as_holdings(given).positions
        assert (held.ticker + held.name).isprintable()


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Value,Status\nAAPL,6000,Open\nXOM,900,Closed\nKO,4000,Open\n",
        "Symbol,Name,Value\nAAPL,Apple,6000\nTECH,Technology subtotal,6000\nKO,Coca-Cola,4000\n"
        "ALL,All holdings,10000\n",
    ],
)
def test_closed_positions_and_sums_under_a_real_ticker_are_not_held(text):
    check(lambda: parse_holdings(text), BOTH)
