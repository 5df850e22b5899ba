"""The terms of the trade, each explained where a page first uses it."""

import re

from dash import html
from dash.development.base_component import Component

from dashboard.components.layout import attributes
from dashboard.view import Content

# By the pattern that finds each term. Where two start together, the earlier one wins.
TERMS = {
    "forecast beta": "The beta to expect over the next year, worked out from recent daily returns. "
    "A portfolio's is the sum of each holding's, times its weight.",
    "point-in-time": "Counting only the companies that were in the index at each date, so that "
    "today's winners do not flatter the past.",
    "betas?": "How far something tends to move when the whole market moves. With a beta of 1.5, a "
    "market fall of 10% has gone with a fall of 15%.",
    "alphas?": "The yearly return that is left once the market and the other factors have been "
    "accounted for. It may be skill, but it is usually luck.",
    "loadings?": "How strongly something moves with a factor. Beta is the loading on the market.",
    "factors?": "A force that moves many stocks together, such as the whole market, or small "
    "companies doing better than large ones.",
    "Carhart": "A model that explains returns by four factors: the market, size, value and "
    "momentum.",
    "CAPM": "The capital asset pricing model, which explains returns by the market alone.",
    "FF[356]": "Fama and French's models. FF3 has the market, size and value; FF5 adds "
    "profitability and investment; and FF6 adds momentum to those.",
    "French": "Kenneth French, a professor at Dartmouth College, publishes the factors' returns "
    "that most research uses.",
    "SMB": "Small minus big: the return of small companies less that of large ones.",
    "HML": "High minus low: the return of stocks that are cheap for their book value, less that "
    "of expensive ones.",
    "WML": "Winners minus losers: the return of the past year's best stocks, less that of its "
    "worst.",
    "RMW": "Robust minus weak: the return of profitable companies less that of unprofitable ones.",
    "CMA": "Conservative minus aggressive: the return of companies that invest little, less that "
    "of those that invest heavily.",
    "R²": "The share of something's ups and downs that a model explains, from 0% to 100%.",
    "median": "The middle value: half are higher, and half are lower.",
    "quartiles?": "A quarter of the values lie below the lower quartile, and a quarter above the "
    "upper one.",
    "variance inflation": "How much a factor's overlap with the others blurs a loading on it. 1 "
    "means not at all, and above 5 is a problem.",
    "variance": "A measure of how much returns go up and down. It is volatility squared.",
    "volatility": "How far a year's return typically lands from the average: its standard "
    "deviation.",
    "tracking error": "How far a year's return typically lands from its benchmark's.",
    "(?:80|95)% intervals?": "A range that is built to hold the true figure that often. A wide one "
    "means that the estimate is unsure.",
    "standard errors?": "How far an estimate typically lands from the true figure, by chance.",
    "t-statistics?": "An estimate divided by its standard error. Luck alone takes it beyond 2 "
    "about one time in twenty.",
    "significant": "Larger than luck would give 19 times in 20, if this were the only test.",
    "q-values?": "The share of finds that you must expect to be false, if you count this stock "
    "and all the stronger ones as finds.",
    "Benjamini-Hochberg": "A rule for many tests at once, which limits the share of finds that "
    "are false.",
    "Romano-Wolf": "A strict rule for many tests at once, which limits the chance of even one "
    "false find.",
    "bootstrap": "Reshuffling the data many times, to see what luck alone would produce.",
    "survivorship|hindsight": "Companies join the index after they have risen, and leave after "
    "they have fallen. A study of today's members therefore makes the past look too good.",
    "drawdowns?": "The fall from the highest value so far.",
    "long-short": "Buying one group of stocks and betting against another, by equal amounts.",
    "premia": "The returns that investors earned for bearing each factor's risk.",
    "residuals?": "The part of each return that the model does not explain.",
    "RMSE": "The root of the mean squared error: the typical size of a miss.",
    "hedges?": "A trade that gains when your holdings lose, and so takes away some of their risk.",
    "principal components?": "The patterns in which stocks most move together, found from their "
    "returns alone.",
    "SPY": "A fund that holds the S&P 500, and so stands for the market.",
    "RSP": "A fund that holds equal amounts of every company in the S&P 500.",
    "sell short": "To borrow shares and sell them, which gains if their price falls.",
    "standard deviations?": "The typical distance from the average. About two values in three lie "
    "within one of it.",
    "p-values?": "How often luck alone would give a result this strong. Under 0.05 is usually "
    "called significant.",
    "risk-free rate": "What money earns with no risk, as in the US government's bills or bonds.",
    "(?:un|re)levered": "Debt raises a company's beta. An unlevered beta has that effect taken "
    "out, and a relevered one has the valued company's own debt put back in.",
    "GRS test": "Gibbons, Ross and Shanken's test of whether several alphas, taken together, are "
    "larger than luck would give.",
    "skfolio": "An open-source library, whose risk model is the yardstick for Loadstone's.",
    "active risk": "The risk of straying from the index.",
    "correlations?": "How closely two things move together, from -1 (opposite) to 1 (in step).",
}
_MEANINGS = list(TERMS.values())
# A term in capitals must be in capitals, and any other may start a sentence.
_ANY_TERM = re.compile(
    r"(?<![\w-])(?:"
    + "|".join(f"({each})" if each[0].isupper() else f"((?i:{each}))" for each in TERMS)
    + r")(?![\w-])"
)
_PROSE = (html.P, html.H2, html.Span, html.Small)
_CONTAINERS = (html.Div, html.Section, html.Header, *_PROSE)


def with_terms(content: Content) -> Content:
    """The content, with the first use of each term turned into a button that explains it."""
    return _marked(content, False, set())


def _marked(node: Content, is_prose: bool, seen: set[int]) -> Content:
    if isinstance(node, list | tuple):
        marked = (_marked(each, is_prose, seen) for each in node)
        return [part for each in marked for part in (each if isinstance(each, list) else [each])]
    if isinstance(node, str):
        return _in_text(node, seen) if is_prose else node
    if isinstance(node, Component) and isinstance(node, _CONTAINERS):
        node.children = _marked(getattr(node, "children", None), isinstance(node, _PROSE), seen)
    return node


def _in_text(text: str, seen: set[int]) -> Content:
    parts: list[Content] = []
    done = 0
    for found in _ANY_TERM.finditer(text):
        if (term := (found.lastindex or 0) - 1) not in seen:
            seen.add(term)
            # A real button would let the line break between it and a full stop.
            named = attributes(data_meaning=_MEANINGS[term], role="button", tabIndex=0)
            parts += [text[done : found.start()], html.Span(found[0], className="term", **named)]
            done = found.end()
    return [*parts, text[done:]] if parts else text
