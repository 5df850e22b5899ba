"""The options that commands share, and the printing of an answer."""

import inspect
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from loadstone import export
from loadstone.errors import InvalidInputError
from loadstone.research.answer import Answer
from loadstone.research.models import MODELS
from loadstone.research.settings import PERIODS_PER_YEAR, SETTING_NAMES, UNIVERSES, choice
from loadstone.stats.standard_errors import ERRORS
from loadstone_cli.overwriting import require_not_an_input

_FIT, _OUTPUT = "Fit", "Output"


def one_of(choices: Iterable[str], explanation: str, *names: str, panel: str | None = None) -> Any:
    """The library checks the value, so that every interface refuses in the same words."""
    listed = list(choices)
    return typer.Option(
        *names,
        metavar="NAME",
        help=f"{explanation} One of: {', '.join(listed)}.",
        autocompletion=lambda: listed,
        rich_help_panel=panel,
    )


def month(explanation: str, panel: str | None = None) -> Any:
    return typer.Option(metavar="YYYY-MM", help=explanation, rich_help_panel=panel)


Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The data folder; by default LOADSTONE_DATA, else your own."),
]


def _settings(
    model: Annotated[
        str | None, one_of(MODELS, "The model; carhart by default.", panel=_FIT)
    ] = None,
    months: Annotated[
        int | None,
        typer.Option(metavar="N", help="The window's length; 60 by default.", rich_help_panel=_FIT),
    ] = None,
    end: Annotated[
        str | None, month("The window's last month; the latest by default.", _FIT)
    ] = None,
    frequency: Annotated[
        str | None, one_of(PERIODS_PER_YEAR, "The returns; monthly by default.", panel=_FIT)
    ] = None,
    errors: Annotated[
        str | None, one_of(ERRORS, "By default ols for monthly and hc3 for daily.", panel=_FIT)
    ] = None,
    universe: Annotated[
        str | None, one_of(UNIVERSES, "Today's members, or the end month's.", panel=_FIT)
    ] = None,
) -> None:
    """Lends its parameters to commands that take settings."""


def emit(
    answer: Answer,
    kind: Annotated[
        str | None,
        one_of(
            export.FORMATS, "By default text, or the ending of --output.", "--format", panel=_OUTPUT
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write a file: .csv, .json, .xlsx, .parquet or .txt.",
            rich_help_panel=_OUTPUT,
        ),
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="One of the answer's tables, by its JSON name.",
            rich_help_panel=_OUTPUT,
        ),
    ] = None,
) -> None:
    kind = kind and choice("format", kind, export.FORMATS)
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


def answering(command: Callable[..., Answer]) -> Callable[..., Answer]:
    """Give a command the output options, and the settings if it takes ``**options``."""
    own = list(inspect.signature(command).parameters.values())
    takes_settings = own[-1].kind is inspect.Parameter.VAR_KEYWORD
    settings = list(inspect.signature(_settings).parameters.values()) if takes_settings else []
    output = list(inspect.signature(emit).parameters.values())[1:]
    parameters = [*(own[:-1] if takes_settings else own), *settings, *output]

    @wraps(command)
    def run(**given: Any) -> Answer:
        how = {each.name: given.pop(each.name) for each in output}
        require_not_an_input(how["output"], given)
        unset = [name for name in SETTING_NAMES if takes_settings and given[name] is None]
        answer = command(**{name: value for name, value in given.items() if name not in unset})
        emit(answer, **how)
        raise typer.Exit(code=int(getattr(answer, "is_stale", False)))

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
