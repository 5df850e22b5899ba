"""The risk models' size factor is large less small. Every answer turns it to run as SMB does."""

import numpy as np
import pandas as pd

from loadstone.stats.risk.characteristics import SIZE

SMALL_SIZE = "Small size"
_TURNED = {SIZE: SMALL_SIZE, "with": "against", "against": "with"}


def toward_small(by_factor: pd.DataFrame) -> pd.DataFrame:
    """Returns, exposures or covariances, with size's column under its turned name and sign."""
    signs = np.where(by_factor.columns == SIZE, -1, 1)
    return (by_factor * signs).rename(columns={SIZE: SMALL_SIZE})


def resemblance_toward_small(stored: str) -> str:
    """What a component resembles: "Market against Size" is "Market with Small size"."""
    words = stored.split()
    return " ".join(_TURNED.get(each, each) for each in words) if SIZE in words else stored
