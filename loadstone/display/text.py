"""Figures and tables as people read them: labelled, rounded and aligned."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from loadstone.data.factors import FACTOR_LABELS
from loadstone.display.measures import MEASURES, TEXT, Measure

LONG_TABLE = 25
# In a table with one row per term, these columns take the unit of the row.
_IN_ROW_UNIT = {"estimate", "low", "high", "se"}
_IN_ROW_UNIT |= {"sector_median", "median", "low_tenth", "high_tenth"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Block:
    title: str
    names: list[str]
    header: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]
    n_hidden: int = 0


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a named index as its first column."""
    return table.reset_index(drop=not any(table.index.names))


def is_numeric(column: pd.Series, described: Measure) -> bool:
    return column.dtype.kind in "fiu" and described.unit is not TEXT


def part_label(name: Any, measures: Mapping[str, Measure] = MEASURES) -> str:
    """The label of one part of a whole: ``beta`` is the market's, and a ticker is its own."""
    return FACTOR_LABELS.get(name) or (measures[name].label if name in measures else str(name))


def model_label(name: str, described: Measure, model: str) -> str:
    """Beta and R² name their model."""
    return {"beta": f"{model} beta", "r2": f"{model} R²"}.get(name, described.label)


def unit_name(column: str, term: str | None) -> str:
    """The measure whose unit a cell is in."""
    return term if term and column in _IN_ROW_UNIT else column


def table_block(
    title: str, table: pd.DataFrame, measures: Mapping[str, Measure], max_rows: int | None = None
) -> Block:
    shown = flat(table.iloc[:max_rows])
    terms = shown["term"].tolist() if "term" in shown else []
    columns = []
    for name, column in shown.items():
        if name == "term":
            columns.append([measures[term].label for term in terms])
        elif name == "part":
            columns.append([part_label(part, measures) for part in column])
        elif terms and name in _IN_ROW_UNIT:
            columns.append([measures[t].format(v) for t, v in zip(terms, column, strict=True)])
        else:
            columns.append(list(map(measures[name].format, column.tolist())))
    return Block(
        title=title,
        names=list(shown),
        header=[measures[name].label for name in shown],
        rows=[list(row) for row in zip(*columns, strict=True)],
        is_numeric=[is_numeric(column, measures[name]) for name, column in shown.items()],
        n_hidden=len(table) - len(shown),
    )


def side_by_side_block(title: str, table: pd.DataFrame, measures: Mapping[str, Measure]) -> Block:
    """A few rows of many figures, turned so that each row is a column."""
    rows = [
        [measures[name].label, *map(measures[name].format, column.tolist())]
        for name, column in table.dropna(axis=1, how="all").items()
    ]
    header = ["Figure", *map(str, table.index)]
    return Block(title, [], header, rows, [False, *[True] * len(table)])


def figure_blocks(figures: Mapping[str, Any], measures: Mapping[str, Measure]) -> list[Block]:
    groups: dict[str, list[list[str]]] = {"": []}
    for name, value in figures.items():
        whole = measures[name]
        if not isinstance(value, pd.Series):
            groups[""].append([whole.label, whole.format(value)])
        elif whole.is_split:
            groups[whole.label] = [
                [part_label(n, measures), whole.format(v)] for n, v in value.items()
            ]
        else:
            groups[whole.label] = [
                [measures[n].label, measures[n].format(v)] for n, v in value.items()
            ]
    return [Block(title, [], [], rows, [False, True]) for title, rows in groups.items() if rows]


def as_text(headline: str, blocks: Sequence[Block], notes: Sequence[str], width: int = 100) -> str:
    paragraphs = [textwrap.fill(headline, width), *map(_aligned, blocks)]
    paragraphs += [textwrap.fill(note, width) for note in notes]
    # Names come from users' files, and a terminal would obey an escape sequence in one.
    return _CONTROL_CHARACTERS.sub("?", "\n\n".join(paragraphs))


def _aligned(block: Block) -> str:
    rows = [block.header, *block.rows] if block.header else block.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    template = "  ".join(
        f"{{:{'>' if numeric else '<'}{width}}}"
        for width, numeric in zip(widths, block.is_numeric, strict=True)
    )
    lines = [template.format(*row).rstrip() for row in rows]
    if block.header:
        lines.insert(1, template.format(*("-" * width for width in widths)))
    more = [f"... and {block.n_hidden:,} more"] if block.n_hidden else []
    return "\n".join([block.title, *lines, *more]).lstrip("\n")


def as_html(headline: str, picture: str, blocks: Sequence[Block], notes: Sequence[str]) -> str:
    parts = [f"<p><strong>{escape(headline)}</strong></p>", picture]
    for block in blocks:
        table = pd.DataFrame(block.rows, columns=block.header or None)
        more = f" (and {block.n_hidden:,} more)" if block.n_hidden else ""
        parts.append(f"<h4>{escape(block.title)}{more}</h4>")
        parts.append(table.to_html(index=False, header=bool(block.header), border=0))
    return "".join([*parts, *(f"<p><small>{escape(note)}</small></p>" for note in notes)])
