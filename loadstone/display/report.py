"""An answer as a page or two to hand to someone: one HTML file, with no script and no link."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from loadstone.data.provenance import About
from loadstone.display.figures.base import Chart
from loadstone.display.figures.svg import as_svg
from loadstone.display.text import Block
from loadstone.version import __version__

_WIDE, _NARROW = 700, 340
_SOURCES = {
    "live": "Prices are from Yahoo Finance, and include dividends. Factors are from Kenneth "
    "French's data library.",
    "sample": "Prices are skfolio's sample. Factors are from Kenneth French's data library.",
    "simulated": "All data is simulated.",
}
_DATES = ("valuation_date", "forecast_date", "end", "prices_through")
_OWN_SOURCE = "Prices and factors are from the files that were supplied."
_CAUTION = "Estimates from past prices can be wrong, and are not advice to buy or sell."


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Chart | Block | None]
    """Paragraphs, charts and tables, in order. Empty ones are passed over."""
    is_wide: bool = False
    """Otherwise two sections stand side by side."""


@dataclass(frozen=True)
class Report:
    title: str
    lead: str
    sections: Sequence[Section]
    tiles: Sequence[Tile] = ()
    notes: Sequence[str] = ()
    """Small print, to which the dates and sources are added."""


def report_html(report: Report, about: About) -> str:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    tiles = "".join(
        f"<div>{_tag('span', each.label)}{_tag('b', each.value)}{_tag('span', each.detail)}</div>"
        for each in report.tiles
    )
    small_print = " ".join(filter(None, [*report.notes, *_sources(about), _CAUTION]))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{_tag('title', report.title)}<style>{style}</style></head><body><article>"
        f"<header>{_tag('h1', report.title)}{_tag('span', _dated(about))}</header>"
        f"{_tag('aside', about.get('notice', ''))}{_tag('p', report.lead)}"
        f'<div class="tiles">{tiles}</div>'
        f'<div class="sections">{"".join(map(_section, report.sections))}</div>'
        f"{_tag('footer', small_print.replace('`', ''))}</article></body></html>\n"
    )


def _tag(name: str, text: str, kind: str = "") -> str:
    return f"<{name}{kind}>{escape(text)}</{name}>" if text or name in ("td", "th") else ""


def _dated(about: About) -> str:
    date = next(filter(None, map(about.get, _DATES)), None)
    return f"As of {date}" if date else ""


def _sources(about: Mapping[str, object]) -> list[str]:
    sentences = {
        "prices_through": "Prices run through {}.",
        "factors_through": "Published factors run through {}.",
        "factors_estimated_from": "Factors from {} on are estimated.",
    }
    return [
        _SOURCES.get(str(about["source"]), _OWN_SOURCE),
        *(words.format(about[name]) for name, words in sentences.items() if about.get(name)),
        f"The fit covers {about['start']} to {about['end']}." if about.get("start") else "",
        f"Made with Loadstone {__version__}.",
    ]


def _section(section: Section) -> str:
    def drawn(part: str | Chart | Block) -> str:
        if isinstance(part, Chart):
            return as_svg(part, _WIDE if section.is_wide else _NARROW)
        return _table(part) if isinstance(part, Block) else _tag("p", part.replace("`", ""))

    body = "".join(drawn(part) for part in section.parts if part)
    kind = ' class="wide"' * section.is_wide
    return body and f"<section{kind}>{_tag('h2', section.title)}{body}</section>"


def _table(block: Block) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        aligned = zip(cells, block.is_numeric, strict=True)
        inside = "".join(_tag(tag, cell, ' class="number"' * is_so) for cell, is_so in aligned)
        return f"<tr>{inside}</tr>"

    header = row(block.header, "th") if block.header else ""
    rows = "".join(row(cells, "td") for cells in block.rows)
    more = _tag("p", f"And {block.n_hidden:,} more.") if block.n_hidden else ""
    return rows and f"<table><thead>{header}</thead><tbody>{rows}</tbody></table>{more}"
