"""Commands that fetch data."""

import sys
from typing import Annotated

import typer

from loadstone.store.store import data_folder
from loadstone_cli.options import Data

# -P keeps a folder named "pipeline" in the working directory from standing in for ours.
PIPELINE = (sys.executable, "-P", "-m", "pipeline")


def refresh(
    source: Annotated[
        str, typer.Option("--from", metavar="SOURCE", help="live, sample, simulated, or a folder.")
    ] = "live",
    skip_risk: Annotated[
        bool, typer.Option("--skip-risk", help="Leave out the risk models.")
    ] = False,
    nightly: Annotated[
        bool, typer.Option("--nightly", help="Keep running, and refresh again every night.")
    ] = False,
    allow_less: Annotated[
        bool, typer.Option("--allow-less", help="Publish a folder that holds less than is in use.")
    ] = False,
    data: Data = None,
) -> None:
    """Download, check, fit and publish a snapshot.

    Example: loadstone refresh --from ~/market-files
    """
    from loadstone_cli.nightly import run_nightly
    from pipeline.refresh.command import run_refresh

    folder = data_folder(data)
    if nightly:
        flags = ["--skip-risk"] * skip_risk + ["--allow-less"] * allow_less
        run_nightly([*PIPELINE, "--from", source, "--data", str(folder), *flags])
    raise typer.Exit(run_refresh(source, folder, skip_risk=skip_risk, allow_less=allow_less))


def add(tickers: list[str], data: Data = None) -> None:
    """Follow more stocks or funds, fetching only those.

    Example: loadstone add FDGRX ARKK
    """
    from pipeline.progress import terminal_progress
    from pipeline.watchlist.add import add_tickers

    with terminal_progress() as progress:
        report = add_tickers(tickers, data_folder(data), progress)
    print("\n".join(report.summary))
