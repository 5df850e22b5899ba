"""The `loadstone` command."""

import sys
from typing import Any

from pipeline.process import Command, run_as_process


def main() -> None:
    """Any failure that the user can act on is one sentence, and a non-zero exit."""
    run_as_process(_load)


def _load() -> Command:
    import logging

    import typer

    from loadstone.errors import LoadstoneError
    from loadstone_cli.app import create_app

    def run() -> Any:
        logging.basicConfig(format="%(message)s")
        try:
            return create_app(sys.argv[1:])(prog_name="loadstone", standalone_mode=False)
        except LoadstoneError as error:
            return str(error)
        except typer.TyperException as error:
            print(" ".join(error.format_message().split()), file=sys.stderr)
            return error.exit_code
        except typer.Abort:
            return 130

    return run
