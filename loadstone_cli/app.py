"""Every command, in the order of the help."""

from typing import Annotated

import typer

from loadstone.questions import QUESTIONS
from loadstone.version import __version__
from loadstone_cli import serving, upkeep
from loadstone_cli.asking import command_for
from loadstone_cli.options import Data

_GROUPS = {"backtest": "Score the forecasts on your own data."}


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"loadstone {__version__}")
        raise typer.Exit


def start(
    context: typer.Context,
    host: serving.Host = serving.DEFAULT_HOST,
    port: serving.Port = serving.DEFAULT_PORT,
    data: Data = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """S&P 500 factor loadings. With no command: serve, and keep the downloaded data fresh.

    Example: loadstone stock NVDA --model ff5 --months 120
    """
    if context.invoked_subcommand is None:
        serving.serve_and_refresh(host, port, data)
    else:
        # Options given before the command hold for it too.
        given = {"data": data, "host": host, "port": port}
        paths = (name.partition("/") for name in QUESTIONS)
        nested = {last: given for first, _, last in paths if first == context.invoked_subcommand}
        context.default_map = {context.invoked_subcommand: given | nested}


def create_app(words: list[str]) -> typer.Typer:
    """Typer takes milliseconds over each command, so it gets only those that ``words`` name."""
    app = typer.Typer(
        pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback(invoke_without_command=True)(start)
    for command in (serving.serve, serving.demo, upkeep.refresh, upkeep.add):
        app.command(rich_help_panel="Run")(command)
    groups = {name: typer.Typer(help=purpose) for name, purpose in _GROUPS.items()}
    for name in [name for name in QUESTIONS if words[:1] == name.split("/")[:1]] or QUESTIONS:
        group, _, last = name.rpartition("/")
        groups.get(group, app).command(last, rich_help_panel="Ask")(command_for(QUESTIONS[name]))
    for name, group_app in groups.items():
        app.add_typer(group_app, name=name, rich_help_panel="Ask")
    return app
