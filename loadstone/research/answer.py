"""What every question returns, so that each interface formats all of them in one way."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import pandas as pd

from loadstone.research import display
from loadstone.research.dataset import Dataset
from loadstone.research.measures.measure import Measure
from loadstone.research.settings import choice
from loadstone.research.window import Window

DEMO_NOTICES = {
    "sample": "Sample data: 20 stocks with factors to March 2017, not today's S&P 500.",
    "simulated": "Simulated data: every company and every return is fictional.",
}
_PAGE_ONLY = "page_only"


def page_only() -> Any:
    """A field that charts and Python can use, and that exports leave out."""
    return field(repr=False, metadata={_PAGE_ONLY: True})


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Answer:
    """Subclasses add fields: figures (numbers, text), Series of named figures, and DataFrames.

    A field's or column's name is its public name, and `measures` gives its label and unit.
    A table's index is exported if it has a name.
    """

    headline: str
    """The answer in a sentence."""
    about: dict[str, Any]
    """The settings, dates and source behind it."""
    notes: tuple[str, ...] = ()
    own_measures: Mapping[str, Measure] = field(default_factory=dict)
    """For the columns whose label or unit depends on what was asked."""

    main_table: ClassVar[str | None] = None
    """The table that a CSV or Parquet file holds; with none, it holds one row of the figures."""
    is_table: ClassVar[bool] = False
    """Whether the main table is the whole answer, so that its JSON is a list of rows."""

    def _exported(self) -> dict[str, Any]:
        common = {each.name for each in fields(Answer)}
        return {
            each.name: getattr(self, each.name)
            for each in fields(self)
            if each.name not in common and not each.metadata.get(_PAGE_ONLY)
        }

    def figures(self) -> dict[str, Any]:
        """The single values and the Series, by name."""
        exported = self._exported().items()
        return {name: value for name, value in exported if not isinstance(value, pd.DataFrame)}

    def tables(self) -> dict[str, pd.DataFrame]:
        exported = self._exported().items()
        return {name: value for name, value in exported if isinstance(value, pd.DataFrame)}

    def brief_figures(self) -> dict[str, Any]:
        """What is worth reading in a terminal or a notebook."""
        return self.figures()

    def brief_tables(self) -> dict[str, pd.DataFrame]:
        return self.tables()

    def __repr__(self) -> str:
        return display.as_text(self.headline, self._blocks(display.LONG_TABLE), self._small_print())

    def _repr_html_(self) -> str:
        return display.as_html(self.headline, self._blocks(display.LONG_TABLE), self._small_print())

    def table(self, name: str) -> pd.DataFrame:
        return self.tables()[choice("table", name, self.tables())]

    def text(self, width: int = 100, table: str | None = None) -> str:
        """Everything readable with the main table in full, or else one whole ``table``."""
        blocks = (
            [display.table_block(table, self.table(table), None, self.own_measures)]
            if table
            else self._blocks(None)
        )
        return display.as_text(self.headline, blocks, self._small_print(), width)

    def _blocks(self, main_rows: int | None) -> list[display.Block]:
        blocks = display.figure_blocks(self.brief_figures())
        for name, table in self.brief_tables().items():
            rows = main_rows if name == self.main_table else display.LONG_TABLE
            if len(table):
                blocks.append(display.table_block(name, table, rows, self.own_measures))
        return blocks

    def _small_print(self) -> list[str]:
        facts = {name: value for name, value in self.about.items() if value is not None}
        notice = [facts.pop("notice")] if "notice" in facts else []
        listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in facts.items())
        return [*self.notes, *notice, f"({listed})"]


def provenance(dataset: Dataset | None, window: Window | None = None) -> dict[str, Any]:
    """The `about` of an answer. There is no dataset when users bring their own factors."""
    about: dict[str, Any] = {"source": "own files"}
    if dataset is not None:
        manifest = dataset.manifest
        about = {
            "source": manifest.source,
            "snapshot": manifest.id,
            "prices_through": manifest.prices_through,
            "factors_through": manifest.factors_through,
            "french_vintage": manifest.french_vintage,
        }
        if manifest.is_demo:
            about["notice"] = DEMO_NOTICES[manifest.source]
    if window is not None:
        about |= {
            "model": window.settings.model,
            "months": len(window.months),
            "start": str(window.start),
            "end": str(window.end),
            "frequency": window.settings.frequency,
            "errors": window.settings.error_kind,
        }
    return about
