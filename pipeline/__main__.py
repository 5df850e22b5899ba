"""``python -m pipeline``: the nightly job, without the rest of the command line."""

import argparse
from functools import partial
from typing import NoReturn

from pipeline.process import Command, run_as_process


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{message[0].upper()}{message[1:]} (see --help).\n")


def _load() -> Command:
    parser = _Parser(prog="python -m pipeline", description="Refresh Loadstone's data.")
    parser.add_argument(
        "--from",
        dest="source",
        default="live",
        help="live (default), sample, simulated or a folder",
    )
    parser.add_argument("--data", metavar="DIR", help="the data folder (default: LOADSTONE_DATA)")
    stages = parser.add_mutually_exclusive_group()
    stages.add_argument("--skip-risk", action="store_true", help="publish the loadings only")
    stages.add_argument(
        "--risk-only", action="store_true", help="build risk models for the current snapshot"
    )
    parser.add_argument(
        "--allow-less", action="store_true", help="publish a folder that holds less than is in use"
    )
    given = vars(parser.parse_args())

    from loadstone.store.store import data_folder
    from pipeline.refresh.command import run_refresh

    return partial(run_refresh, folder=data_folder(given.pop("data")), **given)


if __name__ == "__main__":
    run_as_process(_load)
