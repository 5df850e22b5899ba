"""Where market data comes from. A new source is a function and one more line in `SOURCES`.

A source yields its data, and may yield again once slow extras have arrived; each yield is
published. Each imports its libraries when it is called, so that no source pays for another.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from loadstone.errors import InvalidInputError
from pipeline.sources.contract import Fetched, Order


def _live(order: Order) -> Iterator[Fetched]:
    from pipeline.sources.live.download import fetch_live
    from pipeline.sources.live.holdings import with_fund_holdings

    yield from with_fund_holdings(fetch_live(order), order)


def _sample(order: Order) -> Iterator[Fetched]:
    from pipeline.sources.sample import read_sample

    yield Fetched(read_sample())


def _simulated(order: Order) -> Iterator[Fetched]:
    from pipeline.sources.simulated import simulate

    yield Fetched(simulate().data)


def _folder(order: Order) -> Iterator[Fetched]:
    from pipeline.sources.folder import read_market_folder

    yield read_market_folder(Path(order.source).expanduser())


FOLDER = "folder"
SOURCES: dict[str, Callable[[Order], Iterator[Fetched]]] = {
    "live": _live,
    "sample": _sample,
    "simulated": _simulated,
    FOLDER: _folder,
}


def source_kind(source: str) -> str:
    """The key in `SOURCES` for what the user typed: a source's name, or else a folder's path."""
    names = [name for name in SOURCES if name != FOLDER]
    if source in names:
        return source
    if not source or not Path(source).expanduser().is_dir():
        raise InvalidInputError(
            f"There is no folder {source[:200]!r}: refresh from a folder, or from "
            f"{', '.join(names[:-1])} or {names[-1]}."
        )
    return FOLDER
