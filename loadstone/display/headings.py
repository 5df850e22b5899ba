"""What a workbook calls its sheets, columns and rows: fields for programs, or labels for people."""

from collections.abc import Collection
from typing import Any

from loadstone.data.factors import MODELS
from loadstone.display.answer import Answer
from loadstone.display.text import model_label, part_label

_LONGEST_TITLE = 31


class Fields:
    """The names that JSON and CSV have."""

    def sheet(self, table: str) -> str:
        return table[:_LONGEST_TITLE]

    def headings(self, names: Collection[str]) -> list[str]:
        """For a table's columns, or for the rows of single figures."""
        return list(names)

    def cell(self, column: str, value: Any) -> Any:
        return value

    def fact(self, name: str) -> str:
        return name


class Labels(Fields):
    """The words that the pages have."""

    def __init__(self, answer: Answer) -> None:
        self._measures = answer.measures
        self._model = MODELS.get(str(answer.about.get("model")))

    def sheet(self, table: str) -> str:
        label = self._measures[table].label
        return label if len(label) <= _LONGEST_TITLE else self.fact(super().sheet(table))

    def headings(self, names: Collection[str]) -> list[str]:
        return [self._heading(name, f"{name}_capm" in names) for name in names]

    def cell(self, column: str, value: Any) -> Any:
        if column in ("term", "loading"):
            return self._measures[value].label if value in self._measures else value
        return part_label(value, self._measures) if column == "part" else value

    def fact(self, name: str) -> str:
        return name.replace("_", " ").capitalize()

    def _heading(self, name: str, is_beside_capm: bool) -> str:
        if name not in self._measures:
            whole, _, part = name.partition(".")
            group = self._measures[whole]
            own = part_label(part, self._measures) if group.is_split else self._measures[part].label
            return f"{group.label}: {own}"
        described = self._measures[name]
        if is_beside_capm and self._model:
            return model_label(name, described, self._model.label)
        # A cell shows its own percent sign. One in the heading would make readers of the file,
        # ours among them, divide the stored decimal by 100.
        currency = described.unit.prefix.strip()
        return f"{described.label} ({currency})" if currency else described.label
