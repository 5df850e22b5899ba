"""A command for each question in the table, and the printing of its answer."""

import os
import shutil
import sys
from collections.abc import Callable
from inspect import Parameter, Signature, getdoc
from pathlib import Path
from typing import Annotated, Any

import typer

import loadstone
from loadstone.data.settings import Settings
from loadstone.display import export
from loadstone.display.answer import Answer
from loadstone.errors import InvalidInputError, MissingDataError
from loadstone.options import Rule, choice
from loadstone.questions import FUND, Question
from loadstone.readers.options import UPLOAD, ReadOptions
from loadstone_cli.options import Data
from loadstone_cli.overwriting import require_not_an_input

_PANELS = dict.fromkeys(Settings.model_fields, "Fit")
_PANELS |= dict.fromkeys(ReadOptions.model_fields, "If the file is ambiguous")
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".parquet")


def command_for(question: Question) -> Callable[..., None]:
    """Values stay text, so that the library checks them and refuses in its own words."""
    rules = question.options.rules()

    def run(
        data: Path | None, output: Path | None, format: str | None, table: str | None, **given: Any
    ) -> None:
        require_not_an_input(output, given.values())
        given = {name: _value(rules[name], value) for name, value in given.items() if value}
        try:
            dataset = loadstone.open(data).dataset
        except MissingDataError:
            # With factors of the user's own, a fund needs no snapshot.
            if question is not FUND or "factors" not in given:
                raise
            dataset = None
        answer = question.ask(dataset, given)
        _emit(answer, format and choice("format", format, export.FORMATS), output, table)
        raise typer.Exit(code=int(getattr(answer, "is_stale", False)))

    parameters = [
        *(_parameter(question, name) for name in dict.fromkeys([*question.arguments, *rules])),
        Parameter("data", Parameter.KEYWORD_ONLY, default=None, annotation=Data),
        _output("format", str, "NAME", f"One of: {', '.join(export.FORMATS)}."),
        _output("output", Path, "FILE", f"Write a file: {export.ENDINGS}."),
        _output("table", str, "NAME", "One of the answer's tables, by its JSON name."),
    ]
    example = f"loadstone {question.name.replace('/', ' ')} {question.example}"
    run.__doc__ = f"{getdoc(question.function)}\n\nExample: {example}"
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(run)["__signature__"] = Signature(parameters)
    return run


def _parameter(question: Question, name: str) -> Parameter:
    field, rule = question.options.model_fields[name], question.options.rules()[name]
    explained = rule.explain(field.description)
    if name in question.arguments:
        declared = typer.Argument(metavar=rule.placeholder + "..." * rule.is_list, help=explained)
    else:
        declared = typer.Option(
            metavar=rule.placeholder,
            help=explained
            + " It can be repeated." * rule.is_list
            + f" By default {field.default}." * (field.default not in (None, ())),
            autocompletion=lambda: list(rule.choices),
            rich_help_panel=_PANELS.get(name),
        )
    annotation = Annotated[(list[str] if rule.is_list else str) | None, declared]  # type: ignore[valid-type]
    default = Parameter.empty if field.is_required() else None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _output(name: str, kind: Any, placeholder: str, explained: str) -> Parameter:
    declared = typer.Option(metavar=placeholder, help=explained, rich_help_panel="Output")
    annotation = Annotated[kind | None, declared]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _value(rule: Rule, text: Any) -> Any:
    """The library takes text for a name, so a file becomes a `Path`, and ``-`` a pipe's content."""
    if isinstance(text, list):
        return [_value(rule, each) for each in text]
    if not rule.takes_files:
        return text
    if text == "-":
        return sys.stdin.buffer.read(UPLOAD.size + 1)
    path = Path(text).expanduser()
    is_file = rule.schema is None or path.suffix.lower() in _TABLE_ENDINGS or os.path.isfile(path)  # noqa: PTH113 (pathlib can raise)
    return path if is_file else text


def _emit(answer: Answer, kind: str | None, output: Path | None, table: str | None) -> None:
    if output is not None:
        export.save(answer, output, kind, table)
        print(f"Wrote {output}.", file=sys.stderr)
    elif kind in (None, "text"):
        text = answer.text(min(shutil.get_terminal_size().columns, 100), table)
        _write(f"{text}\n".encode(sys.stdout.encoding, errors="replace"))
        return
    elif kind in ("xlsx", "parquet") and sys.stdout.isatty():
        raise InvalidInputError(f"A terminal cannot show {kind}: add --output FILE.{kind}.")
    else:
        _write(export.render(answer, kind, table))
    # A table alone does not say what it leaves out, or that its data is not real.
    print(answer.headline, answer.about.get("notice", ""), file=sys.stderr)


def _write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.flush()
