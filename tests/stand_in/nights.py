"""`python -m tests.stand_in.nights`: the requests of a first download and of 35 nights."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.server import LOADSTONE
from pipeline.process import UNFINISHED
from tests.pipeline.replay import Listing, walk
from tests.stand_in.market import list_members, whole_index
from tests.stand_in.proxy import StandIn, serving


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=35)
    parser.add_argument("--funds", type=int, default=0, help="this many more default funds")
    parser.add_argument("--cron", action="store_true", help="never resume before the next night")
    options, internet = parser.parse_args(), whole_index()
    more = {f"FUND{n}": Listing(walk(n), f"Fund {n}", "ETF") for n in range(options.funds)}
    internet.listings |= more
    with tempfile.TemporaryDirectory() as scratch:
        stand_in = StandIn(internet, Path(scratch))
        with serving(stand_in) as environment:
            environment["STAND_IN_FUNDS"], night = " ".join(more), 0
            while night <= options.nights:
                command = [*LOADSTONE, "refresh", "--skip-risk"]
                done = subprocess.run(command, env=os.environ | environment, capture_output=True)
                sent, day = len(stand_in.runs[-1]), f"{internet.now:%a %Y-%m-%d}"
                print(f"Night {night}, {day}: {sent} requests, exit {done.returncode}", flush=True)
                if options.cron or done.returncode != UNFINISHED:
                    night += 1
                    internet.next_night()
                    list_members(internet)
                    stand_in.set_clock()
    print(f"{stand_in.n_before_publishing} before publishing, {stand_in.n_refused} refused.")


if __name__ == "__main__":
    main()
