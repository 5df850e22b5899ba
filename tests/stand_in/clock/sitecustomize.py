"""On the path of the processes under test, this gives them the stand-in's time, and no waiting."""

import os
from datetime import timedelta
from pathlib import Path

import pandas as pd

from loadstone_cli import nightly
from pipeline.sources.contract import REAL_WORLD
from pipeline.sources.live.funds import FUNDS

_CLOCK = Path(os.environ["STAND_IN_CLOCK"])
object.__setattr__(REAL_WORLD, "now", lambda: pd.Timestamp(_CLOCK.read_text()))
object.__setattr__(REAL_WORLD, "sleep", lambda seconds: None)
FUNDS.update({ticker: ticker for ticker in os.environ.get("STAND_IN_FUNDS", "").split()})
nightly._RETRY, nightly._NAP_SECONDS = timedelta(seconds=1), 0.1
