"""The option that every command shares."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The data folder; by default LOADSTONE_DATA, else your own."),
]
