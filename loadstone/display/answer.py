"""What every question returns, so that each interface formats all of them in one way."""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import pandas as pd

from loadstone.data.provenance import About
from loadstone.display import text
from loadstone.display.figures.base import Chart
from loadstone.display.figures.svg import in_notebook
from loadstone.display.measures import MEASURES, Measure
from loadstone.display.report import Report, Section
from loadstone.display.sheets import Sheet
from loadstone.display.text import Block
from loadstone.options import choice


class Wording(NamedTuple):
    """An answer's sentences, by name. One that has nothing to say is empty."""

    headline: str
    notes: Mapping[str, str] = {}
    """Printed with the answer."""
    captions: Mapping[str, str] = {}
    """Only for beside the chart or table that they describe."""


def on_request(**default: Any) -> Any:
    """A field that whole exports leave out. If it is a table, it can be exported by its name."""
    return field(metadata={"on_request": True}, **default)


@dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Answer:
    """Subclasses add fields: figures (numbers, text), Series of named figures, and DataFrames.

    Returns, weights and volatilities are decimals, and annual where the name says so. A figure
    that the data cannot give is NaN or None. A table's index is exported if it has a name.
    """

    about: About
    own_measures: Mapping[str, Measure] = field(default_factory=dict)
    """For columns that are named by the data, or whose unit depends on what was asked."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """Notes from the steps that alone know what happened, such as how a file was read."""
    headline: str = field(init=False)
    """The answer in a sentence."""
    readings: dict[str, str] = field(init=False)
    """Every other sentence, by name."""
    notes: tuple[str, ...] = field(init=False)
    """Those of the readings that are printed with the answer."""

    words: ClassVar[Callable[[Any], Wording]]
    main_table: ClassVar[str | None] = None
    """The table that a CSV or Parquet file holds; with none, it holds one row of the figures."""
    is_table: ClassVar[bool] = False
    """Whether the main table is the whole answer, so that its JSON is a list of rows."""

    def __init_subclass__(
        cls, words: Callable[[Any], Wording], main_table: str | None = None, is_table: bool = False
    ) -> None:
        cls.words, cls.main_table, cls.is_table = words, main_table, is_table
        dataclass(cls, frozen=True, kw_only=True, repr=False, eq=False)

    def __post_init__(self) -> None:
        headline, notes, captions = type(self).words(self)
        if first := self.about.get("factors_estimated_from"):
            headline += f" French's factors from {first} on are Loadstone's estimates."
        if own := self.about.get("own_factors"):
            headline += f" It uses your own factors: {own}."
        notes = {**notes, **self.remarks}
        printed = tuple(filter(None, notes.values()))
        vars(self).update(headline=headline, notes=printed, readings={**notes, **captions})

    def said(self, *names: str) -> list[str]:
        """Those of the named readings that have something to say."""
        return [self.readings[name] for name in names if self.readings.get(name)]

    @property
    def measures(self) -> Mapping[str, Measure]:
        """The label, unit and explanation of each figure, table and column."""
        return ChainMap(dict(self.own_measures), MEASURES)

    @classmethod
    def exported(cls) -> list[str]:
        own = fields(cls)
        common = {each.name for each in fields(Answer)}
        return [each.name for each in own if each.name not in common and not each.metadata]

    def figures(self) -> dict[str, Any]:
        """The single values and the Series, by name."""
        values = {name: getattr(self, name) for name in self.exported()}
        return {name: each for name, each in values.items() if not isinstance(each, pd.DataFrame)}

    def tables(self, every: bool = False) -> dict[str, pd.DataFrame]:
        """The tables of a whole export or, with ``every``, also those given only on request."""
        values = vars(self) if every else {name: getattr(self, name) for name in self.exported()}
        return {name: each for name, each in values.items() if isinstance(each, pd.DataFrame)}

    def table(self, name: str) -> pd.DataFrame:
        return getattr(self, choice("table", name, self.tables(every=True)))

    def brief_figures(self) -> dict[str, Any]:
        """What is worth reading in a terminal or a notebook."""
        return self.figures()

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return self.tables()

    def chart(self) -> Chart | None:
        """The main chart, as the dashboard draws it, if the answer has one."""
        return None

    def report(self) -> Report:
        """What an HTML file holds. An answer that is handed to others arranges its own."""
        chart = self.chart()
        sections = [Section(chart.description, [chart], is_wide=True)] if chart else []
        sections += [
            Section(each.title, [each], is_wide=len(each.is_numeric) > 3)
            for each in self._blocks(text.LONG_TABLE)
        ]
        title = re.sub("(?<=[a-z])(?=[A-Z])", " ", type(self).__name__).capitalize()
        return Report(title, self.headline, sections, notes=self.notes)

    def sheets(self) -> list[Sheet]:
        """Sheets of live formulas, which a workbook has in place of the figures and tables."""
        return []

    def __repr__(self) -> str:
        return text.as_text(self.headline, self._blocks(text.LONG_TABLE), self._small_print())

    def _repr_html_(self) -> str:
        picture = in_notebook(chart) if (chart := self.chart()) else ""
        blocks = self._blocks(text.LONG_TABLE)
        return text.as_html(self.headline, picture, blocks, self._small_print())

    def text(self, width: int = 100, table: str | None = None) -> str:
        """Everything readable with the main table in full, or else one whole ``table``."""
        blocks = [self._block(table.lower(), self.table(table))] if table else self._blocks(None)
        return text.as_text(self.headline, blocks, self._small_print(), width)

    def _block(self, name: str, table: pd.DataFrame, rows: int | None = None) -> Block:
        return text.table_block(self.measures[name].label, table, self.measures, rows)

    def _blocks(self, main_rows: int | None) -> list[Block]:
        return text.figure_blocks(self.brief_figures(), self.measures) + [
            self._block(name, table, main_rows if name == self.main_table else text.LONG_TABLE)
            for name, table in self.brief_tables().items()
            if len(table)
        ]

    def _small_print(self) -> list[str]:
        facts = {name: value for name, value in self.about.items() if value is not None}
        notice = [str(facts.pop("notice"))] if "notice" in facts else []
        listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in facts.items())
        return [*self.notes, *notice, f"({listed})"]
